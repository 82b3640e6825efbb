#!/usr/bin/env bash
# Hangs, stacks and deaths when the odd rank is on another host than the head. With ALL=1 it tries
# every main kind of hang, on both of the distribution's libraries, in C and Fortran, on one host
# and on two.
. t/lib/cluster.sh 2
. t/lib/trouble.sh
ulimit -c 0
export OMPI_MCA_odls_base_sigkill_timeout=0

worst_matches() { [[ $(reported "$worst") =~ $1 ]]; }

kill_on_both_hosts() {
    # shellcheck disable=SC2046 # a list of pids
    kill -KILL $(daemons_on node2) 2>/dev/null
    kill_everything 2>/dev/null
}

finds() { [[ $(reported '.findings[0] | "\(.kind) \(.ranks) \(.title) \(.evidence)"') =~ ^$(right_hang "$1" "$2") ]]; }
is_saved() { logs 'SELECT count(DISTINCT rank) FROM waits' 3; }

# place LIBRARY HOST RANKS_EACH
place() {
    use_library "$1" || return
    [ "$2" = node1 ] || spread "$3" node1 node2
    [ "$family" != openmpi ] || launcher+=(-x MPIT_STUCK_AFTER)
}

# try_hangs LIBRARY PROGRAM HOST MODE...: with rank 2 on that host.
try_hangs() {
    place "$1" "$3" 2 || return 0
    context="$1, $2, $3: "
    for mode in "${@:4}"; do
        MPIT_STUCK_AFTER=4 start_job 3 "$2" "$mode"
        ok "$mode" await finds "$2" "$mode"
        await is_saved
        kill_on_both_hosts
        ok "and after SIGKILL" finds "$2" "$mode"
    done
}

# try LIBRARY PROGRAM HOST: with rank 1 on that host.
try() {
    local program=$2 host=$3 stacks
    place "$1" "$host" 1 || return 0
    context="$1, $2, $3: "

    MPIT_STUCK_AFTER=3 start_job 2 "$program" spin
    stacks="^1: $(at "$program" spin) [^;]*;0: MPI_Allreduce < $(at "$program" spin-others)"
    ok "both ranks' stacks" await stacks_match "$stacks"
    await logs 'SELECT count(*) > 3 FROM frames WHERE line' 1
    kill_on_both_hosts
    ok "and after SIGKILL" stacks_match "$stacks"
    ok "with the culprit" worst_matches "^rank-behind 1: .*${host#node1}.*$(at "$program" spin)"

    run shimmed 2 "$program" "$scratch" segv
    job=$(newest_job)
    ok "a crash" await worst_matches "^crash 1: .*Rank 1 \($host\) went first.*$(at "$program" last-call)"

    run shimmed 2 "$program" "$scratch" fin-after
    job=$(newest_job)
    ok "a bad status after MPI_Finalize" worst_matches "^crash 1: .*status 3.*\($host\).*$(at "$program" finalize)"
    ok "every daemon goes" await no_daemons
}

export MPIT_STUCK_AFTER=30
if [ -z "${ALL:-}" ]; then
    try_hangs openmpi hang node2 subcycle waitall
    try mpich hang node2
else
    for each in {openmpi,mpich}\ {hang,hang-fortran}\ {node1,node2}; do
        read -ra words <<<"$each"
        try_hangs "${words[@]}" "${main_hangs[@]}"
        try "${words[@]}"
    done
fi
done_testing
