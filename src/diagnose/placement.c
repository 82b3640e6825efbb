/* shared-cores, too-many-threads and cpu-starved. Each starts from time that threads spent ready
 * to run, but without a CPU. How ranks are bound only tells the causes apart. */
#include <inttypes.h>
#include <math.h>

#include "diagnose/host-ranks.h"
#include "diagnose/placement-fix.h"
#include "util/base.h"
#include "util/ranges.h"

#define LEAST_WAIT 0.15 /* share of the time; a quiet host has up to a few percent */
/* The kernel may leave unbound ranks on one CPU for a second or so, while another is idle. */
#define LEAST_STACKED_WAIT 0.3
#define LEAST_STACKED_SECONDS 5.0
#define SWITCH_SECONDS 7e-6     /* to put a thread to sleep and wake another, with their spinning */
#define FINE_GRAINED_CALLS 50.0 /* each second, and so several in a turn of the scheduler */

/* The groups of ranks that have one kind of fault. The evidence is about the worst. */
struct fault {
    struct rank_list ranks;
    struct rank_group worst;
    struct machine host; /* the worst one's */
    double severity;
    int64_t hosts, most_threads;
    const char *last_host;
};

struct faults {
    struct fault shared, stacked, threads, starved;
};

/* Takes the group's list of ranks. */
static void fault_add(struct fault *fault, struct rank_group *group, double severity)
{
    buffer_add(&fault->ranks.numbers, group->ranks.numbers.data, group->ranks.numbers.size);
    fault->hosts += !fault->hosts || !same(fault->last_host, group->host->host);
    fault->last_host = group->host->host;
    fault->most_threads = GREATER(fault->most_threads, group->most_threads);
    if (fault->worst.count && severity <= fault->severity) {
        buffer_free(&group->ranks.numbers);
        return;
    }
    buffer_free(&fault->worst.ranks.numbers);
    fault->worst = *group;
    fault->host = *group->host;
    fault->worst.host = &fault->host;
    fault->severity = severity;
}

static double threads_wait_share(const struct rank_group *group)
{
    return group->waiting / (group->running + group->waiting);
}

static bool has_too_many_ranks(const struct rank_group *group, int cpus)
{
    return group->count > cpus && group->most_wait >= LEAST_WAIT;
}

static bool has_too_many_threads(const struct rank_group *group, int cpus)
{
    return group->most_threads > 1 && group->threads > cpus &&
           group->running + group->waiting > cpus && threads_wait_share(group) >= LEAST_WAIT;
}

/* Tries each rank's CPUs as a set that too many have to share, and then all of them together. */
static void find_crowded(struct host_ranks *host, struct fault *fault,
                         bool (*is_crowded)(const struct rank_group *, int))
{
    struct cpus all = {0};
    for (size_t i = 0; i <= host->count; i++) {
        const struct placed *rank = i < host->count ? &host->rows[i] : NULL;
        if (rank && (rank->explained || (i && same(rank->row->busy_cpus, rank[-1].row->busy_cpus))))
            continue;
        const struct cpus *cpus = rank ? &rank->cpus : &all;
        cpus_add(&all, cpus);
        struct rank_group group = host_ranks_within(host, cpus);
        if (!is_crowded(&group, cpus_count(&group.cpus))) {
            buffer_free(&group.ranks.numbers);
            continue;
        }
        FOR_EACH (each, *host)
            each->explained |= cpus_has(cpus, each->first_cpu) && cpus_within(&each->cpus, cpus);
        fault_add(fault, &group, group.most_wait);
    }
}

/* The kernel sums it over the CPUs on which the job was ready to run. */
static double throttled_share(const struct machine *host, double busy_cpus)
{
    double share = host->throttled_seconds / host->seconds / fmax(busy_cpus, 1);
    return host->cpu_quota > 0 && share > 0 ? fmin(share, 1) : 0;
}

static double stolen_share(const struct machine *host, double cpus)
{
    double share = host->stolen_seconds / host->seconds / cpus;
    return share > 0 ? fmin(share, 1) : 0;
}

static bool is_worth_a_look(const struct rank *rank, const struct machine *host)
{
    return rank_wait_share(rank) >= LEAST_WAIT ||
           rank->busy_wait_seconds >=
               LEAST_WAIT * (rank->busy_wait_seconds + rank->busy_cpu_seconds) ||
           throttled_share(host, 1) >= LEAST_WAIT || stolen_share(host, 1) >= LEAST_WAIT;
}

/* How many of the ranks' CPUs other processes kept busy, on average; NAN if that is unknown. */
static double others_load(const struct rank_group *all)
{
    const struct machine *host = all->host;
    return cpus_count(&all->cpus) - all->running -
           (host->idle_seconds + host->stolen_seconds) / host->seconds;
}

