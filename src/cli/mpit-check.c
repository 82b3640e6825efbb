/* mpit-check: what an MPI library would silently get wrong in a settings or rules file. */
#include "model/json.h"
#include "settings/check.h"
#include "settings/library-names.h"
#include "util/base.h"
#include "util/command.h"
#include "util/encoding.h"
#include "util/text-table.h"
#include "util/text.h"
#include "vars/inspect.h"
#include "vars/which-mpi.h"

#define FORMS "mca, tune, mpich, script, options, lua, tcl, docker, hints, mpit or rules"

static enum settings_form form_named(const char *name)
{
    for (const struct library_form *each = library_forms; each->name; each++) {
        if (same(each->name, name))
            return each->form;
    }
    static const char *const names[] = {
        [FORM_MPIT] = "mpit",       [FORM_HINTS] = "hints", [FORM_SCRIPT] = "script",
        [FORM_OPTIONS] = "options", [FORM_LUA] = "lua",     [FORM_TCL] = "tcl",
        [FORM_DOCKER] = "docker"};
    for (size_t form = 0; name && form < COUNT_OF(names); form++) {
        if (same(names[form], name))
            return (enum settings_form)form;
    }
    if (name && !same(name, "rules"))
        command_misused("--as takes " FORMS ", not '%s'", name);
    return FORM_UNTOLD;
}

static bool looks_like_rules(const struct buffer *bytes)
{
    struct buffer lines = {0};
    encoding_to_lines(&lines, buffer_text(bytes), bytes->size);
    bool like = check_looks_like_rules(buffer_text(&lines));
    buffer_free(&lines);
    return like;
}

static void check_file(struct check *check, const char *path, const char *as)
{
    struct buffer bytes = {0};
    struct mpit_error err;
    check->path = path;
    if (settings_file_load(&bytes, path, &err) < 0)
        check_add(check, 0, "unreadable", "%s", err.text);
    else if (as ? same(as, "rules") : looks_like_rules(&bytes))
        check_rules(check, &bytes);
    else
        check_settings(check, form_named(as), &bytes);
    buffer_free(&bytes);
}

static bool is_finding(const struct problem *problem)
{
    return !same(problem->kind, CHECK_UNCHECKED);
}

static void print_json(const struct check *check)
{
    json_t *findings = json_array(), *unchecked = json_array();
    FOR_EACH (problem, *check) {
        json_array_append_new(
            is_finding(problem) ? findings : unchecked,
            json_pack("{so so ss so}", "file", json_text(problem->path), "line",
                      problem->line ? json_integer((json_int_t)problem->line) : json_null(), "kind",
                      problem->kind, "message", json_text(problem->text)));
    }
    json_print(json_pack("{so so so so s{sI sI sI}}", "library", json_text(check->plugin->library),
                         "version", json_text(check->plugin->version), "findings", findings,
                         "unchecked", unchecked, "settings", "fine",
                         (json_int_t)check->counts[STANDS_FINE], "with_finding",
                         (json_int_t)check->counts[STANDS_FOUND], "unchecked",
                         (json_int_t)check->counts[STANDS_UNCHECKED]),
               false);
}

static void print_text(const struct check *check, size_t findings)
{
    struct text_table table = {0};
    FOR_EACH (problem, *check) {
        text_table_line(&table, is_finding(problem) ? STYLE_WARNING : STYLE_PLAIN,
                        "%s%s%s: %s [%s]", problem->path, problem->line ? ":" : "",
                        problem->line ? text_number((int64_t)problem->line).s : "", problem->text,
                        problem->kind);
    }
    text_table_line(
        &table, STYLE_PLAIN,
        "%s finding%s for %s %s; settings: %zu fine, %zu with a finding, %zu unchecked%s",
        findings ? text_number((int64_t)findings).s : "no", findings == 1 ? "" : "s",
        check->plugin->library, check->plugin->version, check->counts[STANDS_FINE],
        check->counts[STANDS_FOUND], check->counts[STANDS_UNCHECKED],
        findings < check->count && !check->counts[STANDS_UNCHECKED]
            ? "; other things were not checked, as listed"
            : "");
    text_table_print(&table, stdout);
}

int main(int argc, char **argv)
{
    const char *mpi = NULL, *as = NULL;
    bool json = false;
    const struct command command = {
        .name = "mpit-check",
        .usage = "FILE... [OPTION]...",
        .summary = "Find what an MPI library would silently get wrong in settings files, job "
                   "scripts and rules files.",
        .flags =
            (const struct flag[]){
                {"mpi", 'm', "PATH", "check for this prefix or library", .value = &mpi},
                {"as", 'a', "FORM", "take the files for " FORMS, .value = &as},
                {"json", .help = "report as JSON", .given = &json},
                {0},
            },
        .examples = "mpit-check ~/.openmpi/mca-params.conf\n"
                    "mpit-check job.sh bcast.rules --mpi /opt/openmpi-5",
    };
    int first = command_parse(&command, argc, argv);
    if (first == argc)
        command_misused("give the files to check");
    form_named(as);

    char path[PATH_MAX];
    struct report library = {0};
    struct mpit_error err;
    if (which_mpi(path, mpi, &err) < 0 || inspect_library(&library, path, NULL, &err) < 0) {
        report_free(&library);
        return command_fail("%s", err.text);
    }
    struct plugin plugin = plugin_find(library.jobs.rows->library_text);
    struct check check = {.library = &library, .plugin = &plugin, .library_path = path};
    for (int i = first; i < argc; i++)
        check_file(&check, argv[i], as);

    size_t findings = 0;
    FOR_EACH (problem, check)
        findings += is_finding(problem);
    int status = findings ? EXIT_FAILED : EXIT_DONE;
    if (check.text.failed)
        status = command_fail("out of memory");
    else if (json)
        print_json(&check);
    else
        print_text(&check, findings);
    check_free(&check);
    report_free(&library);
    return status;
}
