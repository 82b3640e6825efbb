#include "daemon/worker.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/socket.h>

#include "daemon/clients.h"
#include "daemon/coordinator.h"
#include "daemon/readings.h"
#include "daemon/remote-listener.h"
#include "daemon/replay.h"
#include "daemon/site-work.h"
#include "daemon/status.h"
#include "util/base.h"
#include "vars/pvar.h"
#include "vars/variable.h"

#define FLUSH_INTERVAL (30 * NS_PER_S)
#define POLL_INTERVAL NS_PER_S          /* of performance variables, at first */
#define SILENT_GRACE (3 * NS_PER_S / 2) /* at the end, for hosts that are not answering */
#define BUSY_INTERVAL (6 * NS_PER_MS)   /* between steps of a change, a poll or a replay */
#define COORDINATOR_INTERVAL NS_PER_MS
#define UNHEARD_INTERVAL (NS_PER_S / 4) /* the same, while it waits for a host */
#define REPLAY_TIME_SHARE 20 /* looking for stopped ranks takes at most one part in this */
#define CONFIRM_TIMEOUT (2 * NS_PER_S)   /* past its timeout, for ranks that agreed to confirm */
#define LOG_TIMEOUT (3 * NS_PER_S / 5)   /* for the file system, while ranks wait for us */
#define NAMES_TIMEOUT (2 * NS_PER_S / 5) /* likewise, for the source lines of a death */
#define LINGER_INTERVAL (NS_PER_S / 20)
#define LONGEST_TIMEOUT 86400.0

struct waiter {
    struct client *client;
    int64_t since; /* tells that client from a later one in its place */
};

struct worker {
    struct tree tree;
    struct remote_listener remote;
    struct record record;
    struct site_work site;
    struct clients clients;
    struct coordinator coordinator;
    struct waiter asker;  /* for the coordinator */
    struct report script; /* of a replay */
    struct poll poll;
    struct waiter reader; /* for the poll; nobody, if it is for the log */
    int64_t next_poll, poll_interval;
    int64_t next_flush, next_step, next_replay;
};

/* NULL once it has hung up. */
static struct client *still_waiting(struct waiter waiter)
{
    struct client *client = waiter.client;
    return client && client->state == CLIENT_WAITING && client->since == waiter.since ? client
                                                                                      : NULL;
}

static void answer_report(struct worker *worker, struct client *client)
{
    struct report reply = {0};
    unsigned parts = (unsigned)client->request.parts & PART_ALL;
    bool reads_stacks = client->request.verb == VERB_STACKS && !worker->record.trouble.failed &&
                        !worker->record.is_closed;
    if (reads_stacks)
        trouble_read_stacks(&worker->record.trouble, &reply);
    record_report(&worker->record, &reply, reads_stacks ? PART_JOB : parts, true);
    client_reply(&worker->clients, client, &reply);
    report_free(&reply);
}

static bool goes_beyond_world(const struct report *change)
{
    bool beyond =
        change->changes.count && !same(text_or(change->changes.rows->comm, "world"), "world");
    FOR_EACH (landing, change->landings)
        beyond |= !same(landing->comm, "world");
    return beyond;
}

/* With the change come its variables and the communicators, so that it can be put into words. World
 * needs no description, which saves a question to every host. */
static void answer_change(struct worker *worker, struct client *client, const struct report *change)
{
    struct report reply = {0};
    record_report(&worker->record, &reply, PART_JOB, false);
    report_merge(&reply, change, PART_CHANGES);
    if (!worker->record.is_closed && goes_beyond_world(change))
        cluster_report_comms(&worker->tree, &reply);
    FOR_EACH (setting, change->settings) {
        const struct variable *variable = variable_find(&worker->record.known, setting->name);
        if (variable)
            report_add_copy(&reply, TABLE_variables, variable);
    }
    client_reply(&worker->clients, client, &reply);
    report_free(&reply);
}

static int64_t expiry_of(const struct client *client)
{
    double timeout = client->request.timeout;
    return client->since + (timeout > 0 ? (int64_t)(LESSER(timeout, LONGEST_TIMEOUT) * 1e9) : 0);
}

/* The intent is logged before any rank hears of it, so that the log has the change whenever this
 * process dies. A file system that is only slow gets it later. False if the log cannot be written.
 */
static bool log_intent(struct record *record, struct report *planned, struct mpit_error *why)
{
    struct change *change = planned->changes.rows;
    if (record_change(record, planned, false, why) == 0)
        return true;
    if (!record_is_writing(record))
        return false;
    change->reason =
        report_printf(planned, "%s%sit was made before it could be logged (%s)",
                      text_or(change->reason, ""), change->reason ? "; " : "", why->text);
    return true;
}

