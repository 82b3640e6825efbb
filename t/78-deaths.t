#!/usr/bin/env bash
# A crash, an abort, a bad exit status, a time limit and SIGKILL each read differently.
. t/lib/harness.sh
. t/lib/trouble.sh
ulimit -c 0
export OMPI_MCA_odls_base_sigkill_timeout=0

# dies PROGRAM MODE: runs it to its end.
dies() {
    run shimmed 3 "$1" "$scratch" "$2"
    job=$(newest_job)
}
ending='.job | "\(.state) \(.ending) \(.signal) \(.exit_status) \(.first_rank)"'
worst_matches() { [[ $(reported "$worst") =~ $1 ]]; }
listed() { mpit-log list | grep "^$job"; }
is_in_call() { [ "$(mpit-top --once --json --job "$job" | jq -r '.ranks[0].call')" = "$1" ]; }

# Before Linux 6.15 a signal is known only if mpitd is quicker than the launcher.
IFS=.- read -r major minor _ < <(uname -r)
((major * 100 + minor >= 615)) && kernel_tells=1 || kernel_tells=''

for each in openmpi mpich; do
    use_library "$each" || continue
    program=hang
    [ "$each" = openmpi ] && program=hang-fortran

    dies "$program" abort
    is "MPI_Abort" "$(reported "$ending")" 'aborted abort null 42 1'
    ok "has its code and line" await worst_matches "^crash 1: Rank 1 called MPI_Abort with code 42.*$(at $program abort)"

    dies "$program" fin-after
    is "a bad status after MPI_Finalize is logged when the launcher returns" "$(reported "$ending")" 'finished exit-after-finalize null 3 1'
    ok "with its line" await worst_matches "^crash 1: .*$(at $program finalize)"
    like "and is listed" "$(listed)" 'finished .*exit 3 after MPI_Finalize'
    like "and in the dashboard" "$(mpit-top --once --job "$job")" 'Failed: Rank 1 exited with status 3'

    dies "$program" segv
    ok "a crash names the rank that went first, and its last call" \
        await worst_matches "^crash 1: .*Rank 1 .*last MPI call.*$(at $program last-call)"
    [ -n "$kernel_tells" ] || { skip "signals" "this kernel does not keep them" && continue; }
    is "and its signal" "$(reported "$ending")" 'aborted crash SIGSEGV null 1'
    like "in the list" "$(listed)" 'aborted .*crash \(SIGSEGV\)'
    like "in mpit-log show" "$(mpit-log show "$job")" "^job $job, aborted: rank 1 crashed with SIGSEGV"
    like "and in the dashboard" "$(mpit-top --once --job "$job")" 'Rank 1 crashed with SIGSEGV'

    start_job 3 hang cycle
    await is_in_call MPI_Recv
    kill "$job_pid"
    await_end
    ok "a time limit is no crash" await reports "$ending" 'aborted terminated SIGTERM null null'
    like "in the list" "$(listed)" 'aborted .*killed \(SIGTERM\)'
    ok "and the log says where the ranks were" await stacks_match "MPI_Recv < $(at hang cycle)"
done

use_library mpich || done_testing
[ -n "$kernel_tells" ] || done_testing
start_job 3 hang late
mapfile -t daemons < <(daemon_pids)
victim=$(rank_pids | sed -n 3p)
# A launcher sees a rank's socket close before the rank has ended, and may end the others sooner.
read -r parent < <(ps -o ppid= -p "$victim")
has_ended() { [[ $(ps -o stat=,nlwp= -p "$victim") =~ ^Z[^\ ]*\ +1$ ]]; }
kill -STOP "${daemons[@]}" "$parent"
kill -KILL "$victim"
await has_ended
kill -CONT "$parent"
await_end
kill -CONT "${daemons[@]}"
ok "the order of deaths is known even to a daemon that is late" await reports "$ending" 'aborted killed SIGKILL null 2'

start_job 3 hang late
kill -KILL "$(pgrep -P "$job_pid")"
await_end
ok "no rank is blamed for a launcher that was killed" await reports "$ending" 'aborted killed SIGKILL null null'

start_job 3 hang spin
await is_in_call MPI_Allreduce
mapfile -t daemons < <(daemon_pids)
kill -TERM "${daemons[@]}"
await reports .job.state lost
kill_everything 2>/dev/null
like "SIGTERM to mpitd is logged, though SIGKILL follows" "$(reported '.findings[].title')" 'sent SIGTERM'
is "with the stacks" "$(stacks_now | grep -c "^0,2: MPI_Allreduce < $(at hang spin-others)")" 1

# shellcheck disable=SC2016 # for the inner shell
run "${launcher[@]::4}" bash -c '"$@" 2>&1 >/dev/null | cat >&2; exit "${PIPESTATUS[0]}"' - \
    mpit-run -- "${launcher[@]:4}" -n 3 "$programs/hang" "$scratch" segv
like "mpit-run tells of a crash" "$err" 'mpit-run: job [0-9a-f]+: rank 1 crashed with SIGSEGV'
with=$status
run bare 3 hang "$scratch" segv
is "and leaves the status as it was" "$((with != 0)) $((status != 0))" "1 1"

own=$(sed -n 's/^[0-9]*:memory://p' /proc/self/cgroup)
cgroup=/sys/fs/cgroup/memory$own/mpit-test-$$
if [ -n "$own" ] && mkdir "$cgroup" 2>/dev/null; then
    echo $((200 << 20)) >"$cgroup/memory.limit_in_bytes"
    echo 0 >"$cgroup/memory.swappiness"
    (echo "$BASHPID" >"$cgroup/cgroup.procs" && shimmed 3 hang "$scratch" memory) >/dev/null 2>&1
    job=$(newest_job)
    ok "a rank that ran out of memory" await worst_matches '^killed 1: Rank 1 was killed for lack of memory.*limit of 200 MiB'
    await rmdir "$cgroup" 2>/dev/null
else
    skip "a rank that ran out of memory" "no memory cgroup of version 1 can be made"
fi
done_testing
