#include "site/drop-folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base.h"
#include "util/text.h"

enum { THREADS = 4 }; /* files on NFS are mostly waited for */

/* The file gets the staff's group only from a folder with the set-group-ID bit. Otherwise it has
 * the user's own group, which others may share. */
static bool write_whole(int folder, const char *name, const struct buffer *summary)
{
    struct stat above;
    int fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    if (fstat(folder, &above) == 0 && above.st_mode & S_ISGID)
        fchmod(fd, 0640);
    errno = ENOSPC; /* what a short write means */
    bool whole = write(fd, summary->data, summary->size) == (ssize_t)summary->size;
    return close(fd) == 0 && whole;
}

int drop_put(const char *path, const struct log_entry *log, const struct buffer *summary,
             struct mpit_error *err)
{
    char draft[sizeof log->file + 16];
    snprintf(draft, sizeof draft, ".%.*s.summary", (int)(strrchr(log->file, '.') - log->file),
             log->file);
    int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    bool done = folder >= 0 && write_whole(folder, draft, summary) &&
                renameat(folder, draft, folder, draft + 1) == 0;
    if (!done)
        error_set(err, "cannot write in %s: %s", path, strerror(errno));
    if (!done && folder >= 0)
        unlinkat(folder, draft, 0);
    if (folder >= 0)
        close(folder);
    return done ? 0 : -1;
}

struct walk {
    struct drop_reading *reading;
    DIR *folder;
    int error;
    pthread_mutex_t listing, taking;
};

static bool is_wanted(const struct drop_reading *reading, const char *name)
{
    struct log_entry entry;
    if (*name == '.')
        return false;
    text_shorten(entry.file, sizeof entry.file, name);
    double started = logs_started(&entry);
    return !(started + 1 < reading->earliest || started > reading->latest);
}

static bool next_name(struct walk *walk, char name[NAME_MAX + 1])
{
    pthread_mutex_lock(&walk->listing);
    errno = 0;
    const struct dirent *entry = readdir(walk->folder);
    if (entry)
        text_copy_or_empty(name, NAME_MAX + 1, entry->d_name);
    else if (errno)
        walk->error = errno;
    pthread_mutex_unlock(&walk->listing);
    return entry != NULL;
}

/* Gives SKIPPED_KINDS for a good one. */
static enum skipped read_summary(int folder, const char *name, char *text, struct stat *file,
                                 struct job_summary *summary)
{
    int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return errno == ELOOP ? SKIPPED_LINKED : SKIPPED_UNREADABLE;
    enum skipped fault = fstat(fd, file) < 0               ? SKIPPED_UNREADABLE
                         : !S_ISREG(file->st_mode)         ? SKIPPED_MALFORMED
                         : file->st_nlink > 1              ? SKIPPED_LINKED
                         : file->st_size > LARGEST_SUMMARY ? SKIPPED_HUGE
                                                           : SKIPPED_KINDS;
    ssize_t size = fault == SKIPPED_KINDS ? read(fd, text, LARGEST_SUMMARY) : -1;
    close(fd);
    if (size < 0)
        return LESSER(fault, SKIPPED_UNREADABLE);
    text[size] = '\0';
    if (!job_summary_parse(summary, text, (size_t)size))
        return SKIPPED_MALFORMED;
    if (summary->state == JOB_RUNNING && clock_wall() - (double)file->st_mtime > 3 * DROP_RENEWAL)
        summary->state = JOB_LOST;
    return SKIPPED_KINDS;
}

static void *read_files(void *context)
{
    struct walk *walk = context;
    struct drop_reading *reading = walk->reading;
    char name[NAME_MAX + 1], text[LARGEST_SUMMARY + 1];
    struct job_summary summary;
    struct stat file = {0};
    while (next_name(walk, name)) {
        if (!is_wanted(reading, name))
            continue;
        enum skipped fault = read_summary(dirfd(walk->folder), name, text, &file, &summary);
        pthread_mutex_lock(&walk->taking);
        if (fault == SKIPPED_KINDS)
            reading->take(reading->context, &summary, file.st_uid);
        else
            reading->skipped[fault]++;
        pthread_mutex_unlock(&walk->taking);
    }
    return NULL;
}

int drop_read(const char *path, struct drop_reading *reading, struct mpit_error *err)
{
    struct walk walk = {reading, opendir(path), 0, PTHREAD_MUTEX_INITIALIZER,
                        PTHREAD_MUTEX_INITIALIZER};
    struct stat folder;
    if (!walk.folder)
        return FAIL(err, "cannot read %s: %s%s", path, strerror(errno),
                    errno == EACCES ? "; for your own jobs, leave out --site" : "");
    reading->is_unprotected = fstat(dirfd(walk.folder), &folder) == 0 &&
                              (folder.st_mode & (S_IWOTH | S_ISVTX)) == S_IWOTH;
    pthread_t helpers[THREADS - 1];
    size_t started = 0;
    while (started < COUNT_OF(helpers) &&
           pthread_create(&helpers[started], NULL, read_files, &walk) == 0)
        started++;
    read_files(&walk);
    while (started)
        pthread_join(helpers[--started], NULL);
    closedir(walk.folder);
    return walk.error ? FAIL(err, "cannot read all of %s: %s", path, strerror(walk.error)) : 0;
}
