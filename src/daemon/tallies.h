/* A rank's calls, bytes and time, added up from its page. A call in progress counts up to now. */
#ifndef MPIT_DAEMON_TALLIES_H
#define MPIT_DAEMON_TALLIES_H

#include "daemon/host.h"
#include "symbols/symbols.h"

/* Calls and bytes are exact. */
struct total {
    uint64_t calls, bytes;
    double seconds, error; /* by which `seconds` may be off */
    double squares;        /* the sum of those of each call's seconds */
    bool estimated;        /* not all of the calls were timed */
};

void total_add(struct total *sum, const struct total *more);

/* These fill in one total for each entry of that table of the page, and give the number of entries.
 * Entry UNLISTED has what found no room. An entry may have no calls. */
size_t tallies_of_sites(const struct member *member, struct total totals[PAGE_SITES]);
size_t tallies_of_groups(const struct member *member, struct total totals[PAGE_GROUPS]);
size_t tallies_of_slots(const struct member *member, struct total totals[PAGE_COMMS]);
size_t tallies_of_peers(const struct member *member, uint64_t bytes[PAGE_PEERS]);

/* The rank was in MPI for at least this many seconds. */
double tallies_of_busiest_thread(const struct member *member);

/* The time that the rank has run since MPI_Init returned. */
double member_seconds(const struct member *member);
/* The rank's clock, which stands still once the rank has ended. */
int64_t member_ticks(const struct member *member);
/* That of the thread's call, or of its last one. NULL if there is none. */
const struct shape *thread_shape(const struct thread_stats *stats);
/* How long the thread has been in its call, at these member_ticks(). 0 for an untimed call. */
double thread_call_seconds(const struct member *member, const struct thread_stats *stats,
                           int64_t now);

/* Where one of page->sites is, or any address that a thread_state has had as `caller`. The text
 * goes in `owner`. `object` is NULL if it is not known. Both work after the rank has ended. */
struct code_address member_site_address(const struct member *member, size_t site,
                                        struct report *owner);
struct code_address member_code_address(const struct member *member, uintptr_t address,
                                        struct report *owner);

#endif
