#!/usr/bin/env bash
# Each fault leaves the job right, and the log readable and truthful.
if [ -z "${in_own_mounts:-}" ] && unshare --mount true 2>/dev/null; then
    in_own_mounts=1 exec unshare --mount bash "$0"
fi
. t/lib/harness.sh
use_library openmpi || done_testing
bcast=coll_tuned_bcast_algorithm

state_is() { [ "$(mpit-log list --json | jq -r --arg id "$job" '.[] | select(.id == $id).state')" = "$1" ]; }
outcome() { mpit-set "$@" --json | jq -r .outcome; }
last_outcome_is() { [ "$(sqlite3 "$MPIT_HOME"/jobs/*"$job".db 'SELECT outcome FROM changes ORDER BY id DESC LIMIT 1' 2>&1)" = "$1" ]; }
no_daemon() { [ -z "$(daemon_pids)" ]; }
find_daemons() {
    supervisor=$(ps -o ppid= -p "$(daemon_pids | paste -sd ,)" | tr -d ' ' | grep -xFf <(daemon_pids))
    worker=$(pgrep -P "$supervisor")
}

start_pulse 2
find_daemons
mpit-set $bcast=pipeline --comm world >/dev/null
kill -KILL "$worker"
is "a killed worker is replaced, and goes on changing" "$(outcome $bcast=binomial --comm world)" applied
ok "and knows what came before it" mpit-set --undo
ok "so that the undo goes back to that" await all_see world bcast pipeline

find_daemons
mapfile -t ranks < <(mpit-top --once --json | jq '.ranks[].pid')
kill -STOP "${ranks[@]}"
outcome $bcast=binomial --comm world --timeout 30 >"$scratch/outcome" &
asker=$!
await last_outcome_is unknown
kill -KILL "$worker"
wait $asker
is "a command whose daemon dies says unknown" "$(cat "$scratch/outcome")" unknown
ok "and the next worker settles it in the log" await last_outcome_is timed-out
kill -CONT "${ranks[@]}"
let_it_run
ok "as no rank has it" all_see world bcast pipeline

find_daemons
kill -KILL "$supervisor" "$worker"
ok "with no daemon, the job is lost from sight" await state_is lost
stop_job

start_job 3 pair-only
run mpit-set $bcast=pipeline --timeout 3 --json
is "a job-wide change that world never hears of is partial" "$status $(jq -r .outcome <<<"$out")" '3 partial'
ok "and reaches the communicator that is in use" await sees pair bcast 'pipeline pipeline unseen'
mapfile -t ranks < <(mpit-top --once --json | jq '.ranks[].pid')
kill -KILL "${ranks[@]}"
wait "$job_pid"
job_pid=
ok "a job killed with SIGKILL is aborted" await state_is aborted
ok "its daemon goes" await no_daemon
is "and only logs are left" "$(find "$MPIT_HOME" -type f ! -name '*.db')" ''

if [ -n "${MPIT_TEST_LONG:-}" ]; then
    mkdir "$scratch/twenty" && touch "$scratch/twenty/stop"
    for i in {1..20}; do
        mkdir "$scratch/twenty/$i"
        TMPDIR=$scratch/twenty/$i MPIT_HOME=$scratch/twenty/home shimmed 2 pulse "$scratch/twenty" &
    done >"$scratch/twenty/out" 2>&1
    wait
    is "twenty jobs at once all end well" "$(sort "$scratch/twenty/out" | uniq -c | tr -s ' ')" ' 20 1 steps'
    is "each with a log of its own" "$(MPIT_HOME=$scratch/twenty/home mpit-log list --json -n 30 |
        jq 'map(select(.state == "finished" and .ranks == 2)) | length')" 20
fi

if [ -z "${in_own_mounts:-}" ]; then
    skip "a full disk, a full /dev/shm and a read-only home" "no mount namespace can be made here"
    done_testing
fi
MPIT_HOME=$scratch/small
mkdir "$MPIT_HOME" && mount -t tmpfs -o size=4m tmpfs "$MPIT_HOME"
start_pulse 2
cat /dev/zero >"$MPIT_HOME/filler" 2>/dev/null
fails "on a full disk, a change that cannot be logged is refused" 1 'could not be logged' mpit-set $bcast=pipeline
ok "the log can still be read" mpit-log show "$job"
rm "$MPIT_HOME/filler"
is "with room again, changes go on" "$(outcome $bcast=pipeline)" applied
stop_job
ok "and the log is finished" state_is finished

mkdir "$scratch/once" && touch "$scratch/once/stop"
mount -o remount,ro "$MPIT_HOME"
run shimmed 2 pulse "$scratch/once"
like "with a read-only home the job runs, and is told" "$status $out $err" '^0 1 steps .*runs on with no log'
umount -l "$MPIT_HOME"

mount -t tmpfs -o size=4k tmpfs /dev/shm && cat /dev/zero >/dev/shm/filler 2>/dev/null
mkdir "$scratch/segments"
OMPI_MCA_btl_vader_backing_directory=$scratch/segments start_pulse 2
is "a full /dev/shm costs nothing" "$(outcome $bcast=pipeline)" applied
stop_job
done_testing
