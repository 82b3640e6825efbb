#include "store/logs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base.h"
#include "util/buffer.h"
#include "util/text.h"

#define FILE_PATTERN "????????T??????.???Z-????????????.db"

int logs_path(char path[PATH_MAX], const struct log_entry *entry, struct mpit_error *err)
{
    char relative[sizeof entry->file + 8];
    snprintf(relative, sizeof relative, "jobs/%s", entry->file);
    return path_in_home(path, relative, err);
}

struct log_entry logs_name(const char *id, double started)
{
    struct log_entry entry = {0};
    struct tm parts;
    time_t seconds = (time_t)started;
    size_t used =
        strftime(entry.file, sizeof entry.file, "%Y%m%dT%H%M%S", gmtime_r(&seconds, &parts));
    snprintf(entry.file + used, sizeof entry.file - used, ".%03dZ-%s.db",
             (int)((started - (double)seconds) * 1000), id);
    text_copy_or_empty(entry.id, sizeof entry.id, id);
    return entry;
}

static int create_file(const char *path, struct mpit_error *err)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(path, '/') - path), path);
    if (path_make_directory(folder, err) < 0)
        return -1;
    int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    return fd < 0 ? FAIL(err, "cannot create %s: %s", path, strerror(errno)) : fd;
}

int logs_create(const char *path, struct mpit_error *err)
{
    int fd = create_file(path, err);
    if (fd < 0)
        return -1;
    close(fd);
    return 0;
}

/* NFS tells of a full disk or quota only when the file is closed. */
int logs_try_writing(const char *path, struct mpit_error *err)
{
    static const char block[4096];
    char trial[PATH_MAX + 16];
    snprintf(trial, sizeof trial, "%s-trial", path);
    int fd = create_file(trial, err);
    if (fd < 0)
        return -1;
    unlink(trial);
    errno = ENOSPC; /* what a short write means */
    bool whole = write(fd, block, sizeof block) == sizeof block;
    return close(fd) == 0 && whole ? 0 : FAIL(err, "cannot write %s: %s", path, strerror(errno));
}

bool logs_is_empty(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && !file.st_size;
}

static int newest_first(const void *a, const void *b)
{
    return strcmp(((const struct log_entry *)b)->file, ((const struct log_entry *)a)->file);
}

int logs_list(struct log_entry **entries, size_t *count, struct mpit_error *err)
{
    char path[PATH_MAX];
    *entries = NULL;
    *count = 0;
    if (path_in_home(path, "jobs", err) < 0)
        return -1;
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT || errno == ENOTDIR
                   ? 0
                   : FAIL(err, "cannot read %s: %s", path, strerror(errno));
    struct buffer found = {0};
    for (const struct dirent *file; (file = readdir(folder));) {
        struct log_entry entry = {0};
        if (fnmatch(FILE_PATTERN, file->d_name, 0) != 0 ||
            !text_copy(entry.file, sizeof entry.file, file->d_name))
            continue;
        text_part_or_empty(entry.id, sizeof entry.id, strrchr(entry.file, '-') + 1, JOB_ID_LENGTH);
        buffer_add(&found, &entry, sizeof entry);
    }
    closedir(folder);
    if (found.failed) {
        buffer_free(&found);
        return FAIL(err, "cannot list %s: out of memory", path);
    }
    *entries = (struct log_entry *)found.data;
    *count = found.size / sizeof **entries;
    if (*count)
        qsort(*entries, *count, sizeof **entries, newest_first);
    return 0;
}

double logs_started(const struct log_entry *entry)
{
    struct tm parts = {0};
    return strptime(entry->file, "%Y%m%dT%H%M%S.", &parts) ? (double)timegm(&parts) : NAN;
}

static double size_of(const char *path)
{
    struct stat file;
    return lstat(path, &file) == 0 ? (double)file.st_size : 0;
}

double logs_size(const char *path)
{
    char journal[PATH_MAX + 16];
    snprintf(journal, sizeof journal, "%s-journal", path);
    return size_of(path) + size_of(journal);
}

/* The log goes first: without its journal, a half-written one would be damaged. */
int logs_remove(const char *path, struct mpit_error *err)
{
    char journal[PATH_MAX + 16];
    snprintf(journal, sizeof journal, "%s-journal", path);
    if (unlink(path) < 0 && errno != ENOENT)
        return FAIL(err, "cannot remove %s: %s", path, strerror(errno));
    unlink(journal);
    return 0;
}
