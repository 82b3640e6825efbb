#!/usr/bin/env bash
# Stacks and deaths when the odd rank is on another host than the head. With ALL=1 it tries both of
# the distribution's libraries, in C and Fortran, on one host and on two.
[ -n "${MPIT_TEST_LONG:-}" ] || exec echo '1..0 # SKIP it is a long test'
. t/lib/cluster.sh 2
. t/lib/trouble.sh
ulimit -c 0
export OMPI_MCA_odls_base_sigkill_timeout=0

worst_matches() { [[ $(reported "$worst") =~ $1 ]]; }

# try LIBRARY PROGRAM HOST: with rank 1 on that host.
try() {
    local program=$2 host=$3
    use_library "$1" || return 0
    context="$1, $2, $3: "
    [ "$host" = node1 ] || spread 1 node1 node2
    [ "$family" != openmpi ] || launcher+=(-x MPIT_STUCK_AFTER)

    MPIT_STUCK_AFTER=3 start_job 2 "$program" spin
    local stacks="^1: $(at "$program" spin) [^;]*;0: MPI_Allreduce < $(at "$program" spin-others)"
    ok "both ranks' stacks" await stacks_match "$stacks"
    await logs 'SELECT count(*) > 3 FROM frames WHERE line' 1
    # shellcheck disable=SC2046 # a list of pids
    kill -KILL $(daemons_on node2) 2>/dev/null
    kill_everything 2>/dev/null
    ok "and after SIGKILL" stacks_match "$stacks"
    ok "with the culprit" worst_matches "^rank-behind 1: .*$host.*$(at "$program" spin)"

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
    try mpich hang node2
else
    for each in {openmpi,mpich}\ {hang,hang-fortran}\ {node1,node2}; do
        # shellcheck disable=SC2086 # three words
        try $each
    done
fi
done_testing
