#include "log/compare.h"

#include <strings.h>

#include "model/history.h"
#include "model/value.h"
#include "util/base.h"
#include "vars/job-settings.h"
#include "vars/variable.h"

struct comparer {
    struct side *sides;
    struct {
        const struct variable **rows;
        size_t count;
    } by_name[2];
    struct buffer found;
};

static int name_order(const void *a, const void *b)
{
    return strcmp((*(const struct variable *const *)a)->name,
                  (*(const struct variable *const *)b)->name);
}

static void index_names(struct comparer *comparer, int side)
{
    const struct report *job = &comparer->sides[side].job;
    const struct variable **rows = calloc(job->variables.count + 1, sizeof(struct variable *));
    size_t count = 0;
    FOR_EACH (variable, job->variables) {
        if (rows && variable->name)
            rows[count++] = variable;
    }
    if (rows)
        qsort(rows, count, sizeof(struct variable *), name_order);
    comparer->found.failed |= !rows;
    comparer->by_name[side].rows = rows;
    comparer->by_name[side].count = count;
}

static const struct variable *named(const struct comparer *comparer, int side, const char *name)
{
    const struct variable *key = &(struct variable){.name = name}, **found = NULL;
    if (name && comparer->by_name[side].count)
        found = bsearch(&key, comparer->by_name[side].rows, comparer->by_name[side].count,
                        sizeof(struct variable *), name_order);
    return found ? *found : NULL;
}

/* What this side's version makes of a name. Only the newer one knows of a rename. */
static const struct variable *known_as(const struct comparer *comparer, int side, const char *name)
{
    const struct variable *found = named(comparer, side, name);
    if (found && found->synonym_of)
        return named(comparer, side, found->synonym_of);
    if (!found && same(comparer->sides[0].plugin.library, comparer->sides[1].plugin.library))
        variable_renamed(&comparer->sides[side].job, &comparer->sides[side].plugin, name, &found);
    return found && found->name ? found : NULL;
}

static bool agree(const struct variant side[2])
{
    struct choice a, b;
    if (value_name(side[0].variable, side[0].value, &a) &&
        value_name(side[1].variable, side[1].value, &b))
        return strcasecmp(a.name, b.name) == 0;
    return same(side[0].value, side[1].value);
}

static void add(struct comparer *comparer, enum difference_kind kind, const char *comm,
                const struct variant side[2])
{
    struct difference difference = {kind, comm, {side[0], side[1]}};
    buffer_add(&comparer->found, &difference, sizeof difference);
}

/* Such as a component's version number, which is nobody's default. */
static bool is_constant(const struct variable *variable)
{
    return same(variable->scope, "constant") || same(variable->effect, "constant");
}

/* A library may add to a value, as it does a process's number to the name of a file. */
static bool were_given_alike(const struct comparer *comparer, const struct variable *const pair[2])
{
    const char *given[2];
    for (int i = 0; i < 2; i++) {
        const struct side *side = &comparer->sides[i];
        given[i] = job_was_set(&side->plugin, pair[i]) && same(pair[i]->type, "string")
                       ? job_given_value(&side->job, &side->plugin, pair[i])
                       : NULL;
    }
    return given[0] && same(given[0], given[1]);
}

static void compare_variable(struct comparer *comparer, const struct variable *const pair[2])
{
    struct variant values[2] = {0}, defaults[2] = {0};
    bool set = false;
    for (int i = 0; i < 2; i++) {
        if (!pair[i])
            continue;
        values[i] = (struct variant){pair[i]->name, pair[i], pair[i]->value, NULL};
        defaults[i] = (struct variant){pair[i]->name, pair[i], pair[i]->default_value, NULL};
        set |= job_was_set(&comparer->sides[i].plugin, pair[i]);
    }
    if (set && (!pair[0] || !pair[1] || !(agree(values) || were_given_alike(comparer, pair))))
        add(comparer, DIFFERENT_SETTING, NULL, values);
    if (!pair[0] || !pair[1]) {
        add(comparer, DIFFERENT_PRESENCE, NULL, values);
        return;
    }
    if (!same(pair[0]->name, pair[1]->name))
        add(comparer, DIFFERENT_NAME, NULL, values);
    if (defaults[0].value && defaults[1].value && !agree(defaults) &&
        !(is_constant(pair[0]) && is_constant(pair[1])))
        add(comparer, DIFFERENT_DEFAULT, NULL, defaults);
}