/* Either starts the coordinator, or leaves the outcome in plan->change. A replay's changes are in
 * another log already, and its ranks are waiting, so they go ahead in any case. */
static void begin_change(struct worker *worker, struct plan *plan, const struct request *request,
                         int64_t expires, bool is_replayed)
{
    struct mpit_error why;
    bool ready = record_await_effects(&worker->record, &why) == 0;
    struct report comms = {0};
    cluster_report_comms(&worker->tree, &comms);
    plan_make(plan, &worker->record, &comms, request);
    report_free(&comms);
    struct change *change = plan->change.changes.rows;
    if (change && !change->outcome) {
        change->outcome = OUTCOME_UNKNOWN;
        if (request->dry_run) {
            change->ranks_changed = 0;
        } else if ((log_intent(&worker->record, &plan->change, &why) && ready) || request->force ||
                   is_replayed) {
            coordinator_start(&worker->coordinator, plan, expires);
            return;
        } else {
            change->outcome = OUTCOME_REFUSED;
            change->reason = report_printf(&plan->change,
                                           "the change could not be logged (%s); --force "
                                           "makes it all the same",
                                           why.text);
        }
    }
    if (change && !request->dry_run)
        record_change(&worker->record, &plan->change, true, NULL);
}

static void take_change(struct worker *worker, struct client *client)
{
    struct plan plan;
    begin_change(worker, &plan, &client->request, expiry_of(client), false);
    if (worker->coordinator.active)
        worker->asker = (struct waiter){client, client->since};
    else
        answer_change(worker, client, &plan.change);
    report_free(&plan.change);
}

static void answer_plainly(struct worker *worker, struct client *client, enum outcome outcome,
                           const char *reason)
{
    struct report reply = {0};
    struct change *change = REPORT_ADD(&reply, changes);
    change->outcome = outcome;
    change->reason = reason;
    answer_change(worker, client, &reply);
    report_free(&reply);
}

static void run_coordinator(struct worker *worker)
{
    struct coordinator *coordinator = &worker->coordinator;
    struct client *asker = still_waiting(worker->asker);
    if (worker->asker.client && !asker)
        coordinator_withdraw(coordinator);
    if (!coordinator->active)
        return;
    if (clock_ns() >= worker->next_step || cluster_is_over(&worker->tree)) {
        coordinator_step(coordinator);
        worker->next_step =
            coordinator->active && coordinator->unheard ? clock_ns() + UNHEARD_INTERVAL : 0;
    }
    if (coordinator->active && !(asker && clock_ns() > expiry_of(asker) + CONFIRM_TIMEOUT))
        return;
    record_change(&worker->record, &coordinator->change, true, NULL);
    if (asker)
        answer_change(worker, asker, &coordinator->change);
    worker->asker.client = NULL;
}

/* The members are all one call short of the recorded one, which is what a first attempt names. */
static void run_replay(struct worker *worker)
{
    int64_t start = clock_ns();
    if (!worker->script.landings.count || worker->coordinator.active || start < worker->next_replay)
        return;
    struct request request;
    uint64_t comm = replay_due(&worker->script, &worker->record, &request);
    worker->next_replay = start + LESSER(REPLAY_TIME_SHARE * (clock_ns() - start), NS_PER_S);
    if (comm) {
        struct plan plan;
        begin_change(worker, &plan, &request, clock_ns() + (int64_t)(request.timeout * 1e9), true);
        run_coordinator(worker);
        replay_release(&worker->tree, comm);
        report_free(&plan.change);
    }
}

static void begin_poll(struct worker *worker, struct client *client)
{
    struct pvar_query query;
    struct mpit_error err;
    if (readings_plan(&query, &worker->record, &client->request, &err) < 0) {
        answer_plainly(worker, client, OUTCOME_REFUSED, err.text);
    } else if (client->request.dry_run) {
        answer_plainly(worker, client, OUTCOME_UNKNOWN, NULL);
    } else {
        readings_ask(&worker->poll, &worker->tree, &query);
        worker->reader = (struct waiter){client, client->since};
    }
}

static void run_poll(struct worker *worker, int64_t now)
{
    if (!worker->poll.active && worker->poll_interval && now >= worker->next_poll) {
        readings_ask(&worker->poll, &worker->tree,
                     &(struct pvar_query){.expires = now + POLL_INTERVAL / 4});
        worker->reader.client = NULL;
        worker->next_poll = now + worker->poll_interval;
    }
    if (!worker->poll.active || !readings_are_in(&worker->poll, &worker->tree))
        return;
    struct client *reader = still_waiting(worker->reader);
    if (!worker->reader.client && record_sample(&worker->record))
        worker->poll_interval *= 2;
    if (reader && worker->poll.query.action == PVAR_READ) {
        answer_report(worker, reader);
    } else if (reader) {
        struct report outcome = {0};
        readings_outcome(&worker->poll, &worker->tree, &outcome);
        answer_change(worker, reader, &outcome);
        report_free(&outcome);
    }
}

