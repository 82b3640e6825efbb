#!/usr/bin/env bash
# A node that lacks one of the libraries which mpit was built with.
. t/lib/installed.sh
need_throwaway
PATH=$build/bin:$PATH
use_library openmpi || done_testing

# without LIBRARY: takes it off this node, puts back the one before, and runs a job with a setting.
without() {
    context="without $1: "
    [ ! -e "$scratch/away.tar" ] || tar -xPf "$scratch/away.tar"
    tar -cPf "$scratch/away.tar" --remove-files /usr/lib/*/"$1".so* 2>&1
    MPIT_SET=coll_tuned_bcast_algorithm=pipeline run shimmed 2 effects
    like "the job runs, with its launch setting" "$status $out" '^0 .* bcast=pipeline'
}

findings() { mpit-doctor --root / --mpi "$mpi"; }
logged() { is "it is watched and logged, without a word" "$err$(mpit-log list --json | jq -r '"\(length) \(.[0].state)"')" "$1 finished"; }

without libncursesw
logged 1
fails "mpit-top says what it lacks" 127 $'^[^\n]*libncursesw[^\n]*$' mpit-top
like "mpit-doctor says what is off" "$(findings)" 'will not start \(mpit-top\)[^/]*libncursesw'

without libzmq # t/50-hosts.t has a job that needs it
logged 2
like "mpit-doctor says what is off" "$(findings)" 'spans hosts cannot be changed[^/]*libzmq'

if [ -e "$build/lib/mpit/fabric/verbs.so" ]; then
    OMPI_MCA_mca_base_component_show_load_errors=0 without libibverbs # Open MPI misses it too
    logged 3
    like "its log has one line on it" "$(mpit-log show last | grep -i verbs)" $'^[^\n]*no usable libibverbs[^\n]*$'
fi

without libsqlite3
like "one line says what is off" "$err" $'^mpit: mpitd did not start [^\n]*libsqlite3[^\n]*; the job runs on unwatched$'
run mpit-run -s coll_tuned_bcast_algorithm=chain -- "${launcher[@]}" -n 2 "$programs/effects" </dev/null
like "mpit-run works" "$status $out" '^0 .* bcast=chain'
run mpit-run --tuned -- "${launcher[@]}" -n 2 "$programs/effects" </dev/null
like "even when asked to tune" "$status $err" '^0 mpit-run: libsqlite3.*the job runs untuned'
like "mpit-doctor says what is off" "$(findings)" 'not watched or logged \(mpitd\)[^/]*libsqlite3'
done_testing
