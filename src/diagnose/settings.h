/* What the checks of settings share. */
#ifndef MPIT_DIAGNOSE_SETTINGS_H
#define MPIT_DIAGNOSE_SETTINGS_H

#include "diagnose/check.h"

/* Evidence with one line for each setting. Start it zeroed. */
struct lines {
    struct buffer text, ranks;
    size_t count;
    bool all_ranks;
};

/* Counts a setting of these ranks, or with NULL of all. Gives the buffer to write its line in, or
 * NULL if there are enough. */
struct buffer *lines_next(struct lines *lines, const char *ranks);
/* Adds a finding if there is a line, and frees them. */
void lines_add_finding(struct report *job, enum kind kind, struct lines *lines, const char *title,
                       const char *fix);
/* "Two settings" */
const char *settings_counted(struct report *job, size_t count);

/* False for one that a launcher or mpit set, or that is meant for a launcher. */
bool setting_is_users(const struct env_variable *variable);
/* Whether a variable of this name is often set for jobs that have no use for it. */
bool setting_is_seldom_used(const char *name);
bool setting_is_on_line(const struct report *job, const char *name);
bool setting_has_remedy(const struct report *job, enum kind kind, const char *name);
/* Lists the kind as unchecked if the job's environment or variables are not known. */
void unchecked_if_unrecorded(struct report *job, enum kind kind);

#endif
