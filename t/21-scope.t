#!/usr/bin/env bash
# What a change covers: one communicator or the whole job, several settings at once, and undoing.
. t/lib/harness.sh

value() { mpit-get "$@" --json | jq -r 'map("\(.value_name // .value)@\(.comm)") | join(" ")'; }
outcome() { mpit-set "$@" --json | jq -r .outcome; }
bcast=coll_tuned_bcast_algorithm

if use_library openmpi; then
    start_pulse 3 fresh idle
    default=$(seen world bcast)
    ok "an algorithm with its parameters, by name, on a named communicator" \
        mpit-set $bcast=CHAIN ${bcast}_segmentsize=1k ${bcast}_chain_fanout=2 --comm rows
    ok "the library is given all three" await all_see rows bcast chain/1024/2
    is "they came in one step" "$(grep -c '^rows bcast' "$job_dir/seen.0")" 2
    ok "a parameter alone" mpit-set ${bcast}_segmentsize=2048 --comm rows
    ok "changes only that" await all_see rows bcast chain/2048/2
    is "mpit-get has the communicator's value" "$(value $bcast --comm rows | cut -d@ -f1)" chain
    is "and world's" "$(value $bcast --comm world)" ignore@null

    ok "a parameter that the library reads in each call" mpit-set $bcast=knomial ${bcast}_knomial_radix=3 --comm world
    ok "reaches it too" await all_see world bcast knomial/0/3
    let_it_run
    is "a new communicator does not inherit its parent's own setting" "$(seen fresh bcast)" "$default"

    is "a job-wide change, though one communicator is idle" "$(outcome $bcast=binary_tree)" applied
    ok "covers world" await all_see world bcast bintree
    ok "covers a communicator that had its own value" await all_see rows bcast bintree/2048
    ok "covers communicators made later" await all_see fresh bcast bintree
    is "mpit-get agrees" "$(value $bcast)" binary_tree@null
    ok "--undo" mpit-set --undo
    ok "brings back a communicator's own value" await all_see rows bcast chain/2048/2
    ok "and the default on new ones" await sees fresh bcast "$default"
    ok "setting the default" mpit-set $bcast=ignore --comm world
    ok "gives the choice back to the library" await sees world bcast "$default"

    sums=$(seen world allreduce)
    ok "another collective" mpit-set coll_tuned_allreduce_algorithm=basic_linear --comm world
    ok "has the first rank do all the adding" await sees world allreduce '2x2048 0x0 0x0'
    unlike "which the library did not do by itself" "$sums" '2x2048 0x0 0x0'
    stop_job

    start_pulse 4 quiet halves
    is "job-wide, in a program that only uses a copy of world" "$(outcome $bcast=pipeline)" applied
    ok "covers that copy" await all_see copy bcast pipeline
    ok "covers both halves" await all_see rows bcast pipeline
    fails "a name that two communicators have" 1 'could mean several.*ranks 0,2' mpit-set $bcast=1 --comm rows
    odd=$(mpit-top --once --json | jq -r '.comms[] | select(.members == "1,3").id')
    ok "one of them, by the start of its id" mpit-set $bcast=binomial --comm "${odd:0:6}"
    ok "changes on its ranks alone" await sees rows bcast 'pipeline binomial pipeline binomial'
    stop_job

    OMPI_MCA_coll_tuned_bcast_algorithm=3 start_pulse 2
    ok "watching does not wake a forced algorithm whose gate is shut" all_see world bcast basic_linear
    ok "nor does changing another collective" mpit-set coll_tuned_allreduce_algorithm=ring
    let_it_run
    ok "it stays asleep" all_see world bcast basic_linear
    stop_job
fi

if use_library mpich; then
    start_pulse 2 fresh
    is "a job-wide change of two collectives" "$(outcome allreduce_intra_algorithm=smp bcast_intra_algorithm=scatter_ring_allgather)" applied
    for comm in world rows fresh; do
        ok "covers $comm" await sees $comm allreduce "$([ $comm = rows ] && echo 0x0 1x1024 || echo 1x1024 0x0)"
    done
    ok "a communicator's own value, by number" mpit-set MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=3 --comm rows
    ok "wins there" await all_see rows allreduce 1x1024
    let_it_run
    is "and only there" "$(seen world allreduce)" '1x1024 0x0'
    stop_job

    start_pulse 2 thread
    let_it_run
    before=$(seen world allreduce)
    is "under MPI_THREAD_MULTIPLE, with one thread in MPI" "$(outcome allreduce_intra_algorithm=smp)" applied
    ok "the change is made" await sees world allreduce '1x1024 0x0'
    touch "$job_dir/thread"
    ok "once a second thread calls MPI, calls run as before" await sees world allreduce "$before"
    change_says() { mpit-log show "$job" | grep -q "$1"; }
    ok "and the log says so" await change_says thread
    fails "a new change is refused" 1 'several threads of a rank have called MPI.*before MPI_Init' \
        mpit-set allreduce_intra_algorithm=reduce_scatter_allgather
    stop_job
fi
done_testing
