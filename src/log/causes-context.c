/* How two jobs' environments and software differ. */
#include "client/environment.h"
#include "launch/recorded.h"
#include "log/causes.h"
#include "util/base.h"
#include "vars/job-settings.h"

enum { SHORT_BUILD_ID = 12 };

static void add_values(struct buffer *out, const struct report *job, const char *name)
{
    FOR_EACH (row, job->environment) {
        if (!same(row->name, name) || !environment_is_setting(row))
            continue;
        buffer_printf(out, "%s", out->size ? "; " : "");
        environment_value(out, row);
        buffer_printf(out, "%s", row->ranks ? " on " : "");
        environment_ranks(out, row);
    }
}

bool causes_environment_differs(const struct side sides[2], const char *name)
{
    struct buffer values[2] = {0};
    for (int i = 0; i < 2; i++) {
        FOR_EACH (row, sides[i].job.environment) {
            if (same(row->name, name) && environment_is_setting(row))
                buffer_printf(&values[i], "%c%s\n%s\n", row->value ? '=' : '-',
                              text_or(row->value, ""), text_or(row->ranks, ""));
        }
    }
    bool differs = !same(values[0].data, values[1].data);
    buffer_free(&values[0]);
    buffer_free(&values[1]);
    return differs;
}

/* The lower, the likelier that it mattered. */
static int weight_of(enum use use)
{
    static const int weights[] = {
        [USE_USED] = 0, [USE_READ] = 1,   [USE_LAUNCHER] = 2, [USE_UNKNOWN] = 3,
        [USE_NONE] = 3, [USE_UNUSED] = 4, [USE_UNREAD] = 5};
    return weights[use];
}

/* The row of this name that mattered most, or NULL. */
static const struct env_variable *liveliest(const struct report *job, const char *name)
{
    const struct env_variable *best = NULL;
    FOR_EACH (row, job->environment) {
        if (row->value && same(row->name, name) && environment_is_setting(row) &&
            (!best || weight_of(row->use) < weight_of(best->use)))
            best = row;
    }
    return best;
}

bool causes_is_dead(const struct causes *causes, const struct variant side[2])
{
    bool dead = false;
    for (int i = 0; i < 2; i++) {
        const struct side *job = &causes->sides[i];
        bool has_verdict = false;
        if (!side[i].variable || !job_was_set(&job->plugin, side[i].variable))
            continue;
        FOR_EACH (row, job->job.environment) {
            if (!row->value ||
                job_variable_of(&job->job, &job->plugin, row->name) != side[i].variable)
                continue;
            if (weight_of(row->use) < weight_of(USE_UNUSED))
                return false;
            has_verdict = dead = true;
        }
        if (!has_verdict)
            return false;
    }
    return dead;
}

/* Such a variable is compared by the value that the library made of it. */
static bool is_compared_in_mpi_t(const struct causes *causes, const char *name)
{
    for (int i = 0; i < 2; i++) {
        const struct side *side = &causes->sides[i];
        const struct env_variable *row = liveliest(&side->job, name);
        const struct variable *variable = job_variable_of(&side->job, &side->plugin, name);
        if (!side->job.variables.count ||
            (row && (row->ranks || !variable || !job_was_set(&side->plugin, variable))))
            return false;
    }
    return true;
}

