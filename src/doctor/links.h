/* Every library that a file would bring into a process, and where the loader finds it. */
#ifndef MPIT_DOCTOR_LINKS_H
#define MPIT_DOCTOR_LINKS_H

#include "doctor/elf-file.h"
#include "doctor/image.h"

struct object {
    struct object *next;
    struct object *parent; /* the first that asked for it; NULL for the file itself */
    struct object *plugin; /* the one it comes through, or NULL if it is linked hard */
    char *name;            /* as it was asked for */
    char origin[PATH_MAX]; /* the folder that it was found in */
    struct place place;
    bool missing;
    struct mpit_error flaw; /* a clause, if it is there but would not load */
    char lacks[256];        /* if it is too old, a clause: "app needs its version V2" */
    struct elf_file elf;
    struct buffer answer; /* the loader's, once it has been asked about this file */
};

/* The file itself comes first, then what it links, then plugins with what they link.
 * NULL if memory runs out. */
struct object *links_read(const struct image *image, const char *path);
void links_free(struct object *first);

static inline bool object_loads(const struct object *object)
{
    return !object->missing && !*object->flaw.text;
}

/* Adds "app -> libmpi.so.12 -> libhwloc.so.15 ~> hwloc_gl.so", where ~> opens a plugin. */
void links_chain(struct buffer *out, const struct object *object);

#endif
