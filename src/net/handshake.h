/* The memory that all ranks of a job on one host share with their daemon, for the handshake and
 * the connecting of hosts. See backend/handshake.c. It is made and checked like a page. */
#ifndef MPIT_NET_HANDSHAKE_H
#define MPIT_NET_HANDSHAKE_H

#include <stdatomic.h>
#include <stdbool.h>

#include "net/endpoint.h"
#include "util/base.h"

#define LOOK_INTERVAL (11 * NS_PER_S / 10) /* between the heartbeats of an idle daemon */

enum handshake_verdict {
    HANDSHAKE_UNDECIDED,
    HANDSHAKE_COMPLETE,
    HANDSHAKE_PARTIAL,
    HANDSHAKE_SESSIONS,
    HANDSHAKE_MIXED,  /* ranks of two jobs came to one daemon, and none is watched */
    HANDSHAKE_POSTED, /* undecided, but other hosts may already be counting on this one */
};

/* A rank's first byte to the daemon comes with its descriptors. Each later one is one of these. */
enum { ASK_FOR_HANDSHAKE = 'r', ASK_FOR_ENDPOINT = 'c', ASK_TO_LEAVE = 'l' };

enum { HANDSHAKE_RANKS = 4096 }; /* on one host of several */

/* A host's place in the tree. Its lowest rank fills in all but `own`, which the daemon does. */
struct tree_place {
    int32_t node, nodes, ranks; /* all 0 in a job on one host */
    struct endpoint own, parent, children[FAN_OUT];
};

struct handshake {
    uint64_t layout;
    _Atomic int32_t size;            /* the job's, as its first rank here gave it */
    _Atomic int32_t announced, left; /* ranks that the daemon took in, and that have hung up */
    _Atomic int32_t present, finished;
    _Atomic uint32_t spans_namespaces; /* some rank is outside the daemon's PID namespace */
    _Atomic uint32_t has_host_leader;
    _Atomic uint32_t uses_tcp;     /* some rank had connections as it entered MPI_Finalize */
    _Atomic uint32_t verdict;      /* enum handshake_verdict */
    _Atomic uint32_t logged;       /* the daemon has written the job's end, or never will */
    _Atomic uint32_t abort_logged; /* ...or that a rank has failed, or it has gone */
    _Atomic int64_t heartbeat;     /* the daemon's clock_ns() */
    _Atomic uint32_t wakes;        /* a futex, on which the daemon waits */
    char warning[512];             /* from the daemon, for one rank to print */
    char log_warning[512];         /* the same, at the end: why the log is not whole */
    _Atomic uint32_t warned_of_log;
    struct tree_place tree_place;
    _Atomic int32_t ranks[HANDSHAKE_RANKS]; /* each plus one, in order of arrival */
};

struct handshake *handshake_create(int *fd);
struct handshake *handshake_map(int fd);
/* Has the daemon look at the pages now. It is one system call, and keeps errno. */
void handshake_wake_daemon(struct handshake *handshake);
/* Equal for two builds of mpit that can share memory and messages. */
uint64_t handshake_layout(void);

#endif
