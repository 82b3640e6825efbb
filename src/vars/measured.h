/* What mpit-probe saw a library do with each variable, and the text files that keep it. */
#ifndef MPIT_VARS_MEASURED_H
#define MPIT_VARS_MEASURED_H

#include "util/buffer.h"
#include "util/paths.h"
#include "vars/plugin.h"

enum seen {
    /* When the library touched it. */
    SEEN_INIT = 1 << 0,
    SEEN_COMM = 1 << 1,    /* while a communicator was made or freed */
    SEEN_OBJECTS = 1 << 2, /* while a window or a file was */
    SEEN_SETUP = 1 << 3,   /* more often in the first round of calls than in the second */
    SEEN_CALLS = 1 << 4,
    SEEN_FINALIZE = 1 << 5,
    /* What came of writing it in a running job. */
    SEEN_REFUSED = 1 << 6,
    SEEN_SAFE = 1 << 7,
    SEEN_HARM = 1 << 8,
    SEEN_CRASH = 1 << 9, /* the run failed though nothing was changed */
};

/* Start it zeroed. */
struct measured {
    struct measurement {
        char name[NAME_ROOM];
        unsigned seen;
    } * rows; /* sorted by name */
    size_t count;
};

/* Loads the table that ships for this version, and over it the user's own for this very build.
 * A file that is missing or malformed adds nothing. */
void measured_load(struct measured *measured, const struct plugin *plugin, const struct job *job);
const struct measurement *measured_find(const struct measured *measured, const char *name);
/* Adds a row or replaces it. */
int measured_set(struct measured *measured, const char *name, unsigned seen);
void measured_free(struct measured *measured);

/* The user's own table alone: where it is, reading it and writing it. */
int measured_own_path(char path[PATH_MAX], const struct plugin *plugin, const struct job *job,
                      struct mpit_error *err);
void measured_read(struct measured *measured, const char *path, const struct job *job);
int measured_write(const struct measured *measured, const char *path, const struct plugin *plugin,
                   const struct job *job, struct mpit_error *err);

/* Adds "init,calls", or "never". */
void seen_describe(struct buffer *out, unsigned seen);

#endif
