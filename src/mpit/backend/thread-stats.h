/* Each thread's counters, and the part of every wrapper that keeps them. */
#ifndef MPIT_BACKEND_THREAD_STATS_H
#define MPIT_BACKEND_THREAD_STATS_H

#include "mpit/backend/rank.h"
#include "util/error.h"

#pragma GCC visibility push(hidden)

#define HOT static inline __attribute__((always_inline))
#define COLD __attribute__((cold, noinline))

/* Once, before any thread takes a stats block. */
int thread_stats_prepare(struct mpit_error *err);
/* Gives the thread a stats block if it has none, and does what the daemon has asked for. */
COLD struct thread_stats *thread_stats_refresh(void);
/* Only for a datatype that the library has just accepted: asking the size of a bad one would
 * raise an error that the program did not. */
COLD uint64_t thread_stats_learn_datatype(struct thread_stats *stats, MPI_Datatype datatype);
/* Moves one slot's tallies to SLOT_OTHERS, so that the slot can be used again. */
void thread_stats_retire_slot(uint32_t slot);
/* If no other thread has a stats block, keeps it so until thread_admit_others(), and says true. */
bool thread_exclude_others(void);
void thread_admit_others(void);

/* A plain load, which the compiler folds into the comparison; it would not an atomic one. */
HOT bool thread_wants_attention(const struct thread_state *state)
{
    return *(const uint32_t *)&state->attention;
}

HOT struct thread_stats *thread_stats_mine(void)
{
    return UNLIKELY(thread_wants_attention(mpit_thread)) ? thread_stats_refresh()
                                                         : (struct thread_stats *)mpit_thread;
}

HOT void thread_stats_count(struct thread_stats *stats, enum call_id call, uint64_t bytes)
{
    stats->by_call[call].calls++;
    stats->by_call[call].bytes += bytes;
}

/* A call that may run the program's callbacks, and so other calls, before it returns. */
struct visit {
    struct thread_stats *stats;
    enum call_id call;
    uint32_t slot, outer_call, outer_slot;
};

enum { NO_SLOT = PAGE_COMMS }; /* for a call on no communicator */

struct visit visit_begin(enum call_id call, uint32_t slot);
void visit_end(struct visit visit);

#pragma GCC visibility pop

#endif
