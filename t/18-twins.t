#!/usr/bin/env bash
# A twin keeps all that its original had, and twins never use up the library's communicators.
. t/lib/steps.sh

fixtures=$build/t/fixtures
linear=coll_tuned_allreduce_algorithm=basic_linear
four=("$linear" coll_tuned_bcast_algorithm=pipeline coll_tuned_reduce_algorithm=linear coll_tuned_barrier_algorithm=linear)

start_many() {
    start_job "${ranks:-2}" many-comms "$@"
    ok "the job is running" await all_see world allreduce '.*'
}

last_change() { jq -r '.changes[-1] | "\(.outcome) \(.reason // "")"' <<<"$log"; }

nearly_full() {
    context="$library, 65526 communicators: "
    await_seconds=120 start_many full 65526
    fails "a change is refused" 1 'too many communicators' mpit-set coll_tuned_bcast_algorithm=3
    stop_job
}

keeps_many() {
    context="$library, $1 communicators kept: "
    start_many keep "$1"
    local before
    before=$(seen world allreduce)
    ok "four algorithms, job-wide" mpit-set "${four[@]}"
    finish_job
    is "the first had the setting" "$(awk '$1 == "fresh" { print $3; exit }' "$job_dir/seen.1")" 0x0
    is "the last ran without" "$(seen fresh allreduce)" "$before"
    (($1 > 16000)) || is "until it was really used" "$(seen busy allreduce)" '1x1024 0x0'
    like "the log says that the change was partial" "$(last_change)" '^partial some calls of .* ran without it'
}

frees_unevenly() {
    context="$library, communicators of changing ranks: "
    ranks=3 start_many mixed 300
    ok "four algorithms, job-wide" mpit-set "${four[@]}"
    finish_job
    is "every result is right" "$(cat "$job_dir/out")" 'done'
}

crossed() {
    context="$library, broadcasts in different orders: "
    start_many crossed
    ok "four algorithms, job-wide" mpit-set "${four[@]}"
    finish_job
    is "each gets its own data" "$(cat "$job_dir/out") $(last_change)" 'done applied '
}

wrappers_stay() {
    context="$library, coll/sync and coll/monitoring: "
    OMPI_MCA_pml=ob1,monitoring OMPI_MCA_pml_monitoring_enable=2 OMPI_MCA_coll_sync_barrier_before=1 \
        OMPI_MCA_pml_monitoring_enable_output=3 OMPI_MCA_pml_monitoring_filename=$scratch/monitor \
        start_many synced
    ok "a change" mpit-set coll_tuned_bcast_algorithm=pipeline --comm world
    stop_job
    is "the switched broadcast waits for a late rank" "$(seen fresh allreduce) $(cat "$job_dir/out")" 'pipeline pipeline done'
    is "and both are monitored" "$(awk '$1 == "D" { twin = /DUP FROM/ } twin && $1 == "O2A" { sum += $5 } END { print sum }' \
        "$scratch/monitor.0.prof")" 2
}

unknown_component() {
    context="$library, an unknown component: "
    OMPI_MCA_mca_base_component_path=$fixtures/novel:$(ompi_info --parsable --path pkglibdir | cut -d: -f3) start_many
    fails "a change is refused" 1 'does not know what .* coll/novel does' mpit-set "$linear"
    ok "--force makes it" mpit-set "$linear" --force
    ok "and it takes effect" await sees world allreduce '1x1024 0x0'
    stop_job
}

rejected_value() {
    context="$library, a value that the library rejects ${1:+at the second write}: "
    REJECT_AFTER=$1 shim="$shim $fixtures/reject-value.so" start_many
    fails "is refused" 1 'would not take the value' mpit-set MPIR_CVAR_GATHER_INTER_SHORT_MSG_SIZE=7
    finish_job
    like "and logged so" "$(last_change)" ^refused
}

# with_gpu COMMAND...
with_gpu() {
    LD_LIBRARY_PATH=$fixtures/cuda OMPI_MCA_opal_cuda_support=1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo "$@"
}

gpu_buffers() {
    context="$library, GPU buffers: "
    with_gpu start_job 2 device
    ok "the job is running" await all_see world allreduce '.*'
    ok "a reduction is switched" mpit-set "$linear"
    ok "and runs" await sees world allreduce '1x1024 0x0'
    ok "a broadcast that is passed as bytes" mpit-set coll_tuned_bcast_algorithm=pipeline coll_tuned_bcast_algorithm_segmentsize=256
    ok "runs too" await all_see strided allreduce pipeline/256
    run mpit-tune --reductions --job "$job" --budget 3
    like "the tuner tries the reductions" "$status $out" '^[03] .*allreduce +world [^%]*% +[1-9]' # 3: out of time
    stop_job

    context="$library, GPU buffers and UCC: "
    OMPI_MCA_coll_ucc_enable=1 with_gpu start_many
    fails "a change is refused" 1 'UCC may be handling buffers in GPU memory' mpit-set "$linear"
    stop_job

    context="$library, GPU buffers that only UCX knows: "
    OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any \
        shim="$shim $fixtures/ucx/libuct_cuda.so.0" start_many
    fails "a change is refused" 1 'UCX can move buffers in GPU memory' mpit-set "$linear"
    stop_job
}

# survives WAY SURVIVORS
survives() {
    # With no shim too, Open MPI's own fence in MPI_Finalize now and then waits for a dead rank.
    local launcher=("${launcher[@]}" --with-ft ulfm --mca async_mpi_finalize 1)
    context="$library, fault tolerance, $1: "
    start_job 3 fault-tolerant "$1"
    ok "the job is running" await all_see work allreduce '.*'
    fails "a change is refused" 1 'uses fault tolerance' mpit-set "$linear"
    touch "$job_dir/stop"
    ok "the job recovers and ends" await grep -q "^$2 ranks finished" "$job_dir/out"
    kill "$job_pid" 2>/dev/null
    wait "$job_pid"
    job_pid=
}

if use_library openmpi; then
    keeps_many 300
    frees_unevenly
    crossed
    wrappers_stay
    unknown_component
    if [ -n "${MPIT_TEST_LONG:-}" ]; then
        nearly_full
        keeps_many 20000
    fi
fi
if use_library mpich; then
    rejected_value ''
    rejected_value 2
fi
if use_library openmpi5; then
    gpu_buffers
    survives die 2
    survives revoke 3
fi
done_testing
