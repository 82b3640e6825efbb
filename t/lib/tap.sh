# shellcheck shell=bash disable=SC2154 # harness.sh sets scratch
# Assertions that print TAP. A script ends with done_testing.

tests_run=0 tests_failed=0
context= # put before each test's name; use_library sets it

# report_test STATUS NAME [DIAGNOSIS]. A problem that was noted since the last test is added to this
# one's diagnosis if it fails, and is otherwise a failed test of its own.
report_test() {
    local problems=''
    if [ -s "${scratch:-}/problems" ]; then
        problems=$(<"$scratch/problems")$'\n'
        : >"$scratch/problems"
        [ "$1" != 0 ] || print_test 1 "${problems%%$'\n'*}" "$problems"
    fi
    print_test "$1" "$2" "$problems${3:-}"
}

# note_problem TEXT: fails the script. It goes through a file, so it works in a subshell too.
note_problem() {
    echo "$1" >>"$scratch/problems"
    return 1
}

print_test() {
    tests_run=$((tests_run + 1))
    if [ "$1" = 0 ]; then
        echo "ok $tests_run - $context$2"
        return
    fi
    tests_failed=$((tests_failed + 1))
    echo "not ok $tests_run - $context$2"
    printf '%s\n' "${0##*/} failed: $context$2" "${3:-}" | head -n 40 | sed 's/^/# /' |
        tee -a "${MPIT_TEST_FAILURES:-/dev/null}" >&2
    return 1
}

# ok NAME COMMAND...
ok() {
    "${@:2}" >"$scratch/ok.out" 2>&1
    report_test $? "$1" "${*:2}"$'\n'"$(cat "$scratch/ok.out")"
}

# is NAME GOT WANTED
is() {
    [ "$2" = "$3" ]
    report_test $? "$1" "   got: $2"$'\n'"wanted: $3"
}

# like NAME TEXT REGEX, and its opposite
like() {
    [[ $2 =~ $3 ]]
    report_test $? "$1" "wanted /$3/ in: $2"
}

unlike() {
    [[ ! $2 =~ $3 ]]
    report_test $? "$1" "did not want /$3/ in: $2"
}

skip() { # NAME WHY
    tests_run=$((tests_run + 1))
    echo "ok $tests_run - $context$1 # SKIP $2"
}

skip_all() {
    [[ $tests_run = 0 && ! -s ${scratch:-}/problems ]] || done_testing
    echo "1..0 # SKIP $1"
    exit 0
}

# missing NAME WHY: a skip for want of a package. With MPIT_TEST_STRICT=1, as in CI, it is a failure.
missing() {
    if [ -n "${MPIT_TEST_STRICT:-}" ]; then report_test 1 "$1" "$2"; else skip "$@"; fi
}

missing_all() { # WHY
    [ -z "${MPIT_TEST_STRICT:-}" ] || report_test 1 "what it needs is installed" "$1"
    skip_all "$1"
}

# errors_in FILE: what a command wrote there. Open MPI's launcher races with the remote shell that it
# starts, and now and then warns of that, with or without mpit.
errors_in() { sed '/plm:\(rsh\|ssh\): Warning: setpgid(.*) failed in parent/d' "$1"; }

# run COMMAND...: leaves its status in $status, and its output in $out and $err.
# shellcheck disable=SC2034 # the tests read them
run() {
    out=$("$@" 2>"$scratch/run.err")
    status=$?
    err=$(errors_in "$scratch/run.err")
}

# fails NAME STATUS REGEX COMMAND...: the command exits so, and its stderr matches.
fails() {
    run "${@:4}"
    [[ $status = "$2" && $err =~ $3 ]]
    report_test $? "$1" "wanted status $2 and /$3/; got status $status and: $err"
}

# await COMMAND...: until it succeeds, for at most $await_seconds. A timeout always fails the script.
await_seconds=30
await() {
    local deadline=$((SECONDS + await_seconds))
    until "$@"; do
        ((SECONDS < deadline)) || note_problem "timed out after $await_seconds s: await $*" || return
        sleep 0.03
    done
}

final_checks() { :; } # sanitizers.sh replaces it

done_testing() {
    final_checks
    [ ! -s "${scratch:-}/problems" ] || report_test 1 "$(head -n 1 "$scratch/problems")"
    echo "1..$tests_run"
    exit $((tests_failed > 0))
}
