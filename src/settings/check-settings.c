/* A file's names and values, against the variables of one library. */
#include <ctype.h>

#include "settings/assignments.h"
#include "settings/dialect.h"
#include "settings/hints.h"
#include "settings/mentions.h"
#include "util/base.h"
#include "vars/audit.h"
#include "vars/effect.h"
#include "vars/inspect.h"
#include "vars/limit.h"
#include "vars/needs.h"
#include "vars/source.h"
#include "vars/unlisted.h"
#include "vars/variable.h"

/* What became of one of the file's settings. */
struct verdict {
    const struct file_setting *setting;
    const struct variable *variable; /* NULL unless the library would take it for one */
    const char *value;               /* NULL if it is wrong, or not known */
};

struct verdicts {
    struct verdict *rows;
    size_t count;
};

static bool goes_by_environment(const struct settings_file *file,
                                const struct file_setting *setting)
{
    return file->form == FORM_CONF || setting->written == WRITTEN_AS_ENVIRONMENT ||
           setting->written == WRITTEN_AS_ENV_OPTION;
}

/* mpit takes any spelling of a name. The library takes only its own. */
static bool library_knows(const struct check *check, const char *name, bool in_environment)
{
    const struct variable *renamed;
    const struct mpit_rename *rename =
        variable_renamed(check->library, check->plugin, name, &renamed);
    bool prefixed = plugin_without_prefix(check->plugin, name) != name;
    if (rename && !rename->why && prefixed == in_environment)
        return true;
    if (!in_environment)
        return variable_find(check->library, name);
    FOR_EACH (variable, check->library->variables) {
        char env[ENV_NAME_ROOM];
        for (int nth = 0; plugin_env_name(check->plugin, variable, nth, env); nth++) {
            if (same(env, name))
                return true;
        }
    }
    return false;
}

static bool is_for_another_library(const struct check *check, const struct file_setting *setting)
{
    if (setting->written == WRITTEN_AS_MCA_OPTION)
        return dialect_of_form(FORM_MCA) != dialect_of_library(check->plugin);
    return plugin_without_prefix(check->plugin, setting->name) == setting->name;
}

static void check_unlisted(struct check *check, const struct settings_file *file,
                           const struct file_setting *setting)
{
    struct mpit_error why;
    char env[ENV_NAME_ROOM];
    const char *name = setting->name;
    const struct variable_source *source = source_of_name(name);
    if (file->form >= FORM_SCRIPT && is_for_another_library(check, setting)) {
        check_add(check, setting->line, setting->branch ? CHECK_UNCHECKED : "name",
                  "%.200s is for another library; %s ignores it", name, check->plugin->library);
    } else if (setting->written != WRITTEN_AS_ENVIRONMENT && assignments_name_is_exported(name) &&
               isupper((unsigned char)*name)) {
        check_add(check, setting->line, "name",
                  "%.200s is %s, which only the environment sets: export it", name,
                  source && source->program ? "a launcher's variable" : "another layer's variable");
    } else {
        enum unlisted verdict = unlisted_judge(check->library, check->plugin, name, env, &why);
        check_add(check, setting->line, verdict <= UNLISTED_ABSENT ? CHECK_UNCHECKED : "name", "%s",
                  why.text);
    }
}

static const struct variable *check_name(struct check *check, const struct settings_file *file,
                                         const struct file_setting *setting)
{
    char env[ENV_NAME_ROOM];
    const struct plugin *plugin = check->plugin;
    const char *name = setting->name;
    bool in_env = goes_by_environment(file, setting);
    bool is_foreign = file->form >= FORM_SCRIPT && is_for_another_library(check, setting);
    const struct variable *variable =
        is_foreign ? NULL : variable_spelt(check->library, plugin, name);
    if (!variable && !is_foreign)
        variable_renamed(check->library, plugin, name, &variable);
    if (!variable)
        check_unlisted(check, file, setting);
    else if (file->form == FORM_MPIT || library_knows(check, name, in_env))
        return variable;
    else
        check_add(check, setting->line, "name", "%s is ignored; here %s %s calls it %s", name,
                  plugin->library, plugin->version,
                  in_env && plugin_env_name(plugin, variable, 0, env) ? env : variable->name);
    return NULL;
}

