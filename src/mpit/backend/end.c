#include "mpit/backend/end.h"

#include "mpit/backend/handshake.h"
#include "mpit/backend/kvs.h"

#define LOG_WAIT (5 * NS_PER_S)
#define ABORT_WAIT (2 * NS_PER_S)
#define SILENCE (7 * NS_PER_S / 10) /* after which the daemon is taken for dead */

static bool last_to_finish;

void end_finish(void)
{
    self.page->ended = clock_wall();
    self.page->state = RANK_FINISHED;
    last_to_finish =
        ++roll_shared()->finished == roll_shared()->present || roll_keeps_daemon_alive();
}

static void await_daemon(const _Atomic uint32_t *done, int64_t patience)
{
    for (int64_t start = clock_ns(), now = start;
         !*done && !roll_shared()->logged && now - start < patience &&
         now - roll_shared()->heartbeat < SILENCE;
         now = clock_ns())
        sleep_ns(NS_PER_MS / 2);
    struct roll *roll = roll_shared();
    if ((*done || roll->logged) && *roll->log_warning &&
        !atomic_exchange(&roll->warned_of_log, true))
        rank_warn("%.*s", (int)sizeof roll->log_warning - 1, roll->log_warning);
}

void end_await_log(void)
{
    board_clear(true);
    if (last_to_finish)
        await_daemon(&roll_shared()->logged, LOG_WAIT);
}

void end_abort(void)
{
    self.page->ended = clock_wall();
    self.page->state = RANK_ABORTING;
    await_daemon(&roll_shared()->abort_logged, ABORT_WAIT);
}
