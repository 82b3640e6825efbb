/* Tuning one job, from finding it to the report. */
#include <errno.h>
#include <stdio.h>

#include "model/call.h"
#include "net/local.h"
#include "tune/tune.h"
#include "util/base.h"
#include "util/command.h"
#include "vars/variable.h"

#define WINDOW_SHARE 0.005 /* of the budget, for a first look at the job */
#define LEAST_WINDOW 0.04
#define LONGEST_WINDOW 2.0
#define LONGEST_REST 64.0

static int check_library(const struct tuner *tuner, struct mpit_error *err)
{
    bool any = false;
    for (enum collective each = 0; each < COLLECTIVE_NONBLOCKING; each++) {
        bool named = tuner->named >> each & 1;
        bool found = (named || !any) && variable_for_algorithm(&tuner->job, &tuner->plugin, each);
        if (named && !found)
            return FAIL(err,
                        "%s has no algorithm for %s that can be switched in a running job; "
                        "mpit-vars '*%s*' shows what can be set at launch",
                        tuner->plugin.library, collective_name(each), collective_name(each));
        any |= found;
    }
    return any ? 0
               : FAIL(err,
                      "none of the algorithms of %s can be switched in a running job; mpit-tune "
                      "--relaunch tries what can be set at launch",
                      tuner->plugin.library);
}

/* The daemon's answer to a trial that would change nothing says whether the job can have any. */
static int check_job(struct tuner *tuner, struct mpit_error *err)
{
    struct report reply = {0};
    const char *comm = text_or(tuner->comm, "world");
    FOR_EACH (each, tuner->job.comms) {
        if (tuner->comm && same(each->name, tuner->comm) && each->switchable)
            comm = each->id;
    }
    struct trial nothing = {.candidates = 1, .batch_calls = 1, .batches = 1, .seconds = 1};
    struct request request = {.verb = VERB_TRY,
                              .comm = comm,
                              .timeout = tuner->budget,
                              .dry_run = true,
                              .trial = &nothing};
    const struct change *change = daemon_change(tuner->ref.id, &request, &reply);
    int status = dry_run_passed(&reply) ? 0 : FAIL(err, "%s", change_reason(change));
    report_free(&reply);
    return status;
}

static int open_job(struct tuner *tuner, const char *typed, struct mpit_error *err)
{
    char lock[64];
    if (job_await(&tuner->ref, typed, err) < 0)
        return -1;
    if (!tune_read(tuner, &tuner->job, PART_VARIABLES | PART_COUNTERS))
        return FAIL(err, "job %s is not running; mpit-run --tune starts a job and tunes it",
                    tuner->ref.id);
    tuner->plugin = plugin_find(tuner->job.jobs.rows->library_text);
    snprintf(lock, sizeof lock, "mpit-tune.%s", tuner->ref.id);
    if (local_listen(lock) < 0 && errno == EADDRINUSE)
        return FAIL(err,
                    "another mpit-tune is at work on job %s, and each would spoil the other's "
                    "timings; wait for it",
                    tuner->ref.id);
    return check_library(tuner, err) < 0 ? -1 : check_job(tuner, err);
}

/* Each has a part of the time by its cost, but at least an even one. Most need far less. */
static void tune_targets(struct tuner *tuner, size_t first)
{
    for (size_t i = first; i < tuner->targets.count && tune_seconds_left(tuner) > 0; i++) {
        struct target *target = &tuner->targets.rows[i];
        double rest = 0;
        for (size_t later = i; later < tuner->targets.count; later++)
            rest += tuner->targets.rows[later].share;
        tune_target(tuner, target,
                    tune_seconds_left(tuner) * (rest > 0 ? target->share / rest : 1));
    }
}

/* Looks ever longer until it sees calls. One that follows the job goes on looking, for what a later
 * phase may bring; its rests, and its waits for a first call, are not part of the budget. */
