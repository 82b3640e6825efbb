#include "daemon/coordinator.h"

#include "util/base.h"

#define FIRST_WAIT_MS 250
#define LONGEST_WAIT_MS 16000
#define LONGEST_LEAD (1 << 20)
#define WORLD_TIMEOUT (2 * NS_PER_S)   /* before communicators are asked one by one */
#define LEAD_TIMEOUT (100 * NS_PER_MS) /* before a call that is still far off is given up */
#define LISTING_INTERVAL (20 * NS_PER_MS)

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a name */
#define FOR_EACH_TARGET(each, coordinator)                                                         \
    for (struct target *each = (coordinator)->targets;                                             \
         each < (coordinator)->targets + PAGE_TICKETS; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

static struct change *change_of(struct coordinator *coordinator)
{
    return coordinator->change.changes.rows;
}

void coordinator_free(struct coordinator *coordinator)
{
    report_free(&coordinator->change);
    buffer_free(&coordinator->order);
}

/* What the hosts say of an attempt, and what follows from it. */
struct attempt_result {
    struct attempt_status status;
    enum verdict verdict; /* OPEN until it is known */
    bool unheard;
};

/* A leader that every host has answered for, and none has told, can never commit. With its host
 * silent, only a rank that has acted shows how the attempt ended. */
static struct attempt_result ask(struct coordinator *coordinator, enum question_kind kind,
                                 const struct attempt *attempt)
{
    struct question question = {
        .kind = kind, .lifetime = coordinator->expires - clock_ns(), .attempt = *attempt};
    struct answer_head head = cluster_ask(coordinator->tree, question,
                                          kind == ASK_OPEN ? &coordinator->order : NULL, NULL)
                                  .head;
    struct attempt_result attempt_result = {head.attempt, head.attempt.decision, head.has_gaps};
    if (verdict_is_taken_back(head.attempt.result) ||
        (!attempt_result.verdict && attempt_result.unheard))
        attempt_result.verdict = head.attempt.result ? head.attempt.result : VERDICT_OPEN;
    else if (!attempt_result.verdict)
        attempt_result.verdict = VERDICT_CANCELLED;
    return attempt_result;
}

static void begin(struct coordinator *coordinator, struct report *change, int64_t expires)
{
    int64_t now = clock_ns();
    coordinator_free(coordinator);
    *coordinator = (struct coordinator){
        .tree = coordinator->tree,
        .change = *change,
        .active = true,
        .started = now,
        .timeout = LESSER(WORLD_TIMEOUT, (expires - now) / 2),
        .expires = expires,
        .attempts = coordinator->attempts,
    };
    *change = (struct report){0};
}

void coordinator_init(struct coordinator *coordinator, const struct record *record)
{
    const struct report *known = &record->known;
    const struct change *last =
        known->changes.count ? &known->changes.rows[known->changes.count - 1] : NULL;
    *coordinator = (struct coordinator){.tree = record->tree};
    if (last && last->outcome == OUTCOME_UNKNOWN) {
        struct report change = {0};
        report_add_copy(&change, TABLE_changes, last);
        FOR_EACH (setting, known->settings) {
            if (setting->change == last->id)
                report_add_copy(&change, TABLE_settings, setting);
        }
        if (!change.failed)
            begin(coordinator, &change, 0);
        coordinator->obstacle = VERDICT_CANCELLED;
        report_free(&change);
    }
    for (uint32_t index = 0; index < PAGE_TICKETS; index++) {
        struct target *target = &coordinator->targets[index];
        target->attempt = (struct attempt){index, record->host->attempts[index]};
        if (!target->attempt.terms.attempt)
            continue;
        ask(coordinator, ASK_CANCEL, &target->attempt);
        coordinator->attempts = GREATER(coordinator->attempts, target->attempt.terms.attempt);
        if (last && coordinator->active && target->attempt.terms.change == last->id)
            target->state = TARGET_OPEN;
    }
}

void coordinator_start(struct coordinator *coordinator, struct plan *plan, int64_t expires)
{
    begin(coordinator, &plan->change, expires);
    const struct order *order = &plan->order;
    for (uint32_t i = 0; i < order->count; i++)
        coordinator->process_wide |= order->settings[i].route == ROUTE_PROCESS;
    buffer_add(&coordinator->order, order,
               offsetof(struct order, settings) + order->count * sizeof *order->settings);
}

void coordinator_withdraw(struct coordinator *coordinator)
{
    if (coordinator->active && clock_ns() < coordinator->expires) {
        coordinator->expires = 0;
        coordinator->obstacle = VERDICT_CANCELLED;
    }
}

static bool is_whole_job(const struct coordinator *coordinator, const struct progress *comm)
{
    return comm->size == cluster_ranks(coordinator->tree);
}

static bool lacks_change(struct coordinator *coordinator, const struct progress *comm)
{
    const struct change *change = change_of(coordinator);
    return comm->switchable && (change->comm ? same(change->comm, comm_id_text(comm->id).s)
                                             : comm->job_change != change->id);
}

static void add_target(struct coordinator *coordinator, const struct progress *comm)
{
    struct target *unused = NULL;
    FOR_EACH_TARGET (target, coordinator) {
        if (target->state != TARGET_UNUSED && target->attempt.terms.comm == comm->id)
            return;
        if (target->state == TARGET_UNUSED && !unused)
            unused = target;
    }
    if (!unused)
        return;
    *unused = (struct target){.state = TARGET_WAITING, .lead = 1};
    unused->attempt.index = (uint32_t)(unused - coordinator->targets);
    unused->attempt.terms = (struct ticket_terms){
        .comm = comm->id, .change = (uint32_t)change_of(coordinator)->id, .wait_ms = FIRST_WAIT_MS};
}

static void open_target(struct coordinator *coordinator, struct target *target,
                        const struct progress *comm)
{
    if (!comm || !lacks_change(coordinator, comm)) {
        target->state = TARGET_UNUSED;
        return;
    }
    if (comm->count != comm->size)
        return;
    struct ticket_terms *terms = &target->attempt.terms;
    terms->all_comms =
        !change_of(coordinator)->comm && is_whole_job(coordinator, comm) && !coordinator->threads;
    terms->attempt = ++coordinator->attempts;
    target->state = TARGET_OPEN;
    target->since = clock_ns();
    terms->call = comm->furthest + target->lead;
    coordinator->tree->host->attempts[target->attempt.index] = *terms;
    struct attempt_result attempt_result = ask(coordinator, ASK_OPEN, &target->attempt);
    if (attempt_result.status.arrived ||
        attempt_result.unheard) /* then some rank may not have heard in time */
        ask(coordinator, ASK_CANCEL, &target->attempt);
}

/* Any communicator of all ranks can carry a job-wide change: many programs use a copy of world. */
static void open_targets(struct coordinator *coordinator, int64_t now, bool expired)
{
    const struct change *change = change_of(coordinator);
    struct progress_list progress_list = cluster_progress(coordinator->tree);
    bool lacking = !progress_list.count;
    coordinator->unheard = cluster_silent_hosts(coordinator->tree);
    coordinator->listed_at = now;
    FOR_EACH (comm, progress_list) {
        coordinator->reached |= !change->comm && comm->job_change == change->id;
        if (!lacks_change(coordinator, comm))
            continue;
        lacking = true;
        if (!expired &&
            (change->comm || coordinator->one_by_one || is_whole_job(coordinator, comm)))
            add_target(coordinator, comm);
    }
    FOR_EACH_TARGET (target, coordinator) {
        if (expired || target->state != TARGET_WAITING || now < target->since)
            continue;
        if (progress_list.count)
            open_target(coordinator, target,
                        progress_find(&progress_list, target->attempt.terms.comm));
        else
            target->since = now + LISTING_INTERVAL;
    }
    free(progress_list.rows);
    coordinator->covered |= !lacking && !change->comm && coordinator->reached;
    if (!lacking && change->comm && !expired) {
        coordinator->expires = 0;
        coordinator->freed = true;
    }
}

static void land(struct coordinator *coordinator, struct target *target)
{
    const struct ticket_terms *terms = &target->attempt.terms;
    report_add_copy(
        &coordinator->change, TABLE_landings,
        &(struct landing){terms->change, comm_id_text(terms->comm).s, (int64_t)terms->call});
    coordinator->reached = true;
    coordinator->covered |= change_of(coordinator)->comm || terms->all_comms;
    coordinator->listed_at = 0;
    target->state = TARGET_UNUSED;
}

/* Whether trying again could not help. */
static bool is_hopeless(const struct coordinator *coordinator, enum verdict verdict)
{
    return verdict == VERDICT_UNUSABLE || verdict_is_taken_back(verdict) ||
           (verdict == VERDICT_THREADS && coordinator->process_wide);
}

static void retry(struct coordinator *coordinator, struct target *target, enum verdict verdict,
                  bool timed_out_waiting, int64_t now)
{
    struct ticket_terms *terms = &target->attempt.terms;
    uint64_t random = hash_mix((uint64_t)now, terms->attempt);
    target->state = TARGET_WAITING;
    target->since = now;
    if (verdict != VERDICT_CANCELLED)
        coordinator->obstacle = verdict;
    if (timed_out_waiting)
        terms->wait_ms = LESSER(4 * terms->wait_ms, LONGEST_WAIT_MS);
    if (verdict == VERDICT_BUSY || verdict == VERDICT_UNEVEN) /* try another point of the program */
        target->since += (int64_t)(random % (10 * NS_PER_MS));
    target->lead = verdict == VERDICT_CANCELLED || verdict == VERDICT_LATE
                       ? LESSER(2 * target->lead + random % 2, LONGEST_LEAD)
                       : target->lead / 2 + 1 + random % 3;

    if (is_hopeless(coordinator, verdict))
        coordinator->expires = 0;
    else if (verdict == VERDICT_THREADS)
        coordinator->threads = coordinator->one_by_one = true;
}

/* Whether the target still holds up the outcome. */
static bool follow(struct coordinator *coordinator, struct target *target, int64_t now,
                   bool closing)
{
    struct attempt_result attempt_result = ask(coordinator, ASK_STATUS, &target->attempt);
    const struct attempt_status *status = &attempt_result.status;
    bool gave_up =
        status->acted && now - target->since >= target->attempt.terms.wait_ms * NS_PER_MS;
    bool far_off = !status->near && now - target->since > LEAD_TIMEOUT;
    if (attempt_result.verdict == VERDICT_OPEN &&
        (closing || status->missed || far_off || attempt_result.unheard))
        attempt_result = ask(coordinator, ASK_CANCEL, &target->attempt);
    enum verdict verdict = attempt_result.verdict;
    coordinator->unheard = attempt_result.unheard;
    if (verdict == VERDICT_OPEN)
        return true;
    bool committed = verdict == VERDICT_COMMITTED || verdict_is_taken_back(verdict);
    if (committed && (status->acted < status->told || attempt_result.unheard))
        return true;
    if (verdict == VERDICT_COMMITTED) {
        land(coordinator, target);
        return false;
    }
    ask(coordinator, ASK_CANCEL, &target->attempt); /* ends the wait of any rank still there */
    retry(coordinator, target, gave_up && verdict == VERDICT_CANCELLED ? VERDICT_LATE : verdict,
          gave_up && !attempt_result.unheard, now);
    if (far_off)
        target->lead = 1;
    return false;
}

static const char *obstacle_text(const struct coordinator *coordinator)
{
    if (coordinator->freed)
        return "the program freed the communicator";
    if (cluster_is_over(coordinator->tree))
        return "the job ended first";
    if (coordinator->unheard)
        return SILENT_HOSTS;
    switch (coordinator->obstacle) {
    case VERDICT_CANCELLED:
        return "the request was withdrawn, or mpitd was restarted";
    case VERDICT_LATE:
        return "the ranks did not all reach one collective call in time";
    case VERDICT_BUSY:
        return "a rank was making a communicator at every attempt";
    case VERDICT_UNEVEN:
        return "the ranks were never at the same point on all communicators";
    case VERDICT_THREADS:
        return "several threads are using MPI, so there is no one moment for the whole job";
    case VERDICT_UNUSABLE:
    case VERDICT_REJECTED:
        return "a rank's MPI library would not take the value";
    case VERDICT_OUTRANKED:
        return "the library would not give these calls to the component that reads the setting, "
               "whose priority may have been set below 1; mpit-get shows which one runs them";
    case VERDICT_NO_TWIN:
        return "the change needs a copy of the communicator, and the job has too many "
               "communicators "
               "for one more to be safe; give the setting at launch with mpit-run -s";
    default:
        return "no blocking collective call was made in time";
    }
}

static void conclude(struct coordinator *coordinator, bool in_doubt)
{
    struct change *change = change_of(coordinator);
    struct report *report = &coordinator->change;
    coordinator->active = false;
    change->seconds = clock_wall() - change->time;
    if (in_doubt) {
        change->outcome = OUTCOME_UNKNOWN;
        change->reason = coordinator->unheard
                             ? SILENT_HOSTS
                             : "the ranks agreed, but the job ended before all had confirmed it";
    } else if (coordinator->covered) {
        change->outcome = OUTCOME_APPLIED;
        change->ranks_changed = change->ranks;
    } else if (coordinator->reached) {
        change->outcome = OUTCOME_PARTIAL;
        change->reason = report_printf(report, "some communicators keep their old settings: %s",
                                       coordinator->obstacle == VERDICT_THREADS
                                           ? "they made no blocking collective call in time"
                                           : obstacle_text(coordinator));
    } else {
        bool refused = coordinator->freed || is_hopeless(coordinator, coordinator->obstacle);
        change->outcome = refused ? OUTCOME_REFUSED : OUTCOME_TIMED_OUT;
        change->reason = obstacle_text(coordinator);
        change->ranks_changed = 0;
    }
}

void coordinator_step(struct coordinator *coordinator)
{
    if (!coordinator->active)
        return;
    int64_t now = clock_ns();
    bool over = cluster_is_over(coordinator->tree);
    bool closing = over || coordinator->covered || now >= coordinator->expires;
    bool held_up = false, due = now - coordinator->listed_at > LISTING_INTERVAL;
    FOR_EACH_TARGET (target, coordinator) {
        if (target->state == TARGET_OPEN)
            held_up |= follow(coordinator, target, now, closing);
        due |= target->state == TARGET_WAITING && now >= target->since;
    }
    coordinator->one_by_one |=
        !coordinator->process_wide && now - coordinator->started > coordinator->timeout;
    if (!coordinator->covered && (due || closing || !coordinator->listed_at))
        open_targets(coordinator, now, closing || now >= coordinator->expires);
    if (closing ? !held_up || over : coordinator->covered && !held_up)
        conclude(coordinator, held_up && !coordinator->covered);
}
