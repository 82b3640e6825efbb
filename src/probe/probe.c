#include "probe/probe.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "model/json.h"
#include "probe/measure.h"
#include "util/base.h"
#include "util/command.h"
#include "util/text-table.h"
#include "util/text.h"
#include "vars/effect.h"
#include "vars/inspect.h"
#include "vars/probe-protocol.h"
#include "vars/variable.h"
#include "vars/which-mpi.h"

static const struct probe_options *asked;
static struct buffer words; /* of char pointers: the command of each run */

static void add_word(const char *word)
{
    buffer_add(&words, &word, sizeof word);
}

static int use_workload(struct probe *probe, struct mpit_error *err)
{
    static char launcher[PATH_MAX], helper[PATH_MAX];
    const char *library = probe->library.jobs.rows->library_path;
    if (path_in_tree(helper, "lib/mpit/inspect", err) < 0 ||
        (!asked->launcher && which_launcher(launcher, library, &probe->plugin, err) < 0))
        return -1;
    add_word(text_or(asked->launcher, launcher));
    if (!asked->launcher && probe->plugin.ops->oversubscribe)
        add_word(probe->plugin.ops->oversubscribe);
    const char *const rest[] = {"-n", "2", helper, "workload", library, NULL};
    buffer_add(&words, rest, sizeof rest);
    unsetenv("LD_PRELOAD");
    return 0;
}

static int use_program(struct probe *probe, char **command, struct mpit_error *err)
{
    char watcher[PATH_MAX];
    if (path_in_tree(watcher, "lib/mpit/watcher.so", err) < 0)
        return -1;
    add_word("env");
    add_word(report_printf(&probe->library, "LD_PRELOAD=%s", watcher));
    do
        add_word(*command);
    while (*command++);
    return 0;
}

static int check_watchpoints(struct probe *probe, struct mpit_error *err)
{
    static int anything;
    int fd = probe_watchpoint(&anything, sizeof anything);
    probe->can_watch = fd >= 0;
    if (fd >= 0)
        return close(fd);
    return FAIL(err,
                "the kernel gives no hardware watchpoints (%s), so only MPI_T's refusals can be "
                "measured; they need kernel.perf_event_paranoid at 2 or less, and perf_event_open "
                "allowed in a container",
                strerror(errno));
}

static int choose_pattern(struct probe *probe, const char *typed, struct mpit_error *err)
{
    probe->pattern = text_or(typed, "*");
    if (!strpbrk(probe->pattern, "*?[")) {
        const struct variable *named =
            variable_resolve(&probe->library, &probe->plugin, typed, err);
        probe->pattern = named ? named->name : report_printf(&probe->library, "*%s*", typed);
    } else {
        error_set(err, "no variable of %s matches '%s'", probe->plugin.library, probe->pattern);
    }
    FOR_EACH (variable, probe->library.variables) {
        if (variable_matches(variable->name, probe->pattern))
            return 0;
    }
    return -1;
}

static int prepare(struct probe *probe, const char *pattern, char **command, struct mpit_error *err)
{
    char library[PATH_MAX];
    probe->own_program = command != NULL;
    if (command && !asked->mpi && !which_mpi_of_command(library, command))
        return FAIL(err, "cannot tell which MPI library that command uses; name it with --mpi");
    if (((!command || asked->mpi) && which_mpi(library, asked->mpi, err) < 0) ||
        inspect_library(&probe->library, library, NULL, err) < 0)
        return -1;
    probe->plugin = plugin_find(probe->library.jobs.rows->library_text);
    if (choose_pattern(probe, pattern, err) < 0 ||
        (command ? use_program(probe, command, err) : use_workload(probe, err)) < 0)
        return -1;
    probe->runner.command = (char **)(void *)words.data;
    return words.failed ? FAIL(err, "out of memory") : runner_open(&probe->runner, err);
}

/* A read that one program made still happened when another does not make it. A user's program
 * adds to all that is known; the workload tries its writes afresh. */
