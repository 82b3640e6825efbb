/* imbalance and slow-host. Both compare the ranks' time outside MPI, which is called work here. */
#include <math.h>

#include "diagnose/check.h"
#include "launch/recorded.h"
#include "model/sites.h"
#include "util/base.h"
#include "util/ranges.h"

#define LEAST_IMBALANCE 0.08 /* of the run */
#define LEAST_HOST_LOSS 0.05
#define COORDINATOR 0.25 /* rank 0's work, as a share of the others' */
#define SLOWER 1.15      /* the least work on a slow host, over the usual host's mean */

enum { RARE_CALLS = 3, FEW_CALLS = 10 }; /* for each rank */
enum { MOST_HOSTS_NAMED = 4 };

struct worker {
    int64_t rank;
    const char *host;
    double work;
};

struct workers {
    struct worker *rows;
    size_t count;
    bool has_coordinator; /* which is not among them */
};

static bool is_timed(const struct rank *rank)
{
    return rank->seconds > 0 && rank->mpi_seconds >= 0 && rank->state != RANK_STALE;
}

static double work_of(const struct rank *rank)
{
    return fmax(rank->seconds - rank->mpi_seconds, 0);
}

/* In a job of several programs, the ranks of the one with the busiest rank. Otherwise NULL. */
static const char *busiest_program(const struct report *job)
{
    const struct rank *busiest = NULL;
    FOR_EACH (rank, job->ranks) {
        if (is_timed(rank) && (!busiest || work_of(rank) > work_of(busiest)))
            busiest = rank;
    }
    FOR_EACH (program, job->software) {
        if (busiest && same(program->role, "program") && ranges_has(program->ranks, busiest->rank))
            return program->ranks;
    }
    return NULL;
}

static const struct call *costliest_call(const struct report *job)
{
    const struct call *costliest = NULL;
    FOR_EACH (call, job->calls) {
        if (call->name && call->seconds > (costliest ? costliest->seconds : 0))
            costliest = call;
    }
    return costliest;
}

/* Whether the ranks make, again and again, a call in which all have the same part. */
static bool waits_as_equals(const struct report *job)
{
    const struct call *costliest = costliest_call(job);
    FOR_EACH (call, job->calls) {
        if (call->name && call->count >= 5 * (int64_t)job->ranks.count &&
            (name_fits(call->name, "MPI_All*,MPI_Sendrecv") ||
             (call == costliest && name_fits(call->name, "MPI_Barrier,MPI_Waitall"))))
            return true;
    }
    return false;
}

/* One worker alone has no equal to be compared with, so two ranks need more evidence. */
static void leave_out_coordinator(const struct report *job, struct workers *workers)
{
    struct worker *first = NULL;
    double others = 0;
    FOR_EACH (worker, *workers) {
        first = worker->rank == 0 ? worker : first;
        others += worker->rank == 0 ? 0 : worker->work;
    }
    workers->has_coordinator = first &&
                               first->work * (double)(workers->count - 1) < COORDINATOR * others &&
                               (workers->count > 2 || !waits_as_equals(job));
    if (workers->has_coordinator)
        *first = workers->rows[--workers->count];
}

/* The ranks that can be expected to have equal work. The caller frees them. */
static struct workers workers_of(struct report *job)
{
    struct workers workers = {.rows = calloc(job->ranks.count + 1, sizeof *workers.rows)};
    const char *program = busiest_program(job);
    job->failed |= !workers.rows;
    FOR_EACH (rank, job->ranks) {
        if (workers.rows && is_timed(rank) && (!program || ranges_has(program, rank->rank)))
            workers.rows[workers.count++] =
                (struct worker){rank->rank, text_or(rank->host, ""), work_of(rank)};
    }
    leave_out_coordinator(job, &workers);
    return workers;
}

static bool is_rare(const struct report *job, int64_t count)
{
    return count >= 0 && count <= RARE_CALLS * (int64_t)job->ranks.count;
}

/* Whether the job has steps, in which its ranks wait for each other again and again. */
static bool has_steps(const struct report *job)
{
    FOR_EACH (call, job->calls) {
        if (call->count > (int64_t)job->ranks.count * 2 * RARE_CALLS && call->name &&
            !name_fits(call->name, "MPI_Test*,MPI_I*,MPI_*end,MPI_File_*"))
            return true;
    }
    return false;
}

/* A rare call comes before or after the steps. A job without steps may do all its work before one
 * last barrier, so there only the calls that hand something out are start-up. */
