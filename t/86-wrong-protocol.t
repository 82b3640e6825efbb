#!/usr/bin/env bash
# srun without the library's protocol, task farms under srun, and a slow host.
. t/lib/cluster.sh 2 slurm
cd "$scratch" || exit

report() { mpit-report --json | jq -r "$1"; }
# outcome SRUN-ARGUMENT...: the lines that mpit printed, and the number of jobs so far.
outcome() {
    rm -rf "$MPIT_HOME/jobs"
    run timeout 100 env LD_PRELOAD="$shim" srun "$@" </dev/null
    echo "$(grep -c '^mpit: ' <<<"$err") $(mpit-log list --json | jq length) $(report '[.findings[].kind | select(. == "wrong-launcher")] | length')"
}

if use_library mpich; then
    program=$programs/uneven
    is "two tasks on each of two hosts get one line" "$(outcome --mpi=none -N 2 -n 4 "$program" even 0.3)" '1 4 1'
    is "as does one task on each" "$(outcome --mpi=none -N 2 -n 2 "$program" even 0)" '1 2 1'
    run mpit-run -- srun --mpi=none -N 2 -n 2 "$program" even 0
    like "which names the option" "$err" 'start the job with srun --mpi=pmi2$'
    is "and so does the fix" "$(report '.findings[0].fix')" "srun --mpi=pmi2 -N 2 -n 2 $program even 0"
    is "a farm is left alone" "$(outcome --mpi=none -N 2 -n 4 sh -c "$program even 0.3 input.\$SLURM_PROCID; true")" '0 4 0'
    is "and so is a step of one task" "$(outcome --mpi=none -n 1 "$program" even 0)" '0 1 0'
fi

if use_library openmpi; then
    mpit-run -- timeout 100 srun --mpi=pmix -N 2 -n 4 "$programs/uneven" slow-host 1.2 node2 >/dev/null </dev/null
    if [[ $(report '.findings[].kind') =~ cpu-starved|shared-cores ]]; then
        skip "a slow host" "the machine is too busy"
    else
        like "a slow host is named, and hides the imbalance" \
            "$(report '[.findings[] | select(.kind | test("slow-host|imbalance")) | "\(.kind) \(.ranks) \(.fix)"] | join("; ")')" \
            '^slow-host 2-3 Run without node2 \(sbatch --exclude=node2\)[^;]*$'
    fi
fi
done_testing
