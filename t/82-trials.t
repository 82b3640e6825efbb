#!/usr/bin/env bash
# Whatever becomes of the tuner, all ranks leave its trial soon, and at the same call.
. t/lib/terminal.sh
. t/lib/sized.sh

calls_so_far() { head -n 1 "$job_dir/calls.0"; }
last_switch() { awk '$2 == "bcast" { call = $4 } END { print call }' "$job_dir/seen.0"; }
has_switched_since() { (($(last_switch) > $1)); }
# In a trial the algorithm changes every few calls.
has_settled() { (($(calls_so_far) > $(last_switch) + 50)) && see_both bcast "$1"; }

# A step has 5 calls and takes 100 ms, so the first stage alone would need over 200 calls.
start_tuner() {
    local before
    before=$(calls_so_far)
    mpit-tune bcast --size 1k: --budget 600 >"$scratch/table" 2>&1 &
    tuner=$!
    ok "a trial is under way" await has_switched_since $((before + 5))
}

ends_with() { # NAME REGEX
    wait "$tuner"
    like "$1" "$? $(cat "$scratch/table")" "$2"
}

killed() {
    local at
    start_sized 2 slow
    usual=$(both bcast)
    start_tuner
    fails "a second tuner is turned away" 1 'another mpit-tune' mpit-tune
    # shellcheck disable=SC2046 # one word for each process
    kill -KILL "$tuner" $(daemon_pids)
    wait "$tuner" 2>/dev/null
    at=$(calls_so_far)
    ok "with the tuner and mpitd dead, the settings come back" await has_settled "$usual"
    ok "within 3 s of the program's own time" test $(($(last_switch) - at)) -le 150
    stop_job
    is "every switch was at one call on both ranks" "$(grep bcast "$job_dir/seen.0")" "$(grep bcast "$job_dir/seen.1")"
}

interrupted() {
    start_sized 2 slow
    usual=$(both bcast)
    start_tuner
    kill -TERM "$tuner"
    ends_with "an interrupted tuner says so" '^3 .*unfinished.*interrupted'
    ok "and the settings come back" await has_settled "$usual"

    start_tuner
    kill -STOP "$tuner"
    ok "a change is made in the middle of a trial" mpit-set coll_tuned_bcast_algorithm=knomial
    ok "and ends it" await has_settled "knomial/0/4 knomial/0/4 / knomial/0/4 knomial/0/4"
    is "as the log's first" "$(mpit-log show "$job" --json | jq -c '[.changes[].id]')" '[1]'
    local before
    before=$(calls_so_far)
    kill -CONT "$tuner"
    await has_switched_since "$before"
    stop_job
    ends_with "a job may end in the middle of one" '^3 .*the job ended first'
}

on_a_terminal() {
    start_sized 2 slow
    open_window "trap : INT; mpit-tune bcast --size 1k: --budget 600"
    comes "a terminal shows the progress" '[0-9]+ of 600 s: \(1 of 1\) bcast on world for sizes 16k:64k: [0-9]+ of'
    press C-c
    comes "and after ^C, the table in its place" '^CALL +ON.*interrupted'
    stop_job
}

never_deadlocks() {
    start_job 2 early-bcast
    run mpit-tune --budget 5
    ok "a program that needs a broadcast to return early goes on" let_it_run
    stop_job
}

no_job_runs() { [ "$(mpit-log list --state running --json | jq length)" = 0 ]; }

points_to_relaunch() {
    start_job 2 paced 100000
    run mpit-tune --budget 0.5
    like "time in point-to-point calls is named" "$out" 'in point-to-point calls.*--relaunch'
    end_job_left_running
    await no_job_runs
}

use_library openmpi && { killed; points_to_relaunch; }
use_library mpich && never_deadlocks
if [ -n "${MPIT_TEST_LONG:-}" ]; then
    use_library openmpi && { interrupted; on_a_terminal; }
    use_library openmpi5 && killed
fi
done_testing
