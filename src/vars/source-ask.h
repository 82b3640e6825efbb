/* The part of vars/source.h that runs in lib/mpit/inspect, where a library may be loaded. */
#ifndef MPIT_VARS_SOURCE_ASK_H
#define MPIT_VARS_SOURCE_ASK_H

#include "vars/source.h"

/* Before an MPI library is loaded: some of these would have it write files, or abort. */
void source_unset_variables(void);
/* Adds a `software` row for each source that an MPI library uses, once its MPI_T is open. */
void source_find_copies(struct report *report, const char *library_path,
                        const struct plugin *plugin);
/* Fills in what source_list() gives. `to_check` is NAME=VALUE words, and ends with NULL. */
int source_ask(struct report *listing, const struct variable_source *source, const char *path,
               char **to_check, struct mpit_error *err);

/* For a source's `list`: the row of this name, which is added if there is none yet. */
struct variable *source_row(struct report *listing, const char *name, const char *type);

#endif
