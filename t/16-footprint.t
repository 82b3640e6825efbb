#!/usr/bin/env bash
# What the shim takes from a rank is small, and a job that is short of anything runs on without it.
. t/lib/steps.sh
if [ -n "$sanitized" ]; then
    skip_all "a sanitizer's own memory would be measured"
fi
unwatched=$'; the job runs on unwatched$'
logs() { mpit-log list --json -n 1000 | jq 'map(select(.state == "finished")) | length'; }

# grows_little NAME FIELD WORD...: that figure of footprint.c is under 10 MB more with the shim.
grows_little() {
    local without with before
    before=$(logs)
    read -ra without <<<"$(bare 1 footprint memory "${@:3}")"
    read -ra with <<<"$(shimmed 1 footprint memory "${@:3}")"
    echo "# $context$1: $((with[$2] - without[$2])) kB more"
    is "$1, in a job that is watched" "$((without[$2] > 0 && with[$2] - without[$2] < 10000)) $(logs)" "1 $((before + 1))"
}

# limited OPTION...: a job of two ranks under prlimit.
limited() { run env LD_PRELOAD="$shim" "${launcher[@]}" -n 2 prlimit "$@" "$programs/footprint" </dev/null; }

for each in "${libraries[@]}"; do
    use_library "$each" || continue
    grows_little "address space" 2
    [[ $each = openmpi || $each = mpich ]] || continue
    run shimmed 2 footprint subreaper
    is "a subreaper has no child" "$status $out $err" '0 3 0 '
done

if use_library openmpi; then
    OMPI_MCA_mpi_show_mca_params_file=$(printf %0120000d 7) run shimmed 1 footprint
    is "a string far longer than MPI_T says is read whole" \
        "$status $out $err $(sqlite3 "$MPIT_HOME"/jobs/*"$(mpit-log list --json -n 1 | jq -r '.[0].id')".db \
            "SELECT length(value) FROM variables WHERE name = 'mpi_show_mca_params_file'")" '0 1 0  120000'
fi

use_library mpich || done_testing
grows_little "address space at its peak" 3
if bare 1 footprint lock >/dev/null 2>&1; then
    grows_little "resident memory at its peak, with all memory locked" 4 lock
else
    skip "locked memory" "this user may not lock so much"
fi

setting=MPIR_CVAR_BCAST_INTRA_ALGORITHM=binomial
MPIT_SET=$setting run shimmed 1 footprint subreaper
is "nor has a subreaper whose launch settings are checked" "$status $out $err" '0 1 0 '
if unshare --pid --fork true 2>/dev/null; then
    before=$(logs)
    run timeout 60 unshare --pid --fork --kill-child --mount-proc env LD_PRELOAD="$shim" MPIT_SET=$setting "$programs/footprint" linger
    is "nor has process 1, which is watched" "$status $out $err $(logs)" "0 1 0  $((before + 1))"
else
    skip "process 1" "cannot make namespaces here"
fi

read -ra alone <<<"$(bare 2 footprint memory)"
limited --as=$(((alone[3] + 10000) * 1024))
like "with 10 MB of address space to spare, the job runs" "$status $out $err" $'^0 3 0 mpit: [^\n]*ulimit -v[^\n]*'"$unwatched"
limited --as=$(((alone[3] + 300000) * 1024))
is "with 300 MB it is watched" "$status $out $err" '0 3 0 '
for limit in data=200000000:'ulimit -d' nofile=50:'ulimit -n' nproc=30:'ulimit -u' fsize=40000000:'too large'; do
    limited "--${limit%:*}"
    like "under ${limit%:*} it runs, with one line" "$status $out $err" $'^0 3 0 mpit: [^\n]*'"${limit#*:}"$'[^\n]*'"$unwatched"
done

froms=(1 30 400)
[ -z "${MPIT_TEST_LONG:-}" ] || froms=(1 2 3 4 6 8 12 20 30 50 100 200 300 400 600)
for from in "${froms[@]}"; do
    FAILING=memory FAILING_FROM=$from LD_PRELOAD="$shim $build/t/fixtures/failing.so" run bare 2 footprint
    like "when the shim's allocation $from and all later ones fail, the job runs" "$status $out $err" $'^0 3 0 (mpit: [^\n]*)?$'
done
done_testing
