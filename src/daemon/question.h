/* What the head asks of every host, and what comes back. Any of it may be lost or late: a host acts
 * only on a question newer than all before, and the head concludes nothing from silence. All of a
 * job's daemons are of one build, so structures travel as they are. */
#ifndef MPIT_DAEMON_QUESTION_H
#define MPIT_DAEMON_QUESTION_H

#include "daemon/attempt.h"
#include "daemon/polls.h"
#include "util/buffer.h"

enum question_kind {
    ASK_CENSUS, /* which every answer has */
    ASK_ROWS,   /* of `parts` */
    ASK_COMMS,  /* only that table */
    ASK_VALUES, /* rank_values, against the packed variables that are enclosed */
    ASK_STANDINGS,
    ASK_OPEN, /* `attempt`, for the enclosed order; this and the next two give its status */
    ASK_STATUS,
    ASK_CANCEL,
    ASK_RELEASE, /* the ranks that a replay has stopped on attempt.terms.comm */
    ASK_POLL,    /* `query` */
    ASK_POLL_STATUS,
    ASK_ABORT_LOGGED,
    ASK_END, /* the log is whole */
};

struct question {
    int64_t serial;
    int64_t patience; /* nanoseconds, for the hosts below the one that is asked */
    int64_t lifetime; /* of the order or the query, since hosts' clocks differ */
    uint32_t kind, parts, watched;
    struct attempt attempt;
    struct pvar_query query;
};

/* Of a host and all below it. */
struct census {
    int64_t hosts, running; /* of those that are answering */
    int64_t died, writes, missed_writes, dropped;
    uint32_t missed_change[COLLECTIVE_NONBLOCKING]; /* the greatest in any page */
};

/* Start it zeroed, but for `rows`. */
struct answer {
    struct answer_head {
        int64_t serial;   /* the question's, or 0 if the host speaks unasked */
        int64_t dial;     /* tells one try at connecting from the next */
        int64_t has_gaps; /* some host's part is missing */
        struct census census;
        struct attempt_status attempt;
        struct poll_status poll;
    } head;
    struct buffer standings; /* each a struct standing */
    struct report *rows;
};

/* An answer as it has arrived. Rows come apart by PART_ bit, so that each part can be kept. */
enum { PART_BITS = 16, OTHER_ROWS = PART_BITS, STANDINGS, SECTIONS };

struct parcel {
    struct answer_head head;
    struct section {
        const char *data;
        size_t size;
    } sections[SECTIONS];
};

void answer_pack(struct buffer *out, const struct answer *answer, const struct question *question);
/* Takes any bytes at all. The parcel points into them. */
bool parcel_open(struct parcel *parcel, const struct buffer *bytes);
/* Adds a parcel to an answer, all but its census. False if its rows are malformed. */
bool answer_add(struct answer *answer, const struct parcel *parcel);

#endif
