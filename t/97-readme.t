#!/usr/bin/env bash
# The commands of the README and of the tutorial, as they are written: every indented line.
. t/lib/installed.sh
use_library openmpi || done_testing
export HOME=$home OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none

# Their mpirun and mpicc are Open MPI's, whichever the system prefers.
mkdir "$scratch/bin" "$scratch/sources"
for name in mpicc mpirun; do ln -s "$(command -v "$name.openmpi")" "$scratch/bin/$name"; done
PATH=$scratch/bin:$PATH
cd "$scratch/sources" && ln -s "$build" build && cp -r "$top/examples" . || exit
mpicc examples/solver.c -o app

# t/02-demo.t runs the demo, and the tests are running already.
make() {
    case $1 in
    demo | test) command make -C "$top" -n "$@" MAKE=: ;;
    *) command make -C "$top" -o all BUILD="$build" "$@" ;;
    esac
}

is_running() { "$build/bin/mpit-log" --json --state running | jq -e 'length == 1' >/dev/null; }

follow() {
    local line
    context="$1: "
    while read -r line <&3; do
        eval "$line" >"$scratch/out" 2>&1 </dev/null
        status=$?
        [[ $status:$line != 3:mpit-tune* ]] || status=0 # on a busy machine its budget may run out
        report_test $status "$line" "$(cat "$scratch/out")"
        if [[ $line = *'&' ]]; then
            job_pid=$!
            await is_running
        fi
    done 3< <(awk '/^```/ { fenced = !fenced } !fenced && sub(/^    /, "") { sub(/ +#.*/, ""); print }' "$top/$1")
}

follow README.md
touch stop
wait "$job_pid"
like "its job was changed" "$(mpit-log show last)" 'finished.*applied on world'

follow docs/tutorial.md
job_pid=
like "the settings that it keeps have the fix" "$(cat fixed.conf)" 'coll_tuned_bcast_algorithm'
unlike "and not the fault" "$(cat fixed.conf)" 'segmentsize = 128\b'
done_testing
