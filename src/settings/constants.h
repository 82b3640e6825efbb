/* The variables of a script, for as long as their values can be told from its text. */
#ifndef MPIT_SETTINGS_CONSTANTS_H
#define MPIT_SETTINGS_CONSTANTS_H

#include "model/report.h"

struct constant {
    const char *name, *value;
    size_t line, block; /* of its assignment, as in script-variables.h */
    bool expands;       /* a part of the value is not known */
    bool is_used;
    /* If a branch has added to a list of options: the list before that, and its block. */
    const char *start;
    size_t start_block;
    bool start_is_used;
    /* If a loop or function has read it: the loop's block or 0, and the file's rows until then. */
    bool is_read_again;
    size_t loop, first_row;
};

enum { CONSTANTS_ROOM = 1 << 14 };

/* Start it zeroed. */
struct constants {
    struct constant *table;
    struct report text;
    size_t count, bytes;
};

/* NULL if it has no row. */
struct constant *constants_find(const struct constants *constants, const char *name);
/* Copies the name and value. Past the limits on their number and size, a variable is not known. */
void constants_put(struct constants *constants, struct constant constant);
void constants_free(struct constants *constants);

#endif
