# shellcheck shell=bash disable=SC2034 # the tests read these variables
# For the programs that follow t/mpi/steps.h, on two ranks. MPIT_TEST_LIBRARIES picks the libraries.
. t/lib/harness.sh

read -ra libraries <<<"${MPIT_TEST_LIBRARIES:-openmpi mpich}"
[[ -z ${MPIT_TEST_LONG:-} || ${MPIT_TEST_LIBRARIES:-} ]] || libraries=("${all_libraries[@]}")

# A folder in which a program takes one step and stops.
stopped_dir() {
    local dir
    dir=$(mktemp -d -p "$scratch") && touch "$dir/stop" && echo "$dir"
}

# counted FUNCTION...: "CALLS BYTES" for each, from $log.
counted() {
    jq -r '[.calls["MPI_" + $ARGS.positional[]] | "\(.count) \(.bytes)"] | join(", ")' --args "$@" <<<"$log"
}

# Sets $change to a setting for sums that the library does not choose by itself, and $changed to
# what the witnesses then see.
choose_change() {
    change=MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=recursive_doubling changed='1x1024 1x1024'
    case $library${thread_level:+:$thread_level} in
    openmpi*) change=coll_tuned_allreduce_algorithm=basic_linear changed='1x1024 0x0' ;;
    mpich | mpich5:multiple) change=MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=smp changed='1x1024 0x0' ;;
    intelmpi) change=MPIR_CVAR_USE_ALLREDUCE=2 changed= ;;
    esac
}

sees_otherwise() { all_see "$1" allreduce '.*' && ! sees "$1" allreduce "$changed"; }

# switches COMM...: a job-wide change reaches them all. Intel MPI must refuse it.
switches() {
    local comm
    choose_change
    ok "runs something else at first" await sees_otherwise "$1"
    if [ -z "$changed" ]; then
        fails "a change is refused" 1 'before MPI_Init' mpit-set --job "$job" "$change"
        return
    fi
    ok "a job-wide change" mpit-set --job "$job" --timeout 60 "$change"
    for comm; do
        ok "reaches $comm" await sees "$comm" allreduce "$changed"
    done
}

# refuses REGEX [OPTION...]
refuses() {
    choose_change
    fails "a change is refused, with the reason" 1 "$1" mpit-set --job "$job" "$change" "${@:2}"
}

# Stops the job, and sets $steps and $log.
finish_job() {
    stop_job
    steps=$(cat "$job_dir/steps" 2>/dev/null)
    log=$(mpit-log show "$job" --json)
}

# as_without_shim PROGRAM [WORD...]: the job that has just ended printed what this does.
as_without_shim() {
    run bare 2 "$1" "$(stopped_dir)" "${@:2}"
    is "its output is as without the shim" "0 $(cat "$job_dir/out")" "$status $out"
}

# sums_counted CALLS: on each of the two ranks.
sums_counted() {
    is "it is counted once" "$(jq -r '"\(.job.state) \(.job.ranks_seen) \(.calls.MPI_Allreduce.count)"' <<<"$log")" \
        "finished 2 $((2 * $1))"
}
