#!/usr/bin/env bash
# Bad input gets an error that names the cause and the way out, and the job is untouched.
. t/lib/harness.sh
bcast=coll_tuned_bcast_algorithm

fails "no job" 1 'no job is running.*mpit-run' mpit-set $bcast=3
fails "no job to watch" 1 'no job is running' mpit-top --once
fails "no job in the log" 1 'no job has been logged' mpit-log show last
is "no job, as JSON" "$(mpit-set $bcast=3 --json | jq -r .outcome)" refused
is "an empty list" "$(mpit-log list --json | jq length)" 0
fails "no value" 2 'is not NAME=VALUE' mpit-set $bcast
fails "a bad timeout" 2 "timeout takes a number.*'soon'" mpit-set $bcast=3 --timeout soon
fails "an unknown option" 2 'no option --com1' mpit-set $bcast=3 --com1 world

use_library openmpi || done_testing
start_pulse 3 idle
fails "an unknown name" 1 "nearest names are $bcast;" mpit-set coll_tuned_bacst_algoritm=3
fails "half a name" 1 "nearest names are.*$bcast" mpit-get bcast_algorithm
fails "a bad value" 1 'legal values are ignore \(0\), .*pipeline \(3\)' mpit-set $bcast=99
fails "a bad name of a value" 1 'legal values are' mpit-set $bcast=pipe
fails "a bad number" 1 'whole number' mpit-set $bcast=3 ${bcast}_segmentsize=12q
fails "a number out of range" 1 'from 2 to 32' mpit-set $bcast=knomial ${bcast}_knomial_radix=1
fails "one setting twice" 1 'given twice' mpit-set $bcast=3 $bcast=2
fails "a parameter that nothing would read" 1 'is read only when' mpit-set ${bcast}_segmentsize=1k
fails "an unknown communicator" 1 "no communicator 'cols'; it has world.*'rows'" mpit-set $bcast=3 --comm cols
fails "an algorithm that would kill the job" 1 'needs exactly 2 ranks' mpit-set coll_tuned_barrier_algorithm=two_proc --comm world
fails "a variable that is only read at the start" 1 'before MPI_Init.*again with it: mpit-.*-s btl_self_eager_limit=16384' \
    mpit-set btl_self_eager_limit=16k
fails "nothing to undo" 1 'no change to take back' mpit-set --undo
fails "an unknown job" 1 "no job's id starts with 'zz'" mpit-set $bcast=3 --job zz
fails "an unknown rank" 1 'rank 3 is not among' mpit-get $bcast --rank 3
fails "an idle communicator" 1 'timed out on "idle": no blocking collective' mpit-set $bcast=3 --comm idle --timeout 0.3
run mpit-set $'\033[2Jx=1'
unlike "what was typed cannot reach the terminal" "$err" $'\033'
run mpit-set $bcast=3 --dry-run
like "a dry run says what it would do" "$status $out" '^0 .*ignore \(0\) -> pipeline \(3\).*nothing was changed'
let_it_run
is "after all of which no rank has seen a change" "$(cat "$job_dir"/seen.* | wc -l)" 12

first=("$job" "$job_pid" "$job_dir")
start_job 2 script stuck
fails "several jobs" 1 "2 jobs are running.*$job.*${first[0]}" mpit-set $bcast=3
ok "--job chooses" mpit-set $bcast=3 --job "${first[0]:0:6}"
stop_job
job=${first[0]} job_pid=${first[1]} job_dir=${first[2]} job_ranks=3

# A request that timed out, or whose command was killed, must not land when the job wakes up.
mapfile -t ranks < <(mpit-top --once --json | jq '.ranks[].pid')
kill -STOP "${ranks[@]}"
is "a stopped job" "$(mpit-set $bcast=1 --comm rows --timeout 0.2 --json | jq -r .outcome)" timed-out
mpit-set $bcast=binomial --comm world &
asker=$!
last_outcome_is() { [ "$(sqlite3 "$MPIT_HOME"/jobs/*"$job".db 'SELECT outcome FROM changes ORDER BY id DESC LIMIT 1' 2>&1)" = "$1" ]; }
ok "a change is in the log before it is made" await last_outcome_is unknown
{ kill -KILL "$asker" && wait "$asker"; } 2>/dev/null
ok "and is withdrawn when its command dies" await last_outcome_is timed-out
kill -CONT "${ranks[@]}"
let_it_run
is "neither lands later" "$(seen world bcast) $(seen rows bcast)" "$(yes pipeline | head -n 6 | paste -sd ' ')"
stop_job
fails "a job that has ended" 1 'not running' mpit-set $bcast=3 --job "$job"

if use_library mpich; then
    start_pulse 2
    fails "a bad value" 1 'legal values are auto \(0\), nb \(1\), smp \(2\), recursive_doubling \(3\), reduce_scatter_allgather \(4\);' \
        mpit-set MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=99
    fails "another library's name" 1 'MPICH has no variable' mpit-set $bcast=3
    stop_job
fi
done_testing
