/* What the head knows of a job that is stuck or has failed. It keeps the rows itself, since by the
 * time that they are wanted the ranks, and the other hosts' daemons, may have gone. */
#ifndef MPIT_DAEMON_TROUBLE_H
#define MPIT_DAEMON_TROUBLE_H

#include "daemon/cluster.h"
#include "symbols/symbols.h"

#define TROUBLE_PARTS (PART_WAITS | PART_STACKS | PART_DEATHS)

struct trouble {
    struct tree *tree;
    struct symbols *symbols;     /* the record's */
    struct symbols instructions; /* for exact addresses, which seldom come twice */
    size_t instructions_asked;
    struct report waits, stacks, deaths; /* without names */
    bool awaits_names;
    int64_t names_asked;

    /* Lengths of a stall, in nanoseconds: when to read stacks, log them, and end the job. */
    int64_t read_after, save_after, end_after;
    int64_t stuck, next_read; /* of the present one, which stops growing at the first death */
    bool is_saved;            /* the log has been told of it */

    int64_t failed, alive; /* as counted when `deaths` was last asked for */
    int64_t deaths_asked, first_asked;
    double sigterm;
    int64_t ending_since; /* the clock_ns() at which we sent the ranks SIGTERM, or 0 */
    int sent;             /* the last signal */
    bool has_last_stacks;
};

/* Notes about bad settings go to `notes`. */
void trouble_open(struct trouble *trouble, struct tree *tree, struct symbols *symbols,
                  struct report *notes);
/* Call often. True if the log should be written now. It does what is most urgent first, so call it
 * again until it gives false. */
bool trouble_update(struct trouble *trouble);
/* From now on nobody can ask, so a stall is logged as soon as it is known. */
void trouble_hurry(struct trouble *trouble);
/* Waits for the names of places, but in all for at most `timeout` from the first death. */
void trouble_await_names(struct trouble *trouble, int64_t timeout);
/* Those that the next write of the log must replace. */
unsigned trouble_parts_to_log(struct trouble *trouble);
/* Adds the rows of these parts, and what the job's row says of them. */
void trouble_report(struct trouble *trouble, struct report *report, unsigned parts);
/* Adds the ranks' stacks as they are now, to a report that has no frames. */
void trouble_read_stacks(struct trouble *trouble, struct report *report);
void trouble_free(struct trouble *trouble);

#endif
