#include "vars/env-verdict.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "util/base.h"
#include "util/text.h"
#include "vars/limit.h"
#include "vars/needs.h"
#include "vars/variable.h"

struct evidence {
    struct report *job;
    const struct report *work, *library;
    const struct plugin *plugin;
};

static bool fits(const char *glob, const char *text)
{
    return glob && text && fnmatch(glob, text, FNM_EXTMATCH) == 0;
}

static void decide(struct env_variable *row, enum use use, const char *why)
{
    row->use = use;
    row->why = why;
}

static bool is_listed(const struct evidence *it, const char *glob)
{
    FOR_EACH (variable, it->library->variables) {
        if (fits(glob, variable->name) &&
            !(same(variable->value, "0") && fits("*_enable", variable->name)))
            return true;
    }
    return false;
}

static bool is_set(const struct evidence *it, const char *glob)
{
    FOR_EACH (variable, it->library->variables) {
        if (fits(glob, variable->name) && !same(variable->source, "default"))
            return true;
    }
    FOR_EACH (row, it->job->environment) {
        if (fits(glob, row->name))
            return true;
    }
    return false;
}

/* What the job did that fits the glob, as a clause; or NULL. */
static const char *activity(const struct evidence *it, const char *glob)
{
    FOR_EACH (call, it->work->calls) {
        if (call->count > 0 && fits(glob, call->name))
            return report_printf(it->job, "the program called %s", call->name);
    }
    FOR_EACH (transport, it->work->transports) {
        if (transport->name && (fits(glob, transport->name) || fits(glob, transport->between)))
            return report_printf(it->job, "the job's bytes went by %s", transport->name);
    }
    return NULL;
}

/* Whether the lack of such activity has been observed. */
static bool can_rule_out(const struct evidence *it, const char *glob)
{
    if (!*glob || starts_with(glob, "MPI_"))
        return !*glob || it->work->calls.count;
    FOR_EACH (transport, it->work->transports) {
        if (!transport->name)
            return false;
    }
    return it->work->transports.count;
}

static const struct mpit_part *part_of(const struct evidence *it, const char *name)
{
    const struct job *job = it->library->jobs.rows;
    for (const struct mpit_part *part = it->plugin->ops->parts; part && part->name; part++) {
        bool holds = plugin_row_fits(it->plugin, part->name, part->versions, name, NULL) &&
                     (!part->build || (job && fits(part->build, job->library_text)));
        for (size_t i = 0; holds && i < COUNT_OF(part->listed) && part->listed[i]; i++)
            holds = is_listed(it, part->listed[i]);
        if (holds)
            return part;
    }
    return NULL;
}

static void judge_by_part(const struct evidence *it, struct env_variable *row,
                          const struct mpit_part *part)
{
    const char *done = activity(it, part->works_if);
    if (done)
        decide(row, USE_USED, report_printf(it->job, "%s, and %s", part->in_use, done));
    else if (part->idle_unless && can_rule_out(it, part->idle_unless) &&
             !activity(it, part->idle_unless))
        decide(row, USE_UNUSED, part->idle);
}

/* The end of the ranks' note "NAME is VALUE, but WORDS...", from those words on; or NULL. */
static const char *noted(const struct evidence *it, const struct variable *variable,
                         const char *words)
{
    FOR_EACH (note, it->library->notes) {
        const char *why = note_is_about(note, variable->name) ? strstr(note->text, words) : NULL;
        if (why)
            return why;
    }
    return NULL;
}

/* False if a note of the ranks, or a variable that it depends on, settles the matter. */
static bool has_its_needs(const struct evidence *it, struct env_variable *row,
                          const struct variable *variable)
{
    struct needs needs;
    const char *why = noted(it, variable, "does nothing: ");
    if (why) {
        decide(row, USE_UNUSED, report_printf(it->job, "it %s", why));
        return false;
    }
    needs_of(&needs, it->library, it->plugin, variable, variable->value);
    for (const struct need *need = needs.rows; need < needs.rows + needs.count; need++) {
        if (need->strength == NEED_SOMETIMES || same(need->variable->value, need->value))
            continue;
        bool always = need->strength == NEED_ALWAYS;
        decide(row, always ? USE_UNUSED : USE_READ,
               report_printf(it->job, "it %s unless %s is %s",
                             always ? "does nothing" : CAN_BE_BYPASSED, need->variable->name,
                             value_describe(need->variable, need->value).s));
        return false;
    }
    return true;
}

static bool is_on_one_host(const struct report *work)
{
    FOR_EACH (rank, work->ranks) {
        if (!rank->host || !same(rank->host, work->ranks.rows->host))
            return false;
    }
    return work->ranks.count > 1;
}

/* Finishes "in force for 9 calls", if the algorithm leaves some calls to another. */
static const char *calls_that_suit(const struct evidence *it, const struct variable *variable)
{
    const struct mpit_restriction *row = limit_restriction(it->plugin, variable, variable->value);
    unsigned conditions = row ? row->conditions & ~(unsigned)(MPIT_NEVER | MPIT_AS_BYTES) : 0;
    const char *text = "";
    for (; conditions; conditions &= conditions - 1)
        text = report_printf(it->job, "%s%s %s", text_or(text, ""),
                             text && *text ? " and" : ", but suits only those with",
                             condition_describe(conditions & (0 - conditions)));
    return text_or(text, "");
}

