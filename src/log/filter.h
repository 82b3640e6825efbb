/* Which jobs `list` and `prune` are about. */
#ifndef MPIT_LOG_FILTER_H
#define MPIT_LOG_FILTER_H

#include "model/report.h"
#include "util/command.h"

/* As the options gave it. A job must meet all that is not NULL. */
struct filter {
    const char *program, *states, *since, *before;
    struct words settings;
    double earliest, latest; /* from filter_check() */
};

/* Exits with a usage error if an option makes no sense. */
void filter_check(struct filter *filter);
bool filter_is_empty(const struct filter *filter);
/* What filter_passes() needs of a job. */
unsigned filter_parts(const struct filter *filter);
/* Threads may call these at once. The second looks only at state, start and command. */
bool filter_passes(const struct filter *filter, const struct report *job);
bool filter_passes_row(const struct filter *filter, const struct job *row);

#endif
