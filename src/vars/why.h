/* The views of mpit-vars. */
#ifndef MPIT_VARS_WHY_H
#define MPIT_VARS_WHY_H

#include <jansson.h>

#include "util/text-table.h"
#include "vars/effect.h"

/* A job or a library. Values are those in force job-wide, and effects are filled in. */
struct subject {
    struct report report;
    struct plugin plugin;
    struct measured measured;
    const char *job; /* its id, or NULL for a library with no job */
    bool is_trusted; /* the job's log is the user's own, so the libraries in it may be loaded */
    const struct variable_source *source; /* NULL for an MPI library; see vars/source.h */
};

/* Everything about one variable, in words. */
void vars_why(struct text_table *table, const struct subject *subject,
              const struct variable *variable);
struct known_effect vars_effect(const struct subject *subject, const struct variable *variable);
json_t *vars_json(const struct subject *subject, const struct variable *variable);
/* Adds "16384 on ranks 2-3; 1 on rank 5" if some ranks started with another value. */
void vars_other_ranks(struct buffer *out, const struct subject *subject,
                      const struct variable *variable);

#endif
