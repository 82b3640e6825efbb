#include "tune/race.h"

#include <math.h>

#include "util/base.h"

#define LEAST_GAIN 0.02    /* of time, that is worth a change */
#define LARGE_GAIN 0.1     /* in the program's, that must be ruled out before giving up */
#define BEYOND_DOUBT 0.999 /* a run has many races, so a win short of this has to be repeated */
#define STAGE_CONFIDENCE 0.9
#define FAR_BEHIND 1.5   /* times the leader's, which takes no more proof than one stage */
#define STAGES_SHARE 0.6 /* of the time */

/* Eight pairs are the fewest that can reach RACE_CONFIDENCE. */
static const struct rounds {
    size_t first, most, final, growth, longest_final;
} of_calls = {4, 16, 32, 4, MOST_PAIRS}, of_launches = {1, 2, 8, 2, 16};

/* How much a time counts for in a comparison: that in the calls, and that in all. */
struct measure {
    double in_calls, overall;
};
/* If the first count gave the calls less than this much of their share in the batches, they come
 * in bursts. */
#define BURSTY 0.75

#define IN_CALLS ((struct measure){1, 0})
#define OVERALL ((struct measure){0, 1})

struct course {
    const struct race *race;
    const struct rounds *rounds;
    struct report batches; /* of all stages but finals */
    double seconds_left;
    bool stopped;
};

volatile sig_atomic_t race_interrupted;

static void interrupt(int number)
{
    race_interrupted = number;
}

void race_catch_signals(void)
{
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i],
                  &(struct sigaction){.sa_handler = interrupt, .sa_flags = (int)SA_RESETHAND},
                  NULL);
}

static double time_of(const struct batch *batch, struct measure measure)
{
    if (measure.in_calls > 0 && batch->calls <= 0)
        return 0;
    double per_call = batch->seconds / (double)GREATER(batch->calls, 1);
    return pow(per_call, measure.in_calls) * pow(batch->elapsed, measure.overall);
}

/* Pairs the two within each round, so that what drifts with time cancels. */
static struct estimate compare(const struct report *batches, size_t candidate, size_t reference,
                               struct measure measure, double confidence)
{
    double differences[MOST_PAIRS], times[2] = {0};
    size_t count = 0;
    FOR_EACH (batch, batches->batches) {
        if (batch > batches->batches.rows && batch->trial != batch[-1].trial)
            times[0] = times[1] = 0;
        if ((size_t)batch->candidate == candidate)
            times[0] = time_of(batch, measure);
        if ((size_t)batch->candidate == reference)
            times[1] = time_of(batch, measure);
        if (times[0] > 0 && times[1] > 0 && count < MOST_PAIRS) {
            differences[count++] = log(times[0] / times[1]);
            times[0] = times[1] = 0;
        }
    }
    return stats_shift(differences, count, confidence);
}

/* A call that a candidate does not suit runs without it, and must not earn it a win. */
static bool is_unsuited(const struct report *batches, size_t candidate)
{
    int64_t calls = 0, unsuited = 0;
    FOR_EACH (batch, batches->batches) {
        if ((size_t)batch->candidate == candidate) {
            calls += batch->calls;
            unsuited += batch->unsuited;
        }
    }
    return 2 * unsuited > calls;
}

static void run(struct course *course, struct stage *stage, double seconds, struct report *batches)
{
    stage->seconds = seconds;
    double took = seconds > 0 && !course->stopped
                      ? course->race->run(course->race->context, stage, batches)
                      : 0;
    course->stopped |= took < 0;
    course->seconds_left -= GREATER(took, 0);
}

/* Puts the challengers, which follow number 0, in order. Those with no time to show come last. */
static void rank(const struct course *course, struct stage *stage, size_t reference,
                 struct measure measure)
{
    double scores[TRIAL_CANDIDATES];
    for (size_t i = 1; i < stage->count; i++) {
        size_t entrant = stage->entrants[i], place = i;
        double score =
            compare(&course->batches, entrant, reference, measure, STAGE_CONFIDENCE).value;
        score = isnan(score) ? INFINITY : score + course->race->handicaps[entrant];
        for (; place > 1 && scores[place - 1] > score; place--) {
            scores[place] = scores[place - 1];
            stage->entrants[place] = stage->entrants[place - 1];
        }
        scores[place] = score;
        stage->entrants[place] = entrant;
    }
}

static void drop_unsuited(const struct course *course, struct stage *stage)
{
    size_t kept = 1;
    for (size_t i = 1; i < stage->count; i++) {
        if (!is_unsuited(&course->batches, stage->entrants[i]))
            stage->entrants[kept++] = stage->entrants[i];
    }
    stage->count = kept;
}

/* Keeps the better half of the challengers, less any that the leader has clearly beaten. */
static void thin_out(const struct course *course, struct stage *stage)
{
    /* The program's pace is what matters, but shows little of calls that are a small part of it.
     * With these weights, a gain that carries over to it in full scores as that in the calls. */
    double share = course->race->share;
    struct measure blend = {1 - share * share, share};
    rank(course, stage, 0, blend);
    rank(course, stage, stage->entrants[1], blend); /* a closer rival gives a finer measure */
    size_t kept = 2;
    for (size_t i = 2; i <= stage->count / 2; i++) {
        struct estimate behind = compare(&course->batches, stage->entrants[i], stage->entrants[1],
                                         blend, STAGE_CONFIDENCE);
        if (!(behind.low > LEAST_GAIN || behind.value > log(FAR_BEHIND)))
            stage->entrants[kept++] = stage->entrants[i];
    }
    stage->count = kept;
}