static void check_harm(struct check *check, const struct settings_file *file, size_t line,
                       const struct variable *variable, const char *value)
{
    struct mpit_error why;
    struct choice choice;
    const struct mpit_restriction *row = limit_restriction(check->plugin, variable, value);
    unsigned conditions = row && value_name(variable, value, &choice) ? row->conditions : 0;
    if (limit_check_unguarded(check->plugin, variable, value, &why) < 0)
        check_add(check, line, "value", "%s", why.text);
    else if (conditions && row->why && file->form != FORM_MPIT) /* mpit would check each call */
        check_add(check, line, "value", "%s=%s %s; mpit-run --set keeps it from such calls",
                  variable->name, choice.name, row->why);
    else if (conditions & MPIT_COMMUTATIVE && !check->plugin->ops->layouts &&
             file->form != FORM_MPIT)
        check_add(check, line, "value",
                  "%s=%s is right only for calls with %s, and %s does not check that; mpit-run "
                  "--set keeps it from other calls",
                  variable->name, choice.name, condition_describe(MPIT_COMMUTATIVE),
                  check->plugin->library);
    if (plugin_unswept(check->plugin, variable->name, &why))
        check_add(check, 0, CHECK_UNCHECKED, "%s", why.text);
}

static const char *check_value(struct check *check, const struct settings_file *file,
                               const struct file_setting *setting, const struct variable *variable,
                               const struct report *asked)
{
    char value[VALUE_ROOM];
    struct mpit_error why;
    const struct plugin *plugin = check->plugin;
    const struct dialect *dialect = dialect_of_library(plugin);
    bool native = file->form != FORM_MPIT && dialect->respell && dialect->misreads;
    const char *typed = native ? dialect->respell(variable, setting->value) : setting->value;
    struct known_effect finding = effect_of(plugin, NULL, variable);
    if (finding.effect == MPIT_CONSTANT) {
        check_add(check, setting->line, "dead", "%s %s", variable->name, finding.why);
        return NULL;
    }
    if (setting->expands || (native && starts_with(typed, "~/"))) {
        check_add(check, setting->line, CHECK_UNCHECKED, UNKNOWN_VALUE, setting->name);
        return NULL;
    }
    if (same(variable->type, "string") && strlen(typed) >= VALUE_ROOM) {
        check_add(check, setting->line, CHECK_UNCHECKED,
                  "the value of %s is not checked: it has over %d bytes", setting->name,
                  VALUE_ROOM - 1);
        return NULL;
    }
    if (strstr(variable->name, "env_list") && strchr(typed, '='))
        check_add(check, setting->line, CHECK_UNCHECKED,
                  "the settings in the value of %s are not checked", setting->name);
    if (value_parse(variable, typed, value, &why) < 0 ||
        (!limit_is_waived(plugin, variable, asked) &&
         limit_check(check->library, plugin, variable, value, &why) < 0)) {
        /* A branch may be for another machine, whose build has other components. */
        bool may_be_right = setting->branch && strstr(why.text, "this build has no");
        check_add(check, setting->line, may_be_right ? CHECK_UNCHECKED : "value", "%s", why.text);
        return NULL;
    }
    const char *misread = native ? dialect->misreads(check, variable, typed, value) : NULL;
    if (misread) {
        check_add(check, setting->line, "value", "%s=%s: %s %s; write %s", variable->name, typed,
                  dialect->library, misread, value);
        return NULL;
    }
    check_harm(check, file, setting->line, variable, value);
    return report_text(&check->text, value);
}

static bool library_starts(struct check *check, const struct verdict *rows, size_t count)
{
    struct report trial = {0};
    const char **changes = calloc(count + 1, sizeof *changes), **change = changes;
    for (const struct verdict *row = rows; changes && row < rows + count; row++) {
        if (row->value)
            *change++ =
                report_printf(&check->text, "%s=%s", row->setting->name, row->setting->value);
    }
    bool starts =
        change == changes || inspect_library(&trial, check->library_path, changes, NULL) == 0;
    report_free(&trial);
    free(changes);
    return starts;
}

/* Only the library knows which spellings it aborts on, so it is asked. */
static void rehearse(struct check *check, struct verdicts *verdicts)
{
    if (library_starts(check, verdicts->rows, verdicts->count))
        return;
    FOR_EACH (row, *verdicts) {
        if (library_starts(check, row, 1))
            continue;
        struct buffer wanted = {0};
        check_turn_to(check, row->setting->line, row->setting->name);
        value_for_environment(&wanted, row->variable, row->value);
        check_add(check, row->setting->line, "value", "%s aborts on %s=%s; write %s",
                  check->plugin->library, row->setting->name, row->setting->value,
                  same(wanted.data, row->setting->value) ? "0 or 1" : buffer_text(&wanted));
        buffer_free(&wanted);
        row->value = NULL;
    }
}

static bool counts(const struct verdict *row)
{
    return row->variable && !row->setting->shadowed_by && !row->setting->idle;
}

