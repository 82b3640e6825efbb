#!/usr/bin/env bash
# A tree of two levels: real daemons on loopback, with simulated ranks.
. t/lib/harness.sh

shown() { mpit-top --once --json 2>/dev/null | jq -r "$1"; }
stale_are() { [ "$(shown '[.ranks[] | select(.state != "running").rank] | join(" ")')" = "$1" ] && [ "$(shown '.ranks | length')" = 80 ]; }

mkfifo "$scratch/input"
"$build/bench/simulated-nodes" 40 2 <>"$scratch/input" >/dev/null &
job_pid=$!
ok "the head hears of all 80 ranks" await stale_are ''
is "each on its host, in order" "$(shown '[.ranks[] | select(.host != "node\(.rank / 2 | floor + 10000 | tostring[1:])")] | length')" 0
is "the totals are those of the ranks" "$(shown '([.ranks[].calls] | add) == ([.calls[].count] | add)')" true
is "communicators have their members from all hosts" \
    "$(shown '[.comms[] | select(.size != 40).members] | sort | join(" ")')" '0-19 0-79 20-39 40-59 60-79'

# Nodes 33 to 39 are below node 1.
between=$(shown '.ranks[2].pid')
kill -STOP "$between"
ok "a silent host takes those below it along" await stale_are "2 3 $(seq -s ' ' 66 79)"
kill -CONT "$between"
ok "and they come back with it" await stale_are ''
done_testing