static bool is_start_up(const struct report *job, bool steps, const char *function, int64_t count)
{
    return function && is_rare(job, count) &&
           (steps ||
            name_fits(function, "MPI_Bcast,MPI_Scatter*,MPI_Comm_*,MPI_Cart_*,MPI_*_open"));
}

/* A rank's mean wait while the job started up, or wrote its results. */
static double start_up_wait(const struct report *job)
{
    bool steps = has_steps(job);
    double by_site = 0, by_function = 0;
    FOR_EACH (site, job->sites) {
        if (site->seconds > 0 && is_start_up(job, steps, site->function, site->count))
            by_site += site->seconds;
    }
    FOR_EACH (call, job->calls) {
        if (call->seconds > 0 && is_start_up(job, steps, call->name, call->count))
            by_function += call->seconds;
    }
    return fmax(by_site, by_function) / (double)job->ranks.count;
}

/* Also lists the kind as unchecked if they cannot. */
static bool can_compare_ranks(struct report *job, enum kind kind)
{
    double calls = 0;
    if (unchecked_if_short(job, kind) || unchecked_if_partial(job, kind))
        return false;
    FOR_EACH (rank, job->ranks)
        calls += (double)rank->calls;
    if (job->jobs.rows->state != JOB_RUNNING || calls >= FEW_CALLS * (double)job->ranks.count)
        return true;
    unchecked_add(job, kind, "the job has made few calls, and may still be starting");
    return false;
}

static void describe_waiting(struct buffer *out, const struct report *job)
{
    const struct call *call = costliest_call(job);
    if (!call)
        return;
    buffer_printf(out, " The longest waits were in %s", call->name);
    FOR_EACH (site, job->sites) {
        if (same(site->function, call->name) && site->object && site->seconds > call->seconds / 2)
            buffer_printf(out, " %s %s", site->file || !site->symbol ? "at" : "in",
                          site->file || !site->symbol ? site_place(site).s
                                                      : symbol_short(site->symbol).s);
    }
    buffer_printf(out, ".");
}

static void add_imbalance(struct report *job, const struct workers *workers, double mean,
                          double most, double lost_share)
{
    struct rank_list list = {0};
    struct buffer evidence = {0};
    double theirs = 0, count = (double)workers->count;
    FOR_EACH (worker, *workers) {
        if (worker->work > (mean + most) / 2) {
            rank_list_add(&list, worker->rank);
            theirs += worker->work;
        }
    }
    double busy = (double)rank_list_count(&list);
    const char *ranks = rank_list_take(job, &list);
    buffer_printf(&evidence, "%s spent %s%s outside MPI, and the other%s %s%s.",
                  ranks_subject(ranks).s, busy > 1 ? "up to " : "", text_duration(most).s,
                  count - busy > 1 ? "s" : "",
                  text_duration((mean * count - theirs) / (count - busy)).s,
                  count - busy > 1 ? " on average" : "");
    describe_waiting(&evidence, job);
    finding_add(
        job, KIND_IMBALANCE,
        (struct finding){
            .title =
                report_printf(job, "The others are left waiting for %s", ranks_phrase(ranks).s),
            .ranks = ranks,
            .evidence = buffer_text(&evidence),
            .fix = report_printf(job,
                                 "Divide the work evenly, in the program or its input: move %s of "
                                 "the busiest rank's to the others.",
                                 text_percent(1 - mean / most).s),
            .lost_share = lost_share});
    buffer_free(&evidence);
}

void check_imbalance(struct report *job)
{
    if (job->jobs.rows->ranks == 1 || !can_compare_ranks(job, KIND_IMBALANCE))
        return;
    struct workers workers = workers_of(job);
    double mean = 0, most = 0, elapsed = efficiency_of(job).seconds;
    if (workers.has_coordinator)
        unchecked_add(job, KIND_IMBALANCE, "rank 0 did little, and is taken to only coordinate");
    FOR_EACH (worker, workers) {
        mean += worker->work / (double)workers.count;
        most = fmax(most, worker->work);
    }
    double lost_share = (most - mean - start_up_wait(job)) / elapsed, error = 0;
    FOR_EACH (rank, job->ranks)
        error = fmax(error, rank->mpi_seconds_error / elapsed);
    if (lost_share >= LEAST_IMBALANCE && lost_share < error)
        unchecked_add(job, KIND_IMBALANCE, "the ranks' times are not known closely enough");
    else if (lost_share >= LEAST_IMBALANCE)
        add_imbalance(job, &workers, mean, most, lost_share);
    free(workers.rows);
}

