#!/usr/bin/env bash
# Call sites and peers across hosts: real ranks on two, and a large simulated job on a tree of daemons.
. t/lib/cluster.sh 2
once=$scratch/once && mkdir "$once" && touch "$once/stop"
logged() { mpit-log show last --json | jq -c "$1"; }
has_names() { [ "$(logged 'all(.sites[]; .symbol)')" = true ]; }

if use_library openmpi; then
    spread 2 node1 node2
    run shimmed 4 places "$once" 5 "$programs/halo.so"
    is "the job ends well" "$status $err" "0 "
    ok "every site has a name" await has_names
    is "a site is one row for both hosts" "$(logged '.sites | map(select(.function | test("Send|Allreduce")) | [.symbol, .count, .bytes]) | sort')" \
        '[["exchange",20,50000],["halo::swap",20,80]]'
    is "the peers of both are there" "$(logged '.peers | map([.from, .to, .bytes, .hosts])')" \
        '[[0,3,5000,null],[1,0,10000,null],[2,1,15000,null],[3,2,20000,null]]'
    is "the histograms add up" "$(logged .calls.MPI_Send.sizes)" '"256=5,1024=15"'
fi
context='simulated: '
export MPIT_HOME=$scratch/simulated
mkfifo "$scratch/input"
shown() { mpit-top --once --json 2>/dev/null | jq -c "$1"; }
all_have_sent() { [ "$(shown '[.ranks[] | select(.calls > 0)] | length')" = 400 ]; }
has_sites() { [ "$(shown 'all(.sites[]; .file) and .sites != []')" = true ]; }

# Each of 400 ranks on 40 hosts sends to all the others, which is too many pairs.
"$build/bench/simulated-nodes" 40 10 399 <>"$scratch/input" >/dev/null &
job_pid=$!
ok "the head hears of all ranks" await all_have_sent
ok "their sites get names" await has_sites
out=$(shown .)
is "peers are merged by host" "$(jq -c '.peers | [length, (map(.hosts) | unique), (.[41] | [.from, .to, .from_host, .to_host]), .[-1].to_host]' <<<"$out")" \
    '[1600,[1],[10,10,"node0001","node0001"],"node0039"]'
is "with all their bytes" "$(jq '([.peers[].bytes] | add) == .calls.MPI_Isend.bytes' <<<"$out")" true
is "the sites have all the calls" "$(jq '([.sites[].count] | add) == ([.calls[].count] | add)' <<<"$out")" true
is "and so have the histograms" "$(jq '.calls.MPI_Bcast | .count / 3 | tostring' <<<"$out")" \
    "$(jq '.calls.MPI_Bcast.sizes | capture("^4=(?<n>[0-9]+),4096=\\k<n>,65536=\\k<n>$").n' <<<"$out")"
like "the matrix is by host" "$(mpit-top --once)" 'from host \(left\) to host \(top\); a cell is 2 by 2'
done_testing
