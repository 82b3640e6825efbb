#include "vars/launch-plan.h"

#include <stdlib.h>

#include "util/base.h"
#include "vars/audit.h"
#include "vars/effect.h"
#include "vars/inspect.h"
#include "vars/limit.h"
#include "vars/needs.h"
#include "vars/unlisted.h"
#include "vars/variable.h"

struct planner {
    struct launch_plan *plan;
    const struct report *asked;
    struct report library; /* as it would be with no launch setting */
    struct plugin plugin;
    const char *path;
    int64_t ranks;
};

static struct setting *planned(const struct planner *planner, const char *name)
{
    FOR_EACH (setting, planner->plan->report.settings) {
        if (same(setting->name, name))
            return setting;
    }
    return NULL;
}

static void plan_setting(struct planner *planner, const struct variable *variable,
                         const char *value)
{
    struct report *report = &planner->plan->report;
    struct setting *setting = planned(planner, variable->name);
    if (!setting)
        setting = REPORT_ADD(report, settings);
    setting->name = report_text(report, variable->name);
    setting->value = report_text(report, value);
    setting->previous = report_text(report, variable->value);
}

static int check_size(const struct planner *planner, const struct variable *variable,
                      const char *value, struct mpit_error *err)
{
    struct choice choice;
    if (!value_name(variable, value, &choice))
        text_shorten(choice.name, sizeof choice.name, value);
    const struct mpit_restriction *restriction =
        limit_restriction(&planner->plugin, variable, value);
    if (!restriction)
        return 0;
    int64_t size = planner->ranks > 0 ? planner->ranks : planner->ranks == RANKS_UNKNOWN ? 4 : 2;
    unsigned unmet = condition_unmet_by_size(restriction->conditions, size);
    if (unmet)
        return FAIL(err, "%s=%s needs %s, and the job has %s", variable->name, choice.name,
                    condition_describe(unmet),
                    planner->ranks > 0 ? text_number(size).s : "an unknown number");
    return 0;
}

static int plan_export(struct planner *planner, const struct setting *asked, const char *name,
                       const char *value, struct mpit_error *err)
{
    struct launch_plan *plan = planner->plan;
    if (plan->starts_launcher)
        report_add_copy(&plan->exports, TABLE_settings,
                        &(struct setting){asked - planner->asked->settings.rows, name, value,
                                          asked->previous, NULL});
    else if (asked->previous) /* from an imported file */
        report_note(&plan->report, "skipped", "%s: a rank is too late to set it, so left out: %s",
                    asked->previous, name);
    else
        return FAIL(err,
                    "a rank is too late to set %s; export it, or give it to mpit-run by that name",
                    name);
    return 0;
}

static bool library_starts_with(const struct planner *planner, const char *const *changes)
{
    struct report trial = {0};
    bool starts = inspect_library(&trial, planner->path, changes, NULL) == 0;
    report_free(&trial);
    return starts;
}

static void note_on(struct planner *planner, const struct setting *asked, const char *kind,
                    const char *text, const char *ending)
{
    report_note(&planner->plan->report, kind, "%s%s%s%s", text_or(asked->previous, ""),
                asked->previous ? ": " : "", text, ending);
}

/* For what the library reads in MPI_Init, so that a rank is still in time to set it. */
static int pass_on(struct planner *planner, const struct setting *asked, const char *env,
                   const char *value)
{
    if (planner->plan->starts_launcher)
        return plan_export(planner, asked, env, value, NULL);
    report_add_copy(&planner->plan->exports, TABLE_settings,
                    &(struct setting){.name = env, .value = value});
    return 0;
}

