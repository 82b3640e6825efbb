/* One target's race on the real job, and the change that follows from it. */
#include "tune/tune.h"
#include "util/base.h"

#define LONGEST_TRIAL 2.0 /* seconds; so long may it outlive its tuner */
#define CHANGE_PATIENCE 5.0
#define PLAIN_BONUS 0.01 /* for a candidate that leaves the parameters alone */
#define KNOWN_BONUS 0.02 /* for one that has won at another size, so that one value may serve */

struct arena {
    struct tuner *tuner;
    struct target *target;
    int64_t rounds; /* numbered so far */
};

static void copy_candidate(struct report *to, const struct arena *arena, size_t candidate,
                           int64_t as)
{
    FOR_EACH (setting, arena->target->tried.settings) {
        if ((size_t)setting->change == candidate)
            ((struct setting *)report_add_copy(to, TABLE_settings, setting))->change = as;
    }
}

/* A round goes on from one trial into the next, since the seed stays the same. */
static size_t take_stints(struct arena *arena, const struct heat *heat, const struct report *seen,
                          int64_t *last_round, struct report *stints)
{
    size_t taken = 0;
    FOR_EACH (stint, seen->stints) {
        int64_t round = stint->number / (int64_t)heat->count;
        if ((size_t)stint->candidate >= heat->count)
            continue;
        arena->rounds += round != *last_round;
        *last_round = round;
        struct stint *row = report_add_copy(stints, TABLE_stints, stint);
        row->trial = arena->rounds;
        row->candidate = (int64_t)heat->entrants[stint->candidate];
        taken += stint->calls > 0;
    }
    return taken;
}

static double run_heat(void *context, const struct heat *heat, struct report *stints)
{
    struct arena *arena = context;
    struct target *target = arena->target;
    struct report question = {0};
    struct phrase sizes = sizes_spelt(target->sizes);
    int64_t began = clock_ns(), last_round = -1;
    struct trial *terms = REPORT_ADD(&question, trials);
    *terms = (struct trial){.collective = collective_name(target->collective),
                            .sizes = sizes.s,
                            .candidates = (int64_t)heat->count,
                            .stint_calls = target->stint_calls,
                            .seed = (int64_t)(hash_mix(0, (uint64_t)began) >> 1)};
    for (size_t i = 1; i < heat->count; i++)
        copy_candidate(&question, arena, heat->entrants[i], (int64_t)i);

    bool failed = question.failed;
    for (size_t taken = 0, wanted = heat->rounds * heat->count; !failed && taken < wanted;) {
        struct report seen = {0};
        struct mpit_error err;
        double left =
            LESSER(heat->seconds - seconds_of(clock_ns() - began), tune_seconds_left(arena->tuner));
        if (left <= 0)
            break;
        tune_show_progress(arena->tuner, target,
                           heat->is_final ? "the best against the settings in force"
                                          : report_printf(&question, "%zu of %zu candidates left",
                                                          heat->count - 1, target->candidates));
        terms->stints = (int64_t)(wanted - taken + heat->count - 1); /* it starts within a round */
        terms->seconds = LESSER(left, LONGEST_TRIAL);
        failed = tune_trial(arena->tuner, &target->group, &question, &seen, &err) < 0;
        if (failed && (arena->tuner->job_is_gone || tune_seconds_left(arena->tuner) > 0))
            target->trouble = report_text(&arena->tuner->told, err.text);
        taken += take_stints(arena, heat, &seen, &last_round, stints);
        report_free(&seen);
    }
    report_free(&question);
    return failed || tune_seconds_left(arena->tuner) <= 0 ? -1 : seconds_of(clock_ns() - began);
}

static double handicap_of(const struct arena *arena, size_t candidate)
{
    struct report own = {0};
    copy_candidate(&own, arena, candidate, 0);
    bool has_won = false;
    FOR_EACH (other, arena->tuner->targets) {
        bool alike = other->result.verdict == RACE_FASTER &&
                     other->best.settings.count == own.settings.count;
        for (size_t i = 0; alike && i < own.settings.count; i++)
            alike = same(own.settings.rows[i].name, other->best.settings.rows[i].name) &&
                    same(own.settings.rows[i].value, other->best.settings.rows[i].value);
        has_won |= alike;
    }
    double handicap = -(own.settings.count == 1 ? PLAIN_BONUS : 0) - (has_won ? KNOWN_BONUS : 0);
    report_free(&own);
    return handicap;
}

static void apply(struct tuner *tuner, struct target *target)
{
    const struct group *group = &target->group;
    size_t applied = 0;
    const char *remark = report_printf(
        &tuner->told, "mpit-tune: saves %s of these calls' time, and %s of the program's",
        tune_gain_text(target->result.in_calls).s, tune_gain_text(target->result.overall).s);
    for (bool going = true; going && applied < group->count; applied += going) {
        struct report reply = {0};
        tune_ask(tuner,
                 (struct request){.verb = "set",
                                  .comm = group->ids[applied],
                                  .timeout = CHANGE_PATIENCE,
                                  .tuned_in = tuner->ref.id,
                                  .remark = remark},
                 &target->best, &reply);
        const struct change *change = reply.changes.rows;
        if (!(going = same(change->outcome, "applied")))
            target->trouble = report_printf(
                &tuner->told, "the winner is known to be in force on %zu of %zu communicators: %s",
                applied, group->count, text_or(change->reason, change->outcome));
        report_free(&reply);
    }
    target->applied = applied == group->count;
}

void tune_target(struct tuner *tuner, struct target *target, double seconds)
{
    struct arena arena = {.tuner = tuner, .target = target};
    struct race race = {
        .share = target->share, .seconds = seconds, .run = run_heat, .context = &arena};
    tune_show_progress(tuner, target, "checking the candidates");
    race.candidates = tune_list_candidates(tuner, target);
    if (tuner->control)
        report_free(&target->tried);
    for (size_t i = 1; i < race.candidates; i++)
        race.handicaps[i] = handicap_of(&arena, i);
    target->candidates = race.candidates - 1;
    if (tune_seconds_left(tuner) > 0) {
        target->raced = true;
        target->result = race_run(&race);
        copy_candidate(&target->best, &arena, target->result.challenger, 0);
    }
    if (target->result.verdict > RACE_UNSUITED) /* an earlier final has answered */
        target->trouble = NULL;
    if (target->result.verdict == RACE_FASTER && !tuner->dry_run && !tuner->control &&
        !tune_interrupted)
        apply(tuner, target);
}
