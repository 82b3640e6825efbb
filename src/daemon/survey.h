/* The job's communicators, put together from the slots of all its ranks. */
#ifndef MPIT_DAEMON_SURVEY_H
#define MPIT_DAEMON_SURVEY_H

#include "core/comms.h"
#include "daemon/host.h"

struct seat {
    uint64_t id;
    struct member *member;
    uint32_t slot;
};

struct circle {
    uint64_t id;
    const struct seat *seats; /* by rank */
    size_t count;
    int64_t size;        /* more than count while it is being made */
    bool switchable;     /* and none has freed it */
    uint32_t job_change; /* the lowest of any member */
};

struct survey {
    struct seat *seats;
    struct circle *rows; /* by id, so world is first */
    size_t count;
};

/* An empty survey if there is no memory. */
struct survey survey_take(const struct host *host);
void survey_free(struct survey *survey);
const struct circle *survey_find(const struct survey *survey, uint64_t id);

static inline struct slot *seat_slot(const struct seat *seat)
{
    return &seat->member->page->slots[seat->slot];
}

#endif
