/* What the head asks of every host, and what comes back. Any of it may be lost or late: a host acts
 * only on a question newer than all before, and the head concludes nothing from silence. All of a
 * job's daemons are of one build, so structures travel as they are. */
#ifndef MPIT_DAEMON_QUESTION_H
#define MPIT_DAEMON_QUESTION_H

#include "daemon/attempt.h"
#include "daemon/polls.h"
#include "util/buffer.h"

enum question_kind {
    ASK_RANK_COUNTS, /* which every answer has */
    ASK_ROWS,        /* of `parts` */
    ASK_COMMS,       /* only that table */
    ASK_VALUES,      /* rank_values, against the packed variables that are enclosed */
    ASK_PROGRESS,
    ASK_OPEN, /* `attempt`, for the enclosed order; this and the next two give its status */
    ASK_STATUS,
    ASK_CANCEL,
    ASK_RELEASE, /* the ranks that a replay has stopped on attempt.terms.comm */
    ASK_POLL,    /* `query` */
    ASK_POLL_STATUS,
    ASK_ABORT_LOGGED,
    ASK_TAKE_STACKS,
    ASK_STACKS, /* the `frames` of those that were taken */
    ASK_SIGNAL, /* send the ranks the one whose number is `parts` */
    ASK_LOGGED, /* the log is whole, unless a process has yet to fail */
    ASK_END,
};

struct question {
    int64_t serial;
    int64_t timeout;  /* nanoseconds, for the hosts below the one that is asked */
    int64_t lifetime; /* of the order or the query, since hosts' clocks differ */
    uint32_t kind, parts, watched;
    struct attempt attempt;
    struct pvar_query query;
};

/* Of a host and all below it. */
struct rank_counts {
    int64_t hosts, running; /* of those that are answering */
    int64_t died, writes, missed_writes, dropped;
    struct idle_counts idle;
    int64_t alive, taking_stacks; /* processes and hosts, of those that are answering */
    int64_t failed, sigterms;     /* ranks that ended badly, and daemons that got that signal */
    int64_t threaded;             /* ranks in which several threads have used MPI */
    uint32_t missed_change[COLLECTIVE_NONBLOCKING]; /* the greatest in any page */
};

/* Start it zeroed, but for `rows`. */
struct answer {
    struct answer_head {
        int64_t serial;   /* the question's, or 0 if the host speaks unasked */
        int64_t dial;     /* tells one try at connecting from the next */
        int64_t has_gaps; /* some host's part is missing */
        struct rank_counts rank_counts;
        struct attempt_status attempt;
        struct poll_status poll;
    } head;
    struct buffer progress_list; /* each a struct progress */
    struct report *rows;
};

/* An answer as it has arrived. Rows come apart by PART_ bit, so that each part can be kept. */
enum { PART_BITS = 25, OTHER_ROWS = PART_BITS, PROGRESS_LIST, SECTIONS };

struct reply {
    struct answer_head head;
    struct section {
        const char *data;
        size_t size;
    } sections[SECTIONS];
};

void answer_pack(struct buffer *out, const struct answer *answer, const struct question *question);
/* Takes any bytes at all. The reply points into them. */
bool reply_open(struct reply *reply, const struct buffer *bytes);
/* Adds a reply to an answer, all but its rank counts. False if its rows are malformed. */
bool answer_add(struct answer *answer, const struct reply *reply);

#endif
