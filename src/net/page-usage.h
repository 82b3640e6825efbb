/* The part of a page in which a rank says what the kernel had counted for it: as it left MPI_Init,
 * and as it ended. Only the rank can be sure to look before its threads and sockets are gone. */
#ifndef MPIT_NET_PAGE_USAGE_H
#define MPIT_NET_PAGE_USAGE_H

#include <stdatomic.h>

#include "proc/mappings.h"
#include "proc/sockets.h"
#include "proc/threads.h"

struct usage_reading {
    struct threads_reading threads;
    struct tcp_reading tcp;
};

struct page_usage {
    _Atomic uint32_t has_first, has_last;
    struct listeners listeners; /* those that appeared during MPI_Init, and so are the library's */
    struct mappings mappings;
    struct usage_reading first, last;
    struct threads_start start;
};

#endif
