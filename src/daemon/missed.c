#include "daemon/missed.h"

#include "util/base.h"

static const char *const reasons[MISSES] = {
    [MISS_NO_TWIN] = "mpit could not make the copy of their communicator that it needs, because "
                     "the program had too many communicators or was busy making them; set it at "
                     "launch to reach all calls",
    [MISS_OUTRANKED] = "another component of the library kept them; mpit-get shows which",
    [MISS_THREADS] = "a second thread had called MPI; set it at launch to reach all calls",
};

bool missed_mark_changes(struct report *known, const struct rank_counts *counts)
{
    bool marked = false;
    for (enum collective each = 0; each < COLLECTIVE_NONBLOCKING; each++) {
        if (!counts->missed_change[each])
            continue;
        FOR_EACH (change, known->changes) {
            if (change->id != counts->missed_change[each] / MISSES ||
                change->outcome != OUTCOME_APPLIED)
                continue;
            change->outcome = OUTCOME_PARTIAL;
            change->reason =
                report_printf(known, "%s%ssome calls of %s ran without it: %s",
                              text_or(change->reason, ""), change->reason ? "; " : "",
                              collective_name(each), reasons[counts->missed_change[each] % MISSES]);
            marked = true;
        }
    }
    return marked;
}
