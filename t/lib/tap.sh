# shellcheck shell=bash disable=SC2154 # harness.sh sets scratch
# Assertions that print TAP. A script ends with done_testing.

tests_run=0 tests_failed=0
context= # put before each test's name; use_library sets it

verdict() { # STATUS NAME [DIAGNOSIS]
    tests_run=$((tests_run + 1))
    if [ "$1" = 0 ]; then
        echo "ok $tests_run - $context$2"
        return
    fi
    tests_failed=$((tests_failed + 1))
    echo "not ok $tests_run - $context$2"
    printf '%s\n' "failed: $context$2" "${3:-}" | head -n 40 | sed 's/^/# /' >&2
    return 1
}

# ok NAME COMMAND...
ok() {
    "${@:2}" >"$scratch/ok.out" 2>&1
    verdict $? "$1" "${*:2}"$'\n'"$(cat "$scratch/ok.out")"
}

# is NAME GOT WANTED
is() {
    [ "$2" = "$3" ]
    verdict $? "$1" "   got: $2"$'\n'"wanted: $3"
}

# like NAME TEXT REGEX, and its opposite
like() {
    [[ $2 =~ $3 ]]
    verdict $? "$1" "wanted /$3/ in: $2"
}

unlike() {
    [[ ! $2 =~ $3 ]]
    verdict $? "$1" "did not want /$3/ in: $2"
}

skip() { # NAME WHY
    tests_run=$((tests_run + 1))
    echo "ok $tests_run - $context$1 # SKIP $2"
}

skip_all() {
    echo "1..0 # SKIP $1"
    exit 0
}

# run COMMAND...: leaves its status in $status, and its output in $out and $err.
# shellcheck disable=SC2034 # the tests read them
run() {
    out=$("$@" 2>"$scratch/run.err")
    status=$?
    err=$(cat "$scratch/run.err")
}

# fails NAME STATUS REGEX COMMAND...: the command exits so, and its stderr matches.
fails() {
    run "${@:4}"
    [[ $status = "$2" && $err =~ $3 ]]
    verdict $? "$1" "wanted status $2 and /$3/; got status $status and: $err"
}

# await COMMAND...: until it succeeds, for at most $patience seconds.
patience=30
await() {
    local deadline=$((SECONDS + patience))
    until "$@"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.03
    done
}

done_testing() {
    echo "1..$tests_run"
    exit $((tests_failed > 0))
}
