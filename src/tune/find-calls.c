/* Which collectives, communicators and sizes take the job's time. */
#include <math.h>

#include "model/comms.h"
#include "tune/tune.h"
#include "util/base.h"
#include "vars/variable.h"

#define LEAST_SHARE 0.01    /* of the time, for calls that nobody has named */
#define BATCH_SECONDS 0.001 /* short, so that a round shares one spell of noise */
#define LONGEST_CYCLE 0.25  /* of the program, that a batch is stretched to hold whole */
#define IN_STEP 0.05        /* seconds' worth of calls that siblings may be apart */

enum { MOST_GROUPS = 8, LEAST_CALLS = 24, LONGEST_BATCH = 4096 };

struct busy {
    const struct comm *comm; /* NULL once it is in a group */
    double rate;
};

static bool is_reduction(enum collective collective)
{
    return strstr(collective_name(collective), "reduce") ||
           strstr(collective_name(collective), "scan");
}

static bool is_asked_for(const struct tuner *tuner, const struct report *job,
                         const struct comm *comm)
{
    return comm->switchable && (!tuner->comm || same(comm->name, tuner->comm) ||
                                comm == comm_resolve(job, tuner->comm, NULL));
}

static int busiest_first(const void *a, const void *b)
{
    const struct busy *first = a, *second = b;
    return (first->rate < second->rate) - (first->rate > second->rate);
}

/* Reads the next run from a list such as "0-2,5". */
static bool next_run(const char **at, struct sizes *run)
{
    char *end;
    run->from = strtoull(*at, &end, 10);
    if (end == *at)
        return false;
    run->before = (*end == '-' ? strtoull(end + 1, &end, 10) : run->from) + 1;
    *at = end + (*end == ',');
    return true;
}

static bool share_a_rank(const char *a, const char *b)
{
    struct sizes first, second;
    bool more = a && b && next_run(&a, &first) && next_run(&b, &second);
    while (more && !sizes_overlap(first, second))
        more = first.from < second.from ? next_run(&a, &first) : next_run(&b, &second);
    return more;
}

static struct group group_of(struct tuner *tuner, const struct report *job, struct busy *busy,
                             size_t count)
{
    const struct comm *first = busy->comm, *members[MOST_SIBLINGS];
    struct group group = {.ranks = first->size, .interval = 1 / busy->rate};
    for (size_t i = 0; i < count && group.count < MOST_SIBLINGS; i++) {
        const struct comm *comm = busy[i].comm;
        bool fits =
            comm && comm->size == first->size && same(comm->made_by, first->made_by) &&
            fabs((double)(comm->collectives - first->collectives)) <= 2 + IN_STEP * busy->rate;
        for (size_t j = 0; fits && j < group.count; j++)
            fits = !share_a_rank(comm->members, members[j]->members);
        if (!fits)
            continue;
        members[group.count] = comm;
        group.ids[group.count++] = report_text(&tuner->told, comm->id);
        busy[i].comm = NULL;
    }
    group.label = group.count > 1 ? report_printf(&tuner->told, "%s and %zu like it",
                                                  comm_label(job, first->id), group.count - 1)
                                  : report_text(&tuner->told, comm_label(job, first->id));
    return group;
}

/* The busiest communicators, by two looks at the job. */
static size_t find_groups(struct tuner *tuner, double window, struct group groups[MOST_GROUPS])
{
    struct report before = {0}, after = {0};
    size_t found = 0, count = 0;
    tune_read(tuner, &before, PART_COUNTERS);
    tune_pause(LESSER(window, tune_seconds_left(tuner)));
    struct busy *busy = tune_read(tuner, &after, PART_COUNTERS)
                            ? calloc(after.comms.count + 1, sizeof *busy)
                            : NULL;
    FOR_EACH (comm, after.comms) {
        const struct comm *then = comm_with_id(&before, comm->id);
        if (busy && then && comm->collectives > then->collectives &&
            is_asked_for(tuner, &after, comm))
            busy[count++] = (struct busy){
                comm, (double)(comm->collectives - then->collectives) /
                          GREATER(after.jobs.rows->updated - before.jobs.rows->updated, 1e-3)};
    }
    if (count)
        qsort(busy, count, sizeof *busy, busiest_first);
    for (size_t i = 0; i < count && found < MOST_GROUPS; i++) {
        if (busy[i].comm)
            groups[found++] = group_of(tuner, &after, busy + i, count - i);
    }
    free(busy);
    report_free(&before);
    report_free(&after);
    return found;
}

static bool is_known(const struct tuner *tuner, const struct target *target)
{
    FOR_EACH (known, tuner->targets) {
        for (size_t i = 0; i < known->group.count; i++) {
            if (same(known->group.ids[i], target->group.ids[0]) &&
                known->collective == target->collective &&
                sizes_overlap(known->sizes, target->sizes))
                return true;
        }
    }
    return false;
}

