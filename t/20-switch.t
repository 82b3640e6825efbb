#!/usr/bin/env bash
# The main job: a change of algorithm really happens, on all ranks at one call, and only where asked.
. t/lib/harness.sh

repeated() { yes "$1" | head -n "$job_ranks" | paste -sd ' '; }

# In pulse, a communicator's odd calls are broadcasts and its even ones are sums.
first_bcast_from() { echo $(($1 | 1)); }
first_allreduce_from() { echo $((($1 + 1) & ~1)); }

# The calls at which ranks last saw world's sums change, leaving out the job's first few.
changed_at() { seen world allreduce 4 | tr ' ' '\n' | awk '$1 > 10' | sort -u; }

open_mpi_bcast() {
    local before call
    before=$(seen world bcast)
    unlike "the library does not choose pipeline by itself" "$before" 'pipeline|unseen'
    run mpit-set coll_tuned_bcast_algorithm=3 --comm world --json
    is "mpit-set reports all ranks" "$status $(jq -r '"\(.outcome) \(.ranks_changed)"' <<<"$out")" "0 applied $job_ranks"
    call=$(jq .call <<<"$out")
    ok "every rank runs pipeline on world" await all_see world bcast pipeline
    is "from the call that mpit-set named" "$(seen world bcast 4)" "$(repeated "$(first_bcast_from "$call")")"
    let_it_run
    is "the other communicator never changed" "$(seen rows bcast 4)" "$(repeated 1)"
    ok "--undo" mpit-set --undo
    ok "world runs what it did before" await sees world bcast "$before"
}

# How often each rank applies the operation to the 1024 elements.
declare -A doubling=([2]='1x1024 1x1024' [3]='0x0 2x2048 1x1024' [4]='2x2048 2x2048 2x2048 2x2048')
declare -A reduce_then_bcast=([2]='1x1024 0x0' [3]='2x2048 0x0 0x0' [4]='2x2048 0x0 1x1024 0x0')

# From version 4.1 on, the device takes over after four calls, and adds as smp does.
mpich_allreduce() {
    local before call others algorithm=recursive_doubling wanted=${doubling[$job_ranks]}
    let_it_run
    before=$(seen world allreduce) others=$(seen rows allreduce 4)
    [ "$before" != "$wanted" ] || algorithm=smp wanted=${reduce_then_bcast[$job_ranks]}
    run mpit-set MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=$algorithm --comm world --json
    is "mpit-set reports all ranks" "$status $(jq -r '"\(.outcome) \(.ranks_changed)"' <<<"$out")" "0 applied $job_ranks"
    call=$(jq .call <<<"$out")
    ok "every rank runs $algorithm on world" await sees world allreduce "$wanted"
    let_it_run
    is "from the call that mpit-set named, and for good" "$(changed_at)" "$(first_allreduce_from "$call")"
    is "the other communicator never changed" "$(seen rows allreduce 4)" "$others"
    ok "--undo" mpit-set --undo
    ok "world runs what it did before" await sees world allreduce "$before"
}

for each in openmpi:{2,3,4} mpich:{2,3,4} openmpi5:3 mpich5:3 mvapich:2; do
    use_library "${each%:*}" || continue
    context="${each/:/, } ranks: "
    start_pulse "${each#*:}"
    if [ "$family" = openmpi ]; then open_mpi_bcast; else mpich_allreduce; fi
    stop_job
done
done_testing
