#include "mpit/backend/end.h"

#include <unistd.h>

#include "mpit/backend/clock.h"
#include "mpit/backend/handshake.h"
#include "mpit/backend/kvs.h"

#define LOG_WAIT (5 * NS_PER_S)
#define ABORT_WAIT (2 * NS_PER_S)
#define SILENCE (7 * NS_PER_S / 10) /* after which the daemon is taken for dead */

static bool last_to_finish;
static pid_t watched_process;

void end_finish(void)
{
    self.page->clock.ended = clock_ticks();
    self.page->ended = clock_wall();
    self.page->state = PAGE_FINISHED;
    last_to_finish = ++handshake_shared()->finished == handshake_shared()->present ||
                     handshake_keeps_daemon_alive();
    if (last_to_finish)
        handshake_wake_daemon(handshake_shared());
}

static void await_daemon(const _Atomic uint32_t *done, int64_t timeout)
{
    struct handshake *handshake = handshake_shared();
    int64_t start = clock_ns(), due = LESSER(start, handshake->heartbeat + LOOK_INTERVAL);
    for (int64_t now = start;
         !*done && now - start < timeout && now - GREATER(due, handshake->heartbeat) < SILENCE;
         now = clock_ns())
        sleep_ns(NS_PER_MS / 2);
    if (*done && *handshake->log_warning && !atomic_exchange(&handshake->warned_of_log, true))
        rank_warn("%.*s", (int)sizeof handshake->log_warning - 1, handshake->log_warning);
}

void end_await_log(void)
{
    kvs_clear(true);
    if (last_to_finish)
        await_daemon(&handshake_shared()->logged, LOG_WAIT);
}

/* A child that the rank forked runs this too. */
static void note_exit(int status, void *unused)
{
    (void)unused;
    if (getpid() != watched_process)
        return;
    self.page->end.exit_status = status;
    self.page->end.exited = clock_wall();
    if (!(status & 0xff) || self.page->state != PAGE_FINISHED)
        return;
    handshake_wake_daemon(handshake_shared());
    await_daemon(&handshake_shared()->abort_logged, ABORT_WAIT);
}

void end_watch_exit(void)
{
    watched_process = getpid();
    on_exit(note_exit, NULL);
}

void end_abort(int code)
{
    self.page->end.abort_code = code;
    self.page->clock.ended = clock_ticks();
    self.page->ended = clock_wall();
    self.page->state = PAGE_ABORTING;
    handshake_wake_daemon(handshake_shared());
    await_daemon(&handshake_shared()->abort_logged, ABORT_WAIT);
}
