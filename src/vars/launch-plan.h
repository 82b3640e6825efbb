/* From the settings that a user asks for at launch to changes of the environment. It asks the
 * library through vars/inspect.h, so it can run in a rank that has not touched MPI_T yet, and it
 * gives every rank that sees the same library and environment the same answer. */
#ifndef MPIT_VARS_LAUNCH_PLAN_H
#define MPIT_VARS_LAUNCH_PLAN_H

#include "model/report.h"
#include "vars/plugin.h"

enum { RANKS_UNKNOWN = 0, RANKS_NOT_YET_KNOWN = -1 };

/* What a collective's launch settings ask of each call, for the shim to see to. */
struct launch_guard {
    unsigned conditions;
    const char *algorithm; /* the variable to hold at 0 for a call that does not meet them */
    enum mpit_route route;
};

/* Start it zeroed. */
struct launch_plan {
    bool for_pvars; /* set this to also plan what makes the library offer more pvars */
    /* Set these for settings that a rank is too late to make: the test for the names of other
     * libraries' variables, and whether the caller is yet to start the launcher. */
    bool (*is_exported)(const char *name);
    bool starts_launcher;

    /* With `starts_launcher`, those settings, by their names in the environment. A row's `change`
     * is its index among those that were asked for. Without it, those that are set as they were
     * typed. */
    struct report exports;
    const char *library; /* its name; `report` has its `software` rows */
    /* `settings` are those that passed, by their present names, and then what they need. A note
     * of kind "refused" explains each that did not pass; other notes explain the rest. */
    struct report report;
    /* For the environment, in order: "NAME=VALUE" sets and "NAME" removes. Ends with NULL. */
    const char **changes;
    struct launch_guard guards[COLLECTIVE_COUNT + 1];
};

/* `asked` comes from settings/assignments.h; its notes are carried over. With RANKS_UNKNOWN, a
 * setting that kills jobs of some sizes is refused; with RANKS_NOT_YET_KNOWN it is left for the
 * ranks. Fails, with nothing planned, if the library cannot be asked. */
int launch_plan_make(struct launch_plan *plan, const struct report *asked, const char *library_path,
                     int64_t ranks, struct mpit_error *err);
void launch_plan_free(struct launch_plan *plan);

#endif
