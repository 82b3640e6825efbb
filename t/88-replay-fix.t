#!/usr/bin/env bash
# mpit-replay --fix: a job with planted faults runs again without them.
. t/lib/harness.sh
. t/lib/placement.sh
export OMPI_MCA_btl_tcp_if_include=lo
cores=$(lscpu -p=core | grep -v '^#' | sort -u | wc -l)
((cores > 1 && cpu_count > 1)) || skip_all "it needs two cores"

newest() { mpit-log list --json -n 1 | jq -r '.[0].id'; }
# record [OPTION]... -- COMMAND...: runs it under mpit-run, and leaves its id in $old.
record() {
    mpit-run "$@" >/dev/null </dev/null
    old=$(newest)
}
fix() { run mpit-replay "$old" --fix "$@" </dev/null; }
fixes() { mpit-replay "$old" --fix --json | jq -r '[.fixes[].kind] | sort | join(" ")'; }
has_cores_of_its_own() { [ "$(logged '[.ranks[].busy_cpus] | unique | length')" = 2 ]; }

for each in openmpi mpich; do
    use_library $each || continue
    choose_tcp
    stencil=("$programs/stencil" seconds=1.1)

    # The variable is still set when the job is replayed, and is in its log.
    with "${over_tcp[@]}" -- record -- "${launcher[@]}" -n 2 taskset -c "$first_cpu" "${stencil[@]}"
    old=$(newest)
    is "two faults" "$(fixes)" "shared-cores tcp-on-one-host"
    fix --dry-run
    like "--dry-run shows the fixes and both launch lines" "$status $out" \
        "^0 Fixing: .*Bind each rank to 1 core.*Before: [^"$'\n'"]* taskset -c $first_cpu .*Now: .*bind-to core"
    is "and runs nothing" "$(newest)" "$old"
    with "${over_tcp[@]}" -- mpit-replay "$old" --fix >"$scratch/out" 2>"$scratch/err" </dev/null
    like "the job runs again, and stdout is its own" "$? $(cat "$scratch/out")" '^0 [0-9]+ steps in [0-9.]+ s$'
    like "the fixes come first, and what they did last" "$(cat "$scratch/err")" \
        "^Fixing: .*Now: .*Job $(newest) took .*where job $old took .*No longer found: Ranks of one host talk over TCP"
    is "its messages go through shared memory" "$(transports)" ranks-of-a-host=shared-memory
    ok "and each rank has a core" has_cores_of_its_own
done

if use_library openmpi; then
    stencil=("$programs/stencil" seconds=1.1)
    OMP_NUM_THREADS=$((4 * cpu_count)) record -- "${launcher[@]}" --mca btl tcp,self -x UCX_RNDV_TRESH=1 -n 2 "${stencil[@]}" work=1e6
    like "a fault on the launch line, and one in the environment" "$(fixes)" 'tcp-on-one-host too-many-threads'
    like "the fixes also apply to a command of one's own" \
        "$(mpit-replay "$old" --fix --json -- mpirun --mca btl tcp,self -n 2 ./other 'a b' | jq -r .command)" "OMP_NUM_THREADS=[0-9]+ .*-n 2 ./other 'a b'\$"
    cp "$MPIT_HOME"/jobs/*"$old".db "$scratch/theirs.db"
    fails "another user's command is not run" 1 'not one of your own logs' mpit-replay "$scratch/theirs.db" --fix
    like "but is shown with its fixes" "$(mpit-replay "$scratch/theirs.db" --fix --dry-run)" 'Now: .*OMP_NUM_THREADS'
    fix
    is "both are gone from the new run" "$status $(transports) $(logged "[.ranks[].busy_threads] | add <= $cpu_count")" \
        "0 ranks-of-a-host=shared-memory true"

    printf '#!/bin/sh\nexport OMPI_MCA_btl=tcp,self\n"$@"\n' >"$scratch/job.sh"
    record -- sh "$scratch/job.sh" "${launcher[@]}" -n 2 "${stencil[@]}" 2>/dev/null
    fix
    like "what a script sets is to be edited there" "$status $err" "^1 Cannot fix: .*Edit the job's script.*set[[:space:]]+OMPI_MCA_btl=tcp,self,vader"

    unset OMPI_MCA_btl_tcp_if_include
    echo 'the input' >"$scratch/in put"
    # shellcheck disable=SC2016 # for the inner shell
    OMPI_MCA_mpi_yeild_when_idle=maybe mpit-run -- "${launcher[@]}" -n 1 -x APP_TOKEN=hidden sh -c 'cat; exec "$0" steps=1' "$programs/stencil" \
        >/dev/null <"$scratch/in put"
    old=$(newest)
    like "a fix keeps the job's input" "$(mpit-report --json | jq -r '.findings[] | select(.kind == "dead-setting").fix')" " < '.*/in put'\$"
    unlike "but no token of the launch line" "$(mpit-log show --json)" hidden
    fix
    like "its replay reads that input, and does not wake a bad value" "$status $out" '^0 the input'

    # What no launch line can mend is planted in a log.
    record -- "${launcher[@]}" -n 2 "$programs/stencil" steps=1
    fix
    like "a job with nothing to fix is not run again" "$status $(newest) $err" "^1 $old Not checked: .*no finding that a new launch can fix"
    sqlite3 "$MPIT_HOME"/jobs/*"$old".db "UPDATE ranks SET seconds = 100, mpi_seconds = 60 * rank"
    fix
    like "nor is one whose fault is in the program, which is said" "$status $(newest) $err" "^1 $old Cannot fix: .*no finding that a new launch"
    is "also as JSON" "$(mpit-replay "$old" --fix --json 2>/dev/null | jq -c '[.fixes, [.not_fixed[].kind]]')" '[[],["imbalance"]]'

    theirs=("${launcher[@]}")
    if use_library mpich; then
        record -- "${theirs[@]}" -n 2 "$programs/stencil" steps=1 2>/dev/null
        fix
        is "a job that the other library's launcher started becomes one job" "$status $(logged .job.ranks)" "0 2"
    fi
fi
done_testing
