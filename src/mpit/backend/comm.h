/* The program's communicators: found from a handle without a lock, and published in slots. */
#ifndef MPIT_BACKEND_COMM_H
#define MPIT_BACKEND_COMM_H

#include "mpit/backend/thread-stats.h"

#pragma GCC visibility push(hidden)

/* MPI lets one thread at a time make collective calls on a communicator, so the fields that those
 * calls change need no lock. Records are recycled but never freed, so a stale pointer is safe. */
struct communicator {
    _Alignas(128) MPI_Comm handle;
    struct communicator *_Atomic next_in_bucket;
    struct slot *slot; /* in the page, or `unpublished` */
    uint32_t slot_index;
    struct route *routes[COLLECTIVE_COUNT]; /* NULL where nothing was changed */

    struct route *fallbacks[COLLECTIVE_COUNT]; /* see route_guard() */
    struct route **parked;                     /* see route_park() */
    struct running_trial *trial;
    struct route *unused; /* with twins that came from a freed communicator; see spare.h */
    uint64_t spare_key;
    uint64_t asks_again; /* for a twin, after a refusal: from this blocking collective on */
    unsigned refusals;
    bool is_outranked; /* the last twin that it tried to make went to another component */
    bool has_threads;  /* some member was found to have a second thread in MPI */

    uint64_t id;
    uint64_t children, nonblocking;   /* communicators derived, nonblocking collectives started */
    int size, rank, peers, neighbors; /* 0, 0, 0 and -1 until they are needed */
    bool switchable;                  /* an intracommunicator of two or more ranks of our world */
    uint16_t *_Atomic peer_entries;   /* see peers.c */
    struct layer *job_wide, *own, *staged;
    struct communicator *next, *previous; /* among all that are alive */
    struct slot unpublished;
};

enum { COMM_BUCKET_BITS = 15 };
extern struct communicator *_Atomic comm_buckets[1 << COMM_BUCKET_BITS];

/* A handle that we have not seen made, valid or not, gets a record that is never switched. */
COLD struct communicator *comm_find_slowly(MPI_Comm handle);

/* NULL now and then for a communicator that exists, while another thread changes the bucket. */
HOT struct communicator *comm_peek(MPI_Comm handle)
{
    struct communicator *comm = comm_buckets[HANDLE_HASH(handle, COMM_BUCKET_BITS)];
    while (comm && UNLIKELY(comm->handle != handle))
        comm = comm->next_in_bucket;
    return comm;
}

HOT struct communicator *comm_find(MPI_Comm handle)
{
    struct communicator *comm = comm_peek(handle);
    return UNLIKELY(!comm) ? comm_find_slowly(handle) : comm;
}

/* What identifies a new communicator. Every member must work out the same id and `switchable`. */
struct new_comm {
    MPI_Comm handle;
    enum call_id made_by;
    uint64_t id;
    int size, rank;
    bool switchable;
    const struct communicator *heir_of; /* whose job-wide settings it starts with; may be NULL */
    int first_own_place, first_peer_place;
};

/* NULL if there is no memory. */
struct communicator *comm_insert(const struct new_comm *made_comm);
/* Takes a handle's record out of the table, or gives NULL. With an id, it does so only if the
 * handle still means that communicator. The record then goes to comm_recycle(). */
struct communicator *comm_remove(MPI_Comm handle, const uint64_t *id);
void comm_recycle(struct communicator *comm);
/* All that are alive, through `next`. The caller keeps other threads out of MPI. */
struct communicator *comm_first(void);
struct comm_counts {
    size_t alive, made;
} comm_counts(void);
/* These ask MPI, so the handle must be one that it has just accepted. */
COLD void comm_measure(struct communicator *comm);
COLD int comm_count_neighbors(struct communicator *comm);

#pragma GCC visibility pop

#endif
