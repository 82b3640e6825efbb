/* The files of a node: this one, or another's image in a folder. */
#ifndef MPIT_DOCTOR_IMAGE_H
#define MPIT_DOCTOR_IMAGE_H

#include "util/buffer.h"
#include "util/paths.h"

struct image {
    char root[PATH_MAX]; /* empty for this node */
    struct buffer cache; /* an image's /etc/ld.so.cache, as ldconfig lists it */
};

struct place {
    char path[PATH_MAX]; /* as the node would know it, with links followed */
    char file[PATH_MAX]; /* where it can be read from here */
    bool borrowed;       /* it is not in the image, and is taken to be on a shared file system */
};

/* `root` may be NULL. */
int image_open(struct image *image, const char *root, struct mpit_error *err);
void image_close(struct image *image);

/* Links are followed inside the image. What it lacks is borrowed from this node, unless that is in
 * the system's own folders. */
bool image_find(const struct image *image, const char *path, struct place *place);
/* Steps through the paths that the cache has for a soname; *at starts at the cache's text. */
bool image_cached(const char **at, const char *soname, char path[PATH_MAX]);

#endif
