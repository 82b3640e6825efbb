#include "mpit/backend/handshake-verdict.h"

#include "launch/rank-environment.h"
#include "mpit/backend/handshake-hosts.h"
#include "mpit/backend/handshake.h"
#include "mpit/backend/kvs.h"
#include "mpit/backend/rank.h"

#define ANNOUNCED_WAIT (10 * NS_PER_S) /* for announced ranks to leave MPI_Init */
/* A longer gap means that this rank was stopped, and perhaps the whole job: it is not waiting. */
#define LONGEST_CREDIT NS_PER_S

static bool may_span_hosts(void)
{
    return launcher_ranks_here() < self.size;
}

static void tell_user(const struct roll *roll, enum roll_verdict verdict)
{
    if (*roll->warning)
        rank_warn("%.*s", (int)sizeof roll->warning - 1, roll->warning);
    else if (verdict == ROLL_PARTIAL)
        rank_warn("only %d of %d ranks are known to have the shim, so settings cannot be changed; "
                  "mpit-run preloads it into every rank%s",
                  (int)roll->present, self.size,
                  may_span_hosts() && !launcher_has_names()
                      ? ", and this launcher's hosts must share MPIT_HOME or MPIT_ROLL_DIR"
                      : "");
}

static bool decide(struct roll *roll, uint32_t from, enum roll_verdict verdict)
{
    if (!atomic_compare_exchange_strong(&roll->verdict, &from, verdict))
        return false;
    if (verdict != ROLL_MIXED && verdict != ROLL_POSTED)
        tell_user(roll, verdict);
    return true;
}

/* False if the roll is for a job of another size, or has this rank's number already. */
static bool take_place(struct roll *roll)
{
    int32_t size = 0;
    if (!atomic_compare_exchange_strong(&roll->size, &size, self.size) && size != self.size)
        return false;
    for (size_t place = 0; place < ROLL_RANKS; place++) {
        int32_t holder = roll->ranks[place];
        if (!holder && atomic_compare_exchange_strong(&roll->ranks[place], &holder, self.rank + 1))
            break;
        if (holder == self.rank + 1)
            return false;
    }
    return true;
}

static enum roll_verdict refuse_mixture(struct roll *roll, struct mpit_error *err)
{
    decide(roll, ROLL_UNDECIDED, ROLL_MIXED);
    error_set(err, "the launcher gives the ranks of two jobs on this host the same job name");
    return ROLL_UNDECIDED;
}

static int ascending(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

static size_t list_ranks(const struct roll *roll, int32_t ranks[ROLL_RANKS])
{
    size_t count = 0;
    for (size_t place = 0; place < ROLL_RANKS; place++) {
        int32_t rank = roll->ranks[place] - 1;
        if (rank >= 0 && rank < self.size)
            ranks[count++] = rank;
    }
    qsort(ranks, count, sizeof *ranks, ascending);
    return count;
}

/* The verdict changes before each post, so that nothing is posted for a host that has given up. */
static void speak_for_host(struct roll *roll)
{
    int32_t *ranks = calloc(ROLL_RANKS, sizeof *ranks);
    size_t count = ranks ? list_ranks(roll, ranks) : 0;
    bool has_board = count && board_open();
    if (has_board && ranks[0] == 0) {
        decide(roll, ROLL_UNDECIDED, muster_count(ranks, count) ? ROLL_COMPLETE : ROLL_PARTIAL);
        muster_post_verdict(roll->verdict == ROLL_COMPLETE);
    } else if (has_board && muster_await_opening() && decide(roll, ROLL_UNDECIDED, ROLL_POSTED)) {
        muster_post_ranks(ranks, count);
    } else {
        decide(roll, ROLL_UNDECIDED, ROLL_PARTIAL);
    }
    free(ranks);
}

static void add_wait(int64_t *waited, int64_t pause)
{
    int64_t start = clock_ns();
    sleep_ns(pause);
    *waited += LESSER(clock_ns() - start, LONGEST_CREDIT);
}

/* Until the host has a verdict, or has posted its ranks. Says whether this rank spoke for it. */
static bool await_host(struct roll *roll)
{
    int32_t expected = launcher_ranks_here();
    expected = expected ? LESSER(expected, self.size) : self.size;
    for (int64_t waited = 0; roll->verdict == ROLL_UNDECIDED; add_wait(&waited, NS_PER_MS / 5)) {
        int32_t present = roll->present, left = roll->left, announced = roll->announced;
        bool all_came = present + left >= GREATER(announced, expected) ||
                        waited > (announced >= expected ? ANNOUNCED_WAIT : STRAGGLER_WAIT);
        if (announced > self.size) {
            decide(roll, ROLL_UNDECIDED, ROLL_MIXED);
        } else if (present == self.size) {
            decide(roll, ROLL_UNDECIDED, ROLL_COMPLETE);
        } else if ((all_came && !may_span_hosts()) || waited > ANNOUNCED_WAIT + muster_longest()) {
            decide(roll, ROLL_UNDECIDED, ROLL_PARTIAL);
        } else if (all_came && !atomic_exchange(&roll->has_speaker, true)) {
            speak_for_host(roll);
            return true;
        }
    }
    return false;
}

static void await_other_hosts(struct roll *roll, bool is_speaker)
{
    for (int64_t waited = 0, next_look = 0; roll->verdict == ROLL_POSTED;
         add_wait(&waited, NS_PER_MS / 5)) {
        enum roll_verdict verdict = ROLL_UNDECIDED;
        if (muster_has_message()) {
            verdict = ROLL_COMPLETE;
        } else if (waited > muster_longest()) {
            verdict = ROLL_PARTIAL;
        } else if (is_speaker && waited >= next_look) {
            verdict = muster_read_verdict();
            next_look = waited + muster_pause(waited);
        }
        if (verdict != ROLL_UNDECIDED)
            decide(roll, ROLL_POSTED, verdict);
    }
}

enum roll_verdict roll_verdict_reach(struct roll *roll, struct mpit_error *err)
{
    if (!take_place(roll))
        return refuse_mixture(roll, err);
    roll->present++;
    await_other_hosts(roll, await_host(roll));
    board_close();
    enum roll_verdict verdict = roll->verdict;
    if (verdict == ROLL_COMPLETE && !roll_is_whole_job())
        muster_pass_message();
    return verdict == ROLL_MIXED ? refuse_mixture(roll, err) : verdict;
}

/* The verdict comes before the count, so that no rank can ever find the roll complete. */
enum roll_verdict roll_verdict_for_sessions(struct roll *roll, struct mpit_error *err)
{
    decide(roll, ROLL_UNDECIDED, ROLL_SESSIONS);
    if (roll->verdict == ROLL_MIXED || !take_place(roll))
        return refuse_mixture(roll, err);
    roll->present++;
    return ROLL_SESSIONS;
}
