#!/usr/bin/env bash
# Values that are harmful only on old libraries: mpit keeps them from those libraries' jobs, and
# says so when it does not know a version.
. t/lib/harness.sh
. t/safety/sweep.sh
job_limit=600 sweep_ranks=3

# launch SETTING...: a job of 4 ranks that ends at once.
launch() {
    mkdir -p "$scratch/brief" && touch "$scratch/brief/stop"
    mpit-run "${@/#/--set=}" -- "${launcher[@]:4}" -n 4 "$programs/sweep" "$scratch/brief" </dev/null
}

check_setting() {
    local prefix=
    [ "$family" != openmpi ] || prefix=OMPI_MCA_
    printf '#!/bin/sh\nexport OMPI_MCA_coll_tuned_use_dynamic_rules=1\n' >"$scratch/job.sh"
    [ "$family" = openmpi ] || printf '#!/bin/sh\nexport MPIR_CVAR_DEVICE_COLLECTIVES=none\n' >"$scratch/job.sh"
    echo "export $prefix$1" >>"$scratch/job.sh"
    mpit-check "$scratch/job.sh" --mpi "$mpi" >&2
}

# is_refused SETTING REGEX
is_refused() {
    fails "mpit-set refuses $1" 1 "$2" mpit-set --job "$job" "$1"
    fails "so does mpit-run" 1 "$2" launch "$1"
    fails "and mpit-check" 1 "$2" check_setting "$1"
}

# Last, since a setting that is let through by mistake would stay in force.
is_harmless() {
    settings_swept=0
    start_sweep
    sweep_library "$1"
    is "no accepted setting of $1 does harm" "$(cat "$scratch/harms")" ''
    ok "and some were tried" test "$settings_swept" -gt 0
}

if use_version mpich-3.4.3; then
    is_harmless 'bcast|reduce|scan'
    for collective in BCAST REDUCE SCAN; do
        is_refused "MPIR_CVAR_${collective}_INTRA_ALGORITHM=smp" 'skips ranks'
    done
    is_refused MPIR_CVAR_IALLTOALL_INTRA_ALGORITHM=gentran_ring 'send datatype has gaps'
    stop_job
    fails "what needs a check of each call is refused at launch" 1 'other calls too' \
        launch MPIR_CVAR_ALLGATHER_INTRA_ALGORITHM=recursive_doubling
    ok "what does not is accepted" launch MPIR_CVAR_IBCAST_INTRA_ALGORITHM=gentran_tree
fi

if use_version openmpi-3.1.4; then
    is_harmless 'allgather|reduce_scatter'
    is_refused coll_tuned_allgather_algorithm=linear 'different datatypes'
    is_refused coll_tuned_alltoall_algorithm=linear_sync 'returns before'
    stop_job
    halfing=coll_tuned_reduce_scatter_algorithm=recursive_halfing
    fails "mpit-check reports $halfing" 1 'does not commute' check_setting $halfing
    MPIT_SET=$halfing start_sweep
    try reduce_scatter 301
    is "set at launch, it gives right results" "$harm" ''
    stop_job
fi

if use_version openmpi-4.0.5; then
    is_harmless allgather
    is_refused coll_tuned_allgather_algorithm=linear 'different datatypes'
    two=(coll_tuned_bcast_algorithm=binomial coll_tuned_reduce_algorithm=linear)
    notices() { "$@" 2>&1 | grep -o 'algorithms of Open MPI 4.0.5 were not checked' | wc -l; }
    is "a swept version gets no notice" "$(notices mpit-set -n --job "$job" "${two[@]}")" 0
    stop_job

    # The same plugin, but with other series in its list.
    mkdir "$scratch/plugins"
    cp -r plugins/openmpi "$scratch"
    sed -i 's/swept_versions = "[^"]*"/swept_versions = "4.1.4,4.01,14.0"/' "$scratch/openmpi/openmpi.c"
    cc -shared -fPIC -D_GNU_SOURCE -Iplugins "$scratch"/openmpi/*.c -o "$scratch/plugins/openmpi.so"
    export MPIT_PLUGIN_PATH=$scratch/plugins
    start_sweep
    is "of another, mpit-set tells once" "$(notices mpit-set --job "$job" "${two[@]}")" 1
    is "and so does mpit-run" "$(notices launch "${two[@]}")" 1
    is "but not for other variables" "$(notices launch btl_self_eager_limit=2048)" 0
    stop_job
fi
done_testing
