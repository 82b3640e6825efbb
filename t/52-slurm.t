#!/usr/bin/env bash
# Jobs under Slurm, on two hosts and watched from a third.
. t/lib/cluster.sh 3 slurm
bcast=coll_tuned_bcast_algorithm

logged() { mpit-log show "$1" --json | jq -r "$2"; }
states() { logged last '[.ranks[].state] | join(",")'; }
state_is() { [ "$(logged "$job" .job.state)" = "$1" ]; }
use_srun() { launcher=("${launcher[@]::4}" srun -w 'node1,node2' "$@"); }
# Kills a host's daemons as soon as its one task has gone, as Slurm does where it tracks by cgroup.
reaper=$scratch/reaper
printf '%s\n' '#!/bin/sh' 'pgrep -x mpitd --ns $$ --nslist net | xargs -r kill -KILL 2>/dev/null || true' >"$reaper"
chmod +x "$reaper"

for each in openmpi openmpi5; do
    use_library "$each" || continue
    use_srun --mpi=pmix --distribution=cyclic
    start_pulse 4
    ok "srun's ranks are one job" await ranks_are 'node1:running node2:running node1:running node2:running' node3
    step=$(squeue -hs -o %i)
    is "its Slurm job and step are recorded" "$(logged "$job" '"\(.job.slurm_job).\(.job.slurm_step)"')" "$step"
    like "and srun's line" "$(logged "$job" .job.launcher)" "^srun -w node1,node2 --mpi=pmix .* -n 4 $programs/pulse "
    is "no variable differs between its ranks" "$(logged "$job" '[.environment[] | select(.ranks).name] | join(" ")')" ''
    ok "--job takes Slurm's id" on node3 mpit-set $bcast=pipeline --comm world --job "${step%.*}"
    ok "and every rank runs pipeline" await all_see world bcast pipeline
    stop_job
    is "the log is whole when the step ends" "$(logged "$step" '"\(.job.id) \(.job.state) \(.calls.MPI_Allreduce.count)"')" \
        "$job finished $((8 * $(cut -d ' ' -f 1 "$job_dir/out")))"
done

if use_library mpich; then
    use_srun --mpi=pmi2
    start_pulse 2
    fails "smp would fall back, with one rank on each host" 1 'silently use another' mpit-set MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=smp
    ok "a change under PMI-2" on node3 mpit-set MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=recursive_doubling
    ok "is on both hosts" await ranks_are 'node1:running node2:running' node3
    let_it_run
    count=$(logged "$job" .calls.MPI_Allreduce.count)
    scancel "$(squeue -h -o %i)"
    wait "$job_pid"
    job_pid=
    ok "a cancelled job is logged as aborted" await state_is aborted
    ok "with counts that no earlier writing had" test "$(logged "$job" .calls.MPI_Allreduce.count)" -ge "$count"
fi

use_library openmpi || done_testing
once=$scratch/once && mkdir "$once" && touch "$once/stop"
newest() { mpit-log list --json -n "$1" | jq -r 'map("\(.state) \(.ranks_seen)/\(.ranks)") | join(", ")'; }

LD_PRELOAD=$shim run salloc -Q -w 'node1,node2' -n 2 "${launcher[@]}" --map-by node -n 2 "$programs/pulse" "$once"
is "mpirun inside an allocation" "$status $out $err $(newest 1) $(states) $(logged last '.job.slurm_job != null')" '0 1 steps  finished 2/2 finished,finished true'

use_srun --mpi=pmix --task-epilog="$reaper"
run shimmed 2 pulse "$once"
is "nothing is lost when the daemons are killed at the step's end" \
    "$status $(newest 1) $(logged last .calls.MPI_Allreduce.count)" '0 finished 2/2 4'
run shimmed 2 script abort
is "nor when a rank aborts" "$(newest 1) $(logged last .calls.MPI_Abort.count)" 'aborted 2/2 1'

. t/lib/site.sh
printf '%s\n' '#!/bin/sh' "$tree/lib/mpit/with-shim" "echo export MPIT_SITE_DIR=$MPIT_SITE_DIR" >"$scratch/prolog"
chmod +x "$scratch/prolog"
use_srun --mpi=pmix --task-prolog="$scratch/prolog" --task-epilog="$reaper"
MPIT_SITE_DIR='' run bare 2 script count
is "a task prolog has a job watched" "$status $out$err $(newest 1)" '0 count done finished 2/2'
LD_PRELOAD=libm.so.6 run "${launcher[@]}" -n 2 printenv LD_PRELOAD
is "and keeps another tool" "$(sort -u <<<"$out")" "libm.so.6:$shim"
use_srun --mpi=pmix
with_module() (module_by modules load mpit-site && "$@")
before=$(totals 'map(.jobs) | add // 0')
run with_module bare 2 script count
is "so does the site's module, under srun" "$status $out$err $(newest 1)" '0 count done finished 2/2'
use_library openmpi
run with_module salloc -Q -w 'node1,node2' -n 2 "${launcher[@]}" --map-by node -n 2 "$programs/script" count
is "and under mpirun in an allocation" "$status $out$err $(newest 1)" '0 count done finished 2/2'
ok "both leave a summary" await summaries_are $((before + 2))

use_srun --mpi=pmix
printf '%s\n' "0 env LD_PRELOAD=$shim $programs/pulse $once" "1 $programs/pulse $once" >"$scratch/tasks"
run "${launcher[@]}" -n 2 --multi-prog "$scratch/tasks"
like "with the shim on one host only, the job runs on" "$status $out $err $(newest 1)" $'^0 1 steps mpit: only 1 of 2[^\n]* finished 1/2$'

on node2 mount -t tmpfs tmpfs "$MPIT_HOME"
MPIT_ROLL_DIR=$scratch/roll run shimmed 2 pulse "$once"
is "hosts that do not share MPIT_HOME meet in MPIT_ROLL_DIR" "$status $out $err $(states)" '0 1 steps  finished,finished'
is "and leave nothing there, or in MPIT_HOME" "$(find "$scratch/roll" "$MPIT_HOME" -type l)" ''
done_testing
