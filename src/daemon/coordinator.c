#include "daemon/coordinator.h"

#include "util/base.h"

#define FIRST_WAIT_MS 250
#define LONGEST_WAIT_MS 16000
#define LONGEST_LEAD (1 << 20)
#define WORLD_PATIENCE (2 * NS_PER_S)   /* before communicators are asked one by one */
#define LEAD_PATIENCE (100 * NS_PER_MS) /* before a call that is still far off is given up */
#define SURVEY_INTERVAL (20 * NS_PER_MS)

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a name */
#define FOR_EACH_TARGET(each, campaign)                                                            \
    for (struct target *each = (campaign)->targets; each < (campaign)->targets + PAGE_TICKETS;     \
         each++)
/* NOLINTEND(bugprone-macro-parentheses) */

static struct change *change_of(struct campaign *campaign)
{
    return campaign->change.changes.rows;
}

void campaign_free(struct campaign *campaign)
{
    report_free(&campaign->change);
    buffer_free(&campaign->order);
}

/* What the hosts say of an attempt, and what follows from it. */
struct tidings {
    struct attempt_status status;
    enum verdict verdict; /* OPEN until it is known */
    bool unheard;
};

/* A leader that every host has answered for, and none has told, can never commit. With its host
 * silent, only a rank that has acted shows how the attempt ended. */
static struct tidings ask(struct campaign *campaign, enum question_kind kind,
                          const struct attempt *attempt)
{
    struct question question = {
        .kind = kind, .lifetime = campaign->expires - clock_ns(), .attempt = *attempt};
    struct answer_head head =
        cluster_ask(campaign->tree, question, kind == ASK_OPEN ? &campaign->order : NULL, NULL)
            .head;
    struct tidings tidings = {head.attempt, head.attempt.decision, head.has_gaps};
    if (verdict_is_taken_back(head.attempt.result) || (!tidings.verdict && tidings.unheard))
        tidings.verdict = head.attempt.result ? head.attempt.result : VERDICT_OPEN;
    else if (!tidings.verdict)
        tidings.verdict = VERDICT_CANCELLED;
    return tidings;
}

static void begin(struct campaign *campaign, struct report *change, int64_t expires)
{
    int64_t now = clock_ns();
    campaign_free(campaign);
    *campaign = (struct campaign){
        .tree = campaign->tree,
        .change = *change,
        .active = true,
        .started = now,
        .patience = LESSER(WORLD_PATIENCE, (expires - now) / 2),
        .expires = expires,
        .attempts = campaign->attempts,
    };
    *change = (struct report){0};
}

void campaign_init(struct campaign *campaign, const struct record *record)
{
    const struct report *known = &record->known;
    const struct change *last =
        known->changes.count ? &known->changes.rows[known->changes.count - 1] : NULL;
    *campaign = (struct campaign){.tree = record->tree};
    if (last && same(last->outcome, "unknown")) {
        struct report change = {0};
        report_add_copy(&change, TABLE_changes, last);
        FOR_EACH (setting, known->settings) {
            if (setting->change == last->id)
                report_add_copy(&change, TABLE_settings, setting);
        }
        if (!change.failed)
            begin(campaign, &change, 0);
        campaign->obstacle = VERDICT_CANCELLED;
        report_free(&change);
    }
    for (uint32_t index = 0; index < PAGE_TICKETS; index++) {
        struct target *target = &campaign->targets[index];
        target->attempt = (struct attempt){index, record->host->attempts[index]};
        if (!target->attempt.terms.attempt)
            continue;
        ask(campaign, ASK_CANCEL, &target->attempt);
        campaign->attempts = GREATER(campaign->attempts, target->attempt.terms.attempt);
        if (last && campaign->active && target->attempt.terms.change == last->id)
            target->state = TARGET_OPEN;
    }
}

void campaign_start(struct campaign *campaign, struct plan *plan, int64_t expires)
{
    begin(campaign, &plan->change, expires);
    const struct order *order = &plan->order;
    for (uint32_t i = 0; i < order->count; i++)
        campaign->process_wide |= order->settings[i].route == ROUTE_PROCESS;
    buffer_add(&campaign->order, order,
               offsetof(struct order, settings) + order->count * sizeof *order->settings);
}

void campaign_withdraw(struct campaign *campaign)
{
    if (campaign->active && clock_ns() < campaign->expires) {
        campaign->expires = 0;
        campaign->obstacle = VERDICT_CANCELLED;
    }
}

static bool is_whole_job(const struct campaign *campaign, const struct standing *comm)
{
    return comm->size == cluster_ranks(campaign->tree);
}

