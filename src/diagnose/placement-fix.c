#include "diagnose/placement-fix.h"

#include <inttypes.h>
#include <math.h>

#include "diagnose/settings.h"
#include "util/base.h"

#define OPENMP_THREADS "OMP_NUM_THREADS"
#define THREAD_COUNTS                                                                              \
    OPENMP_THREADS ",MKL_NUM_THREADS,OPENBLAS_NUM_THREADS,GOTO_NUM_THREADS,BLIS_NUM_THREADS"
#define THREAD_PLACES "OMP_PLACES,OMP_PROC_BIND,GOMP_CPU_AFFINITY,KMP_AFFINITY"

static bool is_one_of(const struct env_variable *variable, const char *names)
{
    return variable->name && variable->value && text_in_list(names, variable->name);
}

/* Other values, such as "cores" or "close", keep within whatever the launcher gives a rank. */
static bool overrides_launcher(const struct env_variable *places)
{
    const char *value = places->value;
    return same(places->name, "GOMP_CPU_AFFINITY") || strchr(value, '{') ||
           strspn(value, "0123456789") > same(places->name, "OMP_PROC_BIND") ||
           strcasestr(value, "proclist") || strcasestr(value, "norespect") ||
           strcasestr(value, "master") || strcasestr(value, "primary");
}

static bool is_bound_by_program(const struct report *job, const struct rank_group *group)
{
    FOR_EACH (variable, job->environment) {
        if (is_one_of(variable, THREAD_PLACES))
            return false;
    }
    return group->rebound;
}

/* With 0 cores, ranks have a hardware thread each, between which the kernel may move them. */
static void bind_ranks(struct report *job, enum kind kind, int64_t cores)
{
    remedy_add(job, kind, REMEDY_BIND, NULL, cores ? text_number(cores).s : "none");
    FOR_EACH (variable, job->environment) {
        if (is_one_of(variable, THREAD_PLACES) && (!cores || overrides_launcher(variable)) &&
            !setting_has_remedy(job, kind, variable->name))
            remedy_add(job, kind, REMEDY_UNSET, variable->name, NULL);
    }
}

/* Whether a variable asked for the threads, or else nothing did and the runtime made one for each
 * CPU that it saw. Otherwise the program chooses for itself. */
static bool threads_follow_variables(const struct report *job, const struct rank_group *group,
                                     int64_t wanted)
{
    bool openmp_is_set = false;
    FOR_EACH (variable, job->environment) {
        if (!is_one_of(variable, THREAD_COUNTS) || variable->use == USE_UNREAD)
            continue;
        if (strtoll(variable->value, NULL, 10) > wanted)
            return true;
        openmp_is_set |= same(variable->name, OPENMP_THREADS);
    }
    return !openmp_is_set && group->most_threads <= cpus_count(&group->cpus);
}

static void limit_threads(struct report *job, enum kind kind, int64_t threads)
{
    remedy_add(job, kind, REMEDY_SET, OPENMP_THREADS, text_number(threads).s);
    FOR_EACH (variable, job->environment) {
        if (is_one_of(variable, THREAD_COUNTS) && strtoll(variable->value, NULL, 10) > threads &&
            !setting_has_remedy(job, kind, variable->name))
            remedy_add(job, kind, REMEDY_SET, variable->name, text_number(threads).s);
    }
}

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static const char *fewer_ranks(struct report *job, const struct room *room)
{
    if (!room->tightest || !room->its_cpus)
        return "Give each rank a core of its own.";
    return report_printf(job,
                         "Start at most %" PRId64 " rank%s on %s, which has %" PRId64
                         " CPU%s for the job, or ask for more CPUs.",
                         room->its_cpus, plural(room->its_cpus),
                         text_or(room->tightest->host, "that host"), room->its_cpus,
                         plural(room->its_cpus));
}

static const char own_binding[] =
    "Turn off the program's own binding of threads, which overrides any launch option.";

const char *fix_shared_cores(struct report *job, const struct rank_group *group, int64_t threads)
{
    struct room room = room_for_each_rank(job);
    if (!room.cpus)
        return fewer_ranks(job, &room);
    if (is_bound_by_program(job, group))
        return own_binding;
    int64_t cores = LESSER(room.cores, threads), cpus = LESSER(room.cpus, threads);
    bind_ranks(job, KIND_SHARED_CORES, cores);
    if (threads > cpus && threads_follow_variables(job, group, cpus))
        limit_threads(job, KIND_SHARED_CORES, GREATER(cores, 1));
    return "Have the launcher bind each rank to cores of its own.";
}

int64_t cores_for_each_rank(const struct report *job, const struct rank_group *group)
{
    struct room room = room_for_each_rank(job);
    return LESSER(room.cores, group->most_threads);
}

const char *fix_threads(struct report *job, const struct rank_group *group)
{
    int64_t cores = cores_for_each_rank(job, group), threads = GREATER(cores, 1);
    bool more_cores = cores * group->count > cpus_count(&group->cpus);
    if (more_cores && is_bound_by_program(job, group))
        return own_binding;
    bool can_limit = threads < group->most_threads && threads_follow_variables(job, group, threads);
    if (cores && (more_cores || can_limit))
        bind_ranks(job, KIND_TOO_MANY_THREADS, cores);
    if (can_limit)
        limit_threads(job, KIND_TOO_MANY_THREADS, threads);
    return report_printf(job,
                         "Have the program start %" PRId64 " thread%s in each rank, or give each "
                         "rank %" PRId64 " cores.",
                         threads, plural(threads), group->most_threads);
}

/* Runtimes count the host's CPUs, and know nothing of a quota. */
const char *fix_quota(struct report *job, const struct rank_group *group)
{
    const struct machine *host = group->host;
    int64_t threads = (int64_t)fmin(host->cpu_quota / (double)GREATER(host->ranks, 1), INT32_MAX);
    if (threads >= 1 && threads < group->most_threads &&
        threads_follow_variables(job, group, threads))
        limit_threads(job, KIND_CPU_STARVED, threads);
    return report_printf(job,
                         "Raise the CPU limit of the container or the batch job to %" PRId64
                         ", or start fewer ranks and threads.",
                         group->threads);
}

/* Two jobs that each bind their ranks from core 0 on meet there, while other cores are idle. */
const char *fix_crowded_host(struct report *job, const struct rank_group *group)
{
    struct cpus idle = cpus_parse(group->host->idle_cpus);
    struct cpus usable = host_usable_cpus(job, group->host);
    int64_t spare = 0;
    for (int cpu = cpus_next(&idle, 0); cpu >= 0; cpu = cpus_next(&idle, cpu + 1))
        spare += cpus_has(&usable, cpu) && !cpus_has(&group->cpus, cpu);
    if (spare >= group->threads && !is_bound_by_program(job, group))
        bind_ranks(job, KIND_CPU_STARVED, 0);
    return report_printf(job,
                         "Stop what else runs on %s (top shows it), or ask for hosts that the job "
                         "has to itself.",
                         text_or(group->host->host, "that host"));
}
