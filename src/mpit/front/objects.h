/* The objects that the loader has mapped, and the slots in which it has stored symbols' addresses.
 * Only for use while no other thread can unload them. */
#ifndef MPIT_FRONT_OBJECTS_H
#define MPIT_FRONT_OBJECTS_H

#include <link.h>
#include <stdbool.h>

struct object {
    const char *path;
    uintptr_t base;
    const Elf64_Phdr *segments;
    size_t segment_count;
};

struct objects {
    struct object *rows; /* in the order of loading; the caller frees it */
    size_t count;
};

/* One use of a symbol by an object. */
struct reference {
    const char *name;
    void **slot;
    int64_t addend;
    bool weak, undefined;
    bool is_call; /* through the PLT, which the loader may not fill in until the first call */
};

/* How many objects have been loaded so far, including any that are gone. */
unsigned long long objects_loaded(void);
/* Empty if memory is short. */
struct objects objects_list(void);
/* NULL if the address is in none. */
const struct object *objects_find(struct objects objects, const void *address);

bool object_contains(const struct object *object, const void *address);
/* Whether `object` asks for a library by the name of this file. */
bool object_needs(const struct object *object, const char *path);
/* The dynamic symbols, and the text that their names index. It needs a DT_HASH table. */
Elf64_Sym *object_symbols(const struct object *object, size_t *count, const char **names);

/* Calls `visit` for each reference, and stores in its slot what that returns, unless KEEP_SLOT.
 * It leaves out C++ names, which are most of a large program's. */
#define KEEP_SLOT ((void *)object_rewrite)
typedef void *reference_visitor(const struct object *object, const struct reference *reference,
                                void *context);
void object_rewrite(const struct object *object, reference_visitor *visit, void *context);
/* Allows or forbids writing to the part of the object that holds this address, if the loader left
 * it read-only. */
bool object_allow_writes(const struct object *object, const void *address, bool allow);

#endif