/* A file may also serve other builds and libraries, so only a likely slip in it stops the job. */
static int accept_unlisted(struct planner *planner, const struct setting *asked,
                           struct mpit_error *err)
{
    char env[ENV_NAME_ROOM];
    const struct plugin *plugin = &planner->plugin;
    enum unlisted verdict = unlisted_judge(&planner->library, plugin, asked->name, env, err);
    bool is_own = plugin_without_prefix(plugin, asked->name) != asked->name;
    if (verdict == UNLISTED_LAUNCHER && (is_own || plugin_read_outside_ranks(plugin, env)))
        return plan_export(planner, asked, env, asked->value, err);
    if (verdict == UNLISTED_MISSPELT || (verdict > UNLISTED_ABSENT && !asked->previous))
        return -1;
    bool passes = *env && (is_own || verdict == UNLISTED_READ || verdict == UNLISTED_ABSENT);
    if (verdict != UNLISTED_READ || strchr(err->text, '?'))
        note_on(planner, asked, "unchecked", err->text,
                verdict == UNLISTED_READ ? ""
                : passes                 ? "; it is passed on"
                                         : "; it is left out");
    return passes ? pass_on(planner, asked, env, asked->value) : 0;
}

static int accept_value(struct planner *planner, const struct setting *asked,
                        const struct variable *variable, const char *env, struct mpit_error *err)
{
    char value[VALUE_ROOM], own[ENV_NAME_ROOM];
    const struct plugin *plugin = &planner->plugin;
    bool by_own_name = unlisted_is_read(plugin, asked->name, own);
    bool is_long = same(variable->type, "string") && strlen(asked->value) >= VALUE_ROOM;
    if (is_long && plugin->ops->strict_environment &&
        !library_starts_with(
            planner, (const char *[]){
                         report_printf(&planner->plan->report, "%s=%s", env, asked->value), NULL}))
        return FAIL(err, "the value for %s is too long: %s would abort on it", variable->name,
                    plugin->library);
    if (is_long)
        return pass_on(planner, asked, by_own_name ? own : env, asked->value);
    if (value_parse(variable, asked->value, value, err) < 0)
        return by_own_name && !variable->choices ? pass_on(planner, asked, own, asked->value) : -1;
    if (asked->previous && limit_only_warns(&planner->library, plugin, variable, value)) {
        limit_check(&planner->library, plugin, variable, value, err);
        note_on(planner, asked, "unchecked", err->text, "; it is passed on");
        return pass_on(planner, asked, env, asked->value);
    }
    if ((!limit_is_waived(plugin, variable, planner->asked) &&
         limit_check(&planner->library, plugin, variable, value, err) < 0) ||
        limit_check_harm(plugin, variable, value, err) < 0 ||
        check_size(planner, variable, value, err) < 0)
        return -1;
    plan_setting(planner, variable, value);
    return by_own_name ? pass_on(planner, asked, own, asked->value) : 0;
}

static int accept(struct planner *planner, const struct setting *asked, struct mpit_error *err)
{
    char env[ENV_NAME_ROOM];
    const struct plugin *plugin = &planner->plugin;
    const struct variable *variable = variable_spelt(&planner->library, plugin, asked->name);
    if (!variable)
        variable_renamed(&planner->library, plugin, asked->name, &variable);
    if (!variable && planner->plan->is_exported && planner->plan->is_exported(asked->name))
        return plan_export(planner, asked, asked->name, asked->value, err);
    if (!variable)
        return accept_unlisted(planner, asked, err);
    struct known_effect finding = effect_of(plugin, NULL, variable);
    if (finding.effect == MPIT_CONSTANT) {
        error_set(err, "%s %s", variable->name, finding.why);
        if (asked->previous)
            note_on(planner, asked, "skipped", err->text, "; it is left out");
        return asked->previous ? 0 : -1;
    }
    if (!plugin_env_name(plugin, variable, 0, env))
        return FAIL(err, "no plugin says how the environment sets %s in %s; see mpit-plugin(7)",
                    variable->name, plugin->library);
    if (plugin_read_outside_ranks(plugin, env)) /* the launcher has a parser of its own */
        return plan_export(planner, asked, env, asked->value, err);
    return accept_value(planner, asked, variable, env, err);
}

static const char *change_for(struct planner *planner, const struct setting *setting)
{
    const struct variable *variable = variable_find(&planner->library, setting->name);
    char env[ENV_NAME_ROOM];
    struct buffer value = {0};
    plugin_env_name(&planner->plugin, variable, 0, env);
    value_for_environment(&value, variable, setting->value);
    const char *change = report_printf(&planner->plan->report, "%s=%s", env, buffer_text(&value));
    planner->plan->report.failed |= value.failed;
    buffer_free(&value);
    return change;
}

