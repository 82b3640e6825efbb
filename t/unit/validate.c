#include "daemon/validate.h"

#include "planning.h"
#include "vars/variable.h"

static struct order_setting ordered;
static struct mpit_error said; /* why not, or the limits with which it goes ahead */

static enum validity judge(struct validation validation, const char *name, const char *value,
                           const char *sizes)
{
    static const struct report none;
    const struct variable *variable = variable_find(&record.known, name);
    validation.record = &record;
    validation.comms = &comms;
    validation.values = validation.values ? validation.values : &none;
    validate_describe(&validation, variable, value, &ordered);
    ordered.sizes = sizes_of(sizes);
    enum validity validity = validate_setting(&validation, variable, &ordered);
    error_set(&said, "%s",
              validity == GO_AHEAD ? buffer_text(&validation.limits) : validation.why.text);
    buffer_free(&validation.limits);
    return validity;
}

static const struct validation job_wide, forced = {.force = true};

static void an_algorithm_brings_what_it_needs(void)
{
    start_job();
    CU_ASSERT_EQUAL(judge(job_wide, "x_bcast_algorithm", "1", NULL), GO_AHEAD);
    CU_ASSERT(ordered.route == MPIT_ROUTE_TWIN && !ordered.neutral && ordered.needs[0].value == 1);
    ASSERT_TEXT(ordered.needs[0].name, "x_use_rules");
    CU_ASSERT_EQUAL(judge(job_wide, "x_bcast_algorithm", "0", NULL), GO_AHEAD);
    CU_ASSERT(ordered.neutral && !*ordered.needs[0].name);
}

static void a_harmful_algorithm_needs_force(void)
{
    start_job();
    CU_ASSERT_EQUAL(judge(job_wide, "x_bcast_algorithm", "4", NULL), REFUSED);
    ASSERT_SAYS(said.text, "gives wrong results");
    CU_ASSERT_EQUAL(judge(forced, "x_bcast_algorithm", "4", NULL), GO_AHEAD);
    ASSERT_SAYS(said.text, "forced, although");
    CU_ASSERT_EQUAL(ordered.conditions, 0);
}

static void an_algorithm_for_two_ranks(void)
{
    start_job();
    CU_ASSERT_EQUAL(
        judge((struct validation){.comm = &comms.comms.rows[0]}, "x_bcast_algorithm", "3", NULL),
        REFUSED);
    CU_ASSERT_EQUAL(
        judge((struct validation){.comm = &comms.comms.rows[1]}, "x_bcast_algorithm", "3", NULL),
        GO_AHEAD);
    CU_ASSERT_EQUAL(judge(job_wide, "x_bcast_algorithm", "3", NULL), GO_AHEAD);
    ASSERT_SAYS(said.text, "only on communicators with exactly 2 ranks");
    CU_ASSERT_EQUAL(ordered.conditions, MPIT_TWO_RANKS);
}

static void a_parameter_needs_an_algorithm_that_reads_it(void)
{
    struct report values = {0};
    start_job();
    *REPORT_ADD(&values, settings) = (struct setting){1, "x_bcast_algorithm", "2", NULL, "4k:"};
    struct validation with_chain = {.values = &values};
    CU_ASSERT_EQUAL(judge(job_wide, "x_bcast_fanout", "4", NULL), REFUSED);
    CU_ASSERT_EQUAL(judge(with_chain, "x_bcast_fanout", "4", NULL), GO_AHEAD);
    CU_ASSERT_EQUAL(judge(with_chain, "x_bcast_fanout", "4", ":4k"), REFUSED);
    with_chain.force = true;
    CU_ASSERT_EQUAL(judge(with_chain, "x_bcast_fanout", "33", NULL), REFUSED);
    ASSERT_SAYS(said.text, "from 1 to 32");
    report_free(&values);
}

static void other_variables_go_by_their_effect(void)
{
    start_job();
    CU_ASSERT_EQUAL(judge(job_wide, "x_polling", "1", NULL), GO_AHEAD);
    CU_ASSERT_EQUAL(judge((struct validation){.comm = comms.comms.rows}, "x_polling", "1", NULL),
                    REFUSED);
    CU_ASSERT_EQUAL(judge(job_wide, "x_mystery", "1", NULL), REFUSED);
    CU_ASSERT_EQUAL(judge(forced, "x_mystery", "1", NULL), GO_AHEAD);
    CU_ASSERT_EQUAL(judge(forced, "x_buffer_size", "1", NULL), NEEDS_RESTART);
    CU_ASSERT_EQUAL(judge(forced, "x_version", "1", NULL), REFUSED);
    comms.comms.rows[1].made_by = "MPI_Comm_spawn";
    CU_ASSERT_EQUAL(judge(job_wide, "x_polling", "1", NULL), REFUSED);
}

static void force_does_not_allow_what_would_hang(void)
{
    start_job();
    CU_ASSERT_EQUAL(judge(forced, "x_alltoallv_algorithm", "1", NULL), GO_AHEAD);
    CU_ASSERT_EQUAL(judge(forced, "x_alltoallv_algorithm", "1", "4k:"), REFUSED);
    CU_ASSERT_EQUAL(judge(forced, "x_polling", "1", "4k:"), REFUSED);
    CU_ASSERT_EQUAL(judge(forced, "x_reduce_in_call", "1", NULL), GO_AHEAD);
}

SUITE("validate", TEST(an_algorithm_brings_what_it_needs), TEST(a_harmful_algorithm_needs_force),
      TEST(an_algorithm_for_two_ranks), TEST(a_parameter_needs_an_algorithm_that_reads_it),
      TEST(other_variables_go_by_their_effect), TEST(force_does_not_allow_what_would_hang))
