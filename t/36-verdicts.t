#!/usr/bin/env bash
# Each variable gets a true verdict, and the shim's getenv disturbs nobody.
. t/lib/harness.sh
. t/lib/environment.sh
fixtures=$build/t/fixtures

# A job script that has been handed down. After each setting comes its verdict on each of
# $all_libraries, with "-" for unread.
inherited() {
    cat <<'END'
OMPI_MCA_btl_openib_allow_ib=1              -      -    -      -    -    -
OMPI_MCA_btl_sm_eager_limit=32768           -      -    used   -    -    -
OMPI_MCA_coll_tuned_allreduce_algorithm=4   unused -    unused -    -    -
OMPI_MCA_mpi_leave_pinned=1                 read   -    read   -    -    -
OMPI_MCA_btl_tcp_eager_limit=131072         unused -    unused -    -    -
OMPI_MCA_coll_hcoll_enable=0                -      -    -      -    -    -
OMPI_MCA_pml_ucx_priority=100               -      -    unused -    -    -
OMPI_MCA_mpi_yeild_when_idle=1              -      -    -      -    -    -
UCX_TLS=sm,self                             -      used unused read read -
UCX_RNDV_TRESH=16384                        -      -    -      -    -    -
FI_PROVIDER=shm                             -      -    unused -    -    -
I_MPI_FABRICS=shm                           -      -    -      -    -    used
I_MPI_PIN_DOMAIN=omp                        -      -    -      -    -    launcher
MV2_ENABLE_AFFINITY=0                       -      -    -      -    -    -
MPICH_ASYNC_PROGRESS=1                      -      read -      read read -
END
}
mapfile -t settings < <(inherited | cut -d ' ' -f 1)

field=1
for each in "${all_libraries[@]}"; do
    field=$((field + 1))
    use_library "$each" || continue
    run env -u OMPI_MCA_btl -u OMPI_MCA_pml -u OMPI_MCA_osc "${settings[@]}" LD_PRELOAD="$shim" \
        "${launcher[@]}" -n 2 "$programs/reader" </dev/null
    read_log
    is "the inherited settings" "$status $(verdicts "${settings[@]%%=*}")" \
        "0 $(inherited | awk -v field=$field '{ print $field == "-" ? "unread" : $field }' | xargs)"
    case $each in
    openmpi) near=OMPI_MCA_mpi_yield_when_idle ;;
    openmpi5) near='OMPI_MCA_mpi_yield_when_idle UCX_RNDV_THRESH' ;;
    intelmpi) near='' ;;
    *) near=UCX_RNDV_THRESH ;;
    esac
    is "only slips have a nearest name" "$(column nearest "${settings[@]%%=*}" | tr -d - | xargs)" "$near"
done

if use_library openmpi; then
    names=(OMPI_MCA_{btl_tcp_eager_limit,coll_tuned_{allreduce,alltoall}_algorithm,mtl_base_verbose,io_base_verbose,coll_sm_priority})
    with() { run env OMPI_MCA_btl_tcp_eager_limit=32768 OMPI_MCA_mtl_base_verbose=0 OMPI_MCA_io_base_verbose=0 \
        OMPI_MCA_coll_tuned_{use_dynamic_rules,allreduce_algorithm,alltoall_algorithm}=1 LD_PRELOAD="$shim" "$@" </dev/null; }
    with OMPI_MCA_btl=tcp,self OMPI_MCA_btl_tcp_if_include=lo "${launcher[@]}" -n 2 "$programs/reader"
    read_log
    is "a part that did work has used its variable" "$status $(verdicts "${names[@]::3}")" '0 used used unused'
    is "what only mpit's opening MPI_T read is unread" "$(verdicts "${names[@]:3:2}") $(column read_by "${names[@]:3:2}")" 'unread unread - -'
    with OMPI_MCA_coll_sm_priority=0 "${launcher[@]}" -n 2 "$programs/reader" file "$scratch/file"
    read_log
    is "unless the job then needs that part" "$(verdicts OMPI_MCA_io_base_verbose)" read
    is "a priority may be why a part is idle, and leaves the algorithm in doubt" "$(verdicts "${names[5]}" "${names[1]}")" 'read read'
fi

use_library mpich || done_testing
export MPIT_RECORD=APP_,OTHER_,MALLOC_ APP_CONSTRUCTOR=c APP_LATE=l APP_SECURE=s APP_THREAD=t APP_SIGNAL=g APP_LIBRARY=d
export APP_ALLOCATOR=a APP_SECRUE=x OTHER_WAY=x UCX_WALKED=w UCX_HOME=/opt MALLOC_TOP_PAD_=4096 UCX_WARN_UNUSED_ENV_VARS=n
# beside LIBRARIES WORD...: one rank, with that as LD_PRELOAD.
beside() {
    run "${launcher[@]}" -n 1 env LD_PRELOAD="$1" "$programs/reader" "${@:2}" </dev/null
    read_log
}

beside "$shim" read APP_LATE secure APP_SECURE thread APP_THREAD signal APP_SIGNAL after APP_ALLOCATOR
is "a program gets its answers, in threads and signal handlers too" "$status $out $err" '0 l s t g later '
is "and each read counts" "$(column read_by APP_{CONSTRUCTOR,LATE,SECURE,THREAD,SIGNAL})" 'reader reader reader reader reader'
read_at_last() { read_log && [ "$(verdicts APP_ALLOCATOR)" = read ]; }
ok "and so does one after MPI_Finalize" await read_at_last
is "a user's prefix is judged too" "$(verdicts APP_SECRUE) $(column nearest APP_SECRUE)" 'unread APP_SECURE'
is "but not what may be read in another way" "$(verdicts OTHER_WAY MALLOC_TOP_PAD_ UCX_HOME UCX_WALKED)" 'unknown unknown unknown unread'

beside "$shim" open "$fixtures/env-walks.so"
like "nothing is unread once a library can walk the environment" "$out $(verdicts UCX_WALKED) $(column why UCX_WALKED)" '^w unknown .*env-walks.so'

if [ -z "$sanitized" ]; then
    beside "$shim" deep "$fixtures/env-asks.so"
    is "a library that is loaded with RTLD_DEEPBIND, and unloaded, is seen" "$out $(column read_by APP_LIBRARY)" 'd env-asks.so'
    for order in "$shim $fixtures/env-allocates.so" "$fixtures/env-allocates.so $shim"; do
        beside "$order" open "$fixtures/env-allocates.so"
        is "an allocator may ask first, and a resolver before that" "$status $out $err $(column read_by APP_ALLOCATOR)" '0 a  env-allocates.so'
    done
    beside "$shim $fixtures/env-defines.so" read APP_MADE_UP read APP_LATE
    is "a getenv after the shim's still answers" "$status $out $(verdicts APP_LATE)" '0 invented l read'
    beside "$fixtures/env-defines.so $shim" read APP_MADE_UP read APP_LATE
    is "with one before it, nothing is claimed" "$status $out $(verdicts APP_LATE APP_SECRUE)" '0 invented l unknown unknown'
    is "bash keeps its own" "$(LD_PRELOAD=$shim bash -c 'TZ=XYZ printf "%(%Z)T"; TZ=ABC printf " %(%Z)T"')" 'XYZ ABC'
fi

run shimmed 1 reader read APP_LATE die now
was_killed() { read_log && [ "$(jq -r .job.state <<<"$log") $(verdicts APP_LATE APP_SECURE)" = 'aborted read unread' ]; }
ok "a read just before a rank is killed counts" await was_killed
done_testing
