#include "probe/measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "model/value.h"
#include "util/base.h"
#include "vars/effect.h"
#include "vars/probe-protocol.h"
#include "vars/variable.h"

enum { WORKLOAD_RANKS = 2, MOST_BATCHES = 64 };

static void show_progress(const char *doing, size_t done, size_t all)
{
    if (isatty(STDERR_FILENO) && doing)
        fprintf(stderr, "\r%s: %zu of %zu variables\033[K", doing, done, all);
    else if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

/* A variable behind a shut gate is never read. */
static void open_gates(const struct probe *probe)
{
    for (const struct mpit_gate *row = probe->plugin.ops->gates; row && row->name; row++) {
        char value[VALUE_ROOM], env[ENV_NAME_ROOM];
        struct buffer text = {0};
        const struct variable *gate = variable_find(&probe->library, row->gate);
        if (!gate || !row->resting || !*row->resting ||
            value_parse(gate, row->open, value, NULL) < 0 ||
            !plugin_env_name(&probe->plugin, gate, 0, env))
            continue;
        value_for_environment(&text, gate, value);
        setenv(env, buffer_text(&text), 1);
        buffer_free(&text);
    }
}

/* One plain run, which shows that the command works and how long it takes. */
static int survey(struct probe *probe, struct measured *present, struct mpit_error *err)
{
    setenv(PROBE_SURVEY, "1", 1);
    int status = runner_run(&probe->runner, NULL, 0, 1, present, err);
    unsetenv(PROBE_SURVEY);
    if (!probe->timeout_is_fixed)
        probe->runner.timeout = 30 + 20 * probe->runner.seconds;
    return status;
}

/* The names to watch, as an array in a buffer. Refusals go straight into the result. */
static void choose(struct probe *probe, const struct measured *present, struct buffer *names)
{
    FOR_EACH (variable, probe->library.variables) {
        const struct measurement *in_job = measured_find(present, variable->name);
        bool read_only = same(variable->scope, "constant") || same(variable->scope, "readonly");
        if (!variable_matches(variable->name, probe->pattern) || variable->synonym_of ||
            read_only || variable->effect || (!in_job && !probe->own_program))
            continue;
        if (in_job && in_job->seen & SEEN_REFUSED)
            measured_set(&probe->seen, variable->name, SEEN_REFUSED);
        else if (probe->can_watch && !same(variable->type, "string"))
            buffer_add(names, &variable->name, sizeof variable->name);
    }
}

/* When a run fails, its variables get a run each, so that only the one to blame is lost. */
static void watch_one_by_one(struct probe *probe, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count && !runner_interrupted(); i++) {
        if (runner_run(&probe->runner, names + i, 1, 1, &probe->seen, NULL) < 0 &&
            !runner_interrupted())
            measured_set(&probe->seen, names[i], SEEN_CRASH);
    }
}

static int watch(struct probe *probe, const char *const *names, size_t count,
                 struct mpit_error *err)
{
    size_t batches = probe->own_program ? MOST_BATCHES : WORKLOAD_RANKS;
    for (size_t done = 0, offered; done < count && !runner_interrupted(); done += offered) {
        show_progress("watching", done, count);
        offered = LESSER(count - done, batches * PROBE_BATCH);
        if (runner_run(&probe->runner, names + done, offered, PROBE_BATCH, &probe->seen, NULL) <
            0) {
            offered = LESSER(offered, WORKLOAD_RANKS * (size_t)PROBE_BATCH);
            watch_one_by_one(probe, names + done, offered);
        } else if (probe->runner.batches_taken) {
            offered = LESSER(offered, probe->runner.batches_taken * PROBE_BATCH);
        } else {
            return FAIL(err,
                        "no rank of %s could be watched: it must call MPI_Init in a shared "
                        "MPI library, and see MPIT_HOME",
                        *probe->runner.command);
        }
    }
    return 0;
}

/* Whether only the lack of a trial keeps it from being live or new-comm, and no rule decides. */
static bool wants_trial(const struct probe *probe, const struct measurement *row)
{
    const struct variable *variable = variable_find(&probe->library, row->name);
    return variable && effect_measured(row->seen | SEEN_SAFE).effect >= MPIT_NEW_COMM &&
           effect_of(&probe->plugin, NULL, variable).effect < MPIT_NEW_COMM;
}

/* Every rank watches it this time, since one may read in MPI_Init what the others do not. */
static void try_changes(struct probe *probe)
{
    size_t all = 0, done = 0;
    FOR_EACH (row, probe->seen)
        all += wants_trial(probe, row);
    for (size_t i = 0; i < probe->seen.count && !runner_interrupted(); i++) {
        struct measurement row = probe->seen.rows[i];
        if (!wants_trial(probe, &row))
            continue;
        show_progress("changing", done++, all);
        setenv(PROBE_TRIAL, row.name, 1);
        int status = runner_run(&probe->runner, (const char *[]){row.name, row.name},
                                WORKLOAD_RANKS, 1, &probe->seen, NULL);
        if (!runner_interrupted())
            probe->seen.rows[i].seen |= status == 0 ? SEEN_SAFE : SEEN_HARM;
    }
    unsetenv(PROBE_TRIAL);
}

int probe_measure(struct probe *probe, struct mpit_error *err)
{
    struct measured present = {0};
    struct buffer names = {0};
    if (!probe->own_program)
        open_gates(probe);
    int status = survey(probe, &present, err);
    if (status == 0) {
        choose(probe, &present, &names);
        status =
            watch(probe, (const char *const *)(void *)names.data, names.size / sizeof(char *), err);
    }
    if (status == 0 && !probe->own_program)
        try_changes(probe);
    show_progress(NULL, 0, 0);
    measured_free(&present);
    buffer_free(&names);
    return runner_interrupted() ? FAIL(err, "interrupted") : status;
}