static void find_starved(struct host_ranks *host, struct faults *faults)
{
    struct rank_group all = {.host = host->host}, group = all;
    FOR_EACH (rank, *host)
        rank_group_add(&all, rank);
    double cpus = cpus_count(&all.cpus);
    double throttled = throttled_share(host->host, fmin(cpus, (double)all.threads));
    double stolen = stolen_share(host->host, cpus), others = others_load(&all);
    FOR_EACH (rank, *host) {
        if (!rank->explained && fmax(rank_wait_share(rank->row), throttled) + stolen >= LEAST_WAIT)
            rank_group_add(&group, rank);
    }
    group.throttled = throttled;
    group.stolen = stolen;
    group.others = others;
    double severity = fmax(group.most_wait, throttled) + stolen;
    bool has_outside_cause = throttled + stolen >= LEAST_WAIT / 2 || !(others < group.wait / 4);
    if (group.count && has_outside_cause)
        fault_add(&faults->starved, &group, severity);
    else if (group.count > 1 && group.wait >= LEAST_STACKED_WAIT &&
             host->host->seconds >= LEAST_STACKED_SECONDS)
        fault_add(&faults->stacked, &group, severity);
    else
        buffer_free(&group.ranks.numbers);
    buffer_free(&all.ranks.numbers);
}

static void look_at_host(struct host_ranks *host, void *context)
{
    struct faults *faults = context;
    find_crowded(host, &faults->shared, has_too_many_ranks);
    find_crowded(host, &faults->threads, has_too_many_threads);
    find_starved(host, faults);
}

/* Others wait for a rank that has no CPU, and spin on theirs while they do. So what remains of the
 * run is the most that any rank computed, unless the program waits in MPI for reasons of its own.
 */
static double loss_by_waiting(const struct report *job, double wait)
{
    double useful = 0;
    FOR_EACH (rank, job->ranks) {
        double share = (1 - rank->mpi_seconds / rank->seconds) * (1 - rank_wait_share(rank));
        useful = share > useful ? share : useful;
    }
    return fmin(1 - useful, 2 * wait);
}

/* Starts the evidence: "Ranks 0-1 on node1". */
static struct buffer subject_of(struct report *job, struct fault *fault)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s on %s", ranks_subject(rank_list_take(job, &fault->worst.ranks)).s,
                  text_or(fault->host.host, "one host"));
    return text;
}

/* Frees the evidence. */
static void add_finding(struct report *job, enum kind kind, struct fault *fault,
                        struct buffer *evidence, struct finding finding)
{
    finding.ranks = rank_list_take(job, &fault->ranks);
    int64_t others = ranges_count(finding.ranks) - fault->worst.count;
    if (others > 0 && fault->hosts > 1)
        buffer_printf(evidence,
                      " It is much the same for %" PRId64 " more, on %" PRId64 " hosts in all.",
                      others, fault->hosts);
    else if (others > 0)
        buffer_printf(evidence, " It is much the same for %" PRId64 " more on that host.", others);
    finding.evidence = report_text(job, evidence->data);
    buffer_free(evidence);
    finding_add(job, kind, finding);
}

static void add_who_bound_them(struct report *job, struct buffer *text, const struct fault *fault)
{
    struct cpus launcher = cpus_parse(fault->host.launcher_cpus);
    struct cpus all = cpus_parse(fault->host.cpus);
    if (fault->worst.rebound)
        buffer_printf(text,
                      " The program or its OpenMP runtime changed the binding after MPI_Init.");
    else if (cpus_count(&launcher) && !cpus_within(&all, &launcher))
        buffer_printf(text, " The launcher itself may use only %s of the host's %d.",
                      cpus_phrase(job, &launcher), cpus_count(&all));
}

static void report_shared(struct report *job, struct fault *fault, bool by_kernel)
{
    const struct rank_group *worst = &fault->worst;
    struct buffer text = subject_of(job, fault);
    if (by_kernel)
        buffer_printf(&text,
                      " are not bound, and each waited for a CPU %s of the time, though little "
                      "else ran on %s.",
                      text_percent(worst->wait).s, cpus_phrase(job, &worst->cpus));
    else
        buffer_printf(&text, " may %s run only on %s, and each waited for a CPU %s of the time.",
                      worst->count == 2 ? "both" : "all", cpus_phrase(job, &worst->cpus),
                      text_percent(worst->wait).s);
    add_who_bound_them(job, &text, fault);
    add_finding(job, KIND_SHARED_CORES, fault, &text,
                (struct finding){.title = "Ranks share cores",
                                 .fix = fix_shared_cores(job, worst, fault->most_threads),
                                 .lost_share = loss_by_waiting(job, worst->most_wait)});
}