/* A synonym in the environment would be read later, and win. */
static int list_changes(struct planner *planner)
{
    struct launch_plan *plan = planner->plan;
    size_t count = 0;
    free(plan->changes);
    plan->changes = calloc(plan->report.settings.count + plan->exports.settings.count +
                               planner->library.variables.count + 1,
                           sizeof *plan->changes);
    if (!plan->changes)
        return -1;
    FOR_EACH (setting, plan->report.settings)
        plan->changes[count++] = change_for(planner, setting);
    for (size_t i = 0; !plan->starts_launcher && i < plan->exports.settings.count; i++)
        plan->changes[count++] =
            report_printf(&plan->report, "%s=%s", plan->exports.settings.rows[i].name,
                          plan->exports.settings.rows[i].value);
    FOR_EACH (variable, planner->library.variables) {
        char env[ENV_NAME_ROOM];
        if (variable->synonym_of && planned(planner, variable->synonym_of) &&
            plugin_env_name(&planner->plugin, variable, 0, env))
            plan->changes[count++] = report_text(&plan->report, env);
    }
    return plan->report.failed ? -1 : 0;
}

/* Such a library has rules that MPI_T does not show, as that an int is really a switch. */
static void rehearse(struct planner *planner)
{
    struct report *report = &planner->plan->report;
    if (!planner->plugin.ops->strict_environment || !report->settings.count ||
        list_changes(planner) < 0 || library_starts_with(planner, planner->plan->changes))
        return;
    size_t kept = 0;
    FOR_EACH (setting, report->settings) {
        if (library_starts_with(planner, (const char *[]){change_for(planner, setting), NULL}))
            report->settings.rows[kept++] = *setting;
        else
            report_note(report, "refused",
                        "'%s' is not a value for %s: %s would abort on it; a switch takes 0 or 1",
                        setting->value, setting->name, planner->plugin.library);
    }
    report->settings.count = kept;
}

/* What lay dormant behind a gate stays so when mpit, and not the user, opens it. */
static void keep_dormant(struct planner *planner, const struct variable *gate)
{
    FOR_EACH (variable, planner->library.variables) {
        const struct mpit_gate *row = PLUGIN_ROW(&planner->plugin, gates, variable->name);
        if (!row || !row->resting || !same(row->gate, gate->name) || !variable->value ||
            same(variable->value, row->resting) || planned(planner, variable->name))
            continue;
        plan_setting(planner, variable, row->resting);
        report_note(
            &planner->plan->report, "dormant",
            "%s was %s, to no effect while %s was %s; mpit cleared it, so as not to wake it",
            variable->name, value_describe(variable, variable->value).s, gate->name,
            value_describe(gate, gate->value).s);
    }
}

static void bring_needs(struct planner *planner, struct setting setting)
{
    struct needs needs;
    needs_of(&needs, &planner->library, &planner->plugin,
             variable_find(&planner->library, setting.name), setting.value);
    for (const struct need *need = needs.rows; need < needs.rows + needs.count; need++) {
        if (planned(planner, need->variable->name) || same(need->variable->value, need->value))
            continue;
        plan_setting(planner, need->variable, need->value);
        report_note(&planner->plan->report, "launch", "%s was set to %s, which %s needs",
                    need->variable->name, value_describe(need->variable, need->value).s,
                    setting.name);
    }
}

static void offer_pvars(struct planner *planner)
{
    struct report *report = &planner->plan->report;
    for (const struct mpit_setting *row = planner->plugin.ops->for_pvars; row && row->name; row++) {
        const struct variable *variable = variable_find(&planner->library, row->name);
        const struct setting *by_user = planned(planner, row->name);
        if (!variable || !plugin_version_in(&planner->plugin, row->versions))
            continue;
        const char *value = row->value,
                   *now = by_user ? by_user->value : text_or(variable->value, "");
        if (*value == ',' && *now && *now != '^' && !text_in_list(now, value + 1))
            value = report_printf(report, "%s%s", now, value);
        else if (*value == ',' || by_user || !same(variable->source, "default"))
            continue;
        plan_setting(planner, variable, value);
    }
}

