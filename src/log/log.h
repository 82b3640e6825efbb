/* The subcommands of mpit-log. Each returns the exit status. */
#ifndef MPIT_LOG_LOG_H
#define MPIT_LOG_LOG_H

#include "log/filter.h"

/* A limit of 0 is none. */
int log_list(const struct filter *filter, size_t limit, bool json);
int log_show(const char *job, bool json, bool with_samples);
int log_diff(const char *a, const char *b, bool json);
/* Removes the logs that the filter lets through, except the newest `keep` of them. */
int log_prune(const struct filter *filter, size_t keep, bool dry_run, bool json);

#endif
