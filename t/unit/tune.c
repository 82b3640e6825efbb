/* mpit-tune's statistics, on simulated timings. Every run has the same ones. */
#include <math.h>

#include "model/schedule.h"
#include "tune/race.h"
#include "unit.h"

static uint64_t state;

static double uniform(void)
{
    state = hash_mix(state, 1);
    return ((double)(state >> 11) + 0.5) / (double)(UINT64_C(1) << 53);
}

static double normal(void)
{
    double radius = sqrt(-2 * log(uniform()));
    return radius * cos(2 * M_PI * uniform());
}

/* With the first n powers of two as differences, each mean of a pair is a different number. */
static struct estimate of_powers(size_t n, double confidence)
{
    double differences[16];
    for (size_t i = 0; i < n; i++)
        differences[i] = ldexp(1, (int)i);
    return stats_shift(differences, n, confidence);
}

static void intervals_match_the_signed_rank_tables(void)
{
    /* For 10 pairs the critical sums are 8 and 3, so the limits are the 9th and 4th means from
     * each end: 1 1.5 2 2.5 3 4 4.5 5 6 ... and 512 384 320 288 272 264 260 258 257. */
    CU_ASSERT_EQUAL(of_powers(10, 0.95).low, 6);
    CU_ASSERT_EQUAL(of_powers(10, 0.95).high, 257);
    CU_ASSERT_EQUAL(of_powers(10, 0.99).low, 2.5);
    CU_ASSERT_EQUAL(of_powers(3, 0.5).value, 2.25);
    CU_ASSERT(isinf(of_powers(7, 0.99).high) && isinf(of_powers(7, 0.99).low));
    CU_ASSERT_EQUAL(of_powers(8, 0.99).high, 128);
    CU_ASSERT(isnan(of_powers(0, 0.99).value));
}

/* Both ways of finding the interval, under noise that has no mean at all. */
static void intervals_cover_as_often_as_they_say(void)
{
    for (size_t n = 20; n <= 70; n += 50) {
        int missed = 0;
        state = n;
        for (int run = 0; run < 1000; run++) {
            double differences[70];
            for (size_t i = 0; i < n; i++)
                differences[i] = 3 + tan(M_PI * (uniform() - 0.5));
            struct estimate estimate = stats_shift(differences, n, 0.9);
            missed += estimate.low > 3 || estimate.high < 3;
        }
        CU_ASSERT(missed > 70 && missed < 130);
    }
}

static void each_round_has_every_candidate_in_a_fair_place(void)
{
    enum { CANDIDATES = 5, ROUNDS = 5000 };
    int places[CANDIDATES][CANDIDATES] = {0}, whole = 0, fair = 0;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        unsigned seen = 0;
        for (uint64_t place = 0; place < CANDIDATES; place++) {
            uint32_t candidate = schedule_candidate(7, CANDIDATES, round * CANDIDATES + place);
            seen |= 1U << candidate;
            places[place][candidate % CANDIDATES]++;
        }
        whole += seen == (1U << CANDIDATES) - 1;
    }
    for (int i = 0; i < CANDIDATES * CANDIDATES; i++)
        fair += abs(places[i / CANDIDATES][i % CANDIDATES] - ROUNDS / CANDIDATES) < 100;
    CU_ASSERT_EQUAL(whole, ROUNDS);
    CU_ASSERT_EQUAL(fair, CANDIDATES * CANDIDATES);
}

enum { FIELD = 16 };

/* A job on a machine that halves its speed for spells, and now and then stalls. Times are in ms. */
static struct job_model {
    double in_calls[FIELD], elsewhere[FIELD];
    bool unsuited[FIELD];
    int stages_left;

    bool in_slow_spell;
    int64_t rounds, batches[FIELD];
    double seconds;
} model;

static double simulate(void *context, const struct stage *stage, struct report *batches)
{
    (void)context;
    double took = 0;
    for (uint64_t number = 0; number < stage->rounds * stage->count && took < stage->seconds;
         number++) {
        model.rounds += number % stage->count == 0;
        size_t who = stage->entrants[schedule_candidate((uint64_t)model.rounds,
                                                        (uint32_t)stage->count, number)];
        model.in_slow_spell ^= uniform() < 0.01;
        double pace = model.in_slow_spell ? 2e-3 : 1e-3, stall = uniform() < 0.03 ? 0.02 : 0;
        double in_calls = pace * model.in_calls[who] * exp(0.06 * normal()) + stall;
        double elapsed = in_calls + pace * model.elsewhere[who] * exp(0.06 * normal());
        *REPORT_ADD(batches, batches) = (struct batch){
            model.rounds, (int64_t)number, (int64_t)who, 10, model.unsuited[who] ? 10 : 0,
            in_calls,     elapsed};
        model.batches[who]++;
        took += elapsed;
    }
    model.seconds += took;
    return --model.stages_left ? took : -1;
}

static void make_all_alike(uint64_t seed)
{
    state = seed;
    model = (struct job_model){.stages_left = -1};
    for (size_t i = 0; i < FIELD; i++)
        model.in_calls[i] = model.elsewhere[i] = 1;
}

