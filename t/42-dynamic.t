#!/usr/bin/env bash
# Threads, spawned processes, MPI-4 sessions, and communicators by the thousand.
. t/lib/steps.sh

threads() {
    context="$library, threads: "
    start_job 2 dynamic threads
    if [ "$family" = openmpi ]; then
        switches world t0 t1 t2 g0 g1 g2
    else
        refuses 'before MPI_Init'
    fi
    finish_job
    sums_counted "$steps"
}

# does_not_grow COUNT HEAP RESIDENT: a library may enlarge a table once. Over 100,000, even the
# smallest leak, 32 bytes for each, would show.
does_not_grow() {
    if [ -n "$sanitized" ]; then
        skip "the rank does not grow" "ASan holds on to freed memory"
        return
    fi
    echo "# ${context}the heap grew by $2 bytes, and the rank by $3"
    ok "the rank does not grow" test "$2" -lt $((65536 + $1)) -a "$3" -lt $((1 << 20))
}

churn() {
    local heap resident
    context="$library, $1 communicators: "
    start_job 2 dynamic churn "$1"
    switches world
    finish_job
    [ -z "$changed" ] || ok "the last of them had the setting" sees fresh allreduce "$changed"
    is "all are counted" "$(counted Comm_dup Comm_free)" "$((2 * $1)) 0, $((2 * $1)) 0"
    read -r heap resident <"$job_dir/out"
    does_not_grow "$1" "$heap" "$resident"
}

# One rank waits for no other, so this is quick however busy the machine is.
churn_alone() {
    local heap resident
    context="$library, 100000 communicators on one rank: "
    read -r heap resident <<<"$(OMPI_MCA_mpi_yield_when_idle=0 shimmed 1 dynamic "$(stopped_dir)" churn 100000)"
    log=$(mpit-log show last --json)
    is "all are counted" "$(counted Comm_dup Comm_free)" "100000 0, 100000 0"
    does_not_grow 100000 "$heap" "$resident"
}

spawn() {
    context="$library, spawn: "
    run timeout 30 "${launcher[@]:4}" -n 2 "$programs/dynamic" "$(stopped_dir)" spawn
    if [ "$status" != 0 ]; then
        skip "its tests" "this build of the library cannot spawn"
        return
    fi
    local wanted=$out
    start_job 2 dynamic spawn
    await all_see world allreduce '.*'
    job=$(mpit-log list --json | jq -r 'map(select(.state == "running" and .ranks == 2))[0].id')
    switches world
    refuses 'another job' --comm family
    finish_job
    is "its output is as without the shim" "$(cat "$job_dir/out")" "$wanted"
    is "the child is a job of its own" "$(mpit-log list --json -n 2 | jq -c 'map(.ranks) | sort')" '[1,2]'
}

sessions() {
    context="$library, sessions, $1: "
    if [[ $library = openmpi5 && $1 = again ]]; then
        skip "its tests" "with no shim too, a second session now and then finds the first's shared memory gone"
        return
    fi
    if [[ $library = mpich && $1 = again && $sanitized ]]; then
        skip "its tests" "with no shim too, the library crashes, which ASan would report"
        return
    fi
    run bare 2 sessions "$(stopped_dir)" "$1"
    if [ "$status" != 0 ]; then
        skip "its tests" "the library cannot run this program"
        return
    fi
    local wanted=$out
    start_job 2 sessions "$1"
    if [ "$1" = init-first ]; then switches all; else refuses MPI_Session_init; fi
    finish_job
    sums_counted "$steps"
    is "on one communicator" "$(jq -r '.comms[] | select(.made_by == "MPI_Comm_create_from_group").members' <<<"$log")" 0-1
    is "its output is as without the shim" "$(cat "$job_dir/out")" "$wanted"
}

many=${CHURN:-${MPIT_TEST_LONG:+5000}} # on two ranks, each with a twin
for each in "${libraries[@]}"; do
    job_limit=${MPIT_TEST_LONG:+300} use_library "$each" || continue
    threads
    churn_alone
    if [ "$each" = openmpi ]; then churn "${many:-400}"; else churn 400; fi
    OMPI_MCA_btl=self,vader,tcp OMPI_MCA_btl_tcp_if_include=lo spawn
    [ "$each" != openmpi ] || continue
    for start in alone init-first init-later again; do
        sessions $start
    done
done
done_testing