static void tune(struct tuner *tuner)
{
    double window = LESSER(GREATER(WINDOW_SHARE * tuner->budget, LEAST_WINDOW), LONGEST_WINDOW);
    for (double rest = window; tune_seconds_left(tuner) > 0;) {
        size_t known = tuner->targets.count;
        int64_t looked = clock_ns();
        bool saw_calls = tune_find_targets(tuner, window);
        tune_targets(tuner, known);
        bool found = tuner->targets.count > known;
        if (!tuner->follow && (found || (saw_calls && (!tuner->named || window >= LONGEST_WINDOW))))
            return;
        window = found ? window : LESSER(2 * window, LONGEST_WINDOW);
        if (!tuner->follow)
            continue;
        int64_t free_from = saw_calls ? clock_ns() : looked;
        rest = found ? window : LESSER(2 * rest, LONGEST_REST);
        tune_pause(saw_calls && tune_seconds_left(tuner) > 0 ? rest : 0);
        tuner->deadline += clock_ns() - free_from;
    }
}

/* Why the daemon let no candidate through, for any target; or NULL. */
static const char *common_refusal(const struct tuner *tuner)
{
    FOR_EACH (target, tuner->targets) {
        if (!target->raced || target->candidates || !target->problem)
            return NULL;
    }
    return tuner->targets.count ? tuner->targets.rows->problem : NULL;
}

/* A wait for requests counts as point-to-point unless the job makes nonblocking collectives. */
static void note_point_to_point(struct tuner *tuner)
{
    struct report now = {0};
    double in_pairs = 0, waiting = 0, all = 0;
    bool has_nonblocking = false;
    const struct report *job =
        job_read(&tuner->ref, &now, PART_COUNTERS, NULL) == 0 ? &now : &tuner->job;
    FOR_EACH (call, job->calls) {
        enum call_id id = call_named(call->name);
        double seconds = call->seconds > 0 ? call->seconds : 0;
        in_pairs += call_types[id].has_peer ? seconds : 0;
        waiting += call_only_waits(id) && !call_types[id].has_peer ? seconds : 0;
        has_nonblocking |= call_types[id].is_collective && starts_with(call->name, "MPI_I");
        all += seconds;
    }
    in_pairs += has_nonblocking ? 0 : waiting;
    if (in_pairs > all / 2)
        report_note_once(&tuner->told, "point-to-point",
                         "%s of the time in MPI is in point-to-point calls, whose settings count "
                         "only at launch; mpit-tune --relaunch tries those",
                         text_percent(in_pairs / all).s);
    report_free(&now);
}

static int conclude(struct tuner *tuner)
{
    note_point_to_point(tuner);
    bool cut_short = !tuner->follow && (race_interrupted || tuner->job_is_gone),
         unsettled = cut_short;
    if (cut_short)
        report_note_once(&tuner->told, "tune", "%s",
                         tuner->job_is_gone ? "the job ended first, or its mpitd did"
                                            : "interrupted");
    else if (!tuner->targets.count)
        report_note_once(
            &tuner->told, "tune", "nothing to tune: %s",
            tuner->named || tuner->comm || !sizes_are_all(tuner->sizes)
                ? "none of the calls that were asked for was seen"
                : "no blocking collective that may be tuned was seen to take 1% of the time");
    FOR_EACH (target, tuner->targets) {
        unsettled |= target->result.verdict == RACE_UNFINISHED ||
                     (target->result.verdict == RACE_FASTER && target->problem);
    }
    return unsettled ? EXIT_UNSETTLED : EXIT_DONE;
}

int tune_job(struct tuner *tuner, const char *job, bool json)
{
    struct mpit_error err;
    tuner->started = clock_ns();
    tuner->deadline = tuner->started + (int64_t)(tuner->budget * 1e9);
    if (open_job(tuner, job, &err) < 0)
        return command_fail("%s", err.text);

    race_catch_signals();
    tune(tuner);
    tune_show_progress(tuner, NULL, NULL);
    if (common_refusal(tuner))
        return command_fail("no candidate can be tried: %s", common_refusal(tuner));
    int status = conclude(tuner);
    tune_print(tuner, json);
    return status;
}