static struct race_result race_for(double seconds)
{
    return race_run(
        &(struct race){.candidates = FIELD, .share = 0.5, .seconds = seconds, .run = simulate});
}

static void identical_candidates_seldom_have_a_winner(void)
{
    int winners = 0;
    for (uint64_t seed = 1; seed <= 500; seed++) {
        make_all_alike(seed);
        winners += race_for(60).verdict == RACE_FASTER;
    }
    CU_ASSERT(winners <= 2);
}

static void the_best_is_found_and_its_gain_is_not_flattered(void)
{
    int near_best = 0, covered = 0;
    for (uint64_t seed = 1; seed <= 100; seed++) {
        make_all_alike(seed);
        for (size_t i = 1; i < FIELD; i++)
            model.in_calls[i] = 0.7 * pow(1.04, (double)((i + seed) % (FIELD - 1)));
        struct race_result result = race_for(60);
        double truth = log(model.in_calls[result.challenger]);
        near_best +=
            result.verdict == RACE_FASTER && model.in_calls[result.challenger] < 0.7 * 1.05;
        covered += result.in_calls.low <= truth && truth <= result.in_calls.high;
    }
    CU_ASSERT(near_best >= 95);
    CU_ASSERT(covered >= 96);
}

static void clear_losers_go_after_one_stage(void)
{
    make_all_alike(1);
    for (size_t i = 3; i < FIELD; i++)
        model.in_calls[i] = 10;
    race_for(60);
    for (size_t i = 3; i < FIELD; i++)
        CU_ASSERT(model.batches[i] <= 4);
    CU_ASSERT(model.batches[1] > 4 && model.batches[2] > 4);
}

static void a_wait_that_has_only_moved_is_no_gain(void)
{
    make_all_alike(2);
    model.in_calls[5] = 0.2, model.elsewhere[5] = 1.8;
    struct race_result result = race_for(60);
    CU_ASSERT(result.challenger == 5 && result.verdict == RACE_NO_PROGRESS);

    make_all_alike(3);
    model.in_calls[5] = 0.1, model.elsewhere[5] = 1.9;
    model.in_calls[9] = 0.4;
    result = race_for(60);
    CU_ASSERT(result.challenger == 9 && result.verdict == RACE_FASTER);
}

static void a_gain_outside_the_calls_counts(void)
{
    make_all_alike(7);
    model.elsewhere[4] = 0.3;
    struct race_result result = race_for(60);
    CU_ASSERT(result.challenger == 4 && result.verdict == RACE_FASTER);
}

static void a_gain_within_bursts_is_not_the_whole_programs(void)
{
    make_all_alike(8);
    for (size_t i = 0; i < FIELD; i++)
        model.elsewhere[i] = 0.01;
    model.in_calls[3] = 0.5;
    struct race_result result = race_run(
        &(struct race){.candidates = FIELD, .share = 0.02, .seconds = 60, .run = simulate});
    CU_ASSERT(result.challenger == 3 && result.verdict == RACE_FASTER);
    CU_ASSERT_DOUBLE_EQUAL(exp(result.in_calls.value), 0.5, 0.05);
    CU_ASSERT_DOUBLE_EQUAL(exp(result.overall.value), 0.99, 0.002);
}

static void what_did_not_run_cannot_win(void)
{
    make_all_alike(4);
    model.in_calls[2] = 0.1, model.unsuited[2] = true;
    CU_ASSERT_NOT_EQUAL(race_for(60).challenger, 2);
    for (size_t i = 1; i < FIELD; i++)
        model.unsuited[i] = true;
    CU_ASSERT_EQUAL(race_for(60).verdict, RACE_UNSUITED);
}

static void the_settings_in_force_may_be_best(void)
{
    make_all_alike(5);
    model.in_calls[0] = 0.5;
    CU_ASSERT_EQUAL(race_for(60).verdict, RACE_SLOWER);
}

static void too_little_time_gives_no_verdict(void)
{
    make_all_alike(6);
    model.in_calls[7] = 0.1;
    CU_ASSERT_EQUAL(race_for(0.05).verdict, RACE_UNFINISHED);
    CU_ASSERT(model.seconds < 0.05 + 0.025);
    model.stages_left = 1;
    CU_ASSERT_EQUAL(race_for(60).verdict, RACE_UNFINISHED);
    CU_ASSERT_EQUAL(model.stages_left, 0);
}

SUITE("tune", TEST(intervals_match_the_signed_rank_tables),
      TEST(intervals_cover_as_often_as_they_say),
      TEST(each_round_has_every_candidate_in_a_fair_place),
      TEST(identical_candidates_seldom_have_a_winner),
      TEST(the_best_is_found_and_its_gain_is_not_flattered), TEST(clear_losers_go_after_one_stage),
      TEST(a_wait_that_has_only_moved_is_no_gain), TEST(a_gain_outside_the_calls_counts),
      TEST(a_gain_within_bursts_is_not_the_whole_programs), TEST(what_did_not_run_cannot_win),
      TEST(the_settings_in_force_may_be_best), TEST(too_little_time_gives_no_verdict))
