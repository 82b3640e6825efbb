#include "diagnose/findings.h"

#include <math.h>

#include "diagnose/check.h"
#include "launch/remedy.h"
#include "util/base.h"
#include "vars/job-settings.h"

/* A symptom that loses this many times as much as its supposed cause has another cause too. */
#define UNEXPLAINED 3.0

#define BIT(kind) (1U << KIND_##kind)
#define WAITING (BIT(IMBALANCE) | BIT(SLOW_HOST) | BIT(EAGER_LIMIT))
#define SHARED_MEMORY (BIT(NO_SINGLE_COPY) | BIT(EAGER_LIMIT))

/* A function that checks several kinds is named for each, and is called once. */
static const struct {
    const char *name;
    void (*check)(struct report *job);
    unsigned symptoms; /* the kinds that it hides */
} kinds[KIND_COUNT] = {
    [KIND_CRASH] = {"crash", check_deaths, BIT(KILLED)},

    [KIND_COLLECTIVE_MISMATCH] = {"collective-mismatch", check_hangs, WAITING | BIT(STUCK)},
    [KIND_DEADLOCK] = {"deadlock", check_hangs, WAITING | BIT(STUCK)},
    [KIND_RANK_BEHIND] = {"rank-behind", check_hangs, WAITING | BIT(STUCK)},
    [KIND_STUCK] = {"stuck", check_hangs, WAITING},

    [KIND_KILLED] = {"killed", check_deaths, 0},

    [KIND_WRONG_LAUNCHER] = {"wrong-launcher", check_wrong_launcher,
                             BIT(DEAD_SETTING) | BIT(CPU_STARVED)},

    [KIND_SHARED_CORES] = {"shared-cores", check_placement, WAITING | BIT(CPU_STARVED)},
    [KIND_TOO_MANY_THREADS] = {"too-many-threads", check_placement, WAITING | BIT(CPU_STARVED)},
    [KIND_CPU_STARVED] = {"cpu-starved", check_placement, WAITING},

    [KIND_TCP_ON_ONE_HOST] = {"tcp-on-one-host", check_tcp_on_one_host, SHARED_MEMORY},
    [KIND_RDMA_UNUSED] = {"rdma-unused", check_rdma_unused, BIT(EAGER_LIMIT)},
    [KIND_NO_SINGLE_COPY] = {"no-single-copy", check_single_copy, 0},
    [KIND_EAGER_LIMIT] = {"eager-limit", check_eager_limit, 0},

    [KIND_DEAD_SETTING] = {"dead-setting", check_dead_setting, 0},
    [KIND_SETTINGS_DIFFER] = {"settings-differ", check_settings_differ, 0},
    [KIND_SLOW_HOST] = {"slow-host", check_slow_host, BIT(IMBALANCE)},
    [KIND_IMBALANCE] = {"imbalance", check_imbalance, 0},
    [KIND_SMALL_IO] = {"small-io", check_small_io, 0},
};

const char *kind_name(enum kind kind)
{
    return kinds[kind].name;
}

static enum kind kind_named(const char *name)
{
    enum kind kind = 0;
    while (kind < KIND_COUNT && !same(kinds[kind].name, name))
        kind++;
    return kind;
}

bool finding_is_fatal(const struct finding *finding)
{
    return kind_named(finding->kind) <= KIND_KILLED;
}

bool finding_is_of_launch(const struct finding *finding)
{
    return (BIT(WRONG_LAUNCHER) | BIT(DEAD_SETTING) | BIT(SETTINGS_DIFFER)) >>
               kind_named(finding->kind) &
           1;
}

bool finding_has_line(const struct report *job, const struct finding *finding)
{
    FOR_EACH (remedy, job->remedies) {
        if (same(remedy->kind, finding->kind))
            return true;
    }
    return false;
}

static void run_checks(struct report *job)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        bool done = false;
        for (enum kind earlier = 0; earlier < kind; earlier++)
            done |= kinds[earlier].check == kinds[kind].check;
        if (!done)
            kinds[kind].check(job);
    }
}

static bool is_symptom(const struct report *job, const struct finding *finding)
{
    FOR_EACH (cause, job->findings) {
        enum kind kind = kind_named(cause->kind);
        if (kinds[kind].symptoms >> kind_named(finding->kind) & 1 &&
            (kind <= KIND_WRONG_LAUNCHER ||
             !(finding->lost_share > UNEXPLAINED * cause->lost_share)))
            return true;
    }
    return false;
}

static void hide_symptoms(struct report *job)
{
    unsigned hidden = 0;
    size_t kept = 0;
    FOR_EACH (finding, job->findings)
        hidden |= (unsigned)is_symptom(job, finding) << kind_named(finding->kind);
    FOR_EACH (finding, job->findings) {
        if (!(hidden >> kind_named(finding->kind) & 1))
            job->findings.rows[kept++] = *finding;
    }
    job->findings.count = kept;
}

