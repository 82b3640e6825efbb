#!/usr/bin/env bash
# Spin checks t/model/switch.pml in every order of steps, and finds the flaw in each broken variant.
. t/lib/harness.sh
command -v spin >/dev/null || missing_all "spin is not installed"
cd "$scratch" || exit

check() { # DEFINITION...
    spin "${@/#/-D}" -a "$top/t/model/switch.pml" &&
        cc -w -O"${optimize:-0}" -DSAFETY -DCOLLAPSE -DMEMLIM=4096 -o pan pan.c && ./pan -n -m100000
}

holds() {
    run check "$@"
    like "no split, no deadlock and no commit after a cancel, with $*" "$out$err" 'errors: 0'
    unlike "and the search was complete" "$out" 'not completed|too small|MEMLIM'
    echo "# $(grep 'states, stored' <<<"$out")"
}

holds RANKS=3 ATTEMPTS=1
run check BROKEN_EARLY_DECISION
like "dropping a decision that comes before the votes deadlocks" "$out" 'pan:1: invalid end state'
if [ -n "${WHOLE_MODEL:-}" ]; then
    optimize=2 holds RANKS=4 ATTEMPTS=1
    optimize=2 holds RANKS=3 ATTEMPTS=2
fi
if [ -n "${MPIT_TEST_LONG:-}" ]; then
    holds RANKS=2 ATTEMPTS=2
    run check BROKEN_GIVE_UP RANKS=2
    like "giving up after a vote splits the ranks" "$out" 'pan:1: assertion violated.*changed_by'
    run check BROKEN_SWAP RANKS=2
    like "without the compare-and-swap, a cancelled change lands" "$out" 'pan:1: assertion violated \(mine>given_up'
fi
done_testing