static int keep(struct probe *probe, char path[PATH_MAX], struct mpit_error *err)
{
    const unsigned reads = SEEN_INIT | SEEN_COMM | SEEN_OBJECTS | SEEN_CALLS | SEEN_FINALIZE;
    const struct job *job = probe->library.jobs.rows;
    struct measured own = {0}, known = {0};
    if (asked->output && !text_copy(path, PATH_MAX, asked->output))
        return FAIL(err, "the path %.200s... is too long", asked->output);
    if (!asked->output && measured_own_path(path, &probe->plugin, job, err) < 0)
        return -1;
    if (!asked->output)
        measured_read(&own, path, job);
    if (probe->own_program && !asked->output)
        measured_load(&known, &probe->plugin, job);
    FOR_EACH (row, probe->seen) {
        const struct measurement *old =
            measured_find(probe->own_program ? &known : &own, row->name);
        row->seen |= !old ? 0 : probe->own_program ? old->seen : old->seen & reads;
        measured_set(&own, row->name, row->seen);
    }
    int status = measured_write(&own, path, &probe->plugin, job, err);
    measured_free(&own);
    measured_free(&known);
    return status;
}

static void report(const struct probe *probe, const char *path, double seconds)
{
    struct text_table table = {0};
    json_t *array = json_array();
    size_t disputed = 0;
    text_table_columns(&table, "NAME|SEEN|EFFECT|EVIDENCE");
    FOR_EACH (row, probe->seen) {
        const struct variable *variable = variable_find(&probe->library, row->name);
        struct known_effect rule = effect_of(&probe->plugin, NULL, variable);
        struct known_effect found = effect_of(&probe->plugin, &probe->seen, variable);
        bool against = same(rule.evidence, "rule") && effect_contradicted(rule.effect, row->seen);
        struct buffer seen = {0};
        seen_describe(&seen, row->seen);
        disputed += against;
        json_array_append_new(array, json_pack("{so so so so sb}", "name", json_text(row->name),
                                               "seen", json_text(seen.data), "effect",
                                               json_text(effect_name(found.effect)), "evidence",
                                               json_text(found.evidence), "against_rule", against));
        text_table_cell(&table, row->name);
        text_table_cell(&table, seen.data);
        text_table_cell(&table, effect_name(found.effect));
        text_table_cellf(&table, "%s%s", text_or(found.evidence, "-"),
                         against ? ", but this speaks against the rule" : "");
        buffer_free(&seen);
    }
    text_table_end_columns(&table);
    text_table_gap(&table);
    if (probe->seen.count)
        text_table_line(&table, STYLE_PLAIN,
                        "measured %zu variables of %s %s in %s, %zu against a rule; kept in %s",
                        probe->seen.count, probe->plugin.library, probe->plugin.version,
                        text_duration(seconds).s, disputed, path);
    else
        text_table_line(&table, STYLE_PLAIN,
                        "nothing to measure: those variables are read-only, "
                        "strings, or not in use in a job");
    if (asked->json)
        json_print(json_incref(array), false);
    else
        text_table_print(&table, stdout);
    json_decref(array);
    text_table_free(&table);
}

int probe_library(const struct probe_options *options)
{
    static struct probe probe;
    struct mpit_error err;
    char path[PATH_MAX] = "";
    int64_t started = clock_ns();
    asked = options;
    probe.timeout_is_fixed = asked->timeout > 0;
    probe.runner.timeout = asked->timeout > 0 ? asked->timeout : asked->command ? 3600 : 120;
    if (prepare(&probe, asked->pattern, asked->command, &err) < 0)
        return command_fail("%s", err.text);
    if (check_watchpoints(&probe, &err) < 0)
        command_fail("%s", err.text);
    bool whole = probe_measure(&probe, &err) == 0;
    runner_close(&probe.runner);
    if (!whole)
        command_fail("%s", err.text);
    if (probe.seen.count && keep(&probe, path, &err) < 0)
        return command_fail("%s", err.text);
    if (!probe.seen.count && !(whole && probe.can_watch))
        return EXIT_FAILED;
    report(&probe, path, seconds_of(clock_ns() - started));
    return whole && probe.can_watch ? EXIT_DONE : EXIT_UNSETTLED;
}
