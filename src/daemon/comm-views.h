/* The job's communicators, put together from the slots of this host's ranks. */
#ifndef MPIT_DAEMON_COMM_VIEWS_H
#define MPIT_DAEMON_COMM_VIEWS_H

#include "daemon/host.h"
#include "model/comms.h"

struct seat {
    uint64_t id;
    struct member *member;
    uint32_t slot;
};

/* How a communicator stands, over some of its members. */
struct standing {
    uint64_t id;
    uint32_t count, size; /* the size is more while it is being made */
    uint32_t switchable;  /* and none has freed it */
    uint32_t job_change;  /* the lowest of any member */
    uint64_t furthest;    /* blocking collectives entered */
    uint64_t stop;        /* the call that a replay has stopped them all before, or 0 */
};

struct standings {
    struct standing *rows; /* by id */
    size_t count;
};

struct circle {
    struct standing standing;
    const struct seat *seats; /* by rank; as many as the standing's count */
};

struct survey {
    struct seat *seats;
    struct circle *rows; /* by id, so world is first */
    size_t count;
};

/* An empty survey if there is no memory. */
struct survey survey_take(const struct host *host);
void survey_free(struct survey *survey);
/* Adds a struct standing for each communicator. */
void survey_standings(const struct host *host, struct buffer *standings);
/* Lets the ranks go on that a replay has stopped on this communicator, or with 0, on any. */
void survey_release(const struct host *host, uint64_t id);

void standing_add(struct standing *sum, const struct standing *more);
const struct standing *standings_find(const struct standings *standings, uint64_t id);

static inline struct slot *seat_slot(const struct seat *seat)
{
    return &seat->member->page->slots[seat->slot];
}

static inline uint64_t slot_collectives(const struct slot *slot)
{
    return *(const volatile uint64_t *)&slot->collectives;
}

#endif
