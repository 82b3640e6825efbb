#include "store/spare.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base.h"

static bool copy_file(const char *from, const char *to)
{
    int in = open(from, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    int out = in < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t moved = out < 0 ? -1 : 1;
    while (moved > 0)
        moved = sendfile(out, in, NULL, 1 << 24);
    int cause = errno;
    if (in >= 0)
        close(in);
    if (out >= 0)
        close(out);
    errno = cause;
    return moved == 0;
}

static bool is_unchanged(const char *path, const struct stat *before)
{
    struct stat now;
    return stat(path, &now) == 0 && now.st_ino == before->st_ino &&
           now.st_size == before->st_size && now.st_mtim.tv_sec == before->st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == before->st_mtim.tv_nsec;
}

int spare_make(struct spare *spare, const char *log, struct mpit_error *err)
{
    char real[PATH_MAX], journal[PATH_MAX + 16];
    const char *temporary = secure_getenv("TMPDIR");
    temporary = temporary && *temporary ? temporary : "/tmp";
    snprintf(journal, sizeof journal, "%s-journal", realpath(log, real) ? real : log);
    snprintf(spare->folder, sizeof spare->folder, "%s/mpit-log-XXXXXX", temporary);
    bool made = mkdtemp(spare->folder) != NULL;
    snprintf(spare->log, sizeof spare->log, "%s/log", spare->folder);
    snprintf(spare->journal, sizeof spare->journal, "%s/log-journal", spare->folder);

    struct stat before;
    if (!made || stat(journal, &before) < 0 || !copy_file(journal, spare->journal) ||
        !copy_file(log, spare->log))
        error_set(err, "%s was left half written, and cannot be copied to %s for reading: %s", log,
                  temporary, strerror(errno));
    else if (!is_unchanged(journal, &before))
        error_set(err, "%s is being repaired by its job; try again", log);
    else
        return 0;
    if (made)
        spare_remove(spare);
    return -1;
}

void spare_remove(const struct spare *spare)
{
    unlink(spare->journal);
    unlink(spare->log);
    rmdir(spare->folder);
}