static bool lacks_change(struct campaign *campaign, const struct standing *comm)
{
    const struct change *change = change_of(campaign);
    return comm->switchable && (change->comm ? same(change->comm, comm_id_text(comm->id).s)
                                             : comm->job_change != change->id);
}

static void add_target(struct campaign *campaign, const struct standing *comm)
{
    struct target *unused = NULL;
    FOR_EACH_TARGET (target, campaign) {
        if (target->state != TARGET_UNUSED && target->attempt.terms.comm == comm->id)
            return;
        if (target->state == TARGET_UNUSED && !unused)
            unused = target;
    }
    if (!unused)
        return;
    *unused = (struct target){.state = TARGET_WAITING, .lead = 1};
    unused->attempt.index = (uint32_t)(unused - campaign->targets);
    unused->attempt.terms = (struct ticket_terms){
        .comm = comm->id, .change = (uint32_t)change_of(campaign)->id, .wait_ms = FIRST_WAIT_MS};
}

static void open_target(struct campaign *campaign, struct target *target,
                        const struct standing *comm)
{
    if (!comm || !lacks_change(campaign, comm)) {
        target->state = TARGET_UNUSED;
        return;
    }
    if (comm->count != comm->size)
        return;
    struct ticket_terms *terms = &target->attempt.terms;
    terms->all_comms =
        !change_of(campaign)->comm && is_whole_job(campaign, comm) && !campaign->threads;
    terms->attempt = ++campaign->attempts;
    target->state = TARGET_OPEN;
    target->since = clock_ns();
    terms->call = comm->furthest + target->lead;
    campaign->tree->host->attempts[target->attempt.index] = *terms;
    struct tidings tidings = ask(campaign, ASK_OPEN, &target->attempt);
    if (tidings.status.arrived || tidings.unheard) /* then some rank may not have heard in time */
        ask(campaign, ASK_CANCEL, &target->attempt);
}

/* Any communicator of all ranks can carry a job-wide change: many programs use a copy of world. */
static void open_targets(struct campaign *campaign, int64_t now, bool expired)
{
    const struct change *change = change_of(campaign);
    struct standings standings = cluster_standings(campaign->tree);
    bool lacking = !standings.count;
    campaign->unheard = cluster_silent_hosts(campaign->tree);
    campaign->surveyed = now;
    FOR_EACH (comm, standings) {
        campaign->reached |= !change->comm && comm->job_change == change->id;
        if (!lacks_change(campaign, comm))
            continue;
        lacking = true;
        if (!expired && (change->comm || campaign->one_by_one || is_whole_job(campaign, comm)))
            add_target(campaign, comm);
    }
    FOR_EACH_TARGET (target, campaign) {
        if (expired || target->state != TARGET_WAITING || now < target->since)
            continue;
        if (standings.count)
            open_target(campaign, target, standings_find(&standings, target->attempt.terms.comm));
        else
            target->since = now + SURVEY_INTERVAL;
    }
    free(standings.rows);
    campaign->covered |= !lacking && !change->comm && campaign->reached;
    if (!lacking && change->comm && !expired) {
        campaign->expires = 0;
        campaign->freed = true;
    }
}

static void land(struct campaign *campaign, struct target *target)
{
    const struct ticket_terms *terms = &target->attempt.terms;
    report_add_copy(
        &campaign->change, TABLE_landings,
        &(struct landing){terms->change, comm_id_text(terms->comm).s, (int64_t)terms->call});
    campaign->reached = true;
    campaign->covered |= change_of(campaign)->comm || terms->all_comms;
    campaign->surveyed = 0;
    target->state = TARGET_UNUSED;
}

/* Whether trying again could not help. */
static bool is_hopeless(const struct campaign *campaign, enum verdict verdict)
{
    return verdict == VERDICT_UNUSABLE || verdict_is_taken_back(verdict) ||
           (verdict == VERDICT_THREADS && campaign->process_wide);
}

