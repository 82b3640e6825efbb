#include "client/get.h"

#include <inttypes.h>

#include "client/describe.h"
#include "client/job.h"
#include "model/comms.h"
#include "model/history.h"
#include "model/json.h"
#include "model/owners.h"
#include "model/sizes.h"
#include "model/value.h"
#include "util/base.h"
#include "util/command.h"
#include "vars/readings.h"
#include "vars/variable.h"

struct query {
    struct report job;
    struct plugin plugin;
    const struct comm *comm; /* NULL for job-wide */
    int64_t rank;            /* UNKNOWN for all */
    struct report in_force, standing;
    json_t *json; /* NULL for text */
    struct text_table table, pvar_table;
    struct job_ref ref;
    struct report readings; /* empty until a pattern needs them */
};

/* The component that runs an algorithm's collective, on the communicator that was named or else on
 * world. Empty if that is not known. A change gives the calls to a twin, of the right component. */
static struct phrase owner_for(const struct query *query, const struct variable *variable,
                               const struct change *change, const char *value)
{
    enum collective collective;
    struct phrase owner = {""};
    const struct mpit_algorithm *algorithm =
        plugin_algorithm(&query->plugin, variable->name, &collective);
    const struct mpit_setting *component = PLUGIN_ROW(&query->plugin, components, variable->name);
    const struct comm *comm =
        query->comm ? query->comm
                    : comm_with_id(&query->job, change && change->comm ? change->comm : "world");
    if (algorithm && component && comm)
        owner = owner_in(comm->owners, collective);
    if (*owner.s && change && change->outcome == OUTCOME_APPLIED && !same(value, "0") &&
        algorithm->route == MPIT_ROUTE_TWIN)
        text_copy_or_empty(owner.s, sizeof owner.s, component->value);
    return owner;
}

/* `changed` is NULL for a value that the job started with; `rank` is UNKNOWN for all ranks. */
static void add_answer(struct query *query, const struct variable *variable, const char *value,
                       const struct setting *changed, int64_t rank)
{
    const struct change *change = changed ? history_change(&query->job, changed->change) : NULL;
    struct choice choice;
    bool named = value_name(variable, value, &choice);
    struct phrase owner = owner_for(query, variable, change, value);
    if (query->json) {
        json_array_append_new(
            query->json,
            json_pack("{so so so so so so so so}", "name", json_text(variable->name), "owner",
                      json_text(*owner.s ? owner.s : NULL), "value", json_value(variable, value),
                      "value_name", json_text(named ? choice.name : NULL), "comm",
                      json_text(change ? change->comm : NULL), "sizes",
                      json_text(changed ? changed->sizes : NULL), "change",
                      change ? json_integer(change->id) : json_null(), "rank",
                      rank == UNKNOWN ? json_null() : json_integer(rank)));
        return;
    }
    struct text_table *table = &query->table;
    text_table_cell(table, variable->name);
    text_table_cell(table, named || !value || !*value ? value_describe(variable, value).s : value);
    if (change)
        text_table_cellf(
            table, "set %s%s by change %" PRId64 "%s", describe_place(&query->job, change->comm).s,
            sizes_suffix(changed->sizes).s, change->id,
            change->outcome == OUTCOME_PARTIAL ? ", which reached only some communicators" : "");
    else if (rank != UNKNOWN)
        text_table_cellf(table, "on rank %" PRId64, rank);
    else
        text_table_cell(table, "");
    const struct mpit_setting *component = PLUGIN_ROW(&query->plugin, components, variable->name);
    text_table_cellf(table, "%s%s%s", *owner.s ? "run by " : "", owner.s,
                     *owner.s && !same(owner.s, component->value) ? ", which does not read this"
                                                                  : "");
}

/* What one rank started with, or what its program has written since. */
static const char *value_on_rank(const struct report *job, const struct variable *variable,
                                 int64_t rank)
{
    const char *value = variable->value;
    FOR_EACH (own, job->rank_values) {
        if (own->rank == rank && same(own->name, variable->name))
            value = own->value;
    }
    FOR_EACH (write, job->writes) {
        if (write->rank == rank && same(write->name, variable->name))
            value = write->value;
    }
    return value;
}

/* The first rank's value stands for all, and is followed by the ranks that differ. */
static void answer_unchanged(struct query *query, const struct variable *variable)
{
    const struct report *job = &query->job;
    bool for_all = query->rank == UNKNOWN;
    const char *first = value_on_rank(
        job, variable, for_all && job->ranks.count ? job->ranks.rows[0].rank : query->rank);
    add_answer(query, variable, first, NULL, query->rank);
    FOR_EACH (rank, job->ranks) {
        const char *value = for_all ? value_on_rank(job, variable, rank->rank) : first;
        if (!same(value, first))
            add_answer(query, variable, value, NULL, rank->rank);
    }
}

