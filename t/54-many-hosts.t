#!/usr/bin/env bash
# More hosts than the head has branches, so that some are reached through another. HOSTS=N runs it.
[ -n "${HOSTS:-}" ] || exec echo '1..0 # SKIP it is run by hand, as HOSTS=36 t/run t/54-many-hosts.t'
. t/lib/cluster.sh "$HOSTS"
use_library openmpi || done_testing
read -ra hosts <<<"$CLUSTER_HOSTS"
await_seconds=120
spread 1 "${hosts[@]}"

start_pulse "$HOSTS"
ok "all are seen, from the last" await ranks_are "$(printf '%s:running\n' "${hosts[@]}" | paste -sd ' ')" "${hosts[-1]}"
run on "${hosts[-1]}" mpit-set coll_tuned_bcast_algorithm=pipeline --comm world --timeout 60 --json
is "and changed" "$(jq -r '"\(.outcome) \(.ranks_changed)"' <<<"$out")" "applied $HOSTS"
ok "every rank runs pipeline" await all_see world bcast pipeline
is "from the one call" "$(seen world bcast 4 | tr ' ' '\n' | sort -u)" $(($(jq .call <<<"$out") | 1))
echo "# in force after $(jq .seconds <<<"$out") s"
stop_job
is "the log has every call" "$(mpit-log show last --json | jq -r '"\(.job.state) \(.calls.MPI_Allreduce.count)"')" \
    "finished $((2 * HOSTS * $(cut -d ' ' -f 1 "$job_dir/out")))"
ok "every daemon goes" await no_daemons
done_testing
