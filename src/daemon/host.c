#include "daemon/host.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>

#include "core/base.h"

void host_check(struct host *host)
{
    enum { BATCH = 256 };
    for (size_t first = 0; first < host->count; first += BATCH) {
        struct member *members = host->members + first;
        struct pollfd exits[BATCH];
        size_t count = LESSER(host->count - first, BATCH);
        for (size_t i = 0; i < count; i++)
            exits[i] = (struct pollfd){.fd = members[i].pid_fd, .events = POLLIN};
        poll(exits, count, 0);
        for (size_t i = 0; i < count; i++) {
            members[i].gone |= members[i].pid_fd >= 0
                                   ? exits[i].revents != 0
                                   : kill(members[i].pid, 0) < 0 && errno == ESRCH;
        }
    }
}

const char *member_state(const struct member *member)
{
    if (member->page->state == RANK_FINISHED)
        return "finished";
    return member->gone ? "died" : "running";
}

bool host_is_over(const struct host *host)
{
    FOR_EACH_MEMBER (member, host) {
        if (!member->gone && member->page->state != RANK_FINISHED)
            return false;
    }
    return true;
}

const char *host_state(const struct host *host)
{
    FOR_EACH_MEMBER (member, host) {
        if (member->gone && member->page->state != RANK_FINISHED)
            return "aborted";
    }
    return host_is_over(host) ? "finished" : "running";
}

uint32_t member_lanes(const struct member *member)
{
    uint32_t used = member->page->lanes_used;
    return LESSER(used, PAGE_LANES);
}

uint32_t member_slots(const struct member *member)
{
    uint32_t used = member->page->slots_used;
    return LESSER(used, PAGE_COMMS);
}
