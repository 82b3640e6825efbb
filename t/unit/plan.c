#include "daemon/plan.h"

#include "planning.h"

static struct plan plan;

static struct change *ask(struct request request)
{
    report_free(&plan.change);
    plan_make(&plan, &record, &comms, &request);
    return plan.change.changes.rows;
}

static struct change *set(const char *comm, const char *name, const char *value)
{
    struct setting setting = {.name = name, .value = value};
    return ask((struct request){.verb = VERB_SET, .comm = comm, .settings = {&setting, 1}});
}

/* Records the plan as the ranks would have carried it out. */
static void apply(struct change *change)
{
    CU_ASSERT_EQUAL(change->outcome, OUTCOME_NONE);
    change->outcome = OUTCOME_APPLIED;
    report_merge(&record.known, &plan.change, PART_CHANGES);
    FOR_EACH (comm, comms.comms)
        comm->job_change = change->comm ? comm->job_change : change->id;
}

static void names_become_ids_and_numbers(void)
{
    start_job();
    const struct change *change = set("rows", "x_bcast_algorithm", "chain");
    CU_ASSERT(!change->outcome && change->id == 1 && change->ranks == 2);
    ASSERT_TEXT(change->comm, "0a0a0a0a0a");
    CU_ASSERT(!plan.order.job_wide && plan.order.count == 1 && plan.order.settings[0].stamp == 1);
    ASSERT_TEXT(plan.order.settings[0].value, "2");
    ASSERT_TEXT(plan.change.settings.rows->previous, "0");
}

static void a_refusal_keeps_what_was_typed(void)
{
    start_job();
    CU_ASSERT_EQUAL(set(NULL, "x_bcast_algorithm", "fastest")->outcome, OUTCOME_REFUSED);
    ASSERT_TEXT(plan.change.settings.rows->value, "fastest");
    CU_ASSERT_EQUAL(set(NULL, "x_buffer_size", "1")->outcome, OUTCOME_NEEDS_RESTART);
}

static void ranks_that_cannot_agree_are_not_asked(void)
{
    start_job();
    CU_ASSERT_EQUAL(set("columns", "x_bcast_algorithm", "1")->outcome, OUTCOME_REFUSED);
    comms.comms.rows[1].switchable = false;
    CU_ASSERT_EQUAL(set("rows", "x_bcast_algorithm", "1")->outcome, OUTCOME_REFUSED);
    comms.comms.rows[1].freed = true;
    const struct change *change = set("rows", "x_bcast_algorithm", "1");
    ASSERT_SAYS(change->reason, "has freed");
    handshake.verdict = HANDSHAKE_PARTIAL;
    CU_ASSERT_EQUAL(set(NULL, "x_bcast_algorithm", "1")->outcome, OUTCOME_REFUSED);
}

static void one_variable_twice(void)
{
    struct setting both[] = {{0, "x_bcast_algorithm", "1", NULL, ":4k"},
                             {0, "x_bcast_algorithm", "2", NULL, "4k:"}};
    struct request request = {.verb = VERB_SET, .settings = {both, 2}};
    start_job();
    CU_ASSERT(!ask(request)->outcome && plan.order.count == 2);
    both[1].sizes = "1k:";
    const struct change *change = ask(request);
    ASSERT_SAYS(change->reason, "sizes that overlap");
}

static void an_undo_restores_the_earlier_stamp(void)
{
    const struct request undo = {.verb = VERB_UNDO};
    start_job();
    CU_ASSERT_EQUAL(ask(undo)->outcome, OUTCOME_REFUSED);
    apply(set(NULL, "x_bcast_algorithm", "linear"));
    apply(set(NULL, "x_bcast_algorithm", "chain"));
    CU_ASSERT_EQUAL(ask(undo)->undoes, 2);
    CU_ASSERT(plan.order.settings[0].stamp == 1 && !plan.order.settings[0].withdraw);
    ASSERT_TEXT(plan.order.settings[0].value, "1");
    apply(plan.change.changes.rows);
    CU_ASSERT(ask(undo)->undoes == 1 && plan.order.settings[0].withdraw);
}

static void a_number_that_ranks_have_seen_is_not_used_again(void)
{
    start_job();
    page.order_change = 7;
    CU_ASSERT_EQUAL(set(NULL, "x_polling", "1")->id, 8);
    comms.comms.rows[1].job_change = 11;
    CU_ASSERT_EQUAL(set(NULL, "x_polling", "1")->id, 12);
}

static void a_trial_is_never_forced(void)
{
    struct setting candidates[] = {{1, "x_bcast_algorithm", "linear", NULL, NULL},
                                   {2, "x_bcast_algorithm", "chain", NULL, NULL}};
    struct trial terms = {
        .collective = "bcast", .candidates = 3, .batch_calls = 1, .batches = 1, .seconds = 1};
    struct request request = {.verb = VERB_TRY,
                              .comm = "world",
                              .force = true,
                              .settings = {candidates, 2},
                              .trial = &terms};
    start_job();
    CU_ASSERT(!ask(request)->outcome && plan.order.trial.value_count == 2);
    candidates[1].value = "broken";
    CU_ASSERT_EQUAL(ask(request)->outcome, OUTCOME_REFUSED);
}

SUITE("plan", TEST(names_become_ids_and_numbers), TEST(a_refusal_keeps_what_was_typed),
      TEST(ranks_that_cannot_agree_are_not_asked), TEST(one_variable_twice),
      TEST(an_undo_restores_the_earlier_stamp),
      TEST(a_number_that_ranks_have_seen_is_not_used_again), TEST(a_trial_is_never_forced))
