/* mpit-tune's dealings with the job's daemon. */
#include "client/ask.h"
#include "tune/tune.h"
#include "util/base.h"

#define AGREEMENT_TIMEOUT 2.0 /* beyond a few of the communicator's calls */
#define START_SECONDS 0.02    /* allowed for each sibling that has yet to start */
#define LEAST_POLL 0.004
#define LONGEST_POLL 0.25

double tune_seconds_left(const struct tuner *tuner)
{
    return race_interrupted || tuner->job_is_gone
               ? 0
               : GREATER(seconds_of(tuner->deadline - clock_ns()), 0);
}

void tune_pause(double seconds)
{
    if (!race_interrupted && seconds > 0)
        sleep_ns((int64_t)(seconds * 1e9));
}

bool tune_read(struct tuner *tuner, struct report *report, unsigned parts)
{
    tuner->job_is_gone |=
        job_read(&tuner->ref, report, parts, NULL) < 0 || report->jobs.rows[0].state != JOB_RUNNING;
    return !tuner->job_is_gone;
}

/* Gives the trial's id, or 0. */
static int64_t start(struct tuner *tuner, const char *comm, double timeout, struct request request,
                     struct mpit_error *err)
{
    struct report reply = {0};
    request.verb = VERB_TRY;
    request.comm = comm;
    request.timeout = timeout;
    const struct change *change = daemon_change(tuner->ref.id, &request, &reply);
    int64_t id = change->outcome == OUTCOME_APPLIED ? change->id : 0;
    if (!id)
        error_set(err, "%s", change_reason(change));
    report_free(&reply);
    return id;
}

static bool is_running(const struct report *seen, int64_t id)
{
    FOR_EACH (trial, seen->trials) {
        if (trial->id == id)
            return !trial->over;
    }
    return false;
}

/* A trial would end by itself. One that changes nothing, and takes its place, ends it sooner. */
static void stop(struct tuner *tuner, const char *comm)
{
    struct trial nothing = {.candidates = 1, .batch_calls = 1, .batches = 1, .seconds = 1e-3};
    start(tuner, comm, 0.25, (struct request){.trial = &nothing}, NULL);
}

/* Each look takes a core from the job, so the first comes when the trial should be over. */
static void await_end(struct tuner *tuner, int64_t id, double expected, double longest,
                      struct report *seen)
{
    int64_t began = clock_ns();
    for (double pause = expected;;) {
        tune_pause(
            LESSER(GREATER(pause, LEAST_POLL), LESSER(LONGEST_POLL, tune_seconds_left(tuner))));
        report_free(seen);
        double waited = seconds_of(clock_ns() - began);
        if (!tune_read(tuner, seen, PART_TRIALS) || !is_running(seen, id) || waited > longest ||
            tune_seconds_left(tuner) <= 0)
            return;
        pause = GREATER(expected - waited, waited / 8);
    }
}

static void merge_batches(const struct report *seen, const int64_t *ids, size_t count,
                          struct report *out)
{
    const struct batch *firsts[MOST_SIBLINGS] = {0},
                       *end = seen->batches.rows + seen->batches.count;
    for (size_t i = 0; i < count; i++) {
        for (firsts[i] = seen->batches.rows; firsts[i] < end && firsts[i]->trial != ids[i];)
            firsts[i]++;
        if (firsts[i] == end)
            return;
    }
    for (const struct batch *batch = firsts[0]; batch && batch < end && batch->trial == ids[0];
         batch++) {
        struct batch merged = *batch;
        size_t joined = 1;
        for (; joined < count; joined++) {
            int64_t ahead =
                batch->number - firsts[joined]->number; /* a trial's batches are consecutive */
            if (ahead < 0 || ahead >= end - firsts[joined] ||
                firsts[joined][ahead].trial != ids[joined])
                break;
            merged.seconds = GREATER(merged.seconds, firsts[joined][ahead].seconds);
            merged.elapsed = GREATER(merged.elapsed, firsts[joined][ahead].elapsed);
            merged.unsuited = GREATER(merged.unsuited, firsts[joined][ahead].unsuited);
        }
        if (joined == count)
            *REPORT_ADD(out, batches) = merged;
    }
}

int tune_trial(struct tuner *tuner, const struct group *group, struct report *question,
               struct report *out, struct mpit_error *err)
{
    struct trial *terms = question->trials.rows, asked = *terms;
    double batch_seconds = (double)asked.batch_calls * group->interval;
    double expected = LESSER((double)asked.batches * batch_seconds, asked.seconds);
    struct request request = {.settings = settings_in(question), .trial = terms};
    int64_t ids[MOST_SIBLINGS] = {0};
    size_t started = 0;
    for (; started < group->count; started++) {
        size_t later = group->count - 1 - started; /* it must outlast them */
        terms->seconds = asked.seconds + START_SECONDS * (double)later;
        terms->batches = later ? TRIAL_BATCHES : asked.batches;
        double timeout = LESSER(AGREEMENT_TIMEOUT + 4 * group->interval, tune_seconds_left(tuner));
        if (timeout <= 0)
            error_set(err, "time ran out");
        if (timeout <= 0 ||
            !(ids[started] = start(tuner, group->ids[started], timeout, request, err)))
            break;
    }
    *terms = asked;

    struct report seen = {0};
    bool all_started = started == group->count;
    if (all_started)
        await_end(tuner, ids[started - 1], expected, asked.seconds + 2 * batch_seconds + 1, &seen);
    else
        tune_read(tuner, &seen, PART_TRIALS);
    for (size_t i = 0; i < started; i++) {
        if (is_running(&seen, ids[i]))
            stop(tuner, group->ids[i]);
    }
    if (all_started && seen.batches.count)
        merge_batches(&seen, ids, started, out);
    FOR_EACH (cost, seen.costs) {
        if (cost->trial == ids[0])
            report_add_copy(out, TABLE_costs, cost);
    }
    report_free(&seen);
    return tuner->job_is_gone ? FAIL(err, "the job ended") : all_started ? 0 : -1;
}
