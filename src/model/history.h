/* What a job's changes add up to. */
#ifndef MPIT_MODEL_HISTORY_H
#define MPIT_MODEL_HISTORY_H

#include "model/request.h"

const struct change *history_change(const struct report *job, int64_t id);

/* A change's settings, which lie side by side. */
struct setting_list history_settings_of(const struct report *job, int64_t change);

struct history_scope {
    const struct comm *comm; /* NULL for what holds job-wide */
    bool own_only;           /* leave out what the communicator has from job-wide changes */
    bool with_hidden; /* also settings that later ones, for more sizes, have left no call to */
    int64_t without;  /* a change to treat as taken back, or 0 */
};

/* Adds to out a `setting` row for each variable and range of sizes that a change has left at some
 * value, newest first. For ranges that overlap, see precedence.h. The value is NULL while that
 * change's outcome is unknown. */
void history_in_force(const struct report *job, struct history_scope scope, struct report *out);
/* The same for the whole job: the job-wide settings, then each communicator's own. */
void history_all_in_force(const struct report *job, struct report *out);
/* Each finds a variable among such rows, or gives NULL: its setting for all sizes, the one for
 * exactly this range, the one that counts at this size, and the newest. */
const struct setting *history_setting(const struct report *in_force, const char *name);
const struct setting *history_setting_for(const struct report *in_force, const char *name,
                                          const char *sizes);
const struct setting *history_setting_at(const struct report *in_force, const char *name,
                                         uint64_t bytes);
const struct setting *history_setting_newest(const struct report *in_force, const char *name);
/* Where the band that starts at `from` ends: the next size at which one of the rows starts or stops
 * counting, or UINT64_MAX. */
uint64_t history_band_end(const struct report *in_force, uint64_t from);
/* Puts such rows in the order in which to set them again. */
void history_oldest_first(struct report *in_force);
/* Whether a setting's change already has its variable, for any of the same sizes. */
bool history_clashes(const struct report *job, const struct setting *setting);
/* The newest change that took effect, has not been taken back, and still has a communicator. */
const struct change *history_last_in_force(const struct report *job);

#endif
