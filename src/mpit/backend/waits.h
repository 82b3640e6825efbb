/* What a thread notes so that the daemon can tell what it waits for; see net/page-waits.h. */
#ifndef MPIT_BACKEND_WAITS_H
#define MPIT_BACKEND_WAITS_H

#include <endian.h>

#include "mpit/backend/comm.h"

#pragma GCC visibility push(hidden)

HOT struct request_note *request_note_of(struct thread_stats *stats, MPI_Request request)
{
    return &stats->waits.requests[HANDLE_HASH(request, REQUEST_NOTE_BITS)];
}

/* For the call that the thread is in, once it has succeeded. */
HOT struct request_note *waits_note_request(struct thread_stats *stats, MPI_Request request)
{
    struct request_note *note = request_note_of(stats, request);
    uint64_t unmarked = (uint64_t)(uint32_t)(uintptr_t)request << (BYTE_ORDER == BIG_ENDIAN) * 32;
    __asm__("" : "+r"(note)); /* or its address would be worked out twice */
    memcpy(&note->posted, &stats->now, sizeof note->posted);
    memcpy((char *)note + offsetof(struct request_note, handle), &unmarked, sizeof unmarked);
    return note;
}

/* Before a blocking wait. `kind` is MARK_ALL or MARK_ANY. */
HOT void waits_mark_requests(struct thread_stats *stats, uint32_t kind, int count,
                             const MPI_Request *requests)
{
    uint32_t mark = (stats->waits.mark += MARK_STEP) + kind;
    for (int i = 0; requests && i < count; i++) {
        struct request_note *note = request_note_of(stats, requests[i]);
        if (note->handle == (uint32_t)(uintptr_t)requests[i])
            note->mark = mark;
        else if (requests[i] != MPI_REQUEST_NULL)
            stats->waits.unknown = mark;
    }
}

/* Counts a collective that slot->collectives leaves out. */
HOT void waits_count_collective(struct thread_stats *stats, struct slot *slot)
{
    stats->now.tag = (int32_t)(slot->collectives + ++slot->other_collectives);
    slot->last_caller = stats->now.caller;
}

/* Around a poll, while stats->waits.asked is set. The second takes what the first gave. */
int waits_before_poll(struct thread_stats *stats, int count, const MPI_Request *requests);
void waits_after_poll(struct thread_stats *stats, int count, const MPI_Request *requests,
                      int active);

/* Around the library's own MPI_Init or MPI_Finalize. The rank must have a page. */
void waits_enter(enum call_id call);
void waits_leave(void);
/* Once the library has started, and self.thread_level is known. */
void waits_learn_library(void);

#pragma GCC visibility pop

#endif