struct host_work {
    const struct worker *first;
    size_t ranks;
    double least, mean, most;
};

struct hosts_work {
    struct host_work *rows; /* the quickest first */
    size_t count;
};

static int by_host(const void *a, const void *b)
{
    return strcmp(((const struct worker *)a)->host, ((const struct worker *)b)->host);
}

static int by_mean(const void *a, const void *b)
{
    const struct host_work *first = a, *second = b;
    return (first->mean > second->mean) - (first->mean < second->mean);
}

static struct hosts_work hosts_of(struct workers *workers)
{
    struct buffer rows = {0};
    if (workers->count)
        qsort(workers->rows, workers->count, sizeof *workers->rows, by_host);
    for (const struct worker *at = workers->rows, *end = at + workers->count; at < end;) {
        struct host_work host = {at, 0, at->work, 0, 0};
        for (; at < end && same(at->host, host.first->host); at++) {
            host.least = fmin(host.least, at->work);
            host.most = fmax(host.most, at->work);
            host.mean += (at->work - host.mean) / (double)++host.ranks;
        }
        buffer_add(&rows, &host, sizeof host);
    }
    struct hosts_work hosts = {(struct host_work *)rows.data, rows.size / sizeof *hosts.rows};
    if (hosts.count)
        qsort(hosts.rows, hosts.count, sizeof *hosts.rows, by_mean);
    return hosts;
}

/* Uneven work seldom follows the bounds of hosts, so every one of a slow host's ranks is slow. */
static bool is_slow(const struct host_work *host, const struct host_work *usual)
{
    return host->ranks > 1 && host->least > SLOWER * usual->mean && host->least > usual->most;
}

static void find_slow_hosts(struct report *job, const struct hosts_work *hosts)
{
    const struct host_work *usual = &hosts->rows[(hosts->count - 1) / 2], *slowest = NULL;
    struct rank_list list = {0};
    struct buffer names = {0};
    double most = 0, most_elsewhere = 0;
    size_t count = 0;
    FOR_EACH (host, *hosts) {
        if (!is_slow(host, usual)) {
            most_elsewhere = fmax(most_elsewhere, host->most);
            continue;
        }
        slowest = host;
        most = fmax(most, host->most);
        if (count++ < MOST_HOSTS_NAMED)
            buffer_item(&names, ",", host->first->host);
        for (size_t i = 0; i < host->ranks; i++)
            rank_list_add(&list, host->first[i].rank);
    }
    const char *ranks = rank_list_take(job, &list);
    const char *named =
        report_printf(job, "%s%s", buffer_text(&names), count > MOST_HOSTS_NAMED ? ",..." : "");
    double lost_share = (most - most_elsewhere) / efficiency_of(job).seconds;
    buffer_free(&names);
    if (!slowest || !(lost_share >= LEAST_HOST_LOSS))
        return;
    finding_add(
        job, KIND_SLOW_HOST,
        (struct finding){
            .title = count == 1 ? report_printf(job, "Host %s is slow", named)
                                : report_printf(job, "%zu hosts are slow (%s)", count, named),
            .ranks = ranks,
            .evidence = report_printf(
                job,
                "All %zu ranks on %s spent %s or more outside MPI. On a usual host, such as %s, "
                "the ranks spent %s, and waited for them.%s",
                slowest->ranks, slowest->first->host, text_duration(slowest->least).s,
                usual->first->host, text_duration(usual->mean).s,
                slowest->ranks > usual->ranks ? " The slow host also has more ranks." : ""),
            .fix = report_printf(job,
                                 "Run without %s%s%s%s, and tell the site's staff. If the same "
                                 "ranks are slow on another host, their work is the cause.",
                                 named, job->jobs.rows->slurm_job ? " (sbatch --exclude=" : "",
                                 job->jobs.rows->slurm_job ? named : "",
                                 job->jobs.rows->slurm_job ? ")" : ""),
            .lost_share = lost_share});
}

void check_slow_host(struct report *job)
{
    if (!can_compare_ranks(job, KIND_SLOW_HOST))
        return;
    struct workers workers = workers_of(job);
    struct hosts_work hosts = hosts_of(&workers);
    if (hosts.count < 2)
        unchecked_add(job, KIND_SLOW_HOST, "there is no other host to compare with");
    else if (hosts.count == workers.count)
        unchecked_add(job, KIND_SLOW_HOST,
                      "with one rank on each host, it would show as imbalance");
    else
        find_slow_hosts(job, &hosts);
    free(hosts.rows);
    free(workers.rows);
}
