/* The `change_times`: for each change, the calls that it touched, before it and after it. Each
 * stretch reaches to the next change that may have happened, or to the job's start or end.
 *
 * In each function, `now` has the job's `call_sizes` as they are at `time`. */
#ifndef MPIT_DAEMON_CHANGE_TIMES_H
#define MPIT_DAEMON_CHANGE_TIMES_H

#include "model/report.h"
#include "vars/plugin.h"

enum { MOST_CHANGE_TIMES = 4000 }; /* rows; the oldest changes lose theirs */

/* Start it zeroed, but for the time of the first `edge`. */
struct change_times {
    struct report closed; /* the rows that are final */
    struct stretch_edge {
        struct report totals;
        double time;
        int64_t change, ranks;
    } edge, asked; /* as the newest change was done, and as the next was asked for */
};

/* For a worker that takes over. What was logged stands, and a new stretch begins. */
void change_times_resume(struct change_times *times, const struct report *logged,
                         const struct report *now, double time);
/* As a report's one change is asked for, and as it is `done`. */
void change_times_note(struct change_times *times, const struct plugin *plugin,
                       const struct report *change, bool done, const struct report *now,
                       double time);
/* `now` is needed only if times->edge.change is set. */
void change_times_report(const struct change_times *times, struct report *report,
                         const struct report *now, double time);
void change_times_free(struct change_times *times);

#endif
