/* Names for addresses in a program or shared library: function, source file and line.
 *
 * Ask for each address with symbols_find(), call symbols_wait(), and ask again. Nothing here waits
 * for a file or loads libdw: lib/mpit/symbols does that, in a process of its own for each object.
 * Never for use in a rank. */
#ifndef MPIT_SYMBOLS_SYMBOLS_H
#define MPIT_SYMBOLS_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/error.h"

struct code_address {
    const char *object;   /* its path */
    const char *build_id; /* in lower-case hex; NULL if it has none */
    int64_t offset;       /* the address less the object's load bias, as addr2line takes it */
    bool is_exact;        /* of the instruction itself; otherwise it is a return address */
};

struct code_name {
    const char *symbol, *file; /* either may be NULL */
    int64_t line;              /* from 1, if there is a file */
};

/* The function that has the address comes first, and then those that it was inlined into. There are
 * none if the object cannot be read, is no longer the one that ran, or has no name for it. */
struct code_names {
    const struct code_name *each;
    size_t count;
    bool is_pending; /* it has yet to be looked up */
};

/* Start it zeroed. It keeps each object's file open, so that names outlast a rebuild. */
struct symbols {
    double since; /* if set, an object with no build id has no names if it is newer than this */
    struct symbol_object *objects;
    size_t count;
    struct mpit_error problem; /* why some object gave no names, as a phrase */
};

/* Gives what is known, which lives until symbols_free(). A new address is noted for lookup. */
struct code_names symbols_find(struct symbols *symbols, struct code_address address);
/* Starts the lookups that are due, and waits for them until `deadline`, a clock_ns(). With 0 it
 * does not wait. True if no address is pending. */
bool symbols_wait(struct symbols *symbols, int64_t deadline);
void symbols_free(struct symbols *symbols);

#endif
