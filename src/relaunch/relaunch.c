/* mpit-tune --relaunch, from the first run to the result. */
#include "relaunch/relaunch.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/warn.h"
#include "launch/batch.h"
#include "tune/launch-winners.h"

#define BATCH_MARGIN 30.0 /* seconds of an allocation that are kept for ending and reporting */

enum { SHOWN_LINES = 12 };

double relaunch_seconds_left(const struct relaunch *relaunch)
{
    return race_interrupted ? 0 : GREATER(seconds_of(relaunch->deadline - clock_ns()), 0);
}

/* The runs get a home of their own, inside the user's since other hosts may have to share it. */
static int prepare(struct relaunch *relaunch, struct mpit_error *err)
{
    char input[PATH_MAX];
    struct stat file;
    struct buffer names = {0};
    if (path_in_home(relaunch->folder, "", err) < 0 ||
        path_make_directory(relaunch->folder, err) < 0 ||
        path_in_home(relaunch->folder, "relaunch-XXXXXX", err) < 0)
        return -1;
    if (!mkdtemp(relaunch->folder))
        return FAIL(err, "cannot create %s: %s", relaunch->folder, strerror(errno));
    setenv("MPIT_HOME", relaunch->folder, 1);
    setenv("MPIT_SITE_DIR", "", 1);
    buffer_printf(&names, "%s", text_or(getenv("MPIT_RECORD"), ""));
    FOR_EACH (typed, relaunch->varied)
        buffer_printf(&names, "%s%.*s", names.size ? "," : "", (int)strcspn(*typed, "="), *typed);
    if (names.size)
        setenv("MPIT_RECORD", names.data, 1);
    buffer_free(&names);

    if (fstat(STDIN_FILENO, &file) == 0 && S_ISREG(file.st_mode)) {
        relaunch->input = report_text(&relaunch->text, text_or(realpath("/dev/stdin", input), "-"));
        relaunch->input_from = lseek(STDIN_FILENO, 0, SEEK_CUR);
    }
    client_is_interactive = true; /* a job that has just ended is no cause for a warning */
    return 0;
}

static int watch_first_run(struct relaunch *relaunch, struct mpit_error *err)
{
    const struct run *first = &relaunch->first;
    relaunch_show_progress(relaunch, "watching a first run");
    relaunch_run_first(relaunch);
    relaunch_show_progress(relaunch, NULL);
    if (first->outcome == RUN_STOPPED)
        return FAIL(
            err, "%s",
            race_interrupted ? "interrupted"
            : relaunch->each > 0
                ? "the budget ran out before the first run's work was steady; give a larger "
                  "--budget"
                : "the budget ran out before a whole run ended; give a larger --budget, or "
                  "end each run early with --each");
    if (first->outcome == RUN_FAILED) {
        struct buffer output = {0};
        relaunch_output(&output, relaunch, SHOWN_LINES);
        for (char *at = output.data, *line; (line = strsep(&at, "\n"));)
            command_fail("> %s", line);
        buffer_free(&output);
        return FAIL(err, "the launch as it was given %s, so nothing was tuned", first->why.text);
    }
    if (!first->rows.jobs.count)
        return FAIL(err, "the command started no MPI job that could be watched; see whether "
                         "mpit-run and mpit-report work with it");
    FOR_EACH (finding, first->rows.findings) {
        if (same(finding->kind, "wrong-launcher"))
            return FAIL(err, "%s, so nothing was tuned. Fix: %s", finding->title, finding->fix);
    }
    relaunch->plugin = plugin_find(first->rows.jobs.rows->library_text);
    return 0;
}

static void time_whole_runs(struct relaunch *relaunch, const char *why)
{
    relaunch->each = 0;
    relaunch_show_progress(relaunch, NULL);
    report_note(&relaunch->text, "whole-runs", "%s, so whole runs are timed", why);
    command_fail("%s, so whole runs are timed", why);
}

static int tune(struct relaunch *relaunch, struct mpit_error *err)
{
    if (watch_first_run(relaunch, err) < 0 || relaunch_list_candidates(relaunch, err) < 0)
        return -1;
    if (relaunch->each > 0 && relaunch->first.outcome == RUN_ENDED)
        time_whole_runs(relaunch, "the first run ended before its calls had a steady pace");
    relaunch_print_plan(relaunch);
    int status = relaunch->dry_run ? 0 : relaunch_search(relaunch, err);
    if (status <= 0)
        return status;
    time_whole_runs(relaunch, "the calls of two runs did not line up");
    return watch_first_run(relaunch, err) < 0 ? -1 : relaunch_search(relaunch, err);
}

static void keep_winners(struct relaunch *relaunch)
{
    struct report own = {0};
    struct mpit_error err;
    relaunch_remedies(relaunch, relaunch->winners, &own);
    if (launch_winners_keep(&relaunch->first.rows, &own, &err) < 0)
        report_note(&relaunch->text, "not-kept", "mpit-run --tuned will not have this: %s",
                    err.text);
    report_free(&own);
}

int relaunch_tune(struct relaunch *relaunch)
{
    char home[PATH_MAX];
    struct mpit_error err;
    double allocated = batch_end() - clock_wall() - BATCH_MARGIN;
    if (allocated > 0 && allocated < relaunch->budget)
        relaunch->budget = allocated;
    relaunch->started = clock_ns();
    relaunch->deadline = relaunch->started + (int64_t)(relaunch->budget * 1e9);
    race_catch_signals();
    if (path_in_home(home, NULL, &err) < 0 || prepare(relaunch, &err) < 0)
        return command_fail("%s", err.text);
    command_fail("this runs your program %s, in this folder%s; its output is not shown",
                 relaunch->dry_run ? "once, to make the plan" : "many times",
                 relaunch->each > 0 ? ", and ends it early" : "");

    int status = tune(relaunch, &err);
    relaunch_show_progress(relaunch, NULL);
    path_remove_tree(relaunch->folder);
    setenv("MPIT_HOME", home, 1);
    if (status < 0)
        return command_fail("%s", err.text), race_interrupted ? EXIT_UNSETTLED : EXIT_FAILED;
    if (relaunch->winners && !relaunch->control)
        keep_winners(relaunch);
    if (relaunch->is_unfinished)
        report_note(
            &relaunch->text, "tune", "%s",
            race_interrupted
                ? "interrupted"
                : "the budget ran out; give a larger --budget, or shorter runs with --each");
    if (!relaunch->dry_run || relaunch->json)
        relaunch_print(relaunch);
    return relaunch->is_unfinished ? EXIT_UNSETTLED : EXIT_DONE;
}