/* A runtime that sees fewer CPUs than threads lets them sleep, and the loss is in switching. One
 * that sees enough, because other ranks' threads are what crowd them, spins at every barrier. */
static double loss_by_threads(const struct report *job, const struct rank_group *group)
{
    double cpus = cpus_count(&group->cpus), wanted = (double)cores_for_each_rank(job, group);
    double unused_cores = 1 - cpus / ((double)group->count * wanted);
    double overhead = fmin(group->switches * SWITCH_SECONDS / cpus, 0.9);
    if (group->count > 1 && (double)group->most_threads <= cpus)
        overhead = group->mpi_calls >= FINE_GRAINED_CALLS
                       ? fmax(loss_by_waiting(job, group->most_wait), threads_wait_share(group))
                       : NAN;
    return wanted > 0 && unused_cores > 0 ? 1 - (1 - unused_cores) * (1 - fmax(overhead, 0))
                                          : overhead;
}

static void report_threads(struct report *job, struct fault *fault)
{
    const struct rank_group *worst = &fault->worst;
    struct buffer text = subject_of(job, fault);
    buffer_printf(&text,
                  " had %" PRId64 " busy threads, which may run only on %s. They waited for a CPU "
                  "%s of the time that they were ready to run.",
                  worst->threads, cpus_phrase(job, &worst->cpus),
                  text_percent(threads_wait_share(worst)).s);
    add_who_bound_them(job, &text, fault);
    add_finding(job, KIND_TOO_MANY_THREADS, fault, &text,
                (struct finding){.title = "Ranks have more busy threads than cores",
                                 .fix = fix_threads(job, worst),
                                 .lost_share = loss_by_threads(job, worst)});
}

static void report_starved(struct report *job, struct fault *fault)
{
    const struct rank_group *worst = &fault->worst;
    struct buffer text = subject_of(job, fault);
    double lost = loss_by_waiting(job, fault->severity);
    const char *fix;
    buffer_printf(&text, " had no CPU for %s of the time.",
                  text_percent(fmin(fmax(worst->wait, worst->throttled) + worst->stolen, 1)).s);
    if (worst->throttled >= fault->severity / 2) {
        buffer_printf(&text,
                      " The job's cgroup has a quota of %.3g CPUs for %" PRId64 " busy threads.",
                      fault->host.cpu_quota, worst->threads);
        fix = fix_quota(job, worst);
        lost = fmin(fault->severity, 1);
    } else if (worst->stolen >= fault->severity / 2) {
        buffer_printf(&text, " The host is a virtual machine, and its hypervisor took that time.");
        fix = "Move the job to a machine whose CPUs are not shared with other guests.";
        lost = fmin(fault->severity, 1);
    } else {
        if (worst->others > 0)
            buffer_printf(&text, " Other processes kept %.2g of the job's CPUs busy.",
                          worst->others);
        fix = fix_crowded_host(job, worst);
    }
    add_finding(
        job, KIND_CPU_STARVED, fault, &text,
        (struct finding){.title = "Ranks did not get their CPUs", .fix = fix, .lost_share = lost});
}

static bool can_be_checked(struct report *job)
{
    bool any_placed = false, too_short = false;
    int64_t measured = 0, unmeasured = 0;
    FOR_EACH (rank, job->ranks) {
        any_placed |= rank->cpus != NULL;
        ++*(rank_wait_share(rank) >= 0 ? &measured : &unmeasured);
    }
    for (enum kind kind = KIND_SHARED_CORES; kind <= KIND_CPU_STARVED; kind++) {
        if (!any_placed)
            unchecked_add(job, kind, "the ranks' CPUs were not recorded");
        else if ((too_short = unchecked_if_short(job, kind)))
            continue;
        else if (!measured)
            unchecked_add(job, kind, "the time that ranks waited for a CPU is not known");
        else if (unmeasured)
            unchecked_add(job, kind,
                          "on %" PRId64 " of the ranks, the time waited for a CPU is not known",
                          unmeasured);
    }
    return measured && !too_short;
}

void check_placement(struct report *job)
{
    struct faults faults = {0};
    if (!can_be_checked(job))
        return;
    host_ranks_visit(job, is_worth_a_look, look_at_host, &faults);
    if (faults.shared.hosts)
        report_shared(job, &faults.shared, false);
    if (faults.stacked.hosts)
        report_shared(job, &faults.stacked, true);
    if (faults.threads.hosts)
        report_threads(job, &faults.threads);
    if (faults.starved.hosts)
        report_starved(job, &faults.starved);
}