/* Ranks that hang spin and wait, which says nothing of what a fault would cost a sound run. */
static void allow_for_hang(struct report *job)
{
    bool cannot_end =
        finding_of_kind(job, KIND_DEADLOCK) || finding_of_kind(job, KIND_COLLECTIVE_MISMATCH);
    if (!cannot_end && !finding_of_kind(job, KIND_RANK_BEHIND) && !finding_of_kind(job, KIND_STUCK))
        return;
    FOR_EACH (finding, job->findings) {
        finding->lost_share = NAN;
        if (cannot_end && kind_named(finding->kind) == KIND_KILLED &&
            job->jobs.rows->ending != ENDING_OUT_OF_MEMORY)
            finding->fix = fix_if_killed_stuck;
    }
}

static bool is_worse(const struct finding *a, const struct finding *b)
{
    enum kind first = kind_named(a->kind), second = kind_named(b->kind);
    if (first <= KIND_WRONG_LAUNCHER || second <= KIND_WRONG_LAUNCHER)
        return first < second;
    return isnan(b->lost_share) ? !isnan(a->lost_share) : a->lost_share > b->lost_share;
}

/* By insertion, which keeps equals in the order of their checks. */
static void rank_findings(struct report *job)
{
    FOR_EACH (finding, job->findings) {
        struct finding moved = *finding, *place = finding;
        for (; place > job->findings.rows && is_worse(&moved, place - 1); place--)
            *place = place[-1];
        *place = moved;
    }
}

/* Nothing in front of a script can undo what the script sets. NULL if it sets none of these. */
static const char *edits_to_script(struct report *job, const struct remedy *remedies, size_t count)
{
    struct buffer edits = {0};
    bool any = false;
    for (const struct remedy *remedy = remedies; remedy < remedies + count; remedy++) {
        const struct env_variable *variable = job_environment_row(job, remedy->name);
        any |= variable && variable->by_script;
        if (remedy->action == REMEDY_SET)
            buffer_item(&edits, "; ", report_printf(job, "set %s=%s", remedy->name, remedy->value));
        else if (remedy->action == REMEDY_UNSET)
            buffer_item(&edits, "; ", report_printf(job, "remove %s", remedy->name));
        else if (remedy->action == REMEDY_BIND)
            buffer_item(
                &edits, "; ",
                report_printf(job, "have each rank bound to this many cores: %s", remedy->value));
    }
    const char *fix = any ? report_printf(job, "Edit the job's script, which sets this itself: %s.",
                                          buffer_text(&edits))
                          : NULL;
    buffer_free(&edits);
    return fix;
}

/* Keeps the remedies of the findings that are shown and can be fixed by a launch line, in their
 * order, so that of two that conflict the first is the worse finding's. */
static void write_fixes(struct report *job)
{
    struct report all = {0};
    FOR_EACH (remedy, job->remedies)
        *REPORT_ADD(&all, remedies) = *remedy;
    job->remedies.count = 0;
    FOR_EACH (finding, job->findings) {
        size_t first = job->remedies.count;
        if (finding_has_line(job, finding))
            continue; /* a later finding of that kind keeps its sentence */
        FOR_EACH (remedy, all.remedies) {
            if (same(remedy->kind, finding->kind))
                *REPORT_ADD(job, remedies) = *remedy;
        }
        size_t count = job->remedies.count - first;
        const char *edits = count ? edits_to_script(job, job->remedies.rows + first, count) : NULL;
        const char *line =
            count && !edits ? remedies_line(job, job->remedies.rows + first, count) : NULL;
        finding->fix = line ? line : text_or(edits, finding->fix);
        if (!line)
            job->remedies.count = first;
    }
    report_free(&all);
}

void findings_add(struct report *job)
{
    job->findings.count = job->remedies.count = job->unchecked.count = 0;
    if (!job->jobs.count)
        return;
    run_checks(job);
    hide_symptoms(job);
    allow_for_hang(job);
    rank_findings(job);
    write_fixes(job);
}

struct efficiency efficiency_of(const struct report *job)
{
    double elapsed = 0, most = 0, sum = 0, ranks = 0;
    FOR_EACH (rank, job->ranks) {
        if (!(rank->seconds > 0 && rank->mpi_seconds >= 0))
            continue;
        double useful = fmax(rank->seconds - rank->mpi_seconds, 0);
        elapsed = fmax(elapsed, rank->seconds);
        most = fmax(most, useful);
        sum += useful;
        ranks++;
    }
    if (ranks < 1)
        return (struct efficiency){NAN, NAN, NAN, NAN};
    return (struct efficiency){.parallel = sum / ranks / elapsed,
                               .load_balance = most > 0 ? sum / ranks / most : 1,
                               .communication = most / elapsed,
                               .seconds = elapsed};
}
