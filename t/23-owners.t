#!/usr/bin/env bash
# "In force" is said only where the component that reads a setting runs the collective.
. t/lib/harness.sh
. t/safety/sweep.sh
job_limit=120 bcast=coll_tuned_bcast_algorithm
once=$scratch/once && mkdir "$once" && touch "$once/stop"
owner() { mpit-get "$1" --comm world --json | jq -r '.[0].owner'; }
verdict() { mpit-log show last --json | jq -r ".environment[] | select(.name == \"OMPI_MCA_$1\") | \"\(.use) \(.why)\""; }
launch() { mpit-run -s "$1" -- "${launcher[@]:4}" -n 2 "$programs/$2" "$once" </dev/null; }

# is_taken_from COMPONENT: it has the broadcast at first, and a change gives that to tuned.
is_taken_from() {
    start_pulse 2
    is "$1 outranks tuned, and mpit-get says so" "$(owner $bcast)" "$1"
    ok "a change is made all the same" mpit-set $bcast=pipeline --comm world
    ok "and runs" await all_see world bcast pipeline
    is "in tuned" "$(owner $bcast)" tuned
    stop_job
}

if use_library openmpi; then
    OMPI_MCA_coll_basic_priority=90 is_taken_from basic
    like "the Comms view has the owner" "$(mpit-log show last --json | jq -r '.comms[0].owners')" basic
    OMPI_MCA_coll_basic_priority=90 OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_bcast_algorithm=3 start_pulse 2
    like "a value that it had in vain can be set again" "$(mpit-set $bcast=pipeline --comm world)" 'pipeline \(3\), as before'
    ok "and then runs" await all_see world bcast pipeline
    stop_job
    OMPI_MCA_coll_basic_priority=90 run launch $bcast=pipeline pulse
    like "at launch, the user is told" "$status $err" "^0 .*$bcast .*does nothing.*basic"
    run mpit-run -s $bcast=pipeline -- "${launcher[@]:4}" --mca coll_basic_priority 90 -n 2 "$programs/pulse" "$once" </dev/null
    like "also if the cause is on the launch line" "$status $err" "^0 .*$bcast .*does nothing.*basic"
    like "and so is the log" "$(mpit-report)" "$bcast .*does nothing.*basic"

    OMPI_MCA_coll_tuned_priority=-1 start_pulse 2
    fails "where tuned takes no communicator, a change is refused" 1 'would not give these calls.*nothing was changed' mpit-set $bcast=pipeline --comm world
    unlike "and does not run" "$(seen world bcast)" pipeline
    stop_job

    export OMPI_MCA_coll_tuned_use_dynamic_rules=1
    OMPI_MCA_coll_tuned_bcast_algorithm=pipeline shimmed 2 pulse "$once" >/dev/null
    like "where tuned is seen to run it, a launch setting is used" "$(verdict $bcast)" '^used it was in force'
    OMPI_MCA_coll_tuned_allreduce_algorithm=ring shimmed 2 pulse "$once" >/dev/null
    like "with the calls that it may leave to another" "$(verdict coll_tuned_allreduce_algorithm)" \
        'but suits only those with a commutative operation and at least one element for each rank$'
    OMPI_MCA_coll_tuned_bcast_algorithm=pipeline \
        FAILING=pipes shim="$shim $build/t/fixtures/failing.so" start_pulse 2
    like "where the owners cannot be read, it is only read" "$(verdict $bcast)" '^read it is not confirmed'
    like "and a change is not called in force" "$(mpit-set $bcast=binomial --comm world 2>&1)" 'made, but unconfirmed'
    ok "though it runs" await all_see world bcast binomial
    stop_job
    unset OMPI_MCA_coll_tuned_use_dynamic_rules
fi

if [ -n "${MPIT_TEST_LONG:-}" ] && use_version openmpi-4.0.5 pulse; then
    OMPI_MCA_coll_sm_priority=90 is_taken_from sm
fi

if use_library openmpi5; then
    export OMPI_MCA_coll_ucc_enable=1 UCC_LOG_LEVEL=error
    start_job 2 nonblocking
    ok "UCC takes MPI_Ibcast" await all_see world ibcast ucc
    fails "so libnbc's algorithm is refused" 1 'ucc runs ibcast on world' mpit-set coll_libnbc_ibcast_algorithm=binomial
    stop_job
    OMPI_MCA_coll_ucc_priority=100 run launch $bcast=binomial pulse
    like "a launch setting that UCC outranks" "$status $err" "^0 .*$bcast .*does nothing.*ucc"
    unset OMPI_MCA_coll_ucc_enable
fi

if use_library mpich5; then
    smp=MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=smp
    like "MPICH itself says that it falls back within smp" \
        "$(MPIR_CVAR_COLLECTIVE_FALLBACK=print MPIR_CVAR_DEVICE_COLLECTIVES=none env $smp "${launcher[@]}" -n 2 "$programs/pulse" "$once" 2>&1 </dev/null)" \
        'not usable'
    start_job 3 nonblocking
    like "and so does mpit-set" "$(mpit-set --dry-run $smp 2>&1)" 'MPICH falls back'
    fails "an algorithm that needs a power of two is refused" 1 'power of two' \
        mpit-set MPIR_CVAR_IBCAST_INTRA_ALGORITHM=sched_scatter_recursive_doubling_allgather --comm world
    stop_job
fi
done_testing
