#include "mpit/backend/handshake-verdict.h"

#include "launch/rank-environment.h"
#include "mpit/backend/handshake-hosts.h"
#include "mpit/backend/kvs.h"
#include "mpit/backend/rank.h"

#define ANNOUNCED_WAIT (10 * NS_PER_S) /* for announced ranks to leave MPI_Init */
/* A longer gap means that this rank was stopped, and perhaps the whole job: it is not waiting. */
#define LONGEST_CREDIT NS_PER_S

static bool may_span_hosts(void)
{
    return launcher_ranks_here() < self.size;
}

static void tell_user(const struct handshake *handshake, enum handshake_verdict verdict)
{
    if (*handshake->warning)
        rank_warn("%.*s", (int)sizeof handshake->warning - 1, handshake->warning);
    else if (verdict == HANDSHAKE_PARTIAL)
        rank_warn("only %d of %d ranks are known to have the shim, so settings cannot be changed; "
                  "mpit-run preloads it into every rank%s",
                  (int)handshake->present, self.size,
                  may_span_hosts() && !launcher_has_names()
                      ? ", and this launcher's hosts must share MPIT_HOME or MPIT_ROLL_DIR"
                      : "");
}

static bool decide(struct handshake *handshake, uint32_t from, enum handshake_verdict verdict)
{
    if (!atomic_compare_exchange_strong(&handshake->verdict, &from, verdict))
        return false;
    if (verdict != HANDSHAKE_MIXED && verdict != HANDSHAKE_POSTED)
        tell_user(handshake, verdict);
    return true;
}

/* False if the handshake is for a job of another size, or has this rank's number already. */
static bool take_place(struct handshake *handshake)
{
    int32_t size = 0;
    if (!atomic_compare_exchange_strong(&handshake->size, &size, self.size) && size != self.size)
        return false;
    for (size_t place = 0; place < HANDSHAKE_RANKS; place++) {
        int32_t holder = handshake->ranks[place];
        if (!holder &&
            atomic_compare_exchange_strong(&handshake->ranks[place], &holder, self.rank + 1))
            break;
        if (holder == self.rank + 1)
            return false;
    }
    return true;
}

static enum handshake_verdict refuse_mixture(struct handshake *handshake, struct mpit_error *err)
{
    decide(handshake, HANDSHAKE_UNDECIDED, HANDSHAKE_MIXED);
    error_set(err, "the launcher gives the ranks of two jobs on this host the same job name");
    return HANDSHAKE_UNDECIDED;
}

static int ascending(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

static size_t list_ranks(const struct handshake *handshake, int32_t ranks[HANDSHAKE_RANKS])
{
    size_t count = 0;
    for (size_t place = 0; place < HANDSHAKE_RANKS; place++) {
        int32_t rank = handshake->ranks[place] - 1;
        if (rank >= 0 && rank < self.size)
            ranks[count++] = rank;
    }
    qsort(ranks, count, sizeof *ranks, ascending);
    return count;
}

/* The verdict changes before each post, so that nothing is posted for a host that has given up. */
static void decide_for_host(struct handshake *handshake)
{
    int32_t *ranks = calloc(HANDSHAKE_RANKS, sizeof *ranks);
    size_t count = ranks ? list_ranks(handshake, ranks) : 0;
    bool has_kvs = count && kvs_open();
    if (has_kvs && ranks[0] == 0) {
        decide(handshake, HANDSHAKE_UNDECIDED,
               handshake_hosts_count(ranks, count) ? HANDSHAKE_COMPLETE : HANDSHAKE_PARTIAL);
        handshake_hosts_post_verdict(handshake->verdict == HANDSHAKE_COMPLETE);
    } else if (has_kvs && handshake_hosts_await_opening() &&
               decide(handshake, HANDSHAKE_UNDECIDED, HANDSHAKE_POSTED)) {
        handshake_hosts_post_ranks(ranks, count);
    } else {
        decide(handshake, HANDSHAKE_UNDECIDED, HANDSHAKE_PARTIAL);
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
static bool await_host(struct handshake *handshake)
{
    int32_t expected = launcher_ranks_here();
    expected = expected ? LESSER(expected, self.size) : self.size;
    for (int64_t waited = 0; handshake->verdict == HANDSHAKE_UNDECIDED;
         add_wait(&waited, NS_PER_MS / 5)) {
        int32_t present = handshake->present, left = handshake->left,
                announced = handshake->announced;
        bool all_came = present + left >= GREATER(announced, expected) ||
                        waited > (announced >= expected ? ANNOUNCED_WAIT : LATE_RANK_WAIT);
        if (announced > self.size) {
            decide(handshake, HANDSHAKE_UNDECIDED, HANDSHAKE_MIXED);
        } else if (present == self.size) {
            decide(handshake, HANDSHAKE_UNDECIDED, HANDSHAKE_COMPLETE);
        } else if ((all_came && !may_span_hosts()) ||
                   waited > ANNOUNCED_WAIT + handshake_hosts_longest()) {
            decide(handshake, HANDSHAKE_UNDECIDED, HANDSHAKE_PARTIAL);
        } else if (all_came && !atomic_exchange(&handshake->has_host_leader, true)) {
            decide_for_host(handshake);
            return true;
        }
    }
    return false;
}

static void await_other_hosts(struct handshake *handshake, bool is_host_leader)
{
    for (int64_t waited = 0, next_look = 0; handshake->verdict == HANDSHAKE_POSTED;
         add_wait(&waited, NS_PER_MS / 5)) {
        enum handshake_verdict verdict = HANDSHAKE_UNDECIDED;
        if (handshake_hosts_has_message()) {
            verdict = HANDSHAKE_COMPLETE;
        } else if (waited > handshake_hosts_longest()) {
            verdict = HANDSHAKE_PARTIAL;
        } else if (is_host_leader && waited >= next_look) {
            verdict = handshake_hosts_read_verdict();
            next_look = waited + handshake_hosts_pause(waited);
        }
        if (verdict != HANDSHAKE_UNDECIDED)
            decide(handshake, HANDSHAKE_POSTED, verdict);
    }
}

enum handshake_verdict handshake_verdict_reach(struct handshake *handshake, struct mpit_error *err)
{
    if (!take_place(handshake))
        return refuse_mixture(handshake, err);
    handshake->present++;
    await_other_hosts(handshake, await_host(handshake));
    kvs_close();
    enum handshake_verdict verdict = handshake->verdict;
    if (verdict == HANDSHAKE_COMPLETE && handshake->present != self.size)
        handshake_hosts_pass_message();
    return verdict == HANDSHAKE_MIXED ? refuse_mixture(handshake, err) : verdict;
}

/* The verdict comes before the count, so that no rank can ever find the handshake complete. */
enum handshake_verdict handshake_verdict_for_sessions(struct handshake *handshake,
                                                      struct mpit_error *err)
{
    decide(handshake, HANDSHAKE_UNDECIDED, HANDSHAKE_SESSIONS);
    if (handshake->verdict == HANDSHAKE_MIXED || !take_place(handshake))
        return refuse_mixture(handshake, err);
    handshake->present++;
    return HANDSHAKE_SESSIONS;
}
