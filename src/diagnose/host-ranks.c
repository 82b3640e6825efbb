#include "diagnose/host-ranks.h"

#include <math.h>

#include "util/base.h"

enum { LONGEST_CPU_LIST = 40 };

#define LEAST_MEASURED (SHORT_JOB / 4) /* a killed job's last reading is older than its end */

double rank_wait_share(const struct rank *rank)
{
    return rank->cpu_measured_seconds >= LEAST_MEASURED && rank->busy_cpus
               ? rank->cpu_wait_seconds / rank->cpu_measured_seconds
               : NAN;
}

static int order_of_names(const char *a, const char *b)
{
    return strcmp(text_or(a, ""), text_or(b, ""));
}

static int ranks_by_host(const void *a, const void *b)
{
    const struct rank *first = *(const struct rank *const *)a;
    const struct rank *second = *(const struct rank *const *)b;
    int order = order_of_names(first->host, second->host);
    return order ? order : (first > second) - (first < second);
}

static int hosts_by_name(const void *a, const void *b)
{
    return order_of_names(((const struct machine *)a)->host, ((const struct machine *)b)->host);
}

static const struct machine *host_named(const struct report *hosts, const char *name)
{
    size_t known = hosts->hosts.count - 1;
    struct machine *blank = &hosts->hosts.rows[known];
    blank->host = name;
    const struct machine *found =
        bsearch(blank, hosts->hosts.rows, known, sizeof *blank, hosts_by_name);
    return found ? found : blank;
}

static struct host_ranks place_ranks(const struct machine *machine, const struct rank **ranks,
                                     size_t count)
{
    struct host_ranks host = {machine, calloc(count, sizeof *host.rows), 0};
    for (size_t i = 0; host.rows && i < count; i++) {
        struct placed *rank = &host.rows[host.count];
        *rank = (struct placed){.row = ranks[i], .cpus = cpus_parse(ranks[i]->busy_cpus)};
        rank->first_cpu = cpus_next(&rank->cpus, 0);
        host.count += rank->first_cpu >= 0;
    }
    return host;
}

void host_ranks_visit(struct report *job,
                      bool (*is_worth_a_look)(const struct rank *, const struct machine *),
                      void (*visit)(struct host_ranks *host, void *context), void *context)
{
    struct report hosts = {0}; /* sorted, and then a blank one */
    const struct rank **ranks = calloc(job->ranks.count + 1, sizeof(const struct rank *));
    size_t count = 0;
    FOR_EACH (host, job->hosts)
        *REPORT_ADD(&hosts, hosts) = *host;
    REPORT_ADD(&hosts, hosts);
    job->failed |= !ranks || hosts.failed;
    FOR_EACH (rank, job->ranks) {
        if (!job->failed && rank->busy_threads > 0 && rank_wait_share(rank) >= 0)
            ranks[count++] = rank;
    }
    if (count) {
        qsort(ranks, count, sizeof(const struct rank *), ranks_by_host);
        qsort(hosts.hosts.rows, job->hosts.count, sizeof(struct machine), hosts_by_name);
    }
    for (size_t first = 0, end; first < count; first = end) {
        const struct machine *machine = host_named(&hosts, ranks[first]->host);
        bool wanted = false;
        for (end = first; end < count && same(ranks[end]->host, ranks[first]->host); end++)
            wanted |= is_worth_a_look(ranks[end], machine);
        if (!wanted)
            continue;
        struct host_ranks host = place_ranks(machine, ranks + first, end - first);
        visit(&host, context);
        free(host.rows);
    }
    report_free(&hosts);
    free(ranks);
}

static double per_second(double amount, const struct rank *rank)
{
    return amount > 0 ? amount / rank->cpu_measured_seconds : 0;
}

void rank_group_add(struct rank_group *group, const struct placed *rank)
{
    const struct rank *row = rank->row;
    int64_t threads = LESSER(row->busy_threads, INT32_MAX);
    double wait = rank_wait_share(row), calls = (double)row->calls / row->seconds;
    rank_list_add(&group->ranks, row->rank);
    cpus_add(&group->cpus, &rank->cpus);
    group->mpi_calls = group->count++ ? fmin(group->mpi_calls, calls) : calls;
    group->threads += threads;
    group->most_threads = GREATER(group->most_threads, threads);
    group->wait += (wait - group->wait) / (double)group->count;
    group->most_wait = fmax(group->most_wait, wait);
    group->running += per_second(row->busy_cpu_seconds, row);
    group->waiting += per_second(row->busy_wait_seconds, row);
    group->switches += per_second((double)row->busy_switches, row);
    group->rebound |= row->rebound;
}

struct rank_group host_ranks_within(const struct host_ranks *host, const struct cpus *cpus)
{
    struct rank_group group = {.host = host->host};
    FOR_EACH (rank, *host) {
        if (!rank->explained && cpus_has(cpus, rank->first_cpu) && cpus_within(&rank->cpus, cpus))
            rank_group_add(&group, rank);
    }
    return group;
}

/* A batch system may confine a job by affinity alone, and the other CPUs are then other jobs'. */
struct cpus host_usable_cpus(const struct report *job, const struct machine *host)
{
    return cpus_parse(job->jobs.rows->slurm_job && host->launcher_cpus ? host->launcher_cpus
                                                                       : host->cpus);
}

static int64_t count_cores(const struct machine *host, const struct cpus *usable)
{
    int64_t count = 0;
    if (!host->cores)
        return cpus_count(usable);
    for (const char *core = host->cores; core; core = strchr(core + 1, ' '))
        count += *core && cpus_has(usable, strtoll(core, NULL, 10));
    return count;
}

struct room room_for_each_rank(const struct report *job)
{
    struct room room = {0};
    FOR_EACH (host, job->hosts) {
        struct cpus usable = host_usable_cpus(job, host);
        int64_t ranks = GREATER(host->ranks, 1), cpus = cpus_count(&usable);
        int64_t cores = count_cores(host, &usable) / ranks;
        room.cores = room.tightest ? LESSER(room.cores, cores) : cores;
        if (!room.tightest || cpus / ranks < room.cpus)
            room = (struct room){room.cores, cpus / ranks, host, cpus};
    }
    return room;
}

const char *cpus_phrase(struct report *job, const struct cpus *cpus)
{
    struct buffer list = {0};
    int count = cpus_count(cpus);
    cpus_text(&list, cpus);
    const char *text =
        list.size > LONGEST_CPU_LIST
            ? report_printf(job, "%d CPUs", count)
            : report_printf(job, "CPU%s %s", count == 1 ? "" : "s", buffer_text(&list));
    buffer_free(&list);
    return text;
}