static void check_duplicate(struct check *check, const struct settings_file *file,
                            const struct verdicts *verdicts, const struct verdict *row)
{
    const struct file_setting *setting = row->setting;
    const struct dialect *dialect = dialect_of_form(file->form);
    const char *refusal = dialect && dialect->refuses_repeats
                              ? dialect->refuses_repeats(check->plugin, file->form)
                              : NULL;
    FOR_EACH (other, *verdicts) {
        if (other == row || other->variable != row->variable ||
            (other->setting->conditional && setting->conditional) ||
            (row->value && same(other->value, row->value)))
            continue;
        if (other->setting->line == setting->shadowed_by)
            check_add(check, setting->line, "shadowed", "%s is also set on line %zu, %s",
                      setting->name, setting->shadowed_by, text_or(refusal, "and that one wins"));
        else if (other > row && counts(row) && counts(other) &&
                 other->setting->launch == setting->launch)
            check_add(check, setting->line, "shadowed",
                      "%s and %s, on line %zu, are one variable; only one value counts",
                      setting->name, other->setting->name, other->setting->line);
    }
}

/* The library's variables with the values that the file gives one job; NULL where not known. A
 * setting in a branch is judged as if that branch were taken. */
static void apply(struct report *after, const struct check *check, const struct verdicts *verdicts,
                  const struct file_setting *judged)
{
    after->variables.count = 0;
    FOR_EACH (variable, check->library->variables)
        *REPORT_ADD(after, variables) = *variable;
    FOR_EACH (row, *verdicts) {
        if (after->failed || !counts(row) ||
            (row->setting->launch && judged->launch && row->setting->launch != judged->launch))
            continue;
        struct variable *variable =
            &after->variables.rows[row->variable - check->library->variables.rows];
        bool is_sure = !row->setting->conditional ||
                       (row->setting->branch && row->setting->branch == judged->branch);
        variable->value = is_sure ? row->value : NULL;
        variable->source = "environment";
    }
}

/* mpit-run brings what a setting of its own files needs, unless the file itself says otherwise. */
static void bring_needs(struct report *after, const struct check *check, const struct verdict *row)
{
    struct needs needs;
    needs_of(&needs, after, check->plugin, row->variable, row->value);
    FOR_EACH (need, needs) {
        struct variable *needed = &after->variables.rows[need->variable - after->variables.rows];
        if (same(needed->value,
                 check->library->variables.rows[needed - after->variables.rows].value))
            needed->value = report_text(after, need->value);
    }
}

static void check_unknown_needs(struct check *check, const struct report *after,
                                const struct verdict *row)
{
    struct needs needs;
    needs_of(&needs, after, check->plugin, row->variable, row->value);
    FOR_EACH (need, needs) {
        if (need->strength == NEED_ALWAYS && !need->variable->value)
            check_add(check, row->setting->line, CHECK_UNCHECKED,
                      "%s does nothing unless %s is %s, which is not certain here",
                      row->variable->name, need->variable->name,
                      value_describe(need->variable, need->value).s);
    }
}

static void check_together(struct check *check, const struct settings_file *file,
                           const struct verdicts *verdicts)
{
    struct report after = {0};
    const struct file_setting *applied = NULL;
    struct mpit_error why;
    FOR_EACH (row, *verdicts) {
        const struct file_setting *setting = row->setting;
        check_turn_to(check, setting->line, setting->name);
        if (row->variable)
            check_duplicate(check, file, verdicts, row);
        if (!counts(row) || !row->value)
            continue;
        if (!applied || applied->launch != setting->launch || applied->branch != setting->branch)
            apply(&after, check, verdicts, applied = setting);
        if (file->form == FORM_MPIT && !after.failed)
            bring_needs(&after, check, row);
        struct variable own = *row->variable;
        own.value = row->value;
        enum audited audited =
            after.failed ? AUDITED_FINE : audit_value(&after, check->plugin, &own, &why);
        if (audited)
            check_add(check, setting->line, audited == AUDITED_DEAD ? "dead" : CHECK_UNCHECKED,
                      "%s", why.text);
        else if (!after.failed)
            check_unknown_needs(check, &after, row);
    }
    check_turn_to(check, 0, NULL);
    check->text.failed |= after.failed;
    report_free(&after);
}

