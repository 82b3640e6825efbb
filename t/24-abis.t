#!/usr/bin/env bash
# A library is served by its ABI: the standard one, and MPICH 3.4 under other vendors' names.
. t/lib/harness.sh
. t/safety/sweep.sh
job_limit=120 allreduce=MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM
once=$scratch/once && mkdir "$once" && touch "$once/stop"
library_in_log() { mpit-log show last --json | jq -r '"\(.job.library) \(.job.version) \(.job.state)"'; }
launch() { mpit-run "$@" -- "${launcher[@]:4}" -n 2 "$programs/pulse" "$once" </dev/null; }

# use_standard_abi LIBRARY: pulse, compiled as mpicc_abi does it.
use_standard_abi() {
    use_library mpich5 && use_library "$1" || return
    context="$1, standard ABI: " programs=$scratch/abi-$1
    if [ ! -e "$build/lib/mpit/backend-standard.so" ]; then
        missing "its back end" "make was not given MPI_ABI_INCLUDE"
        return 1
    fi
    compile_for_version pulse -DMPI_ABI -isystem "$test_mpis/mpich5/include" -lmpi_abi
}

if use_standard_abi mpich5; then
    ok "mpit-run sets an algorithm" launch -s $allreduce=ring
    is "which runs" "$(job_dir=$once job_ranks=2 seen world allreduce)" '1x512 1x512'
    start_pulse 2
    like "mpit-top shows the job" "$(mpit-top --once)" 'MPICH 5.*MPI_Allreduce'
    ok "mpit-set changes it" mpit-set $allreduce=ring --comm world
    ok "and that runs" await sees world allreduce '1x512 1x512'
    stop_job
    like "mpit-doctor" "$(mpit-doctor "$programs/pulse" 2>&1)" 'ok +self-test'
fi
if [ -n "${MPIT_TEST_LONG:-}" ] && use_standard_abi intelmpi; then
    run shimmed 2 pulse "$once"
    like "is watched" "$status $out$err $(library_in_log)" '^0 1 steps Intel MPI .* finished$'
fi

# use_stand_in SONAME TEXT: a copy of MPICH 3.4 with that soname and version text.
use_stand_in() {
    use_version mpich-3.4.3 pulse || return
    command -v patchelf >/dev/null || missing "$1" "patchelf is not installed" || return
    context="$1: " programs=$scratch/$1
    mkdir "$programs"
    TEXT=$2 perl -0777 -pe 's/MPICH Version:\t%s\n[^\0]*/pack "a" . length $&, $ENV{TEXT}/e or die' "$mpi/lib/libmpi.so.12" >"$programs/$1"
    patchelf --set-soname "$1" "$programs/$1" && patchelf --set-rpath "$mpi/lib" "$programs/$1"
    compile_for_version pulse "$programs/$1" -Wl,-rpath,"$programs"
}

# is_served LIBRARY NAME_IN_THE_ENVIRONMENT
is_served() {
    run launch -s MPIR_CVAR_DEVICE_COLLECTIVES=none -s $allreduce=nb -s MPIR_CVAR_IALLREDUCE_INTRA_ALGORITHM=sched_naive -s "$2=1"
    is "launch settings are made" "$status $out $err$(job_dir=$once job_ranks=2 seen world allreduce)" '0 1 steps 1x1024 0x0'
    is "the log names the library" "$(library_in_log)" "$1 finished"
    is "and has the vendor's own variable" "$(mpit-log show last --json | jq -r --arg name "$2" '.environment[] | select(.name == $name).value')" 1
    like "its variables are listed" "$(mpit-vars --mpi "$programs/${context%: }" allreduce_intra)" $allreduce
    start_pulse 2
    fails "no live switch is claimed" 1 'nothing was changed' mpit-set $allreduce=nb
    stop_job
}

if [ -n "${MPIT_TEST_LONG:-}" ]; then
    use_stand_in libmpi_gnu_123.so.12 $'MPI VERSION    : CRAY MPICH version 8.1.27.26 (ANL base 3.4a2)\n' &&
        is_served 'Cray MPICH 8.1.27.26' MPICH_OFI_STARTUP_CONNECT
    use_stand_in libmpi.so.12 $'MVAPICH2 Version      :\t2.3.7\n' && is_served 'MVAPICH2 2.3.7' MV2_ENABLE_AFFINITY
    use_stand_in libacme.so.1 $'Acme Interconnect 7\n' && is_served 'Acme Interconnect 7' MPICH_ACME_RAILS
    if use_version openmpi-4.0.5 pulse; then
        context="Open MPI under another name: "
        perl -0777 -pe 's/Open MPI v%/Acme MPI v%/ or die' "$mpi/lib/libmpi.so.40" >"$programs/libmpi.so.40"
        patchelf --set-rpath "$mpi/lib" "$programs/libmpi.so.40"
        compile_for_version pulse "$programs/libmpi.so.40" -Wl,--disable-new-dtags,-rpath,"$programs"
        ok "mpit-run sets an algorithm" launch -s coll_tuned_bcast_algorithm=pipeline
        is "which runs" "$(job_dir=$once job_ranks=2 seen world bcast)" 'pipeline pipeline'
        like "and the job is logged" "$(library_in_log)" '^Acme MPI.* finished$'
    fi
fi

if use_library mpich; then
    tree=$scratch/tree
    mkdir "$tree" && cp -r "$build"/{bin,lib} "$tree" && rm "$tree"/lib/mpit/*-mpich.so
    fails "with no back end, mpit-run -s does not pass for done" 1 'no back end.*not started' \
        "$tree/bin/mpit-run" -s $allreduce=smp -- "${launcher[@]:4}" -n 2 "$programs/pulse" "$once"
fi
done_testing
