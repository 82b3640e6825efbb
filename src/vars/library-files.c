#include "vars/library-files.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base.h"

struct phrase library_label(const struct plugin *plugin)
{
    struct phrase label;
    size_t used = 0;
    for (const char *at = plugin->library; *at; at++) {
        if (isalnum((unsigned char)*at))
            label.s[used++] = (char)tolower((unsigned char)*at);
    }
    snprintf(label.s + used, sizeof label.s - used, "-%s", plugin->version);
    return label;
}

int library_file_path(char path[PATH_MAX], const struct plugin *plugin, const struct job *job,
                      const char *extension, struct mpit_error *err)
{
    struct stat file;
    const char *library = text_or(job->library_path, "");
    if (stat(library, &file) < 0)
        return FAIL(err, "cannot find %s: %s", library, strerror(errno));
    uint64_t hash = hash_text(hash_text(0, text_or(job->library_text, "")), library);
    hash = hash_mix(hash_mix(hash, (uint64_t)file.st_size), (uint64_t)file.st_mtime);
    char relative[NAME_MAX];
    snprintf(relative, sizeof relative, "libraries/%s-%08" PRIx32 ".%s", library_label(plugin).s,
             (uint32_t)hash, extension);
    return path_in_home(path, relative, err);
}

int library_file_write(const char *path, const struct buffer *content, struct mpit_error *err)
{
    char draft[PATH_MAX + 8];
    const char *slash = strrchr(path, '/');
    snprintf(draft, sizeof draft, "%.*s", slash ? (int)(slash - path) : 0, path);
    if (content->failed)
        return FAIL(err, "out of memory");
    if (path_make_directory(draft, err) < 0)
        return -1;
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    int fd = mkstemp(draft);
    if (fd < 0)
        return FAIL(err, "cannot write %s: %s", path, strerror(errno));
    errno = ENOSPC; /* what a short write means */
    bool whole = write(fd, content->data, content->size) == (ssize_t)content->size;
    if (close(fd) == 0 && whole && rename(draft, path) == 0)
        return 0;
    error_set(err, "cannot write %s: %s", path, strerror(errno));
    unlink(draft);
    return -1;
}