static void check_named_rules(struct check *check, const struct verdicts *verdicts)
{
    const char *path = check->path;
    FOR_EACH (row, *verdicts) {
        struct buffer bytes = {0};
        struct mpit_error err;
        if (!counts(row) || !same(row->variable->name, check->plugin->ops->rules_file) ||
            !*text_or(row->value, ""))
            continue;
        check_turn_to(check, row->setting->line, row->setting->name);
        if (settings_file_load(&bytes, row->value, &err) < 0) {
            check_add(check, row->setting->line, "value", "%s", err.text);
        } else {
            check->path = row->value;
            check_rules(check, &bytes);
            check->path = path;
        }
        buffer_free(&bytes);
        check_turn_to(check, 0, NULL);
    }
}

static void check_form(struct check *check, struct settings_file *file)
{
    const struct dialect *dialect = dialect_of_form(file->form);
    const char *too_old =
        dialect && dialect->version_remark ? dialect->version_remark(check) : NULL;
    if (dialect && dialect != dialect_of_library(check->plugin))
        check_add(check, 0, "syntax", "is %s's kind of file, and %s does not read it; see --mpi",
                  dialect->library, check->plugin->library);
    else if (too_old)
        check_add(check, 0, CHECK_UNCHECKED, "%s", too_old);
    FOR_EACH (remark, file->remarks) {
        check_turn_to(check, remark->line,
                      remark->line && (remark->kind == REMARK_WRONG || mentions_any(remark->text))
                          ? remark->text
                          : NULL);
        check_add(check, remark->line,
                  file->form == FORM_OTHER       ? "unreadable"
                  : remark->kind == REMARK_WRONG ? "syntax"
                                                 : CHECK_UNCHECKED,
                  "%s", remark->text);
    }
    check_turn_to(check, 0, NULL);
}

/* Some scripts put a variable's own name in the environment, without the library's prefix. */
static void check_others(struct check *check, const struct settings_file *file)
{
    char name[NAME_ROOM], env[ENV_NAME_ROOM];
    for (const char *at = buffer_text(&file->others); *at; at += *at == ',') {
        text_part_or_empty(name, sizeof name, at, strcspn(at, ","));
        at += strcspn(at, ",");
        const struct variable *variable =
            strchr(name, '_') ? variable_find(check->library, name) : NULL;
        if (!variable || !plugin_env_name(check->plugin, variable, 0, env) || same(env, name))
            continue;
        check_turn_to(check, 0, name);
        check_add(check, 0, "name", "%s is put in the environment, where %s reads only %s", name,
                  check->plugin->library, env);
    }
    check_turn_to(check, 0, NULL);
}

void check_settings(struct check *check, enum settings_form form, const struct buffer *bytes)
{
    struct settings_file file = {.path = check->path, .form = form};
    settings_file_parse(&file, buffer_text(bytes), bytes->size);
    bool only_exports = file.settings.count;
    FOR_EACH (setting, file.settings)
        only_exports &= check_is_export(check, &file, setting);
    if (!file.form && only_exports) {
        file.form = FORM_MPIT;
    } else if (!file.form) {
        settings_file_free(&file);
        file = (struct settings_file){.path = check->path,
                                      .form = dialect_of_library(check->plugin)->forms[0]};
        settings_file_parse(&file, buffer_text(bytes), bytes->size);
    }
    if (file.form == FORM_HINTS)
        hints_check(check, bytes);
    check_form(check, &file);
    check_bytes(check, &file, bytes);
    if (file.form >= FORM_SCRIPT)
        check_others(check, &file);
    struct report asked = {0};
    FOR_EACH (setting, file.settings)
        *REPORT_ADD(&asked, settings) =
            (struct setting){.name = setting->name, .value = setting->value};

    struct verdicts verdicts = {.rows = calloc(file.settings.count + 1, sizeof *verdicts.rows)};
    check->text.failed |= file.text.failed || !verdicts.rows;
    for (size_t i = 0; verdicts.rows && !file.given_up && i < file.settings.count; i++) {
        const struct file_setting *setting = &file.settings.rows[i];
        if (check_is_export(check, &file, setting))
            continue;
        check_turn_to(check, setting->line, setting->name);
        check_spelling(check, &file, setting);
        const struct variable *variable = check_name(check, &file, setting);
        verdicts.rows[verdicts.count++] = (struct verdict){
            setting, variable,
            variable ? check_value(check, &file, setting, variable, &asked) : NULL};
        if (setting->idle)
            check_add(check, setting->line, "dead", "%.200s %s", setting->name, setting->idle);
    }
    if (check->library_path && !file.given_up)
        check_exports(check, &file);
    if (check->library_path && check->plugin->ops->strict_environment && file.form != FORM_MPIT)
        rehearse(check, &verdicts);
    check_together(check, &file, &verdicts);
    if (check->library_path)
        check_named_rules(check, &verdicts);
    report_free(&asked);
    free(verdicts.rows);
    settings_file_free(&file);
}
