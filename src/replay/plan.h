/* From a job's log to what a replay of it sets, at launch and on the way. */
#ifndef MPIT_REPLAY_PLAN_H
#define MPIT_REPLAY_PLAN_H

#include "model/report.h"
#include "vars/plugin.h"

struct replay {
    /* Given. */
    struct report job;       /* the log */
    struct report library;   /* the one that the new run will use, as it is in this environment */
    struct report overrides; /* `setting` rows, as typed */
    char **command;          /* of the new run; set when that starts */
    bool final, trusted;
    bool fix;        /* with the remedies of its findings; see fix.h */
    bool only_tuned; /* with `final`: nothing but what mpit-tune found */

    /* Worked out. Values are in the form that the new library's environment takes. */
    struct plugin plugin;
    struct report variables;   /* `setting` rows for the environment; a NULL value unsets one */
    struct report environment; /* `setting` rows, to hold exactly as recorded, dormant or not */
    struct report from_site;   /* `setting` rows that the site's file gave, and gives again */
    struct report launch;      /* `setting` rows, for mpit-run to bring into force */
    struct report script;      /* as in model/replay-script.h */
    struct report remarks;     /* `note` rows; those of kind "drift" stop a --strict replay */
};

int replay_plan(struct replay *replay, struct mpit_error *err);

#endif
