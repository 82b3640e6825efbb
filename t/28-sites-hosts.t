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
done_testing
