#!/usr/bin/env bash
# mpit-tune and mpit-run --tune, on jobs in which the best algorithm is many times quicker than the rest.
. t/lib/harness.sh
. t/lib/sized.sh

job_limit=240
result() { jq -r --arg sizes "$1" ".results[] | select(.collective == \"allreduce\" and .sizes == \$sizes) | $2" <<<"$out"; }
changes() { mpit-log show "$job" --json | jq '.changes | length'; }

start_costly() {
    start_sized "$1" sums costly "${@:2}"
    mpit-set "$(doubling)" >/dev/null
}

winners_by_size() {
    start_costly 2
    run mpit-tune allreduce --size 1k: --dry-run --json
    is "a dry run finds the winner" "$status $(result 16k:64k '"\(.verdict) \(.applied)"')" "0 faster false"
    is "with its gain, in an interval" "$(result 16k:64k '.saved_in_calls | 0 < .low and .low <= .value and .value <= .high')" true
    ok "and leaves the job as it was" await see_both allreduce "$small_on_both / $large_on_both"
    is "no trial is in the log" "$(changes)" 1

    run mpit-tune allreduce --size 64:
    like "the table" "$status $out" '^0 .*allreduce +world +16k:64k .*% \([0-9.]+ to [0-9.]+\) +applied'
    ok "each size has its own winner" await see_both allreduce "$small_in_halves / $large_on_first"
    is "which are the log's next changes" "$(mpit-log show "$job" --json | jq -c '[.changes[] | [.id, .tuned_in == "'"$job"'"]]')" \
        '[[1,false],[2,true],[3,true]]'
    mpit-log export "$job" --format rules >"$scratch/rules" 2>/dev/null
    mpit-set --undo >/dev/null && mpit-set --undo >/dev/null
    ok "--undo takes back the winners" await see_both allreduce "$small_on_both / $large_on_both"

    run mpit-tune --size 64: --json
    is "reductions are not tuned unasked" "$status $(jq -c .results <<<"$out")" "0 []"
    like "but pointed out" "$out" 'allreduce takes time too.*--reductions'
    fails "not a collective" 2 'not a collective' mpit-tune send
    fails "a nonblocking one" 2 'cannot be timed' mpit-tune ibcast
    fails "one with no algorithms" 1 'no algorithm for alltoallw' mpit-tune alltoallw
    fails "no such communicator" 1 world mpit-tune --comm columns
    stop_job
    fails "a job that has ended" 1 'is not running' mpit-tune --job "$job"
    witnessed env OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_dynamic_rules_filename="$scratch/rules" \
        "${launcher[@]}" -n 2 "$programs/sized"
    is "the library alone obeys the winners' rules" "$(both allreduce)" "$small_in_halves / $large_on_first"
}

moved_wait() {
    start_costly 2 moved
    run mpit-tune allreduce --size 1k: --json
    is "quicker calls in a program that is no quicker do not win" "$status $(result 16k:64k .verdict) $(changes)" "0 no-progress 1"
    stop_job
}

has_tuned_large() {
    mpit-log show last --json 2>/dev/null | jq -e --arg dir "$job_dir" \
        '(.job.command | contains($dir)) and any(.changes[]; .outcome == "applied" and .settings[0].sizes == "16k:64k")' >/dev/null
}

unattended() {
    local again=(-s "$(doubling)" -- "${launcher[@]}" -n)
    job_dir=$(mktemp -d -p "$scratch") job_ranks=2
    mpit-run --tune --reductions "${again[@]}" 2 "$programs/sized" "$job_dir" sums costly >"$job_dir/out" 2>"$job_dir/err" </dev/null &
    job_pid=$!
    await_seconds=90 ok "--tune finds the costliest calls and tunes them" await has_tuned_large
    touch "$job_dir/stop"
    wait "$job_pid"
    like "the job ends well, and the table is on stderr" "$? [$(cat "$job_dir/out")] $(cat "$job_dir/err")" '^0 \[\] .*16k:64k[^:]* applied'
    job_pid='' job=$(mpit-log list --json -n 1 | jq -r '.[0].id')

    witnessed mpit-run --tuned "${again[@]}" 2 "$programs/sized"
    like "--tuned says where the winners are from" "$status $err" "^0 .*winners from job $job"
    is "and has them from the first sum" "$(first_seen large allreduce)" "$large_on_first"
    witnessed mpit-run --tuned "${again[@]}" 2 "$programs/sized"
    like "a run that only used them is not their source" "$err" "winners from job $job"
    witnessed mpit-run --tuned "${again[@]}" 1 "$programs/sized"
    like "another shape has none" "$status $err" '^0 .*no log has winners'
    run mpit-run --tuned "${again[@]}" 2 "$programs/effects" </dev/null
    like "nor has another program" "$status $err" '^0 .*no log has winners'
}

# Neither pair's gain would show alone, since the two meet after each step.
siblings() {
    start_costly 4 pairs
    run mpit-tune allreduce --comm pair --size 1k: --json
    is "like communicators are tuned as one" "$status $(result 16k:64k '"\(.comms | length) \(.applied)"')" "0 2 true"
    ok "and all have the winner" await sees large allreduce "$large_on_first $large_on_first"
    stop_job
}

use_library openmpi && winners_by_size
use_library mpich && unattended
fails "--budget needs --tune" 2 'only with --tune' mpit-run --budget 5 -- true
if [ -n "${MPIT_TEST_LONG:-}" ]; then
    use_library openmpi && { moved_wait; siblings; unattended; }
    use_library openmpi5 && winners_by_size
    if use_library mpich; then
        start_sized 2 multiple
        run mpit-tune bcast --budget 5
        like "a job with MPI_THREAD_MULTIPLE and one thread in MPI" "$status $out" '^[03] .*bcast +world [^%]*% +[1-9]'
        stop_job
    fi
fi
done_testing
