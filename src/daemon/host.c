#include "daemon/host.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>

#include "daemon/placement.h"
#include "daemon/process.h"
#include "daemon/sample.h"
#include "daemon/writes.h"
#include "util/base.h"

#define CHECK_INTERVAL (50 * NS_PER_MS)
/* Asking after a process costs as much as several samples of it, so a full node asks less often. */
#define CHECK_INTERVAL_PER_RANK (2 * NS_PER_MS)
#define LONGEST_CHECK_INTERVAL (300 * NS_PER_MS)
#define SIGTERM_GRACE NS_PER_S

static _Atomic int64_t notice; /* when it came */

/* For a kernel without pidfds. */
static bool is_gone(const struct member *member)
{
    if (member->pid > 0)
        return kill(member->pid, 0) < 0 && errno == ESRCH;
    return member->proc_fd >= 0 && !process_exists(member->proc_fd);
}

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
            members[i].gone |=
                members[i].pid_fd >= 0 ? exits[i].revents != 0 : is_gone(&members[i]);
        }
    }
}

int64_t host_tick(struct host *host)
{
    int64_t now = clock_ns();
    host->handshake->heartbeat = now;
    if (now < host->next_sample)
        return host->next_sample;
    sample_ranks(host, now, host->sampled ? now - host->sampled : 0);
    host->sampled = now;
    host->next_sample = now + sample_interval(host, now < host->watched_until);
    if (now >= host->next_check || notice) {
        host_check(host);
        writes_take(host);
        placement_tick(host, false);
        host->next_check =
            now + LESSER(CHECK_INTERVAL + (int64_t)host->count * CHECK_INTERVAL_PER_RANK,
                         LONGEST_CHECK_INTERVAL);
    }
    return host->next_sample;
}

bool host_is_over(const struct host *host)
{
    FOR_EACH_MEMBER (member, host) {
        if (member_state(member) == RANK_RUNNING)
            return false;
    }
    return true;
}

void host_note_sigterm(int signal)
{
    (void)signal;
    notice = notice ? notice : clock_ns();
}

bool host_got_sigterm(void)
{
    return notice != 0;
}

bool host_must_stop(void)
{
    return notice && clock_ns() - notice > SIGTERM_GRACE;
}

enum rank_state member_state(const struct member *member)
{
    uint32_t state = member->page->state;
    if (state == PAGE_FINISHED)
        return RANK_FINISHED;
    return member->gone || state == PAGE_ABORTING ? RANK_DIED : RANK_RUNNING;
}

struct slot *member_slot_of(const struct member *member, uint64_t id)
{
    for (uint32_t slot = SLOT_WORLD, end = member_slots(member); slot < end; slot++) {
        if (member->page->slots[slot].id == id)
            return &member->page->slots[slot];
    }
    return NULL;
}

uint32_t member_threads(const struct member *member)
{
    uint32_t used = member->page->threads_used;
    return LESSER(used, PAGE_THREADS);
}

uint32_t member_slots(const struct member *member)
{
    uint32_t used = member->page->slots_used;
    return LESSER(used, PAGE_COMMS);
}
