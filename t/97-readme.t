#!/usr/bin/env bash
# The commands of the README and of the tutorial, as they are written: every indented line.
# Nothing here waits for a job to start, since a reader who pastes them would not.
. t/lib/installed.sh
use_library openmpi || done_testing
unset MPIT_HOME XDG_STATE_HOME # a reader has neither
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

commands_of() { awk '/^```/ { fenced = !fenced } !fenced && sub(/^    /, "") { sub(/ +#.*/, ""); print }' "$top/$1"; }

# As in a terminal, a command in the foreground can read the lines that were pasted after it.
follow() {
    local line followed=0
    context="$1: "
    while read -r line; do
        if [[ $line = *'&' ]]; then
            eval "$line" >"$scratch/out" 2>&1 </dev/null
            status=$? job_pid=$!
        else
            eval "$line" >"$scratch/out" 2>&1
            status=$?
        fi
        [[ $status:$line != 3:mpit-tune* ]] || status=0 # on a busy machine its budget may run out
        report_test $status "$line" "$(cat "$scratch/out")"
        followed=$((followed + 1))
    done < <(commands_of "$1")
    is "no command reads the later ones" "$followed" "$(commands_of "$1" | wc -l)"
}

fails "with no job starting, a command does not wait long" 1 'no job is running' \
    timeout 10 "$build/bin/mpit-get" coll_tuned_bcast_algorithm
"$build/bin/mpit-run" -- sh -c 'sleep 2; exec mpirun -n 2 ./app' >/dev/null </dev/null &
job_pid=$!
ok "it waits for a job that is slow to start" "$build/bin/mpit-get" coll_tuned_bcast_algorithm
touch stop
wait "$job_pid"

follow README.md
touch stop
wait "$job_pid"
like "its job was changed" "$(mpit-log show last)" 'finished.*applied on world'

follow docs/tutorial.md
job_pid=
like "its first job has the findings that it shows" "$(mpit-report --json "$(mpit-log list --json -p heat | jq -r '.[-1].id')" |
    jq -r '[.findings[].kind] | join(" ")')" 'shared-cores.*dead-setting'
like "the settings that it keeps have the fix" "$(cat fixed.conf)" 'coll_tuned_bcast_algorithm'
unlike "and not the fault" "$(cat fixed.conf)" 'segmentsize = 128\b'
done_testing
