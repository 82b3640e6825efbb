#include "vars/effect.h"

#include <stdlib.h>
#include <unistd.h>

#include "model/value.h"
#include "unit.h"

static void only_a_tried_write_with_no_earlier_read_is_live(void)
{
    for (unsigned seen = 0; seen < 2 * SEEN_CRASH; seen++) {
        bool writable = effect_measured(seen).effect >= MPIT_NEW_COMM;
        unsigned reads = seen & (SEEN_CALLS | SEEN_COMM);
        CU_ASSERT_EQUAL(writable, reads && seen == (reads | SEEN_SAFE));
    }
    CU_ASSERT_EQUAL(effect_measured(SEEN_COMM | SEEN_SAFE).effect, MPIT_NEW_COMM);
    CU_ASSERT_EQUAL(effect_measured(SEEN_INIT).effect, MPIT_BEFORE_INIT);
    CU_ASSERT_EQUAL(effect_measured(SEEN_INIT | SEEN_CALLS).effect, MPIT_UNKNOWN);
}

static void a_measurement_can_speak_against_a_rule(void)
{
    CU_ASSERT_TRUE(effect_contradicted(MPIT_LIVE, SEEN_INIT));
    CU_ASSERT_TRUE(effect_contradicted(MPIT_NEW_COMM, SEEN_CALLS));
    CU_ASSERT_TRUE(effect_contradicted(MPIT_BEFORE_INIT, SEEN_CALLS | SEEN_SAFE));
    CU_ASSERT_TRUE(effect_contradicted(MPIT_CONSTANT, SEEN_CALLS));
    CU_ASSERT_FALSE(effect_contradicted(MPIT_LIVE, 0));
    CU_ASSERT_FALSE(effect_contradicted(MPIT_LIVE, SEEN_INIT | SEEN_CALLS));
}

static void which_evidence_wins(void)
{
    static const struct mpit_rule rules[] = {{"x_%_@(a|b)", "2:3", MPIT_LIVE, "", NULL, NULL}, {0}};
    static const struct mpit_plugin ops = {.rules = rules};
    struct plugin plugin = {&ops, "X", "2.10", ""};
    struct variable variable = {.name = "x_bcast_b", .scope = "all"};
    struct measured measured = {0};
    ASSERT_TEXT(effect_of(&plugin, &measured, &variable).evidence, "rule");
    measured_set(&measured, variable.name, SEEN_CALLS | SEEN_HARM);
    CU_ASSERT_EQUAL(effect_of(&plugin, &measured, &variable).effect, MPIT_BEFORE_INIT);
    plugin = (struct plugin){&ops, "X", "3.0", ""};
    CU_ASSERT_EQUAL(effect_of(&plugin, NULL, &variable).effect, MPIT_UNKNOWN);
    variable.scope = "readonly";
    ASSERT_TEXT(effect_of(&plugin, NULL, &variable).evidence, "mpi_t");
    measured_free(&measured);
}

static unsigned seen_by(const char *path, const char *library_text)
{
    struct measured measured = {0};
    measured_read(&measured, path, &(struct job){.library_text = library_text});
    const struct measurement *row = measured_find(&measured, "v");
    unsigned seen = row ? row->seen : 0;
    measured_free(&measured);
    return seen;
}

static void a_write_is_safe_only_on_the_build_that_was_tried(void)
{
    char path[] = "/tmp/mpit-unit.XXXXXX";
    struct measured measured = {0};
    struct job job = {.library_text = "X 1 ch4 --prefix=/a"};
    close(mkstemp(path));
    measured_set(&measured, "v", SEEN_CALLS | SEEN_SAFE);
    CU_ASSERT_EQUAL(measured_write(&measured, path, &(struct plugin){0}, &job, NULL), 0);
    CU_ASSERT_EQUAL(seen_by(path, "X 1 ch4 --prefix=/elsewhere"), SEEN_CALLS | SEEN_SAFE);
    CU_ASSERT_EQUAL(seen_by(path, "X 1 ch3 --prefix=/a"), SEEN_CALLS);
    unlink(path);
    measured_free(&measured);
}

static void assert_environment(const char *choices, const char *typed, const char *wanted)
{
    struct variable variable = {.name = "v", .type = "int", .count = 1, .choices = choices};
    struct buffer text = {0};
    char value[VALUE_ROOM];
    if (value_parse(&variable, typed, value, NULL) == 0)
        value_for_environment(&text, &variable, value);
    ASSERT_TEXT(text.data, wanted);
    buffer_free(&text);
}

static void the_environment_gets_names_and_plain_numbers(void)
{
    assert_environment("0=auto,1=ring", "1", "ring");
    assert_environment("0=auto,1=ring", "5", NULL);
    assert_environment("0=error,10=info," CHOICES_OPEN, "5", "5");
    assert_environment("1=send,2=put,4=get", "5", "send,get");
    assert_environment(NULL, "8k", "8192");
}

SUITE("effect", TEST(only_a_tried_write_with_no_earlier_read_is_live),
      TEST(a_measurement_can_speak_against_a_rule), TEST(which_evidence_wins),
      TEST(a_write_is_safe_only_on_the_build_that_was_tried),
      TEST(the_environment_gets_names_and_plain_numbers))
