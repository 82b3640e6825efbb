/* The races: for a first winner, for each further one on top of it, for the whole against the
 * original, and for the user's settings that seem to do nothing. */
#include <math.h>

#include "model/schedule.h"
#include "relaunch/relaunch.h"
#include "util/base.h"
#include "vars/job-settings.h"

#define PROMISING 0.02 /* of time saved in the stages, for a candidate to be tried again */
#define HIDES_OTHERS                                                                               \
    0.33 /* of time saved by a winner, beside which other gains may not have shown */
#define CLEARLY_SLOWER 0.5 /* of time lost in one round, or shared among several */
/* A share of its gain, by which a removal is favoured over a finding's fix, and that over others.
 */
#define SIMPLER_BONUS 0.2

enum { MOST_BASE_FAILURES = 2 };

struct arena {
    struct relaunch *relaunch;
    uint64_t base, sets[TRIAL_CANDIDATES]; /* each entrant is the base and its set */
    bool failed[TRIAL_CANDIDATES];
    size_t count;
    uint64_t rounds;
};

struct search {
    struct arena arena;
    struct race race;
    int base_failures;
    bool is_out_of_line;
    struct mpit_error *err;
};

/* NULL for a set of several, or of none. */
static struct candidate *only_one(struct relaunch *relaunch, uint64_t set)
{
    return __builtin_popcountll(set) == 1 ? &relaunch->candidates.rows[__builtin_ctzll(set)] : NULL;
}

static double usual_ratio(const struct candidate *candidate)
{
    return candidate->rounds ? exp(candidate->log_sum / candidate->rounds) : NAN;
}

/* Why the run shows that the candidate can have done nothing; or NULL. */
static const char *why_idle(struct relaunch *relaunch, const struct candidate *candidate,
                            const struct report *job)
{
    const char *why = NULL;
    for (size_t i = 0; i < candidate->count; i++) {
        const struct remedy *remedy = &relaunch->text.remedies.rows[candidate->first + i];
        const struct env_variable *row = job_environment_row(job, remedy->name);
        if (row && row->value && !row->by_launcher && !same(row->value, remedy->value) &&
            !row->ranks)
            return report_printf(&relaunch->text, "the ranks still had %s=%s", row->name,
                                 row->value);
        if (!row || remedy->action != REMEDY_SET ||
            (row->use != USE_UNREAD && row->use != USE_UNUSED))
            return NULL;
        why = report_printf(&relaunch->text, "%s was %s%s%s", row->name,
                            row->use == USE_UNREAD ? "never read" : "read, but not used",
                            row->nearest ? "; did you mean " : "", text_or(row->nearest, ""));
    }
    return why;
}

static void run_entrant(struct search *search, size_t entrant, struct run *run)
{
    struct arena *arena = &search->arena;
    struct relaunch *relaunch = arena->relaunch;
    bool is_control = relaunch->control;
    struct candidate *candidate = only_one(relaunch, arena->sets[entrant]);
    bool checks = candidate && !candidate->is_checked && !is_control;
    char **command =
        relaunch_command(relaunch, is_control ? 0 : arena->base | arena->sets[entrant]);
    relaunch_run(relaunch, command, checks ? PART_CONTEXT : 0, run);
    free(command);
    const char *idle =
        checks && run->outcome < RUN_FAILED ? why_idle(relaunch, candidate, &run->rows) : NULL;
    if (checks)
        candidate->is_checked = true;
    if (idle)
        run->outcome = RUN_FAILED;
    if (run->outcome != RUN_FAILED)
        return;
    if (!entrant && ++search->base_failures >= MOST_BASE_FAILURES)
        error_set(search->err, "the launch that the others are compared with %s in run %zu",
                  run->why.text, relaunch->runs);
    arena->failed[entrant] = entrant > 0;
    if (candidate)
        candidate->dropped = idle ? idle : report_printf(&relaunch->text, "it %s", run->why.text);
}