/* Pairs are made from each side in turn, and what is then left over is compared with nothing. */
static void compare_variables(struct comparer *comparer)
{
    const struct variable *first[2];
    bool *paired[2];
    for (int side = 0; side < 2; side++) {
        first[side] = comparer->sides[side].job.variables.rows;
        paired[side] = calloc(comparer->sides[side].job.variables.count + 1, sizeof(bool));
        comparer->found.failed |= !paired[side];
    }
    for (int pass = 0; paired[0] && paired[1] && pass < 4; pass++) {
        int side = pass % 2;
        FOR_EACH (each, comparer->by_name[side]) {
            if ((*each)->synonym_of || paired[side][*each - first[side]])
                continue;
            const struct variable *pair[2];
            pair[side] = *each;
            pair[!side] = pass < 2 ? known_as(comparer, !side, (*each)->name) : NULL;
            if (pair[!side])
                paired[0][pair[0] - first[0]] = paired[1][pair[1] - first[1]] = true;
            if (pair[!side] || pass >= 2)
                compare_variable(comparer, pair);
        }
    }
    free(paired[0]);
    free(paired[1]);
}

static const char *comm_of(const struct side *side, const struct setting *setting)
{
    return history_change(&side->job, setting->change)->comm;
}

static struct variant variant_of(const struct comparer *comparer, int side,
                                 const struct setting *setting)
{
    struct report *job = &comparer->sides[side].job;
    return (struct variant){report_text(job, setting->name), named(comparer, side, setting->name),
                            report_text(job, setting->value), report_text(job, setting->sizes)};
}

static bool is_one_variable(const struct comparer *comparer, const char *a, const char *b)
{
    if (same(a, b))
        return true;
    const struct variable *in_b = known_as(comparer, 1, a), *in_a = known_as(comparer, 0, b);
    return (in_b && same(in_b->name, b)) || (in_a && same(in_a->name, a));
}

/* A change whose outcome is unknown has no value, and agrees with nothing. */
static void compare_changes(struct comparer *comparer)
{
    struct report standing[2] = {0};
    history_all_in_force(&comparer->sides[0].job, &standing[0]);
    history_all_in_force(&comparer->sides[1].job, &standing[1]);
    FOR_EACH (a, standing[0].settings) {
        if (!a->name)
            continue;
        const char *comm = comm_of(&comparer->sides[0], a);
        struct variant values[2] = {variant_of(comparer, 0, a)};
        FOR_EACH (b, standing[1].settings) {
            if (!values[1].name && b->name && same(comm, comm_of(&comparer->sides[1], b)) &&
                same(a->sizes, b->sizes) && is_one_variable(comparer, a->name, b->name)) {
                values[1] = variant_of(comparer, 1, b);
                b->name = NULL;
            }
        }
        if (!values[0].value || !agree(values))
            add(comparer, DIFFERENT_CHANGE, comm, values);
    }
    FOR_EACH (b, standing[1].settings) {
        if (b->name)
            add(comparer, DIFFERENT_CHANGE, comm_of(&comparer->sides[1], b),
                (struct variant[]){{0}, variant_of(comparer, 1, b)});
    }
    report_free(&standing[0]);
    report_free(&standing[1]);
}

struct differences compare_jobs(struct side sides[2])
{
    struct comparer comparer = {.sides = sides};
    index_names(&comparer, 0);
    index_names(&comparer, 1);
    if (comparer.by_name[0].count && comparer.by_name[1].count)
        compare_variables(&comparer);
    compare_changes(&comparer);
    free(comparer.by_name[0].rows);
    free(comparer.by_name[1].rows);
    return (struct differences){(struct difference *)comparer.found.data,
                                comparer.found.size / sizeof(struct difference),
                                comparer.found.failed};
}
