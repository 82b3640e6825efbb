#!/usr/bin/env bash
# Performance variables in a running job, and the program's own writes through MPI_T.
. t/lib/harness.sh

reading() { mpit-get "${@:2}" --json | jq -r "$1"; }
reads() { [ "$(reading "${@:2}")" = "$1" ]; }
query() { sqlite3 "$MPIT_HOME"/jobs/*"$job".db "$1"; }
broadcasts() { mpit-top --once --json | jq .calls.MPI_Bcast.count; }
broadcasts_past() { (($(broadcasts) > $1)); }
queue=pml_ob1_unexpected_msgq_length sent=coll_monitoring_o2a_count

for each in openmpi openmpi5; do
    use_library "$each" || continue
    start_job 2 queued
    ok "minimum, mean and maximum over ranks" await reads '0 1.5 3' '.[0] | "\(.minimum) \(.mean) \(.maximum)"' $queue --comm world
    is "an array, on one rank" "$(reading '.[0].elements' $queue --comm world --rank 0)" 0:3
    ok "bound to another communicator" await reads 0 '.[0].maximum' $queue --comm spare # a broadcast may be early
    like "as a table" "$(mpit-get '*msgq*')" "$queue +size +world +0 +1.5 +3"
    fails "one that cannot be reset" 1 'would not reset' mpit-set --reset $queue
    fails "or written" 1 'only be read' mpit-set $queue=1
    fails "one that cannot be stopped" 1 'always runs' mpit-set --stop $queue
    fails "a misspelt one" 1 "the nearest is $queue" mpit-set --reset ${queue}s
    for _ in $(seq 10); do mpit-get '*' >/dev/null; done
    stop_job
    is "none is sampled unless that is asked for" "$(query 'SELECT count(*) FROM pvar_samples')" 0

    MPIT_PVARS=1 OMPI_MCA_pml_monitoring_enable=2 OMPI_MCA_pml=ob1,monitoring start_job 2 queued
    ok "a counter has a rate" await reads true '.[0].rate > 0 and .[0].maximum > 60' $sent --comm spare
    ok "--stop" mpit-set --stop $sent --comm spare
    held=$(reading '.[0].maximum' $sent --comm spare)
    ok "the job goes on broadcasting" await broadcasts_past $(($(broadcasts) + 10))
    is "while the counter stands still" "$(reading '.[0] | "\(.maximum) \(.running)"' $sent --comm spare)" "$held false"
    ok "--reset" mpit-set --reset $sent
    is "puts it to zero" "$(reading '.[0].maximum' $sent --comm spare)" 0
    ok "--start" mpit-set --start $sent --comm spare
    ok "has it count again" await reads true '.[0].maximum > 0' $sent --comm spare
    stop_job
    is "samples are in the log" "$(query "SELECT count(*) > 0 FROM pvar_samples WHERE name = '$queue' AND object = 'world'")" 1
    is "and a past job has its last readings" "$(reading '.[0].maximum > 0' $sent --comm spare --job last)" true
done

if use_library openmpi; then
    retries=osc_rdma_put_retry_count
    OMPI_MCA_osc=rdma start_job 2 queued
    is "bound to a window" "$(reading '.[0] | "\(.object) \(.ranks) \(.maximum)"' $retries)" "window 1 2 0"
    ok "which can be reset" mpit-set --reset $retries
    fails "but not written, since that crashes the library" 1 'would crash' mpit-set $retries=5
    like "mpit-vars has the readings too" "$(mpit-vars --pvars retry)" "$retries +counter +window 1 +0"
    stop_job
    OMPI_MCA_osc=rdma,sm,pt2pt WINDOWS=shared start_job 2 queued
    is "another component's window has no such figure" "$(reading '.[0].value' $retries)" null
    stop_job
fi

if use_library mpich; then
    WRITE=MPIR_CVAR_BCAST_MIN_PROCS start_job 2 queued
    fails "a library with none says why" 1 'no performance variables.*enable-mpit-pvars' mpit-set --reset anything
    stop_job
    is "the program's own writes are logged" "$(query 'SELECT rank, name, value FROM writes ORDER BY rank, time' | paste -sd ' ')" \
        '0|MPIR_CVAR_BCAST_MIN_PROCS|11 1|MPIR_CVAR_BCAST_MIN_PROCS|11 1|MPIR_CVAR_BCAST_MIN_PROCS|12'
    is "mpit-get has a rank's last one" "$(reading '.[0].value' bcast_min_procs --rank 1 --job last)" 12
    like "mpit-log shows them" "$(mpit-log show last)" 'MPIR_CVAR_BCAST_MIN_PROCS +12 +1'
fi

if use_library intelmpi; then
    start_job 2 queued
    is "two that share a name are kept apart" "$(reading 'map(select(.value != null).class) | sort | join(" ")' idle)" "counter timer"
    stop_job
fi
done_testing
