#include "daemon/placement.h"

#include <math.h>
#include <sched.h>

#include "daemon/process.h"
#include "daemon/traffic.h"
#include "proc/machine.h"
#include "util/base.h"

#define SHORTEST_INTERVAL (NS_PER_S / 5)
#define LONGEST_INTERVAL (30 * NS_PER_S)
#define WATCHED_INTERVAL (NS_PER_S / 2)
#define FREE_COST (4 * NS_PER_MS)   /* so that a small job has readings from its first second */
#define LEAST_SPAN (20 * NS_PER_MS) /* the kernel adds to a running thread's time once a tick */

/* The job's age, or the time between readings, as a multiple of the CPU time that they take. */
enum { IDLE_SPACING = 4000, WATCHED_SPACING = 200 };

/* From the supervisor. */
static struct {
    int64_t time;
    struct cpu_times cpu_times;
    struct quota quota;
    double throttled;
    struct cpus launcher_cpus;
} start;

/* Each worker's own. */
static struct {
    struct latest {
        struct threads_reading threads;
        int32_t most_threads;
    } * by_member;
    int64_t time, cost, idle_cost;
    bool saw_trouble;
} readings;

void placement_start(const struct host *host)
{
    start.time = readings.time = clock_ns();
    machine_cpu_times(&start.cpu_times, "");
    machine_quota(&start.quota, "");
    start.throttled = machine_throttled_seconds(&start.quota);
    readings.by_member = calloc(host->count, sizeof *readings.by_member);
    start.launcher_cpus = process_launcher_cpus(host->members[0].proc_fd);
    traffic_start(host);
}

static int64_t processor_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * NS_PER_S + used.tv_nsec;
}

/* A process that is on its way out has lost threads, or all but the first. */
static void read_member(struct latest *latest, const struct member *member)
{
    const struct page_usage *usage = &member->page->usage;
    struct threads_reading now;
    if (member->gone || !usage->has_first || usage->has_last)
        return;
    threads_read(&now, member->proc_fd, member->pid, &usage->start);
    if (now.count && (now.count >= latest->threads.count || !readings.saw_trouble))
        latest->threads = now;
    latest->most_threads = GREATER(latest->most_threads, now.count);
}

/* The other ranks are about to be killed, so this is the last chance to read them. */
static bool is_in_trouble(const struct host *host)
{
    bool any_died = false;
    FOR_EACH_MEMBER (member, host)
        any_died |= member->gone && member_state(member) == RANK_DIED;
    return any_died || host_got_sigterm();
}

static bool is_due(int64_t now, bool watched)
{
    int64_t age = now - start.time, since = now - readings.time;
    if (watched)
        return since >= GREATER(LESSER(age / 2, WATCHED_INTERVAL), WATCHED_SPACING * readings.cost);
    return since >= GREATER(LESSER(age / 3, LONGEST_INTERVAL), SHORTEST_INTERVAL) &&
           age >= IDLE_SPACING * (readings.idle_cost - FREE_COST);
}

void placement_tick(struct host *host, bool watched)
{
    int64_t now = clock_ns();
    bool urgent = !readings.saw_trouble && is_in_trouble(host);
    if (!readings.by_member || !(urgent || is_due(now, watched)))
        return;
    int64_t before = processor_ns();
    readings.saw_trouble |= urgent;
    for (size_t i = 0; i < host->count; i++)
        read_member(&readings.by_member[i], &host->members[i]);
    traffic_read(host);
    readings.time = now;
    readings.cost = processor_ns() - before;
    readings.idle_cost += watched ? 0 : readings.cost;
}

/* The rank's last reading covers the whole run, but not the threads that had ended by then. */
static struct threads_reading best_reading(const struct host *host, const struct member *member)
{
    const struct page_usage *usage = &member->page->usage;
    if (!readings.by_member || !usage->has_first)
        return (struct threads_reading){0};
    const struct latest *latest = &readings.by_member[member - host->members];
    const struct threads_reading *seen = &latest->threads, *last = &usage->last.threads;
    struct threads_reading best = seen->count ? *seen : usage->first.threads;
    bool lost_busy_threads =
        seen->count > last->count && seen->busy > last->busy && seen->ns > last->ns / 3;
    if (usage->has_last && last->count > 0 && !lost_busy_threads)
        best = *last;
    best.count = GREATER(GREATER(best.count, latest->most_threads), usage->first.threads.count);
    return best;
}

