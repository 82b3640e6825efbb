/* The part of a page that says how a rank ended. */
#ifndef MPIT_NET_PAGE_END_H
#define MPIT_NET_PAGE_END_H

#include <stdatomic.h>
#include <stdint.h>

struct page_end {
    /* From the rank. */
    int32_t abort_code;
    int32_t exit_status;
    _Atomic double exited; /* the clock_wall() at which it called exit(), or 0 */

    /* From the daemon. They are kept here so that they outlive a daemon's worker. */
    double gone; /* when it saw that the process had ended, or 0 */
    int32_t has_status, wait_status;
    int64_t oom_kills;
};

#endif
