#!/usr/bin/env bash
# Whatever mpit-set accepts gives right results in every edge case. By itself this sweeps the worst
# offenders; SWEEP='.*' SWEEP_LIBRARIES=mpich5 sweeps every collective of one library, in minutes.
# scripts/sweep does that for any version.
. t/lib/harness.sh
. t/safety/sweep.sh
job_limit=3600
[ -n "${SWEEP:-}" ] || sweep_ranks=3

for each in ${SWEEP_LIBRARIES:-openmpi ${MPIT_TEST_LONG:+openmpi5 mpich5}}; do
    if [[ $each = *-* ]]; then use_version "$each"; else use_library "$each"; fi || continue
    settings_swept=0 settings_refused=0 calls_checked=0
    start_sweep
    [ "$family" = openmpi ] && worst='i?bcast|allgather' || worst='i?allgather|ialltoall'
    sweep_library "${SWEEP:-$worst}"
    is "no accepted setting does harm" "$(cat "$scratch/harms")" ''
    ok "and some were tried" test "$settings_swept" -gt 0
    echo "# $library: $settings_swept settings swept, $settings_refused refused, $calls_checked calls checked"
    if [ "$library" = openmpi ]; then
        chain=coll_libnbc_ibcast_algorithm=chain
        fails "a harmful value is refused" 1 'different datatypes' mpit-set $chain
        forced=$job
        try ibcast 9001 $chain --force
        like "--force lets it through, and the sweep sees the harm" "$harm" 'the job|wrong results'
        is "the log has it as forced" "$(sqlite3 "$MPIT_HOME"/jobs/*"$forced".db \
            'SELECT forced, outcome FROM changes ORDER BY id DESC LIMIT 1')" '1|applied'
    fi
    stop_job
done
done_testing
