#!/usr/bin/env bash
# The harness itself: a timeout, a dead job or a missing package cannot pass unseen.
. t/lib/harness.sh

# ends NAME STATUS REGEX CODE: a script with that code exits so, and its output matches.
ends() {
    run env -u MPIT_TEST_FAILURES bash -c ". t/lib/harness.sh; await_seconds=0; $4; done_testing"
    like "$1" "$status $out" "^$2 .*$3"
}

ends "an await that succeeds" 0 '1\.\.1$' 'await true; ok next true'
ends "a bare await that times out" 1 'not ok 1 - timed out.*await false.ok 2 - next' 'await false; ok next true'
ends "one at the end" 1 'not ok 1 - timed out' 'await false'
# shellcheck disable=SC2016 # the other script expands it
ends "one in a function in a subshell" 1 'not ok 1 - timed out' 'f() { await false || true; }; : "$(f)"'
ends "one before the script is skipped" 1 'not ok 1 - timed out' 'await false; skip_all why'
ends "one under ok fails once" 1 'not ok 1 - waits.1\.\.1$' 'ok waits await false'
ends "a job that dies as it starts" 1 'not ok 1 - the job of x ended' 'await_seconds=30 launcher=(false) programs=.; start_job 1 x'
# shellcheck disable=SC2016
ends "a dead job is not up" 1 'not ok 1 - up' 'true & job_pid=$! job_dir=.; wait; ok up job_is_up'
MPIT_TEST_STRICT='' ends "a missing package is a skip" 0 'ok 1 - x # SKIP' 'missing x why'
MPIT_TEST_STRICT=1 ends "but in CI a failure" 1 'not ok 1 - x' 'missing x why'
MPIT_TEST_STRICT=1 ends "for a whole script too" 1 'not ok 1' 'missing_all why'
done_testing