/* Changes go one at a time, in the order that they were asked for. */
static void take_requests(struct worker *worker)
{
    struct client *next = NULL;
    for (size_t i = 0; i < MOST_CLIENTS; i++) {
        struct client *client = &worker->clients.each[i];
        if (client->state != CLIENT_WAITING || client == still_waiting(worker->asker) ||
            client == still_waiting(worker->reader))
            continue;
        if (readings_concern(&worker->record, &client->request)) {
            if (!worker->poll.active)
                begin_poll(worker, client);
        } else if (request_only_reads(&client->request))
            answer_report(worker, client);
        else if (worker->coordinator.active && clock_ns() > expiry_of(client))
            answer_plainly(worker, client, OUTCOME_TIMED_OUT,
                           "another change was under way for the whole time");
        else if (!next || client->since < next->since)
            next = client;
    }
    if (next && !worker->coordinator.active)
        take_change(worker, next);
}

/* The wait for the log is short. If it was in vain, a rank says why. */
static void await_log_for_ranks(struct worker *worker)
{
    struct handshake *handshake = worker->tree.host->handshake;
    struct mpit_error why;
    if (record_await_log(&worker->record, LOG_TIMEOUT, &why) == 0)
        *handshake->log_warning = '\0';
    else if (record_is_writing(&worker->record))
        snprintf(handshake->log_warning, sizeof handshake->log_warning,
                 "%.400s; mpitd will finish the log when it does", why.text);
    else
        snprintf(handshake->log_warning, sizeof handshake->log_warning,
                 "the job's last figures could not be logged: %.400s", why.text);
}

/* A rank that aborts, or that fails after MPI_Finalize, waits for the first of these writes. */
static void log_trouble(struct worker *worker)
{
    static bool has_released;
    struct trouble *trouble = &worker->record.trouble;
    for (bool had_sigterm = trouble->sigterm > 0; trouble_update(trouble);
         had_sigterm = trouble->sigterm > 0) {
        /* SIGKILL may follow at once, here or on the hosts that would be asked. */
        (!had_sigterm && trouble->sigterm > 0 ? record_amend_job : record_amend)(&worker->record);
        if (trouble->ending_since && !trouble->sent)
            record_await_log(&worker->record, LOG_TIMEOUT, NULL);
        if (trouble->failed)
            trouble_await_names(trouble, NAMES_TIMEOUT);
    }
    site_work_update(&worker->site);
    if (has_released || !trouble->failed)
        return;
    has_released = true;
    await_log_for_ranks(worker);
    cluster_ask(&worker->tree, (struct question){.kind = ASK_ABORT_LOGGED}, NULL, NULL);
}

static void run_flush(struct worker *worker, int64_t now)
{
    if (now < worker->next_flush)
        return;
    record_flush(&worker->record);
    if (!worker->next_flush) /* so that a job that answers commands has a log, as a rule */
        record_await_log(&worker->record, LOG_TIMEOUT, NULL);
    worker->next_flush = now + FLUSH_INTERVAL;
}

/* A short job would otherwise have too few totals to show how it went. This wakes nobody, and so
 * is only for a job on one host. */
static void run_early_samples(struct worker *worker, int64_t now)
{
    static int64_t first, last;
    if (!first)
        first = last = now;
    int64_t gap = GREATER((last - first) / 4, NS_PER_S);
    if (worker->tree.count || gap > FLUSH_INTERVAL / 2 || now - last < gap)
        return;
    last = now;
    record_sample_calls(&worker->record);
}

/* When there is something to do that cannot wait for the next look at the ranks. */
static int64_t next_duty(const struct worker *worker, int64_t now)
{
    if (worker->coordinator.active && now - worker->coordinator.started < NS_PER_S)
        return now + COORDINATOR_INTERVAL;
    bool busy = worker->coordinator.active || worker->poll.active ||
                worker->script.landings.count || worker->record.flush_due ||
                worker->record.trouble.awaits_names;
    for (size_t i = 0; i < MOST_CLIENTS; i++)
        busy |= worker->clients.each[i].state == CLIENT_WAITING;
    return busy ? now + BUSY_INTERVAL : worker->poll_interval ? worker->next_poll : INT64_MAX;
}

