#include "doctor/image.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base.h"
#include "util/text.h"

enum { MOST_LINKS = 40, LARGEST_CACHE = 64 << 20 };

/* The cache as glibc has written it since 2.2. Offsets count from this header. */
#define CACHE_MAGIC "glibc-ld.so.cache1.1"

struct cache_header {
    char magic[sizeof CACHE_MAGIC - 1];
    uint32_t count, unused[6];
};

struct cache_entry {
    uint32_t flags, soname, path, unused;
    uint64_t hardware; /* not 0 for a build that only some processors get */
};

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
    if (follow(image->root, "/etc/ld.so.cache", &place) &&
        buffer_read_file(&image->cache, place.file, LARGEST_CACHE) < 0)
        buffer_free(&image->cache);
    return 0;
}

void image_close(struct image *image)
{
    buffer_free(&image->cache);
}

const char *image_cached(const struct image *image, const char *soname, size_t *at)
{
    struct cache_header header;
    struct cache_entry entry;
    const char *all = buffer_text(&image->cache);
    const char *start = memmem(all, image->cache.size, CACHE_MAGIC, sizeof header.magic);
    size_t size = start ? image->cache.size - (size_t)(start - all) : 0;
    if (size < sizeof header)
        return NULL;
    memcpy(&header, start, sizeof header);
    while (*at < LESSER(header.count, (size - sizeof header) / sizeof entry)) {
        memcpy(&entry, start + sizeof header + (*at)++ * sizeof entry, sizeof entry);
        if (!entry.hardware && entry.soname < size && entry.path < size &&
            same(start + entry.soname, soname))
            return start + entry.path;
    }
    return NULL;
}
