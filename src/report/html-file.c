/* Putting the page in its file: all of it, or nothing. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/html.h"
#include "util/base.h"

static bool write_and_close(int fd, const struct buffer *page, bool to_disk)
{
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    if (!file)
        return false;
    bool whole = fwrite(page->data, 1, page->size, file) == page->size && fflush(file) == 0 &&
                 (!to_disk || fsync(fd) == 0);
    int cause = errno;
    bool closed = fclose(file) == 0;
    errno = whole ? errno : cause;
    return whole && closed;
}

static bool replace(const char *path, mode_t mode, const struct buffer *page)
{
    char draft[PATH_MAX + 32];
    const char *slash = strrchr(path, '/');
    snprintf(draft, sizeof draft, "%.*s.mpit-report-XXXXXX", slash ? (int)(slash + 1 - path) : 0,
             path);
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return false;
    fchmod(fd, mode);
    if (write_and_close(fd, page, true) && rename(draft, path) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

/* `mpit-report --html LOG` is an easy slip. */
static bool is_database(const char *path)
{
    static const char mark[] = "SQLite format 3";
    char start[sizeof mark] = "";
    FILE *file = fopen(path, "re");
    bool read = file && fread(start, sizeof start, 1, file) == 1;
    if (file)
        fclose(file);
    return read && memcmp(start, mark, sizeof mark) == 0;
}

static bool is_stdout(const struct stat *file)
{
    struct stat out;
    return fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == file->st_dev &&
           out.st_ino == file->st_ino;
}

int html_save(const char *path, const struct buffer *page, struct mpit_error *err)
{
    char real[PATH_MAX];
    struct stat file;
    bool exists = stat(path, &file) == 0, saved;
    mode_t mask = umask(0);
    umask(mask);
    signal(SIGXFSZ, SIG_IGN);
    if (same(path, "-") || (exists && is_stdout(&file)))
        saved = write_and_close(dup(STDOUT_FILENO), page, false);
    else if (!exists)
        saved = errno == ENOENT && replace(path, 0666 & ~mask, page);
    else if (!S_ISREG(file.st_mode))
        saved = write_and_close(open(path, O_WRONLY | O_CLOEXEC), page, false);
    else if (is_database(path))
        return FAIL(err,
                    "%s is a log or another database, so it is left alone; name a new file "
                    "for the page, as in: mpit-report JOB --html report.html",
                    path);
    else
        saved = access(path, W_OK) == 0 && realpath(path, real) &&
                replace(real, file.st_mode & 0777, page);
    return saved ? 0 : FAIL(err, "cannot write %s: %s", path, strerror(errno));
}
