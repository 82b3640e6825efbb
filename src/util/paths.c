#include "util/paths.h"

#include <dlfcn.h>
#include <errno.h>
#include <ftw.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base.h"
#include "util/text.h"

static int append(char path[PATH_MAX], const char *relative, struct mpit_error *err)
{
    size_t used = strlen(path);
    if (relative && (size_t)snprintf(path + used, PATH_MAX - used, "%s%s", used ? "/" : "",
                                     relative) >= PATH_MAX - used)
        return FAIL(err, "the path %.200s... is too long", path);
    return 0;
}

int path_in_tree(char path[PATH_MAX], const char *relative, struct mpit_error *err)
{
    static const char anchor = 0;
    Dl_info info;
    struct link_map *object = NULL;
    dladdr1(&anchor, &info, (void **)&object, RTLD_DL_LINKMAP);
    const char *self = object && *object->l_name ? object->l_name : "/proc/self/exe";
    if (!realpath(self, path))
        return FAIL(err, "cannot find mpit's own files from %s: %s", self, strerror(errno));

    /* The code is in bin/, lib/ or lib/mpit/: climb until the shim is in sight. */
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = '\0';
        char shim[PATH_MAX + 32];
        snprintf(shim, sizeof shim, "%s/lib/libmpit-shim.so", path);
        if (access(shim, F_OK) == 0)
            return append(path, relative, err);
    }
    return FAIL(err, "cannot find lib/libmpit-shim.so above %s", self);
}

static const char *set_variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

int path_in_home_as_given(char path[PATH_MAX], struct mpit_error *err)
{
    const char *base = set_variable("MPIT_HOME"), *below = NULL;
    if (!base && (base = set_variable("XDG_STATE_HOME")))
        below = "mpit";
    if (!base && (base = set_variable("HOME")))
        below = ".local/state/mpit";
    if (!base)
        return FAIL(err, "neither MPIT_HOME nor HOME is set; set MPIT_HOME to a folder for logs");

    *path = '\0';
    if (*base != '/' && !getcwd(path, PATH_MAX))
        return FAIL(err, "cannot find the working directory: %s", strerror(errno));
    return append(path, base, err) < 0 ? -1 : append(path, below, err);
}

/* In a home that others may write to, only one user has the top level: the one whose logs are
 * there, or else its owner. Each other user has a folder below it. */
static int enter_own_folder(char path[PATH_MAX], struct mpit_error *err)
{
    char name[PATH_MAX + 8];
    struct stat home, below;
    if (stat(path, &home) < 0 || !(home.st_mode & (S_IWGRP | S_IWOTH)))
        return 0;
    snprintf(name, sizeof name, "%s/jobs", path);
    if ((lstat(name, &below) == 0 ? below : home).st_uid == geteuid())
        return 0;
    snprintf(name, sizeof name, "user-%u", geteuid());
    if (append(path, name, err) < 0)
        return -1;
    if (lstat(path, &below) == 0 && below.st_uid != geteuid())
        return FAIL(err, "%.300s belongs to another user", path);
    return 0;
}

int path_in_home(char path[PATH_MAX], const char *relative, struct mpit_error *err)
{
    if (path_in_home_as_given(path, err) < 0)
        return -1;
    char resolved[PATH_MAX];
    if (realpath(path, resolved))
        text_copy_or_empty(path, PATH_MAX, resolved);
    return relative && enter_own_folder(path, err) < 0 ? -1 : append(path, relative, err);
}

int path_make_directory(const char *path, struct mpit_error *err)
{
    char part[PATH_MAX];
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        text_part_or_empty(part, sizeof part, path, (size_t)(end - path));
        if (access(part, F_OK) < 0 && mkdir(part, 0700) < 0 && errno != EEXIST)
            return FAIL(err, "cannot create %s: %s", part, strerror(errno));
    }
    return 0;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file, (void)kind, (void)place;
    remove(path);
    return 0;
}

void path_remove_tree(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

bool path_glob(glob_t *files, const char *folder, const char *pattern)
{
    struct buffer whole = {0};
    for (const char *at = folder; *at; at++) {
        buffer_add(&whole, "\\", strchr("*?[{}\\,", *at) != NULL);
        buffer_add(&whole, at, 1);
    }
    buffer_printf(&whole, "/%s", pattern);
    *files = (glob_t){0};
    bool found = !whole.failed && glob(whole.data, GLOB_BRACE, NULL, files) == 0;
    buffer_free(&whole);
    return found;
}