static void add_batch(struct search *search, size_t entrant, const struct run *runs,
                      struct report *batches)
{
    struct relaunch *relaunch = search->arena.relaunch;
    struct candidate *candidate = only_one(relaunch, search->arena.sets[entrant]);
    const struct run *run = &runs[entrant];
    double ratio = 0;
    if (!search->arena.failed[entrant] && run->outcome < RUN_FAILED && runs->outcome < RUN_FAILED)
        ratio = relaunch->each > 0 ? pace_ratio(&run->pace, &runs->pace, relaunch->from_call)
                                   : run->seconds / runs->seconds;
    search->is_out_of_line |= isnan(ratio);
    *REPORT_ADD(batches, batches) =
        (struct batch){.trial = (int64_t)search->arena.rounds,
                       .candidate = (int64_t)entrant,
                       .calls = 1,
                       .unsuited = search->arena.failed[entrant] ? MOST_PAIRS : 0,
                       .seconds = ratio,
                       .elapsed = ratio};
    if (candidate && ratio > 0) {
        candidate->log_sum += log(ratio);
        candidate->rounds++;
        int steps = candidate->origin == FROM_REMOVAL ? 2 : candidate->origin == FROM_FINDING;
        search->race.handicaps[entrant] =
            steps * SIMPLER_BONUS * fmin(log(usual_ratio(candidate)), 0);
    }
}

static bool must_stop(const struct search *search)
{
    return search->is_out_of_line || *search->err->text ||
           relaunch_seconds_left(search->arena.relaunch) <= 0;
}

static void run_round(struct search *search, const struct stage *stage, size_t round,
                      struct report *batches)
{
    static struct run runs[TRIAL_CANDIDATES];
    struct arena *arena = &search->arena;
    struct relaunch *relaunch = arena->relaunch;
    uint64_t seed = (uint64_t)clock_ns();
    arena->rounds++;
    for (uint32_t turn = 0; turn < stage->count; turn++) {
        size_t entrant = stage->entrants[schedule_candidate(seed, (uint32_t)stage->count, turn)];
        const struct candidate *candidate = only_one(relaunch, arena->sets[entrant]);
        runs[entrant] = (struct run){.outcome = RUN_STOPPED};
        if (arena->failed[entrant] || must_stop(search))
            continue;
        relaunch_show_progress(
            relaunch, report_printf(&relaunch->text, "%s, round %zu of %zu: %s",
                                    stage->is_final ? "final"
                                                    : report_printf(&relaunch->text, "%zu left",
                                                                    stage->count - 1),
                                    round + 1, stage->rounds,
                                    candidate     ? candidate->label
                                    : entrant     ? "several changes together"
                                    : arena->base ? "the best so far"
                                                  : "the original"));
        run_entrant(search, entrant, &runs[entrant]);
    }
    for (size_t i = 0; i < stage->count; i++)
        add_batch(search, stage->entrants[i], runs, batches);
    for (size_t i = 0; i < stage->count; i++)
        run_free(&runs[stage->entrants[i]]);
}

static double run_stage(void *context, const struct stage *stage, struct report *batches)
{
    struct search *search = context;
    int64_t began = clock_ns();
    for (size_t round = 0; round < stage->rounds && !must_stop(search) &&
                           seconds_of(clock_ns() - began) < stage->seconds &&
                           !(stage->count == 2 && search->arena.failed[stage->entrants[1]]);
         round++)
        run_round(search, stage, round, batches);
    return must_stop(search) ? -1 : seconds_of(clock_ns() - began);
}

/* Races each candidate of the set on top of the base, or with `as_one`, all of them together. */
static struct race_result race_on(struct search *search, uint64_t base, uint64_t set, bool as_one)
{
    struct relaunch *relaunch = search->arena.relaunch;
    struct arena *arena = &search->arena;
    search->race = (struct race){.share = 1,
                                 .one_final = base && as_one,
                                 .seconds = relaunch_seconds_left(relaunch),
                                 .launches = true,
                                 .only_if_ahead = base && !as_one,
                                 .run = run_stage,
                                 .context = search};
    *arena = (struct arena){relaunch, base, {0, set}, .count = as_one ? 2 : 1};
    FOR_EACH (candidate, relaunch->candidates) {
        if (as_one || !(set & set_of(relaunch, candidate)))
            continue;
        candidate->log_sum = candidate->rounds = 0;
        arena->sets[arena->count++] = set_of(relaunch, candidate);
    }
    search->race.candidates = arena->count;
    struct race_result result = race_run(&search->race);
    relaunch->is_unfinished |= result.verdict == RACE_UNFINISHED;
    return result;
}

/* Those of the pool that can go with the winners. */
static uint64_t still_open(struct relaunch *relaunch, uint64_t pool, bool only_promising)
{
    FOR_EACH (candidate, relaunch->candidates) {
        uint64_t own = set_of(relaunch, candidate);
        if (candidate->dropped || candidates_conflict(relaunch, own, relaunch->winners) ||
            (only_promising && candidate->origin != FROM_FINDING &&
             !(usual_ratio(candidate) < 1 - PROMISING)))
            pool &= ~own;
    }
    return pool;
}

