#!/usr/bin/env bash
# mpit-top when things go wrong: deadlocks, a daemon that stops or dies, signals, poor terminals.
. t/lib/terminal.sh
use_library openmpi || done_testing

start_job 3 deadlock early
open_window "mpit-top -i 0.1 -j $job"
await shows "job $job"
press 3
comes "it says who has not reached a collective" 'Not yet in collective [0-9]+ of world: ranks 1-2~'
press q
end_job_left_running

start_job 2 deadlock ring
ring=$job ring_pid=$job_pid
trap 'kill "$ring_pid" 2>/dev/null; wait "$ring_pid"; terminal kill-server 2>/dev/null; clean_up' EXIT
start_job 3 deadlock missing

open_window "mpit-top -i 0.1"
comes "with several jobs it offers a choice" "2 jobs are running.*$job +running.*$ring +running"
press j Enter 3
comes "a ring of receives is called a deadlock" \
    "job $ring.*Stuck.*Deadlock.*Rank 0 waits for rank 1, which waits for rank 0"
kill "$ring_pid"
press 9 /
press -l "$job"
await shows "JOB[^~]*~$job [^~]*~~"
press Enter Enter
comes "the first screen names the deadlock, and who waits in what" \
    "$(wrapped 'Stuck: Deadlock: ranks 0,2 wait for each other; ranks 0-1 in MPI_Allreduce on world for [0-9]')"
press 3
comes "and the view of waits has the message that never comes" \
    'Rank 2 has been in MPI_Recv from rank 0 \(tag 7\).*rank 2 [^~]*MPI_Recv from 0, tag 7'
press 5 j
comes "a name from the job is only text" '── \\x1b]2;owned\\x07\\x1b\[2J'
unlike "which did not reach the terminal" "$(terminal display -p '#{pane_title}')" owned
press q

open_window "LC_ALL=C NO_COLOR=1 mpit-top -j $job"
comes "without UTF-8 it draws in ASCII" '\* Stuck.*In MPI +#+'
unlike "and with NO_COLOR, in no colour" "$(terminal capture-pane -pe)" $'\033''\[([0-9]+;)*(3[0-8]|9[0-7])[;m]'
press q
open_window "TERM=dumb mpit-top -j $job"
comes "a terminal that cannot be driven is refused" 'cannot drive.*status 1~modes kept'

for signal in TERM INT SEGV; do
    open_window "ulimit -c 0; sh -c 'echo \$\$ >$scratch/pid; exec mpit-top -j $job'"
    await shows Stuck
    kill -"$signal" "$(cat "$scratch/pid")"
    await shows 'modes kept'
    is "SIG$signal leaves the terminal as it was" \
        "$(terminal display -p '#{alternate_on} #{cursor_flag} #{mouse_any_flag}') $(screen | grep -A1 ^status | xargs)" \
        "0 1 0 status $((128 + $(kill -l "$signal"))) modes kept"
done

open_window "mpit-top -i 0.1 -j $job"
await shows Stuck
mapfile -t daemon < <(daemon_pids)
kill -STOP "${daemon[@]}"
press 6
comes "keys work while the daemon is stopped" 'Reading the variables'
comes "and the figures show their age" 'Stale: mpitd is not answering; these figures are [0-9.]+ s old'
kill -KILL "${daemon[@]}"
press 3
comes "a daemon that dies is said to have, and the last figures stay" 'Lost: mpitd has gone.*ranks 0-1 .*MPI_Allreduce'
done_testing