/* The value is followed by those for some sizes, and without --comm, by each communicator's own. */
static void answer(struct query *query, const struct variable *variable)
{
    const struct setting *changed = history_setting(&query->in_force, variable->name);
    if (changed)
        add_answer(query, variable, changed->value, changed, query->rank);
    else
        answer_unchanged(query, variable);
    for (size_t i = query->in_force.settings.count; i-- > 0;) {
        const struct setting *setting = &query->in_force.settings.rows[i];
        if (setting->sizes && same(setting->name, variable->name))
            add_answer(query, variable, setting->value, setting, query->rank);
    }
    FOR_EACH (setting, query->standing.settings) {
        const struct change *change = history_change(&query->job, setting->change);
        if (!query->comm && change->comm && same(setting->name, variable->name))
            add_answer(query, variable, setting->value, setting, query->rank);
    }
}

/* Only a pattern that matches a performance variable asks the ranks for readings. */
static size_t answer_pvars(struct query *query, const char *pattern)
{
    struct reading_filter filter = {query->comm ? query->comm->id : NULL, query->rank};
    size_t found = 0;
    FOR_EACH (pvar, query->job.pvars) {
        if (!variable_matches(pvar->name, pattern))
            continue;
        found++;
        if (!query->readings.jobs.count)
            job_read_pvars(&query->ref, &query->readings, NULL);
        if (!query->pvar_table.columns)
            readings_begin_table(&query->pvar_table, filter);
        if (query->json)
            readings_as_json(query->json, &query->readings, pvar, filter);
        else
            readings_as_cells(&query->pvar_table, &query->readings, pvar, filter);
    }
    return found;
}

static int answer_pattern(struct query *query, const struct plugin *plugin, const char *pattern)
{
    struct mpit_error err;
    size_t found = answer_pvars(query, pattern);
    if (!found && !strpbrk(pattern, "*?[")) {
        const struct variable *variable = variable_resolve(&query->job, plugin, pattern, &err);
        if (variable)
            answer(query, variable);
        return variable ? EXIT_DONE : command_fail("%s", err.text);
    }
    FOR_EACH (variable, query->job.variables) {
        if (variable_matches(variable->name, pattern) && ++found)
            answer(query, variable);
    }
    return found ? EXIT_DONE
                 : command_fail("no variable of %s matches '%s'", plugin->library, pattern);
}

static int open_query(struct query *query, const char *job_typed, const char *comm_typed,
                      struct mpit_error *err)
{
    if (job_await(&query->ref, job_typed, err) < 0 ||
        job_read(&query->ref, &query->job,
                 PART_VARIABLES | PART_CHANGES | PART_COUNTERS | PART_WRITES, err) < 0 ||
        (comm_typed && !(query->comm = comm_resolve(&query->job, comm_typed, err))))
        return -1;
    bool watched = query->rank == UNKNOWN;
    FOR_EACH (rank, query->job.ranks)
        watched |= rank->rank == query->rank;
    if (!watched)
        return FAIL(err, "rank %" PRId64 " is not among the %s ranks of job %s", query->rank,
                    describe_size(query->job.jobs.rows).s, query->ref.id);
    history_in_force(&query->job, (struct history_scope){.comm = query->comm}, &query->in_force);
    history_all_in_force(&query->job, &query->standing);
    return 0;
}

int get_values(char **patterns, const char *job, const char *comm, int64_t rank, bool json)
{
    static struct query query;
    query.rank = rank;
    struct mpit_error err;
    if (open_query(&query, job, comm, &err) < 0)
        return command_fail("%s", err.text);

    query.plugin = plugin_find(query.job.jobs.rows[0].library_text);
    int status = EXIT_DONE;
    query.json = json ? json_array() : NULL;
    text_table_columns(&query.table, "|||");
    for (; *patterns; patterns++)
        status |= answer_pattern(&query, &query.plugin, *patterns);
    text_table_end_columns(&query.table);
    if (query.pvar_table.columns && !json) {
        if (query.table.lines.size)
            text_table_gap(&query.table);
        text_table_end_columns(&query.pvar_table);
    }
    text_table_print(&query.table, stdout);
    text_table_print(&query.pvar_table, stdout);
    if (json)
        json_print(query.json, false);
    return status;
}
