#!/usr/bin/env bash
# Faults between hosts cost monitoring for as long as they last, and never the job.
. t/lib/cluster.sh 3
command -v nft >/dev/null || missing_all "nftables is not installed"
on node2 nft list ruleset >/dev/null || skip_all "this kernel has no nftables"
use_library openmpi || done_testing
bcast=coll_tuned_bcast_algorithm port=40000
well='node1:running node2:running node3:running'
export MPIT_PORTS=$port
spread 1 node1 node2 node3
launcher+=(-x MPIT_PORTS)

# hinder HOST [MATCH]: drops the daemons' packets to and from it, and leaves MPI's alone.
hinder() {
    on "$1" nft -f - <<END
table inet fault {
    chain in { type filter hook input priority 0; tcp sport $port ${2:-} drop; }
    chain out { type filter hook postrouting priority 0; tcp dport $port ${2:-} drop; }
}
END
}
heal() { on "$1" nft delete table inet fault; }
outcome() { mpit-set "$@" --json | jq -r .outcome; }
shown() { mpit-top --once --json --job "$job" | jq -r "$1"; }
dropped() { mpit-log show "$job" --json | jq '[.notes[] | select(.kind == "dropped").text | split(" ")[0] | tonumber] | add // 0'; }
dropped_past() { (($(dropped) > $1)); }
last_outcome() { sqlite3 "$MPIT_HOME"/jobs/*"$job".db 'SELECT outcome FROM changes ORDER BY id DESC LIMIT 1'; }
is_settled() { [ "$(last_outcome)" != unknown ]; }
agreed() { [ "$(seen world bcast 4 | tr ' ' '\n' | sort -u | wc -l)" = 1 ] && all_see world bcast "$1"; }

job_limit=600 start_pulse 3
await ranks_are "$well"

for how in plain:'cut off' wrong-key:'cut off' oversized:echoed malformed:echoed; do
    before=$(dropped)
    is "a caller who is ${how%:*} gets no more than that" "$(on node3 "$build/t/caller" "$job" "${how%:*}")" "${how#*:}"
    ok "and is counted" await dropped_past "$before"
done
is "one with the key is let in" "$(on node3 "$build/t/caller" "$job" proper)" echoed

hinder node3
ok "a host that is cut off shows as stale" await ranks_are 'node1:running node2:running node3:stale'
is "with its last counts, and no call" "$(shown '.ranks[2] | "\(.calls > 0) \(.call)"')" 'true null'
like "the dashboard says so first" "$(mpit-top --once)" 'Stale: rank 2 on node3'
run mpit-set $bcast=pipeline --comm world --timeout 1
like "a change is not made, and says why" "$status $err" '^1 .*hosts are not answering'
let_it_run
unlike "on any rank, while the job runs on" "$(seen world bcast)" pipeline
heal node3
ok "the host comes back by itself" await ranks_are "$well"
is "and changes work again" "$(outcome $bcast=pipeline --comm world)" applied
ok "on all ranks at one call" await agreed pipeline

mapfile -t daemons < <(daemons_on node1)
kill -KILL "${daemons[1]}"
is "a dead head is replaced, and the hosts find it" "$(outcome $bcast=binomial --comm world --timeout 30)" applied
ok "as does a command on another host" await ranks_are "$well" node2
mapfile -t daemons < <(daemons_on node2)
kill -KILL "${daemons[1]}"
is "and the same for another host's worker" "$(outcome --undo --timeout 30)" applied
ok "which goes back on all ranks" await agreed pipeline

# The ranks are held while the attempt opens, so that they decide it with a host cut off.
mapfile -t ranks < <(shown '.ranks[].pid')
kill -STOP "${ranks[@]}"
outcome $bcast=binomial --comm world --timeout 6 >"$scratch/outcome" &
asker=$!
ok "a change is under way" await eval '! is_settled'
hinder node3
kill -CONT "${ranks[@]}"
wait $asker
heal node3
ok "a change that a cut interrupts is settled once it heals" await is_settled
let_it_run
[ "$(last_outcome)" = applied ] && wanted=binomial || wanted=pipeline
ok "and all ranks or none have it, as the log says" agreed "$wanted"
echo "# the command said $(cat "$scratch/outcome"), and the log says $(last_outcome)"
like "the command claimed nothing else" "$(cat "$scratch/outcome")" "^(unknown|$(last_outcome))\$"

rounds=2
[ -z "${MPIT_TEST_LONG:-}" ] || rounds=6
for host in node2 node3; do hinder $host 'numgen random mod 100 < 15'; done
algorithms=(chain binary_tree)
for ((round = 0; round < rounds; round++)); do
    mpit-set $bcast="${algorithms[round % 2]}" --comm world --timeout 3 >/dev/null 2>&1
    await_seconds=120 await is_settled
    [ "$(last_outcome)" != applied ] || wanted=${algorithms[round % 2]/_tree/}
    ok "with packets lost, change $round is on all ranks or none, as the log says" await agreed "${wanted/binary/bintree}.*"
done
for host in node2 node3; do heal $host; done
ok "and monitoring recovers" await ranks_are "$well"
is "as do changes" "$(outcome $bcast=basic_linear --comm world --timeout 60)" applied

hinder node3
stop_job
is "a job that ends with a host cut off says what it knows" \
    "$(mpit-log show "$job" --json | jq -r '"\(.job.state) \([.ranks[].state] | join(" "))"')" 'finished finished finished stale'
ok "and every daemon goes" await no_daemons
heal node3

start_pulse 3
await ranks_are "$well"
mapfile -t daemons < <(daemons_on node1)
kill -KILL "${daemons[@]}"
stop_job
is "a job whose head has gone for good is lost from sight" "$(mpit-log list --json | jq -r '.[0].state')" lost
ok "and the other daemons go" await no_daemons
done_testing
