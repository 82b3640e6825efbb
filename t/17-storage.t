#!/usr/bin/env bash
# A stalled or full home, or a stopped daemon, holds nothing up, and leaves true times and states.
# Jobs and commands are shown to end while the fault lasts; bench/storage has the seconds.
if [ -z "${in_own_mounts:-}" ] && unshare --mount true 2>/dev/null; then
    in_own_mounts=1 exec unshare --mount bash "$0"
fi
. t/lib/harness.sh
. t/lib/storage.sh
use_library openmpi || done_testing
bcast=coll_tuned_bcast_algorithm

in_log() { sqlite3 -readonly "$MPIT_HOME"/jobs/*"$job".db "$1" 2>/dev/null; }
log_says() { [ "$(in_log "$1")" = "$2" ]; }
listed() { mpit-log list --json 2>/dev/null | jq -r --arg id "$job" ".[] | select(.id == \$id) | $1"; }
no_daemon() { [ -z "$(daemon_pids)" ]; }
files() { find "$MPIT_HOME" -type f ! -name filler -printf '%f\n'; }

# Leaves the status and stderr in $ending, and the times around the end in $before and $after.
end_job() {
    before=$EPOCHREALTIME
    touch "$job_dir/stop"
    wait "$job_pid"
    ending="$? $(cat "$job_dir/err")" after=$EPOCHREALTIME job_pid=
}

logs_true_end() {
    await no_daemon
    is "the log is completed with the true state and end" \
        "$(in_log "SELECT state, ended BETWEEN $before AND $after FROM jobs")" 'finished|1'
}

start_pulse 2
first=$job
stop_daemon
run mpit-log list --json
like "a stopped mpitd is named, and its job is still running" "$(jq -r '.[0].state' <<<"$out") $err" \
    "^running .*mpitd of job $job does not answer; this is from the log"
end_job
is "the job ends without it" "$ending" '0 '
start_pulse 2 2>/dev/null
is "the next mpit-set sees one job" "$(mpit-set $bcast=pipeline --json | jq -r '.outcome, .job' | xargs)" "applied $job"
stop_job
job=$first
like "prune leaves the log that mpitd will finish" "$(mpit-log prune --state lost 2>&1)" "kept $job: its mpitd has yet"
resume_daemons
logs_true_end

if [ -z "${in_own_mounts:-}" ]; then
    skip "a stalled or full home" "no mount namespace can be made here"
    done_testing
fi

stalled_from_start() {
    stall_home
    start_pulse 2 2>/dev/null
    is "a job that starts on a stalled home is watched" "$(mpit-top --once --json 2>/dev/null | jq '.ranks | length')" 2
    end_job
    like "it ends, with one line on the true cause" "$ending" \
        "^0 mpit: the file system of $MPIT_HOME has not answered for [0-9.]+ m?s; mpitd will finish the log when it does$"
    is "and is known to have finished" "$(listed .state)" finished
    fails "so it is not offered as running" 1 'no job is running' mpit-set $bcast=pipeline
    ok "all while the home was stalled" resume_home
    logs_true_end
    like "and nothing else is left" "$(files)" "^[0-9TZ.]+-$job.db$"
}

stalled_in_mid_job() {
    start_pulse 2
    stall_home
    run mpit-set $bcast=binomial
    like "in mid-job, a change is made, and says that the log is behind" "$status $out$err" \
        "^0 .*before it could be logged \\(the file system of $MPIT_HOME has not answered"
    ok "and so is another" mpit-set $bcast=pipeline
    ok "and the ranks have it" await all_see world bcast pipeline
    like "mpit-top says that the log is behind" "$(mpit-top --once --json 2>/dev/null | jq -r '.notes[].text')" \
        'the log is not being written: the file system'
    end_job
    ok "the job ends while the home is stalled" resume_home
    logs_true_end
    is "and with both changes" "$(in_log 'SELECT outcome FROM changes' | xargs)" 'applied applied'
}

stalled_at_abort() {
    stall_home
    run shimmed 2 script abort
    like "MPI_Abort goes through, and says why there is no log yet" "$status $err" '^7 .*mpit: the file system of'
    job=$(mpit-log list --json 2>/dev/null | jq -r '.[0].id')
    ok "while the home is stalled" resume_home
    ok "and the log comes to say so" await log_says 'SELECT state FROM jobs' aborted
    await no_daemon
}

declare -A needs=([frozen]=mkfs.ext4 [hung]=bindfs)
for kind in frozen hung; do
    context="$kind: "
    if ! command -v "${needs[$kind]}" >/dev/null; then
        missing "a stalled home" "${needs[$kind]} is not installed"
        continue
    elif [ -n "$sanitized" ]; then
        skip "a stalled home" "the check for leaks waits for a thread that is stalled"
        continue
    elif ! "use_${kind}_home"; then
        skip "a stalled home" "it cannot be mounted here"
        continue
    fi
    [[ $kind = hung && -z ${MPIT_TEST_LONG:-} ]] || stalled_in_mid_job
    [[ $kind = frozen && -z ${MPIT_TEST_LONG:-} ]] || {
        rm -rf "$MPIT_HOME"/{jobs,running}
        stalled_from_start
    }
    [ -z "${MPIT_TEST_LONG:-}" ] || stalled_at_abort
done

context='full: '
use_small_home
fill_home
mkdir "$scratch/once" && touch "$scratch/once/stop"
run shimmed 2 pulse "$scratch/once"
like "the job runs, with one warning" "$status $(wc -l <<<"$err") $err" '^0 1 mpit: .*No space left on device'
is "and leaves nothing" "$(files)" ''
touch "$MPIT_HOME/jobs/20250101T000000.000Z-0123456789ab.db"
like "prune removes an empty log of an older version" "$(mpit-log prune --keep 0) $(files)" 'removed 1 log, 0 B $'

rm "$MPIT_HOME/filler"
start_pulse 2
fill_home
end_job
like "a home that fills up in mid-job gives one warning too" "$(wc -l <<<"$ending") $ending" '^1 0 mpit: .*could not be logged: .*full'
logs_true_end

if [ -n "${MPIT_TEST_LONG:-}" ]; then
    context='' MPIT_HOME=$scratch/link
    mkdir "$scratch/real" && ln -s real "$MPIT_HOME"
    start_pulse 2
    ok "a job is found by either path of its home" env MPIT_HOME="$scratch/real" mpit-set $bcast=pipeline
    stop_job
fi
done_testing