/* Across hosts, libraries split a collective into others. They also call some for themselves. */
static void judge_algorithm(const struct evidence *it, struct env_variable *row,
                            const struct variable *variable, const struct mpit_algorithm *algorithm,
                            enum collective collective)
{
    const char *bypass = noted(it, variable, CAN_BE_BYPASSED);
    const char *doubt =
        bypass ? report_printf(it->job, "it %s", bypass) : noted(it, variable, UNCONFIRMED);
    const struct variable *winner =
        algorithm->overridden_by ? variable_find(it->library, algorithm->overridden_by) : NULL;
    const char *name = collective_name(collective);
    FOR_EACH (call, it->work->calls) {
        if (call->count <= 0 || collective_named(call->name) != collective)
            continue;
        if (doubt)
            decide(row, USE_READ, doubt);
        else if (is_on_one_host(it->work) && !(winner && *text_or(winner->value, "")))
            decide(row, USE_USED,
                   report_printf(it->job, "it was in force for %" PRId64 " calls of %s%s",
                                 call->count, call->name, calls_that_suit(it, variable)));
        return;
    }
    bool is_inner = text_in_list("allgather,allgatherv,allreduce,barrier,bcast,gather,gatherv,"
                                 "reduce,scatter,scatterv",
                                 name + (collective >= COLLECTIVE_NONBLOCKING)) ||
                    activity(it, "MPI_@(File|Win|Dist_graph)_*");
    if (it->work->calls.count)
        decide(row, is_inner ? USE_READ : USE_UNUSED,
               report_printf(it->job, "the program called no %s%s", name,
                             is_inner ? ", though the library may have" : ""));
}

/* Such a value may be the very reason that its part did no work. */
static bool may_switch_off(const struct env_variable *row)
{
    return fits("*_@(priority|enable|exclusivity)", row->name) &&
           fits("@(0|-*|[1-9]|false|no|off)", row->value);
}

static void judge_threads(const struct evidence *it, struct env_variable *row)
{
    int64_t wanted = strtoll(row->value, NULL, 10);
    FOR_EACH (rank, it->work->ranks) {
        if (wanted > 1 && rank->busy_threads == wanted && fits("*lib?([gi])omp*", row->read_by))
            decide(row, USE_USED, "a rank kept that many threads busy");
    }
}

static void judge_read(const struct evidence *it, struct env_variable *row)
{
    const struct mpit_part *part = part_of(it, row->name);
    const char *bare = plugin_without_prefix(it->plugin, row->name);
    const struct variable *variable =
        bare != row->name ? variable_spelt(it->library, it->plugin, row->name) : NULL;
    /* The variables are those of the first rank. */
    bool as_first = !row->ranks || fits("0?([-,]*)", row->ranks);
    enum collective collective;
    const struct mpit_algorithm *algorithm =
        variable ? plugin_algorithm(it->plugin, variable->name, &collective) : NULL;

    if (same(row->name, "OMP_NUM_THREADS"))
        judge_threads(it, row);
    if (!as_first || (variable && variable->value && !has_its_needs(it, row, variable)) ||
        (part && part->unless_set && is_set(it, part->unless_set)))
        return;
    if (part)
        judge_by_part(it, row, part);
    if (row->use == USE_READ && algorithm && !(part && part->in_use))
        judge_algorithm(it, row, variable, algorithm, collective);
    else if (row->use == USE_READ && !variable && !(part && part->in_use) &&
             it->plugin->ops->unlists_closed_parts && bare != row->name &&
             variable_is_of_absent_component(it->library, bare))
        decide(row, USE_UNUSED, "its component was not selected, and was closed at the start");
    if (row->use == USE_UNUSED && may_switch_off(row))
        decide(row, USE_READ, "its component did no work, which may be its doing");
}

/* A part that the library starts only when it is needed has its variables read by then. */
static void judge_read_for_mpit(const struct evidence *it, struct env_variable *row)
{
    const struct mpit_part *part = part_of(it, row->name);
    const char *done = part && part->starts_late ? activity(it, part->idle_unless) : NULL;
    if (done)
        decide(row, USE_READ,
               report_printf(it->job, "it was read when mpit opened MPI_T, and %s", done));
    else
        decide(row, USE_UNREAD,
               "the job did not start the part that it is for; only mpit's listing asked for it");
}

void env_verdicts(struct report *job, const struct report *work, const struct report *library,
                  const struct plugin *plugin)
{
    struct evidence it = {job, work, library, plugin};
    FOR_EACH (row, job->environment) {
        if (!row->value)
            continue;
        if (row->use == USE_READ && !row->why && library->variables.count)
            judge_read(&it, row);
        else if (row->use == USE_UNUSED)
            judge_read_for_mpit(&it, row);
        else if (row->use == USE_UNREAD && !row->why)
            row->why = "nothing in the job asked for it";
        if (row->use == USE_READ && !row->why)
            row->why = "nothing shows whether it had an effect";
    }
}