static bool is_wanted(struct tuner *tuner, const struct target *target)
{
    const char *name = collective_name(target->collective);
    if (target->sizes.from >= target->sizes.before || is_known(tuner, target))
        return false;
    if (tuner->named)
        return tuner->named >> target->collective & 1;
    if (target->share < LEAST_SHARE ||
        !variable_for_algorithm(&tuner->job, &tuner->plugin, target->collective))
        return false;
    if (is_reduction(target->collective) && !tuner->reductions)
        report_note_once(
            &tuner->told, "tune",
            "%s takes time too, but another algorithm may round differently; to tune it, "
            "name it or give --reductions",
            name);
    return !is_reduction(target->collective) || tuner->reductions;
}

/* A whole number of the program's cycles, so that all batches have the same work in them. */
static int64_t batch_calls_for(double cycle, double own_cycle, double interval)
{
    double calls = round(cycle * interval <= LONGEST_CYCLE ? GREATER(cycle, own_cycle) : own_cycle);
    double cycles = round(LESSER(BATCH_SECONDS / interval, LONGEST_BATCH) / calls);
    return (int64_t)LESSER(calls * GREATER(cycles, 1), 1 << 20);
}

/* Each host reports its own slowest rank. */
static void keep_slowest(struct report *observed)
{
    size_t kept = 0;
    FOR_EACH (cost, observed->costs) {
        struct cost *like = observed->costs.rows;
        while (like < observed->costs.rows + kept &&
               !(like->size_class == cost->size_class && same(like->collective, cost->collective)))
            like++;
        if (like == observed->costs.rows + kept)
            observed->costs.rows[kept++] = *cost;
        else if (cost->seconds > like->seconds)
            *like = *cost;
    }
    observed->costs.count = kept;
}

static void add_targets(struct tuner *tuner, struct group group, struct report *observed,
                        int64_t batch_calls)
{
    double elapsed = 0, calls = 0, cycle = 1;
    keep_slowest(observed);
    FOR_EACH (batch, observed->batches)
        elapsed += batch->elapsed;
    if (elapsed > 0)
        group.interval = elapsed / (double)observed->batches.count / (double)batch_calls;
    FOR_EACH (cost, observed->costs)
        calls += (double)cost->calls;
    FOR_EACH (cost, observed->costs) {
        if (cost->seconds >= LEAST_SHARE * calls * group.interval && cost->calls > 2)
            cycle = GREATER(cycle, calls / (double)cost->calls);
    }
    FOR_EACH (cost, observed->costs) {
        struct target target = {
            .group = group,
            .collective = collective_named(cost->collective),
            .sizes = SIZES_ALL,
            .share = LESSER(cost->seconds / (calls * group.interval), 1),
            .per_call = cost->seconds / (double)cost->calls,
            .batch_calls = batch_calls_for(cycle, calls / (double)cost->calls, group.interval),
        };
        if (sizes_are_shared(target.collective)) {
            struct sizes whole = sizes_of_class((unsigned)cost->size_class % SIZE_CLASSES);
            target.sizes = (struct sizes){GREATER(whole.from, tuner->sizes.from),
                                          LESSER(whole.before, tuner->sizes.before)};
        } else if (!sizes_are_all(tuner->sizes)) {
            continue;
        }
        struct target *rows =
            target.collective < COLLECTIVE_NONBLOCKING && is_wanted(tuner, &target)
                ? reallocarray(tuner->targets.rows, tuner->targets.count + 1, sizeof target)
                : NULL;
        if (rows) {
            tuner->targets.rows = rows;
            rows[tuner->targets.count++] = target;
        }
    }
}

static int costliest_first(const void *a, const void *b)
{
    const struct target *first = a, *second = b;
    return (first->share < second->share) - (first->share > second->share);
}

bool tune_find_targets(struct tuner *tuner, double window)
{
    struct group groups[MOST_GROUPS];
    size_t known = tuner->targets.count;
    tune_show_progress(tuner, NULL, "watching for collectives");
    size_t count = find_groups(tuner, window / 2, groups);
    for (size_t i = 0; i < count && tune_seconds_left(tuner) > 0; i++) {
        struct report question = {0}, observed = {0};
        struct group first = groups[i];
        struct mpit_error err;
        double seconds = GREATER(window, LEAST_CALLS * first.interval);
        struct trial terms = {
            .candidates = 1,
            .batch_calls = batch_calls_for(1, 1, first.interval),
            .batches = TRIAL_BATCHES,
            .seconds = LESSER(seconds, tune_seconds_left(tuner) / 4),
        };
        first.count = 1;
        *REPORT_ADD(&question, trials) = terms;
        tune_show_progress(tuner, NULL,
                           report_printf(&question, "timing the collectives of %s", first.label));
        if (!question.failed && tune_trial(tuner, &first, &question, &observed, &err) == 0)
            add_targets(tuner, groups[i], &observed, terms.batch_calls);
        else if (!question.failed && tune_seconds_left(tuner) > 0)
            report_note_once(&tuner->told, "tune", "%s could not be timed: %s", first.label,
                             err.text);
        report_free(&question);
        report_free(&observed);
    }
    if (tuner->targets.count > known)
        qsort(tuner->targets.rows + known, tuner->targets.count - known, sizeof(struct target),
              costliest_first);
    return count > 0;
}
