#include "log/export.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "client/job.h"
#include "log/export-state.h"
#include "model/comms.h"
#include "model/history.h"
#include "model/sizes.h"
#include "model/value.h"
#include "settings/dialect.h"
#include "util/base.h"
#include "util/command.h"
#include "util/encoding.h"
#include "vars/variable.h"

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

bool export_is_name(const char *name)
{
    return *name && !name[strspn(name, WORD)];
}

void export_comment(struct buffer *out, const char *text)
{
    buffer_add(out, "# ", 2);
    text_printable(out, text);
    buffer_add(out, "\n", 1);
}

/* The length of what a terminal would act on at the start of the text, or 0. */
static size_t control_at(const char *text)
{
    wchar_t code;
    size_t length = text_character(text, &code);
    return !length                                                                         ? 1
           : (code < ' ' && code != '\n' && code != '\t') || (code >= 0x7f && code < 0xa0) ? length
                                                                                           : 0;
}

/* Every shell has printf, but not all have $'...'. */
static const char *env_pair(struct buffer *out, const char *name, const char *value,
                            const char *source)
{
    (void)source;
    buffer_printf(out, "export %s=%s", name, *value ? "" : "''");
    while (*value) {
        struct buffer plain = {0}, word = {0};
        wchar_t code;
        for (; *value && !control_at(value); value += text_character(value, &code))
            buffer_add(&plain, value, text_character(value, &code));
        if (plain.size)
            buffer_shell_word(&word, plain.data);
        for (size_t left = *value ? control_at(value) : 0; left; left--)
            buffer_printf(&word, "\"$(printf '\\%03o')\"", (unsigned char)*value++);
        buffer_add(out, word.data, word.size);
        out->failed |= plain.failed || word.failed;
        buffer_free(&plain);
        buffer_free(&word);
    }
    buffer_add(out, "\n", 1);
    return NULL;
}

const char *export_env_line(struct buffer *out, struct final_state *state,
                            const struct final_setting *setting)
{
    char env[ENV_NAME_ROOM];
    if (!plugin_env_name(state->plugin, setting->variable, 0, env) || !export_is_name(env))
        return "no plugin says how the environment sets it";
    return env_pair(out, env, final_spelling(state, setting), NULL);
}

static const char *mpit_pair(struct buffer *out, const char *name, const char *value,
                             const char *source)
{
    (void)source;
    struct buffer read_back = {0};
    bool survives = encoding_to_lines(&read_back, value, strlen(value)) &&
                    same(buffer_text(&read_back), value) && !strchr(value, '\n');
    buffer_free(&read_back);
    if (!survives)
        return "a settings file cannot hold a line break or typographic quotes and spaces";
    buffer_printf(out, "%s = ", name);
    if (*value && !value[strspn(value, WORD "-+:,./@%^")])
        buffer_printf(out, "%s", value);
    else
        text_quoted(out, value, '"');
    buffer_add(out, "\n", 1);
    return NULL;
}

static const char *mpit_line(struct buffer *out, struct final_state *state,
                             const struct final_setting *setting)
{
    return mpit_pair(out, setting->variable->name, final_spelling(state, setting), NULL);
}

static const char *csv_line(struct buffer *out, struct final_state *state,
                            const struct final_setting *setting)
{
    const char *comm = setting->change ? setting->change->comm : NULL;
    text_csv_cell(out, setting->variable->name, ",");
    text_csv_cell(out, final_spelling(state, setting), ",");
    text_csv_cell(out, comm ? comm_label(state->job, comm) : "", ",");
    text_csv_cell(out, text_or(setting->source, ""), ",");
    text_csv_cell(out, text_or(setting->sizes, ""), "\n");
    return NULL;
}

static const char *csv_pair(struct buffer *out, const char *name, const char *value,
                            const char *source)
{
    text_csv_cell(out, name, ",");
    text_csv_cell(out, value, ",,");
    text_csv_cell(out, source, ",\n");
    return NULL;
}

static const struct export_form common_forms[] = {
    {"env", export_env_line, "Environment (read it with '.' before the launcher)", NULL, env_pair},
    {"mpit", mpit_line, "mpit settings (mpit-run -f FILE)", NULL, mpit_pair},
    {"csv", csv_line, NULL, NULL, csv_pair},
    {0},
};

static void write_setting(struct buffer *out, const struct export_form *form,
                          struct final_state *state, const struct final_setting *setting)
{
    const char *name = setting->variable->name;
    const char *why = export_is_name(name) ? form->line(out, state, setting) : "that is not a name";
    if (why)
        report_note(&state->report, "missing", "%s is left out: %s", name, why);
}

/* For a table, after the values for all sizes. */
static void write_ranges(struct buffer *out, const struct export_form *form,
                         struct final_state *state)
{
    struct report in_force = {0};
    history_in_force(state->job, (struct history_scope){.comm = state->comm}, &in_force);
    history_oldest_first(&in_force);
    FOR_EACH (setting, in_force.settings) {
        const struct variable *variable = variable_find(state->job, setting->name);
        if (variable && setting->sizes && setting->value)
            write_setting(out, form, state,
                          &(struct final_setting){
                              variable, setting->value,
                              report_printf(&state->report, "change %" PRId64, setting->change),
                              history_change(state->job, setting->change), setting->sizes});
    }
    report_free(&in_force);
}

