/* One target's race on the real job, and the change that follows from it. */
#include "tune/show.h"
#include "tune/tune.h"
#include "util/base.h"

#define LONGEST_TRIAL 2.0 /* seconds; so long may it outlive its tuner */
#define CHANGE_TIMEOUT 5.0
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
static size_t take_batches(struct arena *arena, const struct stage *stage,
                           const struct report *seen, int64_t *last_round, struct report *batches)
{
    size_t taken = 0;
    FOR_EACH (batch, seen->batches) {
        int64_t round = batch->number / (int64_t)stage->count;
        if ((size_t)batch->candidate >= stage->count)
            continue;
        arena->rounds += round != *last_round;
        *last_round = round;
        struct batch *row = report_add_copy(batches, TABLE_batches, batch);
        row->trial = arena->rounds;
        row->candidate = (int64_t)stage->entrants[batch->candidate];
        taken += batch->calls > 0;
    }
    return taken;
}

static double run_stage(void *context, const struct stage *stage, struct report *batches)
{
    struct arena *arena = context;
    struct target *target = arena->target;
    struct report question = {0};
    struct phrase sizes = sizes_spelt(target->sizes);
    int64_t began = clock_ns(), last_round = -1;
    struct trial *terms = REPORT_ADD(&question, trials);
    *terms = (struct trial){.collective = collective_name(target->collective),
                            .sizes = sizes.s,
                            .candidates = (int64_t)stage->count,
                            .batch_calls = target->batch_calls,
                            .seed = (int64_t)(hash_mix(0, (uint64_t)began) >> 1)};
    for (size_t i = 1; i < stage->count; i++)
        copy_candidate(&question, arena, stage->entrants[i], (int64_t)i);

    bool failed = question.failed;
    for (size_t taken = 0, wanted = stage->rounds * stage->count; !failed && taken < wanted;) {
        struct report seen = {0};
        struct mpit_error err;
        double left = LESSER(stage->seconds - seconds_of(clock_ns() - began),
                             tune_seconds_left(arena->tuner));
        if (left <= 0)
            break;
        tune_show_progress(arena->tuner, target,
                           stage->is_final ? "the best against the settings in force"
                                           : report_printf(&question, "%zu of %zu candidates left",
                                                           stage->count - 1, target->candidates));
        terms->batches =
            (int64_t)(wanted - taken + stage->count - 1); /* it starts within a round */
        terms->seconds = LESSER(left, LONGEST_TRIAL);
        failed = tune_trial(arena->tuner, &target->group, &question, &seen, &err) < 0;
        if (failed && (arena->tuner->job_is_gone || tune_seconds_left(arena->tuner) > 0))
            target->problem = report_text(&arena->tuner->told, err.text);
        taken += take_batches(arena, stage, &seen, &last_round, batches);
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
        show_gain(target->result.in_calls).s, show_gain(target->result.overall).s);
    for (bool going = true; going && applied < group->count; applied += going) {
        struct report reply = {0};
        struct request request = {.verb = VERB_SET,
                                  .comm = group->ids[applied],
                                  .timeout = CHANGE_TIMEOUT,
                                  .tuned_in = tuner->ref.id,
                                  .remark = remark,
                                  .settings = settings_in(&target->best)};
        const struct change *change = daemon_change(tuner->ref.id, &request, &reply);
        if (!(going = change->outcome == OUTCOME_APPLIED))
            target->problem = report_printf(
                &tuner->told, "the winner is known to be in force on %zu of %zu communicators: %s",
                applied, group->count, change_reason(change));
        report_free(&reply);
    }
    target->applied = applied == group->count;
}

void tune_target(struct tuner *tuner, struct target *target, double seconds)
{
    struct arena arena = {.tuner = tuner, .target = target};
    struct race race = {
        .share = target->share, .seconds = seconds, .run = run_stage, .context = &arena};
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
        target->problem = NULL;
    if (target->result.verdict == RACE_FASTER && !tuner->dry_run && !tuner->control &&
        !race_interrupted)
        apply(tuner, target);
}