static const char *list_of(struct report *report, const struct cpus *cpus)
{
    struct buffer text = {0};
    cpus_text(&text, cpus);
    const char *kept = report_text(report, text.data);
    buffer_free(&text);
    return kept;
}

static const char *numa_nodes_of(struct report *report, const struct cpus *cpus)
{
    static struct numa_nodes nodes;
    struct cpus numbers = {0};
    if (!nodes.rows)
        nodes = machine_numa_nodes("");
    FOR_EACH (node, nodes) {
        if (cpus_overlap(&node->cpus, cpus))
            cpus_put(&numbers, node->number);
    }
    return list_of(report, &numbers);
}

void placement_fill_rank(struct report *report, struct rank *row, const struct host *host,
                         const struct member *member)
{
    struct threads_reading threads = best_reading(host, member);
    if (threads.count <= 0)
        return;
    row->cpus = list_of(report, &threads.cpus);
    row->numa_nodes = numa_nodes_of(report, &threads.cpus);
    row->threads = threads.count;
    if (threads.busy < 0 || threads.ns <= 0)
        return;
    row->cpu_measured_seconds = seconds_of(threads.ns);
    row->cpu_wait_seconds = seconds_of(LESSER(GREATER(threads.wait_ns, 0), threads.ns));
    if (threads.ns < LEAST_SPAN)
        return;
    row->busy_threads = threads.busy;
    row->busy_cpus = list_of(report, &threads.busy_cpus);
    row->busy_cpu_seconds = seconds_of(threads.busy_run_ns);
    row->busy_wait_seconds = seconds_of(threads.busy_wait_ns);
    row->busy_switches = threads.busy_switches;
    row->rebound = !cpus_within(&member->page->usage.first.threads.cpus, &threads.busy_cpus);
}

static const char *cores_of(struct report *report, const struct cpus *cpus)
{
    static struct cpus known;
    static struct buffer cores;
    if (memcmp(&known, cpus, sizeof known) != 0) {
        known = *cpus;
        buffer_free(&cores);
        machine_cores(&cores, "", cpus);
    }
    return report_text(report, cores.data);
}

static const char *idle_among(struct report *report, const struct cpus *cpus,
                              const struct cpu_times *now, double seconds)
{
    struct cpus idle = {0};
    for (int cpu = cpus_next(cpus, 0); cpu >= 0; cpu = cpus_next(cpus, cpu + 1)) {
        if (now->idle[cpu] - start.cpu_times.idle[cpu] >= 0.75 * seconds)
            cpus_put(&idle, cpu);
    }
    return text_or(list_of(report, &idle), "");
}

static void fill_cpu_times(struct report *report, struct machine *row, const struct cpus *allowed,
                           const struct cpus *used)
{
    static struct cpu_times now;
    machine_cpu_times(&now, "");
    row->seconds = seconds_of(clock_ns() - start.time);
    row->cpu_quota = start.quota.cpus;
    row->throttled_seconds = machine_throttled_seconds(&start.quota) - start.throttled;
    if (!cpus_count(used) || !cpus_within(used, &now.known) ||
        !cpus_within(used, &start.cpu_times.known))
        return;
    row->idle_cpus = idle_among(report, allowed, &now, row->seconds);
    row->idle_seconds = row->stolen_seconds = 0;
    for (int cpu = cpus_next(used, 0); cpu >= 0; cpu = cpus_next(used, cpu + 1)) {
        row->idle_seconds += now.idle[cpu] - start.cpu_times.idle[cpu];
        row->stolen_seconds += now.stolen[cpu] - start.cpu_times.stolen[cpu];
    }
}

void placement_report(const struct host *host, struct report *report, unsigned parts)
{
    if (!(parts & PART_HOSTS))
        return;
    struct cpus allowed = {0}, used = {0};
    sched_getaffinity(0, sizeof allowed, (cpu_set_t *)&allowed); /* mpitd has asked for them all */
    FOR_EACH_MEMBER (member, host) {
        struct threads_reading threads = best_reading(host, member);
        cpus_add(&allowed, &threads.cpus);
        cpus_add(&used, &threads.busy_cpus);
    }
    struct machine *row = REPORT_ADD(report, hosts);
    row->host = host->name;
    row->ranks = (int64_t)host->count;
    row->cpus = list_of(report, &allowed);
    row->cores = cores_of(report, &allowed);
    if (!readings.by_member)
        return;
    row->launcher_cpus = list_of(report, &start.launcher_cpus);
    fill_cpu_times(report, row, &allowed, &used);
    traffic_fill_host(report, row, host, parts);
}