static void describe(struct planner *planner, const struct setting *setting)
{
    struct launch_plan *plan = planner->plan;
    const struct variable *variable = variable_find(&planner->library, setting->name);
    const struct mpit_restriction *restriction =
        limit_restriction(&planner->plugin, variable, setting->value);
    enum collective collective = COLLECTIVE_NONE;
    const struct mpit_algorithm *algorithm =
        plugin_algorithm(&planner->plugin, setting->name, &collective);
    report_note(&plan->report, "launch", "%s was set to %s at launch", setting->name,
                value_describe(variable, setting->value).s);
    if (!restriction ||
        (!algorithm && !plugin_parameter(&planner->plugin, setting->name, &collective)))
        return;
    struct launch_guard *guard = &plan->guards[collective];
    guard->conditions |= restriction->conditions;
    if (algorithm) {
        guard->algorithm = setting->name;
        guard->route = algorithm->route;
    }
}

static void note_unswept(struct planner *planner)
{
    struct mpit_error notice;
    FOR_EACH (setting, planner->plan->report.settings) {
        if (plugin_unswept(&planner->plugin, setting->name, &notice)) {
            report_note(&planner->plan->report, "unchecked", "%s", notice.text);
            return;
        }
    }
}

/* The library's rows take the planned values, so this comes last. In a rank, the job's own
 * variables are audited instead. */
static void note_dead(struct planner *planner, size_t count)
{
    struct report *report = &planner->plan->report;
    struct mpit_error why;
    FOR_EACH (variable, planner->library.variables) {
        const struct setting *setting = planned(planner, variable->name);
        variable->value = setting ? setting->value : variable->value;
        variable->source = setting ? "mpit" : variable->source;
    }
    for (size_t i = 0; i < count; i++) {
        const struct variable *variable =
            variable_find(&planner->library, report->settings.rows[i].name);
        if (variable && audit_value(&planner->library, &planner->plugin, variable, &why))
            report_note(report, "dead", "%s", why.text);
    }
}

static int make(struct planner *planner, const struct report *asked)
{
    struct report *report = &planner->plan->report;
    struct mpit_error why;
    FOR_EACH (setting, asked->settings) {
        if (accept(planner, setting, &why) < 0)
            note_on(planner, setting, "refused", why.text, "");
    }
    if (planner->plan->for_pvars)
        offer_pvars(planner);
    rehearse(planner);
    note_unswept(planner);

    size_t by_user = report->settings.count;
    for (size_t i = 0; i < by_user; i++) {
        describe(planner, &report->settings.rows[i]);
        bring_needs(planner, report->settings.rows[i]);
    }
    for (size_t i = by_user, needed = report->settings.count; i < needed; i++)
        keep_dormant(planner, variable_find(&planner->library, report->settings.rows[i].name));
    if (planner->plan->starts_launcher)
        note_dead(planner, by_user);
    return list_changes(planner);
}

int launch_plan_make(struct launch_plan *plan, const struct report *asked, const char *library_path,
                     int64_t ranks, struct mpit_error *err)
{
    struct planner planner = {.plan = plan, .asked = asked, .path = library_path, .ranks = ranks};
    bool wanted = asked->settings.count || plan->for_pvars;
    int status = 0;
    FOR_EACH (note, asked->notes)
        report_add_copy(&plan->report, TABLE_notes, note);
    if (wanted)
        status = inspect_library(&planner.library, library_path, NULL, err);
    if (wanted && status == 0) {
        planner.plugin = plugin_find(planner.library.jobs.rows->library_text);
        plan->library = report_text(&plan->report, planner.plugin.library);
        report_merge(&plan->report, &planner.library, PART_CONTEXT);
        if (asked->failed || make(&planner, asked) < 0)
            status = FAIL(err, "out of memory");
    }
    if (status < 0) {
        free(plan->changes);
        plan->changes = NULL;
        plan->report.settings.count = 0;
        memset(plan->guards, 0, sizeof plan->guards);
    }
    report_free(&planner.library);
    return status;
}

void launch_plan_free(struct launch_plan *plan)
{
    report_free(&plan->report);
    report_free(&plan->exports);
    free(plan->changes);
    plan->changes = NULL;
}
