/* The memory that all ranks of a job on one host share with their daemon, for the roll call and
 * the wire-up. See backend/roll.c. It is made and checked like a page. */
#ifndef MPIT_NET_ROLL_H
#define MPIT_NET_ROLL_H

#include <stdatomic.h>
#include <stdint.h>

enum roll_verdict { ROLL_UNDECIDED, ROLL_COMPLETE, ROLL_PARTIAL, ROLL_SESSIONS };

struct roll {
    uint64_t layout;
    _Atomic int32_t announced, present, finished;
    _Atomic uint32_t verdict;  /* enum roll_verdict */
    _Atomic uint32_t logged;   /* the daemon has written the job's end, or never will */
    _Atomic int64_t heartbeat; /* the daemon's clock_ns() */
    char warning[512];         /* from the daemon, for one rank to print */
};

struct roll *roll_create(int *fd);
struct roll *roll_map(int fd);

#endif