static void write_other_comms(struct buffer *out, const struct export_form *form,
                              struct final_state *state)
{
    struct report standing = {0};
    history_all_in_force(state->job, &standing);
    FOR_EACH (setting, standing.settings) {
        const struct change *change = history_change(state->job, setting->change);
        const struct variable *variable = variable_find(state->job, setting->name);
        if (!change->comm || !variable || (state->comm && same(change->comm, state->comm->id)) ||
            (form->title && same(setting->value, final_value(state, setting->name))))
            continue;
        const char *source = report_printf(&state->report, "change %" PRId64, change->id);
        if (!form->title && !state->comm && setting->value)
            write_setting(
                out, form, state,
                &(struct final_setting){variable, setting->value, source, change, setting->sizes});
        else
            report_note(&state->report, "note",
                        "%s was %s on %s%s, which is left out; to have that instead: --comm %s",
                        variable->name, value_describe(variable, setting->value).s,
                        comm_label(state->job, change->comm), sizes_suffix(setting->sizes).s,
                        change->comm);
    }
    report_free(&standing);
}

/* A file gets each value as it is, and a terminal only shows it. */
static void print_body(const struct buffer *body)
{
    char *copy = isatty(STDOUT_FILENO) ? strdup(buffer_text(body)) : NULL;
    if (!isatty(STDOUT_FILENO))
        fputs(buffer_text(body), stdout);
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        struct buffer shown = {0};
        text_printable(&shown, line);
        printf("%s%s", buffer_text(&shown), rest ? "\n" : "");
        buffer_free(&shown);
    }
    free(copy);
}

/* Notes go into the file, and to whoever sends it somewhere unread. */
static int print(const struct export_form *form, struct final_state *state, struct buffer *head,
                 const struct buffer *body)
{
    int status = EXIT_DONE;
    if (form->title)
        export_comment(head, report_printf(&state->report, "%s from job %s, %s %s", form->title,
                                           text_or(state->job->jobs.rows->id, "?"),
                                           state->plugin->library, state->plugin->version));
    else
        buffer_printf(head, "name,value,comm,source,sizes\n");
    if (form->title && form->pair)
        export_context(head, state);
    FOR_EACH (note, state->report.notes) {
        const struct note *first = state->report.notes.rows;
        while (!same(first->text, note->text))
            first++;
        if (first != note)
            continue;
        if (form->title)
            export_comment(head, note->text);
        if (!form->title || !isatty(STDOUT_FILENO))
            command_fail("%s", note->text);
        status = same(note->kind, "missing") ? EXIT_UNSETTLED : status;
    }
    if (head->failed || body->failed || state->report.failed)
        return command_fail("out of memory");
    fputs(buffer_text(head), stdout);
    print_body(body);
    return status;
}

static int export(const struct report *job, const struct export_form *form, const char *comm)
{
    struct mpit_error err = {"out of memory"};
    struct plugin plugin = plugin_find(job->jobs.rows->library_text);
    struct final_state state = {.job = job,
                                .plugin = &plugin,
                                .everywhere = form->title != NULL,
                                .guarded = form->line == mpit_line,
                                .by_size = !form->line};
    if (!job->variables.count)
        return command_fail("the job did not list its variables, so its settings are unknown");
    if (form->dialect && form->dialect != dialect_of_library(&plugin))
        return command_fail("only %s reads that form, and the job ran on %s; use --format env",
                            form->dialect->library, plugin.library);
    if (comm && !(state.comm = comm_resolve(job, comm, &err)))
        return command_fail("%s", err.text);
    if (!comm && form->title)
        state.comm = comm_with_id(job, "world");

    struct buffer head = {0}, body = {0};
    bool made = final_state_make(&state);
    if (made && form->line) {
        FOR_EACH (setting, state)
            write_setting(&body, form, &state, setting);
        if (!form->title)
            write_ranges(&body, form, &state);
        write_other_comms(&body, form, &state);
        export_environment(&body, form, &state);
    } else if (made) {
        made = export_rules(&head, &body, &state, !comm, &err) == 0;
    }
    int status = made ? print(form, &state, &head, &body) : command_fail("%s", err.text);
    buffer_free(&head);
    buffer_free(&body);
    final_state_free(&state);
    return status;
}

static const struct export_form *find_form(const struct export_form *form, const char *name)
{
    while (form->name && !same(form->name, name))
        form++;
    return form->name ? form : NULL;
}

int log_export(const char *job, const char *format, const char *comm)
{
    const struct export_form *form = find_form(common_forms, format);
    if (!form && !(form = find_form(export_library_forms, format)))
        command_misused("--format takes " LOG_EXPORT_FORMATS);

    struct job_ref ref;
    struct report report = {0};
    struct mpit_error err;
    unsigned parts =
        PART_COUNTERS | PART_VARIABLES | PART_CHANGES | PART_WRITES | PART_CONTEXT | PART_NOTES;
    int status = job_find(&ref, job, &err) < 0 || job_read(&ref, &report, parts, &err) < 0
                     ? command_fail("%s", err.text)
                     : export(&report, form, comm);
    report_free(&report);
    return status;
}
