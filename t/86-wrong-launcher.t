#!/usr/bin/env bash
# A launcher that does not suit the library, and serial programs that only look like it.
. t/lib/harness.sh
cd "$scratch" || exit

# Each job's size and launch findings, for the jobs since the last call.
take_jobs() {
    local id
    for id in $(mpit-log list --json | jq -r '.[].id'); do
        mpit-report "$id" --json | jq -r '"\(.job.ranks):\([.findings[].kind | select(. == "wrong-launcher")] | join(""))"'
    done | xargs
    rm -rf "$MPIT_HOME/jobs"
}
# outcome COMMAND...: its status, the lines that mpit printed, and its jobs.
outcome() {
    run "$@" </dev/null
    echo "$status $(grep -c '^mpit: ' <<<"$err") $(take_jobs)"
}
script() { printf '#!/bin/sh\n%s\n' "$2" >"$1" && chmod +x "$1"; }
wrong='0 1 1:wrong-launcher 1:wrong-launcher'

for pair in 'openmpi mpich' 'mpich openmpi'; do
    use_library "${pair% *}" || continue
    program=$programs/uneven own=("${launcher[@]}")
    use_library "${pair#* }" || continue
    context="${pair% *} under ${pair#* }'s launcher: "

    run mpit-run -- "${launcher[@]}" -n 2 "$program" even 0
    like "one line names the launcher to use" "$err" '^mpit: wrong launcher: [^'$'\n'']*each of the 2 processes runs alone as rank 0 of 1; start the job with /[^ ]*mpi(run|exec)[^ ]*$'
    fix=$(mpit-report --json | jq -r '.findings[0].fix')
    is "each process is a job, with the finding" "$(take_jobs)" "${wrong#0 1 }"
    is "its fix starts one job" "$(OMPI_MCA_rmaps_base_oversubscribe=1 outcome sh -c "mpit-run -- $fix")" '0 0 2:'

    script wrapper '"$@"; exit'
    is "it is seen through a wrapper, and without mpit-run" "$(outcome env LD_PRELOAD="$shim" "${launcher[@]}" -n 2 ./wrapper "$program" even 0)" "$wrong"
    script farm "exec $program even 0 input.\$PMI_RANK\$OMPI_COMM_WORLD_RANK"
    is "serial programs with their own inputs are left alone" "$(outcome mpit-run -- "${launcher[@]}" -n 2 ./farm)" '0 0 1: 1:'

    context="${pair% *}: "
    is "a job of one rank is normal" "$(outcome mpit-run -- "${own[@]}" -n 1 "$program" even 0)" '0 0 1:'
    is "and so is a program in a batch script" \
        "$(SLURM_NTASKS=4 SLURM_PROCID=0 outcome mpit-run -- "$program" even 0)" '0 0 1:'
done
done_testing
