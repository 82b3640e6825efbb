/* unit [--list | SUITE] */
#include <CUnit/Basic.h>

#include "unit.h"

static struct {
    const char *name;
    const CU_TestInfo *tests;
} suites[64];
static size_t suite_count;

void unit_add_suite(const char *name, const CU_TestInfo *tests)
{
    suites[suite_count].name = name;
    suites[suite_count++].tests = tests;
}

uint64_t unit_random(void)
{
    static uint64_t state;
    return state = hash_mix(state, 1);
}

void unit_assert_text(const char *got, const char *wanted, const char *file, unsigned line)
{
    if (!same(got, wanted))
        printf("%s:%u: got '%s', wanted '%s'\n", file, line, text_or(got, "NULL"),
               text_or(wanted, "NULL"));
    CU_assertImplementation(same(got, wanted), line, "the same text", file, "", CU_FALSE);
}

int main(int argc, char **argv)
{
    if (argc > 1 && same(argv[1], "--list")) {
        for (size_t i = 0; i < suite_count; i++)
            puts(suites[i].name);
        return 0;
    }
    CU_initialize_registry();
    for (size_t i = 0; i < suite_count; i++) {
        if (argc > 1 && !same(argv[1], suites[i].name))
            continue;
        CU_pSuite suite = CU_add_suite(suites[i].name, NULL, NULL);
        for (const CU_TestInfo *test = suites[i].tests; test->pName; test++)
            CU_add_test(suite, test->pName, test->pTestFunc);
    }
    CU_basic_run_tests();
    bool good = CU_get_number_of_asserts() && !CU_get_number_of_failures();
    CU_cleanup_registry();
    return !good;
}
