#!/usr/bin/env bash
# Ranges of sizes and trials in a job on two hosts, tuned from a host with no rank.
. t/lib/cluster.sh 3
. t/lib/sized.sh

for name in openmpi ${MPIT_TEST_LONG:+openmpi5}; do
    use_library "$name" || continue
    spread 1 node1 node2
    start_sized 2 sums costly
    ok "a range" on node3 mpit-set "$(doubling)" --size 64:
    ok "holds on both hosts" await see_both allreduce "$small_on_both / $large_on_both"
    run on node3 mpit-tune allreduce --size 1k: --json
    is "the tuner applies a winner" "$status $(jq -c '[.results[] | [.sizes, .applied]]' <<<"$out")" '0 [["16k:64k",true]]'
    ok "for those calls alone" await see_both allreduce "$small_on_both / $large_on_first"
    stop_job
    is "and the log has no trial" "$(mpit-log show "$job" --json | jq -c '[.changes[].id]')" '[1,2]'
done
done_testing
