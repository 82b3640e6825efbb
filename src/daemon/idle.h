/* For how long each rank has made no progress. Progress is to start an MPI call, or to return from
 * one, other than a poll in which nothing completes. */
#ifndef MPIT_DAEMON_IDLE_H
#define MPIT_DAEMON_IDLE_H

#include <stdbool.h>
#include <stdint.h>

struct host;
struct member;

/* It stays as it is once the rank has gone, but for `gone_ns`. */
struct idle {
    int64_t ns, gone_ns, since_poll_ns;
    uint32_t mark, earlier_mark;
    uint64_t in_calls; /* the threads' blocking calls, hashed */
    bool polls, computes_between_polls;
    struct idle_calls {
        uint64_t polls, others;
        double seconds;
    } calls;             /* all that the rank has made, as of its last long run of polls */
    uint32_t polled;     /* requests in that run */
    uint64_t first_poll; /* the count of polls when cpu_seconds was read */
    double cpu_seconds, user_seconds, outside_seconds;
    const char *doubt; /* as in struct wait */
};

/* Of a host, and all below it. Start it zeroed. */
struct idle_counts {
    int64_t ranks; /* that have yet to return from MPI_Finalize */
    int64_t waiting;
    int64_t least_ns, longest_wait_ns;
};

/* Call it every second or so, after look_at_ranks(). */
void idle_tick(struct host *host);
/* Brings idle.doubt up to date. */
void idle_check_doubts(struct member *member);
/* Whether it has been in one MPI call, or has done nothing but poll, for LONG_WAIT. */
bool member_waits(const struct member *member);

struct idle_counts idle_counts_here(const struct host *host);
void idle_counts_add(struct idle_counts *sum, const struct idle_counts *more);
/* For how long no rank has made progress, if at least half of them wait. Otherwise 0. */
int64_t idle_stuck_ns(const struct idle_counts *counts);

#endif
