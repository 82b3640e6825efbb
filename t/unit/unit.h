/* Each file in t/unit is one CUnit suite, which registers itself with SUITE(). */
#ifndef MPIT_T_UNIT_H
#define MPIT_T_UNIT_H

#include <CUnit/CUnit.h>

#include "util/base.h"

void unit_add_suite(const char *name, const CU_TestInfo *tests);
/* A fixed sequence, the same in every run. */
uint64_t unit_random(void);

/* clang-format off */
#define TEST(function) {#function, function}
/* clang-format on */

#define SUITE(name, ...)                                                                           \
    __attribute__((constructor)) static void add_suite(void)                                       \
    {                                                                                              \
        static const CU_TestInfo tests[] = {__VA_ARGS__, CU_TEST_INFO_NULL};                       \
        unit_add_suite(name, tests);                                                               \
    }

/* Takes NULL, and prints both when they differ. */
#define ASSERT_TEXT(got, wanted) unit_assert_text(got, wanted, __FILE__, __LINE__)
void unit_assert_text(const char *got, const char *wanted, const char *file, unsigned line);

#endif
