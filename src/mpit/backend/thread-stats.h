/* Each thread's block of counters in the page. */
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
/* Keeps calls from being counted for a communicator that has been freed. */
void thread_stats_forget_comm(const struct communicator *comm);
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

/* Adds to a figure in the page that all threads share. */
HOT void shared_add(uint64_t *figure, uint64_t more)
{
    if (self.thread_level == MPI_THREAD_MULTIPLE)
        __atomic_fetch_add(figure, more, __ATOMIC_RELAXED);
    else
        *figure += more;
}

HOT void tally_add_time(struct tally *own, int64_t ticks)
{
    own->ticks += ticks;
    own->squares += (unsigned __int128)((__int128)ticks * ticks);
}

HOT void tally_add(struct tally *shared, const struct tally *more)
{
    shared_add(&shared->calls, more->calls);
    shared_add(&shared->bytes, more->bytes);
    shared_add((uint64_t *)&shared->ticks, (uint64_t)more->ticks);
    shared_add((uint64_t *)&shared->error, (uint64_t)more->error);
    uint64_t *halves = (uint64_t *)&shared->squares, low = (uint64_t)more->squares;
    if (more->squares)
        shared_add(&halves[1], (uint64_t)(more->squares >> 64) +
                                   (__atomic_add_fetch(halves, low, __ATOMIC_RELAXED) < low));
}

#pragma GCC visibility pop

#endif