static bool saves(struct estimate estimate)
{
    return estimate.value <= log(1 - LEAST_GAIN);
}

/* The program must be proven faster: by enough in itself, or through calls that are. */
static enum race_verdict judge(const struct race_result *result)
{
    bool quicker_calls = result->in_calls.high < 0 && saves(result->in_calls);
    if (!isfinite(result->in_calls.high))
        return RACE_UNFINISHED;
    if (result->overall.high < 0 && (quicker_calls || saves(result->overall)))
        return RACE_FASTER;
    if (quicker_calls)
        return RACE_NO_PROGRESS;
    return result->in_calls.low > 0 ? RACE_SLOWER : RACE_NO_DIFFERENCE;
}

static bool is_open(const struct race_result *result)
{
    if (result->verdict == RACE_UNSUITED)
        return false;
    return result->verdict == RACE_UNFINISHED || saves(result->overall) ||
           (saves(result->in_calls) && result->overall.value < 0) ||
           result->overall.low < log(1 - LARGE_GAIN);
}

/* Where calls come in bursts, the usual batch lies within one, and so overstates their part in the
 * program. Its saving is then scaled to the share that the census found. */
static struct estimate in_whole_program(struct estimate overall, const struct report *batches,
                                        double share)
{
    double shares[MOST_PAIRS];
    size_t count = 0;
    FOR_EACH (batch, batches->batches) {
        if (!batch->candidate && batch->seconds > 0 && batch->elapsed > 0 && count < MOST_PAIRS)
            shares[count++] = log(batch->seconds / batch->elapsed);
    }
    double scale = share / exp(stats_shift(shares, count, STAGE_CONFIDENCE).value);
    double *figures[] = {&overall.value, &overall.low, &overall.high};
    for (size_t i = 0; scale < BURSTY && i < COUNT_OF(figures); i++) {
        if (isfinite(*figures[i]))
            *figures[i] = log1p(scale * expm1(*figures[i]));
    }
    return overall;
}

/* One that is promising but not proven, or was drowned in noise, is run again: afresh and longer.
 */
static struct race_result run_final(struct course *course, size_t challenger)
{
    const struct rounds *rounds = course->rounds;
    struct stage stage = {{0, challenger}, 2, rounds->final, .is_final = true};
    struct race_result result = {RACE_UNFINISHED, challenger, stats_shift(NULL, 0, 0),
                                 stats_shift(NULL, 0, 0)};
    for (bool open = true; open && stage.rounds <= rounds->longest_final;
         stage.rounds *= rounds->growth) {
        struct report batches = {0};
        run(course, &stage, course->seconds_left, &batches);
        struct race_result latest = {
            .challenger = challenger,
            .in_calls = compare(&batches, challenger, 0, IN_CALLS, RACE_CONFIDENCE),
            .overall = compare(&batches, challenger, 0, OVERALL, RACE_CONFIDENCE)};
        latest.verdict = is_unsuited(&batches, challenger) ? RACE_UNSUITED : judge(&latest);
        bool is_sure = compare(&batches, challenger, 0, OVERALL, BEYOND_DOUBT).high < 0;
        open = latest.verdict == RACE_FASTER ? !is_sure : is_open(&latest);
        if (course->race->launches)
            open = !course->race->one_final && latest.verdict == RACE_NO_DIFFERENCE &&
                   saves(latest.overall);
        latest.overall = in_whole_program(latest.overall, &batches, course->race->share);
        report_free(&batches);
        if (latest.in_calls.pairs <= result.in_calls.pairs && latest.verdict != RACE_UNSUITED)
            break;
        result = latest;
    }
    return result;
}

struct race_result race_run(const struct race *race)
{
    const struct rounds *rounds = race->launches ? &of_launches : &of_calls;
    struct course course = {.race = race, .rounds = rounds, .seconds_left = race->seconds};
    struct stage stage = {.count = race->candidates, .rounds = rounds->first};
    for (size_t i = 0; i < stage.count; i++)
        stage.entrants[i] = i;
    struct stage field = stage;
    for (bool needs_look = race->only_if_ahead; stage.count > 2 || needs_look;
         needs_look = false, stage.rounds = LESSER(2 * stage.rounds, rounds->most)) {
        run(&course, &stage, course.seconds_left - (1 - STAGES_SHARE) * race->seconds,
            &course.batches);
        drop_unsuited(&course, &stage);
        if (stage.count > 2)
            thin_out(&course, &stage);
    }
    struct race_result result = {RACE_UNSUITED, 0, stats_shift(NULL, 0, 0),
                                 stats_shift(NULL, 0, 0)};
    if (stage.count == 2 && race->only_if_ahead &&
        !saves(compare(&course.batches, stage.entrants[1], 0, OVERALL, STAGE_CONFIDENCE)))
        result.verdict = course.stopped ? RACE_UNFINISHED : RACE_NO_DIFFERENCE;
    else if (stage.count == 2)
        result = run_final(&course, stage.entrants[1]);

    /* The quickest in the calls may only have moved the wait, where another would have cut it. */
    if (result.verdict == RACE_NO_PROGRESS) {
        drop_unsuited(&course, &field);
        rank(&course, &field, 0, OVERALL);
        size_t other = field.entrants[1];
        bool is_ahead = saves(compare(&course.batches, other, 0, OVERALL, STAGE_CONFIDENCE));
        struct race_result second =
            other != result.challenger && is_ahead ? run_final(&course, other) : result;
        result = second.verdict == RACE_FASTER ? second : result;
    }
    report_free(&course.batches);
    return result;
}
