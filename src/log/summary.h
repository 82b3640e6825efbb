/* mpit-log summary */
#ifndef MPIT_LOG_SUMMARY_H
#define MPIT_LOG_SUMMARY_H

#include "log/filter.h"
#include "site/totals.h"

#define SUMMARY_KEYS "program, user, finding, setting, host or library"

enum summary_form { SUMMARY_TABLE, SUMMARY_JSON, SUMMARY_CSV };

/* `site` is the drop folder, or NULL for the user's own logs. A limit of 0 is none. Returns the
 * exit status. */
int log_summary(const struct filter *filter, const char *site, const char *by, size_t limit,
                enum summary_form form);
/* The totals must be sorted. */
void summary_print_totals(const struct totals *totals, size_t limit, enum summary_form form);

#endif
