#include "daemon/slow-start.h"

#include <signal.h>
#include <sys/wait.h>

#include "daemon/job-id.h"
#include "daemon/worker.h"
#include "launch/rank-environment.h"
#include "util/base.h"
#include "util/spawn.h"

#define SLOW_START (10 * NS_PER_S)
#define END_WAIT (100 * NS_PER_MS) /* a worker in a stalled file system may be slow to die */

static int64_t last_heard;
static pid_t worker;

static int work(void *context)
{
    struct host *host = context;
    host_sort_members(host);
    worker_run(host);
    return 0;
}

/* Rank 0 may be the one that is missing. */
static bool should_lead(const struct host *host)
{
    bool has_second = false;
    FOR_EACH_MEMBER (member, host) {
        if (member->page->state != PAGE_STARTING)
            return false;
        has_second |= member->page->rank == 1;
    }
    return *host->id || (has_second && (int64_t)host->count < launcher_ranks_here());
}

static void note_waiting(struct host *host)
{
    FOR_EACH_MEMBER (member, host) {
        member->idle.ns = clock_ns() - last_heard;
        member->idle.in_calls = member->page->waits.outer_call;
    }
}

void slow_start_watch(struct host *host)
{
    if (worker || !last_heard || clock_ns() - last_heard < SLOW_START || !should_lead(host))
        return;
    if (!*host->id)
        job_id_assign(host);
    note_waiting(host);
    struct child child = {.function = work, .context = host};
    worker = spawn_start(&child, NULL) == 0 ? child.pid : -1;
}

void slow_start_interrupt(struct host *host)
{
    if (worker > 0) {
        kill(worker, SIGKILL);
        for (int64_t start = clock_ns();
             waitpid(worker, NULL, WNOHANG) == 0 && clock_ns() - start < END_WAIT;)
            sleep_ns(NS_PER_MS);
        note_waiting(host);
        host->is_replacement = true;
        host->handshake->logged = false;
    }
    worker = 0;
    last_heard = clock_ns();
}
