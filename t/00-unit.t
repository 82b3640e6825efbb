#!/usr/bin/env bash
# The CUnit suites in t/unit, one test for each.
. t/lib/harness.sh

for suite in $("$build/t/unit" --list); do
    ok "$suite" "$build/t/unit" "$suite"
done
ok "there are suites" test "$tests_run" -gt 3
done_testing
