#include "doctor/image.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "util/base.h"
#include "util/spawn.h"
#include "util/text.h"

enum { MOST_LINKS = 40, LDCONFIG_SECONDS = 60 };

/* realpath() with another root: an absolute link starts again from there, and .. stops there. */
static bool follow(const char *root, const char *path, struct place *place)
{
    char rest[PATH_MAX], target[PATH_MAX];
    char *file = place->file, *top = stpcpy(file, root), *end = top;
    if (!text_copy(rest, sizeof rest, path))
        return false;
    for (int links = 0; *rest;) {
        size_t length = strcspn(rest, "/");
        char *parent = end;
        if (end + length + 2 > file + PATH_MAX)
            return false;
        end += sprintf(end, "/%.*s", (int)length, rest);
        memmove(rest, rest + length + (rest[length] == '/'), strlen(rest + length) + !rest[length]);
        ssize_t size = readlink(file, target, sizeof target - 1);
        if (!length || same(parent, "/.")) {
            end = parent;
        } else if (same(parent, "/..")) {
            end = parent > top ? memrchr(top, '/', (size_t)(parent - top)) : top;
        } else if (size > 0) {
            size_t room = sizeof target - (size_t)size;
            if (++links > MOST_LINKS || (size_t)snprintf(target + size, room, "/%s", rest) >= room)
                return false;
            text_copy_or_empty(rest, sizeof rest, target);
            end = *target == '/' ? top : parent;
        } else if (errno != EINVAL) {
            return false;
        }
        *end = '\0';
    }
    return text_copy(place->path, sizeof place->path, top);
}

static bool is_the_systems(const char *path)
{
    static const char *const folders[] = {"/usr/", "/lib/", "/lib64/", "/bin/", "/sbin/", "/etc/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (starts_with(path, folders[i]))
            return true;
    }
    return false;
}

bool image_find(const struct image *image, const char *path, struct place *place)
{
    char here[PATH_MAX];
    place->borrowed = false;
    if (*path == '/' && follow(image->root, path, place))
        return true;
    if (is_the_systems(path) || !realpath(path, here))
        return false;
    if (follow(image->root, here, place))
        return true;
    place->borrowed = true;
    return !is_the_systems(here) && follow("", here, place);
}

int image_open(struct image *image, const char *root, struct mpit_error *err)
{
    struct place place;
    *image = (struct image){0};
    if (root && !realpath(root, image->root))
        return FAIL(err, "--root %s: %s", root, strerror(errno));
    if (same(image->root, "/"))
        *image->root = '\0';
    if (!follow(image->root, "/usr", &place) && !follow(image->root, "/lib", &place))
        return FAIL(err, "--root %s has no usr/ or lib/; give the folder that is a node's /", root);
    struct child ldconfig = {.argv =
                                 (const char *[]){"/sbin/ldconfig", "-p", "-C", place.file, NULL},
                             .captured = true,
                             .seconds = LDCONFIG_SECONDS};
    if (*image->root && follow(image->root, "/etc/ld.so.cache", &place) &&
        spawn_start(&ldconfig, err) < 0)
        return -1;
    if (ldconfig.pid)
        spawn_finish(&ldconfig);
    image->cache = ldconfig.output;
    return 0;
}

void image_close(struct image *image)
{
    buffer_free(&image->cache);
}

/* A line of ldconfig is "\tlibz.so.1 (libc6,x86-64) => /lib64/libz.so.1". */
bool image_cached(const char **at, const char *soname, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "\t%s (", soname);
    if (!(*at = strstr(*at, path)) || !(*at = strstr(*at, " => ")))
        return false;
    *at += strlen(" => ");
    text_part_or_empty(path, PATH_MAX, *at, strcspn(*at, "\n"));
    return true;
}
