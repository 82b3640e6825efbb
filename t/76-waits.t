#!/usr/bin/env bash
# The cause of a hang: its kind, its ranks and its line, in running jobs.
. t/lib/harness.sh
. t/lib/hangs.sh

for name in openmpi ${MPIT_TEST_LONG:+mpich}; do
    use_library "$name" || continue
    find_hangs hang "${main_hangs[@]}"
    [ -n "${MPIT_TEST_LONG:-}" ] || continue
    find_hangs hang-fortran "${main_hangs[@]}"
    find_hangs hang "${more_hangs[@]}"
done

use_library openmpi || done_testing
# A rank that gets under 2% of a core counts as resting, so this job does not give way.
OMPI_MCA_mpi_yield_when_idle=0 niceness=0 start_hang hang overlap
start_hang hang late
await has_hang late
like "a rank that is late is named" "$(hang_found late)" "^rank-behind 1 .*$(at hang late)"
is "ranks that compute between polls do not wait" "$(hang_found overlap)" ''
touch "$scratch/late/go"
moves_on() { ! has_hang late; }
ok "the finding is withdrawn when the job moves on" await moves_on
touch "$scratch"/{late,overlap}/stop
wait
is "and its log has none" "$(hang_found late)$(cat "$scratch/late/err")" ''

if [ -n "${MPIT_TEST_LONG:-}" ]; then
    start_hang hang cycle
    await has_hang cycle
    stopped=$(in_hang cycle mpit-top --once --json | jq '.ranks[1].pid')
    kill -STOP "$stopped"
    names_it() { [[ $(hang_found cycle) = 'stuck 1 Rank 1 is stopped'* ]]; }
    ok "a rank that is stopped in MPI is named, and is no deadlock" await names_it
    kill -CONT "$stopped"
    end_hangs

    start_hang hang init
    await has_hang init
    like "a rank that does not call MPI_Init is named" "$(hang_found init)" \
        "^rank-behind 1 .*has not called MPI_Init.*Ranks 0,2 .*$(at hang init)"
    touch "$scratch/init/go"
    wait
    is "the job is watched as usual once it does" \
        "$(hang_found init)$(in_hang init mpit-log list --json | jq -c 'map([.state, .ranks_seen])')" '[["finished",3]]'
fi
done_testing
