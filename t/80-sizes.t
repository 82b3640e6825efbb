#!/usr/bin/env bash
# Settings for a range of sizes: in the job, the log, a replay and the exports.
. t/lib/harness.sh
. t/lib/sized.sh

cd "$scratch" || exit
bcast=coll_tuned_bcast_algorithm
plainly() { witnessed env "$@" "${launcher[@]}" -n "$job_ranks" "$programs/sized"; }

ranges_of_open_mpi() {
    local usual
    start_sized 2
    usual=$(seen small bcast)
    run mpit-set $bcast=pipeline ${bcast}_segmentsize=4k --size 32768: --comm world
    like "the range is told" "$status $out" '^0 .*pipeline \(3\) for sizes 32k:'
    ok "a call of exactly its first size is in it" await see_both bcast "$usual / pipeline/4096 pipeline/4096"
    ok "another, job-wide" mpit-set $bcast=knomial --size :256
    mpit-set $bcast=binary_tree --size 100:32k >/dev/null
    ok "the later wins, and ends before its second size" await see_both bcast "bintree bintree / pipeline/4096 pipeline/4096"
    mpit-set $bcast=basic_linear >/dev/null
    ok "all sizes hide the ranges" await see_both bcast "basic_linear basic_linear / basic_linear basic_linear"
    unlike "from mpit-get too" "$(mpit-get $bcast --comm world)" sizes
    mpit-set --undo >/dev/null
    ok "until that is taken back" await see_both bcast "bintree bintree / pipeline/4096 pipeline/4096"
    is "mpit-get has each" "$(mpit-get $bcast --comm world --json | jq -r 'map("\(.sizes)=\(.value_name)") | join(" ")')" \
        "null=ignore 32k:=pipeline :256=knomial 100:32k=binary_tree"
    like "and so has mpit-top" "$(mpit-top --once)" 'pipeline \(3\) +32k: world'
    fails "a parameter needs its algorithm at those sizes" 1 'is read only when' mpit-set ${bcast}_knomial_radix=3 --size 1k:
    fails "no size on a barrier" 1 'no size.*leave out --size' mpit-set coll_tuned_barrier_algorithm=bruck --size 1k:
    fails "nor on alltoallv, even by force" 1 'no size' mpit-set coll_tuned_alltoallv_algorithm=pairwise --size 1k: --force
    fails "nor for a variable of the whole process" 1 'leave out --size' mpit-set mpi_param_check=0 --size 1k:
    fails "one number is no range" 2 '64k: or :4k' mpit-set $bcast=chain --size 64k
    fails "an empty range" 2 'no size is in' mpit-set $bcast=chain --size 4k:1k
    stop_job

    local wanted="bintree bintree / pipeline/4096 pipeline/4096"
    like "the log" "$(mpit-log show "$job")" 'pipeline \(3\) for sizes 32k:'
    like "as a table" "$(mpit-log export "$job" --format csv)" "$bcast,pipeline,world,\"change 1\",32k:"
    fails "no one value serves in the environment" 3 "ranges of $bcast are left out.*--format rules" mpit-log export "$job" --format env
    mpit-log export "$job" --format rules >ranges.rules 2>notes
    is "a rules file holds them all" $? 0
    plainly OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_dynamic_rules_filename="$scratch/ranges.rules"
    is "and the library obeys it" "$(both bcast)" "$wanted"
    ok "mpit-check finds nothing in it" mpit-check --mpi "$mpi" ranges.rules
    witnessed mpit-replay "$job" --final -- "${launcher[@]}" -n 2 "$programs/sized"
    is "a replay has them" "$status $err$(both bcast)" "0 $wanted"
}

ranges_of_mpich() {
    start_sized 2
    mpit-set allreduce_intra_algorithm=recursive_doubling >/dev/null
    ok "a range" mpit-set allreduce_intra_algorithm=smp --size 1k:
    ok "only its calls change" await see_both allreduce "$small_on_both / $large_on_first"
    fails "no one value serves" 3 'no one value' mpit-log export "$job" --format env
    mpit-set allreduce_intra_algorithm=smp --size :1k >/dev/null
    mpit-set allreduce_intra_algorithm=recursive_doubling --size 1m: >/dev/null
    ok "the other calls follow" await see_both allreduce "$small_on_first / $large_on_first"
    stop_job
    local recorded
    recorded=$(grep -h allreduce "$job_dir/seen.1")
    mpit-log export "$job" --format env >env.sh 2>notes
    like "one value serves the sizes that the job had" "$? $(cat env.sh)" '^0 .*ALLREDUCE_INTRA_ALGORITHM=smp'
    # shellcheck disable=SC2016 # for the inner shell
    plainly bash -c '. ./env.sh && exec "$@"' -
    is "and the library obeys it" "$(both allreduce)" "$small_on_first / $large_on_first"
    sized_words=("steps=$(mpit-log show "$job" --json | jq '.comms[0].collectives / 5')")
    witnessed mpit-replay "$job" -- "${launcher[@]}" -n 2 "$programs/sized"
    is "a replay changes each range at the same call" "$status $err$(grep -h allreduce "$job_dir/seen.1")" "0 $recorded"
    sized_words=(steps=20)
}

# On Open MPI each band has its own twin, so ranks that differed over one call's size would hang.
awkward_calls() {
    local settings=(coll_tuned_{bcast_algorithm=binomial,gather_algorithm=binomial,scatter_algorithm=binomial}
        coll_tuned_{allgather_algorithm=ring,alltoall_algorithm=pairwise,reduce_scatter_algorithm=ring})
    start_sized 3 awkward "$@"
    ok "ranges on every collective" mpit-set "${settings[@]}" --size 4k:
    ok "the large broadcast has its own algorithm" await all_see large bcast binomial
    ok "however each rank describes a call, the job goes on" let_it_run
    run mpit-log export "$job" --format rules
    like "a rule counts all shares of an allgather, and cannot size a gather" "$status $err $out" \
        '^3 .*ranges of coll_tuned_gather_algorithm are left out.*# allgather.*from 12288 bytes: ring'
    [ "$library" = openmpi ] ||
        fails "an allgather that such calls break is refused" 1 'send count' mpit-set coll_tuned_allgather_algorithm=sparbit
    stop_job
}

for name in openmpi ${MPIT_TEST_LONG:+openmpi5}; do
    use_library "$name" && ranges_of_open_mpi
done
for name in mpich ${MPIT_TEST_LONG:+mpich5}; do
    use_library "$name" && ranges_of_mpich
done
use_library openmpi && awkward_calls
[ -z "${MPIT_TEST_LONG:-}" ] || { use_library openmpi5 && awkward_calls multiple; }
done_testing