static void retry(struct campaign *campaign, struct target *target, enum verdict verdict,
                  bool timed_out_waiting, int64_t now)
{
    struct ticket_terms *terms = &target->attempt.terms;
    uint64_t random = hash_mix((uint64_t)now, terms->attempt);
    target->state = TARGET_WAITING;
    target->since = now;
    if (verdict != VERDICT_CANCELLED)
        campaign->obstacle = verdict;
    if (timed_out_waiting)
        terms->wait_ms = LESSER(4 * terms->wait_ms, LONGEST_WAIT_MS);
    if (verdict == VERDICT_BUSY || verdict == VERDICT_UNEVEN) /* try another point of the program */
        target->since += (int64_t)(random % (10 * NS_PER_MS));
    target->lead = verdict == VERDICT_CANCELLED || verdict == VERDICT_LATE
                       ? LESSER(2 * target->lead + random % 2, LONGEST_LEAD)
                       : target->lead / 2 + 1 + random % 3;

    if (is_hopeless(campaign, verdict))
        campaign->expires = 0;
    else if (verdict == VERDICT_THREADS)
        campaign->threads = campaign->one_by_one = true;
}

/* Whether the target still holds up the outcome. */
static bool tend(struct campaign *campaign, struct target *target, int64_t now, bool closing)
{
    struct tidings tidings = ask(campaign, ASK_STATUS, &target->attempt);
    const struct attempt_status *status = &tidings.status;
    bool gave_up =
        status->acted && now - target->since >= target->attempt.terms.wait_ms * NS_PER_MS;
    bool far_off = !status->near && now - target->since > LEAD_PATIENCE;
    if (tidings.verdict == VERDICT_OPEN &&
        (closing || status->missed || far_off || tidings.unheard))
        tidings = ask(campaign, ASK_CANCEL, &target->attempt);
    enum verdict verdict = tidings.verdict;
    campaign->unheard = tidings.unheard;
    if (verdict == VERDICT_OPEN)
        return true;
    bool committed = verdict == VERDICT_COMMITTED || verdict_is_taken_back(verdict);
    if (committed && (status->acted < status->told || tidings.unheard))
        return true;
    if (verdict == VERDICT_COMMITTED) {
        land(campaign, target);
        return false;
    }
    ask(campaign, ASK_CANCEL, &target->attempt); /* ends the wait of any rank still there */
    retry(campaign, target, gave_up && verdict == VERDICT_CANCELLED ? VERDICT_LATE : verdict,
          gave_up && !tidings.unheard, now);
    if (far_off)
        target->lead = 1;
    return false;
}

static const char *obstacle_text(const struct campaign *campaign)
{
    if (campaign->freed)
        return "the program freed the communicator";
    if (cluster_is_over(campaign->tree))
        return "the job ended first";
    if (campaign->unheard)
        return SILENT_HOSTS;
    switch (campaign->obstacle) {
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
    case VERDICT_NO_TWIN:
        return "the change needs a copy of the communicator, and the job has too many "
               "communicators "
               "for one more to be safe; give the setting at launch with mpit-run -s";
    default:
        return "no blocking collective call was made in time";
    }
}

static void conclude(struct campaign *campaign, bool in_doubt)
{
    struct change *change = change_of(campaign);
    struct report *report = &campaign->change;
    campaign->active = false;
    change->seconds = clock_wall() - change->time;
    if (in_doubt) {
        change->outcome = "unknown";
        change->reason = campaign->unheard
                             ? SILENT_HOSTS
                             : "the ranks agreed, but the job ended before all had confirmed it";
    } else if (campaign->covered) {
        change->outcome = "applied";
        change->ranks_changed = change->ranks;
    } else if (campaign->reached) {
        change->outcome = "partial";
        change->reason = report_printf(report, "some communicators keep their old settings: %s",
                                       campaign->obstacle == VERDICT_THREADS
                                           ? "they made no blocking collective call in time"
                                           : obstacle_text(campaign));
    } else {
        bool refused = campaign->freed || is_hopeless(campaign, campaign->obstacle);
        change->outcome = refused ? "refused" : "timed-out";
        change->reason = obstacle_text(campaign);
        change->ranks_changed = 0;
    }
}

void campaign_step(struct campaign *campaign)
{
    if (!campaign->active)
        return;
    int64_t now = clock_ns();
    bool over = cluster_is_over(campaign->tree);
    bool closing = over || campaign->covered || now >= campaign->expires;
    bool held_up = false, due = now - campaign->surveyed > SURVEY_INTERVAL;
    FOR_EACH_TARGET (target, campaign) {
        if (target->state == TARGET_OPEN)
            held_up |= tend(campaign, target, now, closing);
        due |= target->state == TARGET_WAITING && now >= target->since;
    }
    campaign->one_by_one |= !campaign->process_wide && now - campaign->started > campaign->patience;
    if (!campaign->covered && (due || closing || !campaign->surveyed))
        open_targets(campaign, now, closing || now >= campaign->expires);
    if (closing ? !held_up || over : campaign->covered && !held_up)
        conclude(campaign, held_up && !campaign->covered);
}