static void find_winners(struct search *search)
{
    struct relaunch *relaunch = search->arena.relaunch;
    uint64_t pool = (UINT64_C(1) << relaunch->candidates.count) - 1;
    for (pool = still_open(relaunch, pool, false); pool;) {
        struct race_result result = race_on(search, relaunch->winners, pool, false);
        uint64_t challenger = search->arena.sets[result.challenger];
        if (!relaunch->winners) {
            relaunch->result = result;
            relaunch->best = challenger;
        }
        if (result.verdict == RACE_FASTER)
            relaunch->winners |= challenger;
        else if (result.verdict != RACE_UNSUITED || must_stop(search))
            return;
        pool = still_open(relaunch, pool,
                          result.verdict == RACE_FASTER &&
                              -expm1(result.overall.value) < HIDES_OTHERS);
    }
}

/* If the whole is not shown to win, the first winner stands alone. */
static void check_combination(struct search *search)
{
    struct relaunch *relaunch = search->arena.relaunch;
    if (!relaunch->winners || relaunch->winners == relaunch->best)
        return;
    struct race_result result = race_on(search, 0, relaunch->winners, true);
    if (result.verdict == RACE_FASTER) {
        relaunch->result = result;
        relaunch->best = relaunch->winners;
    } else {
        relaunch->winners = relaunch->best;
        report_note(&relaunch->text, "tune",
                    "further changes seemed to help, but together they were not shown to");
    }
}

/* Gives its candidate if that remains to be tried. */
static uint64_t judge_setting(struct relaunch *relaunch, struct inherited *setting)
{
    FOR_EACH (candidate, relaunch->candidates) {
        uint64_t own = set_of(relaunch, candidate);
        if (!same(candidate->setting, setting->name))
            continue;
        if (candidates_conflict(relaunch, own, relaunch->winners)) {
            *setting = (struct inherited){setting->name, setting->value, CHANGED,
                                          "the new line changes it"};
        } else if (candidate->dropped) {
            setting->effect = starts_with(candidate->dropped, "it ") ? NEEDED : UNTESTED;
            setting->why = report_printf(&relaunch->text, "without it, %s", candidate->dropped);
        } else if (candidate->log_sum > log1p(CLEARLY_SLOWER)) {
            setting->why = report_printf(
                &relaunch->text, "it seems to help: %d run%s without it took %.2f times as long",
                candidate->rounds, candidate->rounds == 1 ? "" : "s", usual_ratio(candidate));
        } else {
            return own;
        }
    }
    return 0;
}

/* A final for each would take too long, so they are all removed at once. */
static void judge_settings(struct search *search)
{
    struct relaunch *relaunch = search->arena.relaunch;
    uint64_t idle = 0;
    FOR_EACH (setting, relaunch->settings)
        idle |= judge_setting(relaunch, setting);
    if (!idle)
        return;
    relaunch->without_settings = !relaunch->winners && idle == relaunch->best
                                     ? relaunch->result
                                     : race_on(search, relaunch->winners, idle, true);
    enum race_verdict verdict = relaunch->without_settings.verdict;
    FOR_EACH (setting, relaunch->settings) {
        if (!judge_setting(relaunch, setting))
            continue;
        bool is_alone = only_one(relaunch, idle);
        setting->effect = verdict == RACE_NO_DIFFERENCE        ? NO_DIFFERENCE
                          : verdict == RACE_SLOWER && is_alone ? NEEDED
                                                               : UNTESTED;
        setting->why =
            verdict == RACE_UNFINISHED      ? "its runs were not finished"
            : verdict == RACE_NO_DIFFERENCE ? "no difference was shown without it"
            : verdict == RACE_FASTER ? "the job was faster without it; tune again after removing it"
            : is_alone               ? "the job was slower without it"
                       : "the job needs at least one of several settings, and this is one";
    }
}

int relaunch_search(struct relaunch *relaunch, struct mpit_error *err)
{
    struct search search = {.arena.relaunch = relaunch, .err = err};
    *err->text = '\0';
    relaunch->winners = relaunch->best = 0;
    relaunch->is_unfinished = false;
    relaunch->result = (struct race_result){.verdict = RACE_UNSUITED};
    find_winners(&search);
    check_combination(&search);
    if (!relaunch->control)
        judge_settings(&search);
    return *err->text ? -1 : search.is_out_of_line;
}
