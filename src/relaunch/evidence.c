/* The candidates that follow from the first run: its findings, its settings and its ranks' CPUs. */
#include "diagnose/host-ranks.h"
#include "diagnose/settings.h"
#include "launch/recorded.h"
#include "relaunch/relaunch.h"
#include "util/base.h"
#include "vars/inspect.h"
#include "vars/job-settings.h"

void relaunch_offer_findings(struct relaunch *relaunch)
{
    const struct report *job = &relaunch->first.rows;
    FOR_EACH (finding, job->findings) {
        struct candidate candidate = candidate_begin(relaunch, FROM_FINDING);
        if (finding_is_of_launch(finding))
            continue;
        FOR_EACH (remedy, job->remedies) {
            if (same(remedy->kind, finding->kind))
                candidate_add(relaunch, remedy->action, remedy->name, remedy->value);
        }
        if (finding_has_line(job, finding))
            candidate_offer(relaunch, candidate);
        else
            report_note_once(&relaunch->text, "finding", "no launch line fixes this: %s. %s",
                             finding->title, text_or(finding->fix, ""));
    }
}

/* NULL if it is listed already, or there is no room. */
static struct inherited *add_inherited(struct relaunch *relaunch, const char *name,
                                       const char *value)
{
    FOR_EACH (setting, relaunch->settings) {
        if (same(setting->name, name))
            return NULL;
    }
    if (relaunch->settings.count == COUNT_OF(relaunch->settings.rows))
        return NULL;
    struct inherited *setting = &relaunch->settings.rows[relaunch->settings.count++];
    *setting =
        (struct inherited){report_text(&relaunch->text, name), report_text(&relaunch->text, value),
                           UNTESTED, "it was not tried"};
    return setting;
}

static void offer_without(struct relaunch *relaunch, const struct env_variable *row)
{
    struct inherited *setting = add_inherited(relaunch, row->name, row->value);
    struct candidate candidate = candidate_begin(relaunch, FROM_REMOVAL);
    if (!setting)
        return;
    candidate.setting = setting->name;
    if (row->use == USE_UNREAD || row->use == USE_UNUSED ||
        setting_has_remedy(&relaunch->first.rows, KIND_DEAD_SETTING, row->name)) {
        setting->effect = DEAD;
        setting->why = row->use == USE_UNREAD ? "it was not read" : "it was read, but not used";
    } else if (recorded_names_a_place(row->name)) {
        setting->why = "it names a device, CPUs or a file, which the job may have to keep to";
    } else if (row->by_script) {
        setting->why = "the job's script sets it";
    } else {
        candidate_add(relaunch, REMEDY_UNSET, row->name, NULL);
        candidate_offer(relaunch, candidate);
    }
}

/* What the user's own file sets cannot be removed by a launch line, but it can be overridden. */
static void offer_default(struct relaunch *relaunch, const struct variable *variable)
{
    struct inherited *setting = add_inherited(relaunch, variable->name, variable->value);
    struct candidate candidate = candidate_begin(relaunch, FROM_REMOVAL);
    struct mpit_error why = {"its default is not known"};
    if (!setting)
        return;
    candidate.setting = setting->name;
    if (!variable->default_value || candidate_offer_value(relaunch, candidate, variable, NULL,
                                                          variable->default_value, &why) < 0)
        setting->why = report_text(&relaunch->text, why.text);
}

void relaunch_offer_removals(struct relaunch *relaunch)
{
    struct report *job = &relaunch->first.rows;
    FOR_EACH (row, job->environment) {
        if (row->value && setting_is_users(row) && !recorded_is_for_tools(row->name) &&
            recorded_has_known_prefix(row->name))
            offer_without(relaunch, row);
    }
    FOR_EACH (variable, job->variables) {
        if (!starts_with(text_or(variable->source, ""), "file") ||
            !job_was_given(&relaunch->plugin, variable) ||
            job_has_from_site(&relaunch->plugin, variable))
            continue;
        if (!variable->default_value)
            inspect_defaults(job, &relaunch->plugin, true);
        offer_default(relaunch, variable);
    }
}

static void offer_binding(struct relaunch *relaunch, const char *cores)
{
    struct candidate candidate = candidate_begin(relaunch, FROM_EVIDENCE);
    candidate_add(relaunch, REMEDY_BIND, NULL, cores);
    candidate_offer(relaunch, candidate);
}

/* Where ranks have one NUMA node and leave no core free, every mapping comes to the same. */
void relaunch_offer_bindings(struct relaunch *relaunch)
{
    const struct report *job = &relaunch->first.rows;
    struct room room = room_for_each_rank(job);
    bool are_bound = false, on_many_nodes = false;
    int64_t threads = 1;
    FOR_EACH (rank, job->ranks) {
        const struct rank *first = job->ranks.rows;
        threads = GREATER(threads, rank->busy_threads);
        if (!same(rank->host, first->host))
            continue;
        are_bound |= !same(rank->cpus, first->cpus);
        on_many_nodes |= !same(rank->numa_nodes, first->numa_nodes) ||
                         strpbrk(text_or(rank->numa_nodes, ""), ",-");
    }
    bool has_mappings = room.cores > 1 || (room.cores && on_many_nodes);
    if (are_bound)
        offer_binding(relaunch, "none");
    if (room.cores && (!are_bound || has_mappings))
        offer_binding(relaunch, text_number(LESSER(room.cores, threads)).s);
    if (has_mappings && threads == 1)
        offer_binding(relaunch, "spread");
}
