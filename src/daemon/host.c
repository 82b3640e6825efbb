#include "daemon/host.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>

#include "daemon/deaths.h"
#include "daemon/look.h"
#include "daemon/placement.h"
#include "daemon/process.h"
#include "daemon/writes.h"
#include "util/base.h"

#define ALERT_SPAN (3 * NS_PER_S)
#define ALERT_INTERVAL (20 * NS_PER_MS)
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

/* Anything that must be done now and then belongs here, where it costs no waking of its own. */
static void look(struct host *host)
{
    host_check(host);
    deaths_notice(host);
    look_at_ranks(host);
    idle_tick(host);
    writes_take(host);
    placement_tick(host, false);
}

int64_t host_tick(struct host *host)
{
    int64_t now = clock_ns();
    host->handshake->heartbeat = now;
    if (notice && host->alert_until < notice)
        host_alert(host);
    bool is_alert = now < host->alert_until;
    int64_t interval = is_alert ? ALERT_INTERVAL : LOOK_INTERVAL;
    if (now < host->next_look - interval / 4) /* a little early is better than waking again */
        return host->next_look;
    if (!host->next_look && !is_alert) /* so that a job that is soon killed has had a reading */
        interval /= 2;
    look(host);
    return host->next_look = now + interval;
}

void host_alert(struct host *host)
{
    host->next_look = 0;
    host->alert_until = clock_ns() + ALERT_SPAN;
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

double host_sigterm_time(void)
{
    return clock_wall() - seconds_of(clock_ns() - notice);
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