static void serve_until_over(struct worker *worker)
{
    struct tree *tree = &worker->tree;
    for (int64_t now = clock_ns(), busy = now; !host_must_stop(); now = clock_ns()) {
        busy = host_is_over(tree->host) ? busy : now;
        if (cluster_is_over(tree) &&
            (!tree->count || !cluster_silent_hosts(tree) || now - busy > SILENT_GRACE))
            return;
        double before_tick = clock_wall();
        int64_t next_look = host_tick(tree->host);
        record_update(&worker->record, before_tick);
        run_flush(worker, now);
        run_early_samples(worker, now);
        log_trouble(worker);
        cluster_update(tree);
        remote_listener_update(&worker->remote);
        worker->clients.listeners[1] = worker->remote.listener;
        take_requests(worker);
        run_coordinator(worker);
        run_poll(worker, now);
        run_replay(worker);
        int64_t due = next_duty(worker, now);
        clients_serve(&worker->clients, LESSER(next_look, due));
    }
}

static void answer_late(struct worker *worker)
{
    for (size_t i = 0; i < MOST_CLIENTS; i++) {
        struct client *client = &worker->clients.each[i];
        if (client->state != CLIENT_WAITING)
            continue;
        if (request_only_reads(&client->request))
            answer_report(worker, client);
        else
            answer_plainly(worker, client, OUTCOME_REFUSED,
                           cluster_is_over(&worker->tree) ? "the job has ended"
                                                          : "mpitd has been told to stop");
    }
}

/* A process may still fail after MPI_Finalize, or hang in it. */
static void serve_until_gone(struct worker *worker)
{
    struct tree *tree = &worker->tree;
    trouble_hurry(&worker->record.trouble);
    for (;;) {
        int64_t next_look = host_tick(tree->host);
        record_update(&worker->record, clock_wall());
        log_trouble(worker);
        record_take_late_reads(&worker->record);
        bool awaits_names = worker->record.trouble.awaits_names;
        if (host_must_stop() || (!tree_rank_counts(tree).alive && !awaits_names))
            return;
        cluster_update(tree);
        bool busy = awaits_names || worker->record.flush_due;
        clients_serve(&worker->clients, busy ? clock_ns() + LINGER_INTERVAL : next_look);
        answer_late(worker);
    }
}

/* Until the file system takes the last write, we are the only ones who know how the job ended. */
static void serve_until_logged(struct worker *worker)
{
    for (;;) {
        record_update(&worker->record, clock_wall());
        if (remote_listener_close(&worker->remote, 0) && !record_is_writing(&worker->record) &&
            !site_names_are_coming(&worker->record.site_names))
            return;
        clients_serve(&worker->clients, clock_ns() + LINGER_INTERVAL);
        answer_late(worker);
    }
}

static void stop_listening(struct worker *worker)
{
    for (size_t i = 0; i < COUNT_OF(worker->clients.listeners); i++) {
        shutdown(worker->clients.listeners[i], SHUT_RDWR); /* the supervisor holds the first too */
        worker->clients.listeners[i] = -1;
    }
}

void worker_run(struct host *host)
{
    static struct worker worker;
    mallopt(M_MMAP_THRESHOLD, 1 << 20); /* so that a large job's freed tables leave no holes */
    status_open(host);
    tree_init(&worker.tree, host);
    clients_init(&worker.clients, &worker.tree);
    remote_listener_open(&worker.remote, &worker.tree);
    worker.clients.listeners[1] = worker.remote.listener;
    record_open(&worker.record, &worker.tree);
    site_work_open(&worker.site, &worker.record);
    replay_open(&worker.script, &worker.record);
    coordinator_init(&worker.coordinator, &worker.record);
    worker.poll_interval = pvars_wanted() && worker.record.known.pvars.count ? POLL_INTERVAL : 0;
    serve_until_over(&worker);
    log_trouble(&worker);

    run_coordinator(&worker);
    if (worker.poll_interval)
        record_sample(&worker.record);
    if (cluster_is_over(&worker.tree))
        status_set_ended();
    int64_t deadline = clock_ns() + LOG_TIMEOUT;
    record_close(&worker.record);
    site_work_update(&worker.site);
    remote_listener_close(&worker.remote, 0);
    await_log_for_ranks(&worker);
    if (!record_is_writing(&worker.record) && remote_listener_close(&worker.remote, deadline))
        stop_listening(&worker);
    host->handshake->logged = true;
    cluster_ask(&worker.tree, (struct question){.kind = ASK_LOGGED}, NULL, NULL);
    serve_until_gone(&worker);
    cluster_ask(&worker.tree, (struct question){.kind = ASK_END}, NULL, NULL);
    serve_until_logged(&worker);
    stop_listening(&worker);
    site_work_finish(&worker.site);
    tree_close(&worker.tree);
    coordinator_free(&worker.coordinator);
    report_free(&worker.script);
    record_free(&worker.record);
}
