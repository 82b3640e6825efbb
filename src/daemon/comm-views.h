/* The job's communicators, put together from the slots of this host's ranks. */
#ifndef MPIT_DAEMON_COMM_VIEWS_H
#define MPIT_DAEMON_COMM_VIEWS_H

#include "daemon/host.h"
#include "model/comms.h"

struct comm_member {
    uint64_t id;
    struct member *member;
    uint32_t slot;
};

/* How a communicator stands, over some of its members. */
struct progress {
    uint64_t id;
    uint32_t count, size; /* the size is more while it is being made */
    uint32_t switchable;  /* and none has freed it */
    uint32_t job_change;  /* the lowest of any member */
    uint64_t furthest;    /* blocking collectives entered */
    uint64_t stop;        /* the call that a replay has stopped them all before, or 0 */
};

struct progress_list {
    struct progress *rows; /* by id */
    size_t count;
};

struct comm_view {
    struct progress progress;
    const struct comm_member *comm_members; /* by rank; as many as the progress's count */
};

struct comm_views {
    struct comm_member *comm_members;
    struct comm_view *rows; /* by id, so world is first */
    size_t count;
};

/* An empty views if there is no memory. */
struct comm_views comm_views_take(const struct host *host);
void comm_views_free(struct comm_views *views);
/* Adds a struct progress for each communicator. */
void comm_views_progress(const struct host *host, struct buffer *progress_list);
/* Lets the ranks go on that a replay has stopped on this communicator, or with 0, on any. */
void comm_views_release(const struct host *host, uint64_t id);

void progress_add(struct progress *sum, const struct progress *more);
const struct progress *progress_find(const struct progress_list *progress_list, uint64_t id);

static inline struct slot *comm_member_slot(const struct comm_member *comm_member)
{
    return &comm_member->member->page->slots[comm_member->slot];
}

static inline uint64_t slot_collectives(const struct slot *slot)
{
    return *(const volatile uint64_t *)&slot->collectives;
}

#endif