static void compare_variable(struct causes *causes, const char *name)
{
    if (!causes_environment_differs(causes->sides, name) || is_compared_in_mpi_t(causes, name))
        return;
    struct buffer values[2] = {0};
    struct cause cause = {.kind = CAUSE_ENVIRONMENT, .name = name, .weight = weight_of(USE_UNREAD)};
    for (int i = 0; i < 2; i++) {
        const struct env_variable *row = liveliest(&causes->sides[i].job, name);
        add_values(&values[i], &causes->sides[i].job, name);
        cause.value[i] = text_or(values[i].data, "not set");
        cause.remark[i] = row ? use_word(row->use) : NULL;
        cause.weight = row ? LESSER(cause.weight, weight_of(row->use)) : cause.weight;
    }
    if (same(cause.value[0], cause.value[1])) /* the lists of ranks were cut short */
        cause.value[1] = "the same, on other ranks";
    if (cause.weight >= weight_of(USE_UNUSED))
        cause.kind = CAUSE_DEAD;
    else if (name_fits(name, "*_NUM_THREADS,OMP_PLACES,OMP_PROC_BIND,*_AFFINITY,OMP_WAIT_POLICY"))
        cause.kind = CAUSE_THREADS;
    causes_add(causes, cause);
    buffer_free(&values[0]);
    buffer_free(&values[1]);
}

void causes_environment(struct causes *causes)
{
    const struct report *a = &causes->sides[0].job, *b = &causes->sides[1].job;
    if (!causes_both_have(causes, "the environment", a->software.count, b->software.count,
                          PART_CONTEXT))
        return;
    FOR_EACH (row, a->environment) {
        if (row->name && row == job_environment_row(a, row->name))
            compare_variable(causes, row->name);
    }
    FOR_EACH (row, b->environment) {
        if (row->name && row == job_environment_row(b, row->name) &&
            !job_environment_row(a, row->name))
            compare_variable(causes, row->name);
    }
}

static bool is_same_part(const struct software *a, const struct software *b)
{
    return same(a->role, b->role) && (!same(a->role, "module") || same(a->name, b->name));
}

static const struct software *first_like(const struct report *job, const struct software *part)
{
    FOR_EACH (row, job->software) {
        if (is_same_part(row, part))
            return row;
    }
    return NULL;
}

/* A build that has only moved is no difference, so the path stands in only for a missing id. */
static void add_builds(struct buffer *out, const struct report *job, const struct software *part)
{
    FOR_EACH (row, job->software) {
        if (!is_same_part(row, part))
            continue;
        buffer_printf(out, "%s%s%s%s", out->size ? "; " : "", text_or(row->name, "?"),
                      row->version ? " " : "", text_or(row->version, ""));
        if (row->build_id)
            buffer_printf(out, ", build %.*s", SHORT_BUILD_ID, row->build_id);
        else if (row->path)
            buffer_printf(out, ", %s", row->path);
        if (row->ranks)
            buffer_printf(out, " on ranks %s", row->ranks);
    }
}

static void compare_part(struct causes *causes, const struct software *part)
{
    struct buffer builds[2] = {0};
    const struct software *rows[2];
    for (int i = 0; i < 2; i++) {
        add_builds(&builds[i], &causes->sides[i].job, part);
        rows[i] = first_like(&causes->sides[i].job, part);
    }
    causes_add(causes, (struct cause){.kind = CAUSE_SOFTWARE,
                                      .name = part->role,
                                      .value = {text_or(builds[0].data, "not loaded"),
                                                text_or(builds[1].data, "not loaded")},
                                      .weight = same(part->role, "module")});
    if (same(builds[0].data, builds[1].data) && rows[0] && rows[0]->path && !rows[0]->build_id)
        causes_not_compared(
            causes, report_printf(&causes->report, "the builds of %s", text_or(part->name, "?")),
            "it has no build id, so only its version and path were");
    buffer_free(&builds[0]);
    buffer_free(&builds[1]);
}

void causes_software(struct causes *causes)
{
    const struct report *a = &causes->sides[0].job, *b = &causes->sides[1].job;
    if (!causes_both_have(causes, "builds and modules", a->software.count, b->software.count,
                          PART_CONTEXT))
        return;
    FOR_EACH (row, a->software) {
        if (row == first_like(a, row))
            compare_part(causes, row);
    }
    FOR_EACH (row, b->software) {
        if (row == first_like(b, row) && !first_like(a, row))
            compare_part(causes, row);
    }
}
