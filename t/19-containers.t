#!/usr/bin/env bash
# Jobs and ranks in PID, mount and user namespaces of their own, which share the network.
# ROUNDS is how many times three such jobs start at once.
. t/lib/steps.sh
container=(unshare --pid --fork --kill-child --mount-proc)
why=$("${container[@]}" true 2>&1) || skip_all "cannot make namespaces here: $why"
once=$(stopped_dir) job_limit=${ROUNDS:+600}
# The libraries' own shared memory goes by pids, and so fails here with no shim at all.
export UCX_POSIX_USE_PROC_LINK=n OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo

newest() { mpit-log list --json -n 1 | jq -r '.[0] | "\(.state) \(.ranks_seen)/\(.ranks)"'; }
whole_logs() { mpit-log list --json -n 1000000 | jq --argjson ranks "$1" \
    'map(select(.state == "finished" and .ranks == $ranks and .ranks_seen == $ranks)) | length'; }
# With a /tmp of its own, as a container has: Open MPI names its folders after its pid.
# The newer libraries of MPICH's family name their shared memory so, and get a /dev/shm too.
contained() {
    local own_shm=()
    [[ $library = mpich || $family != mpich ]] || own_shm=(--ipc sh -c 'mount -t tmpfs tmpfs /dev/shm && exec "$@"' -)
    TMPDIR=$(mktemp -d -p "$scratch") LD_PRELOAD=$preload "${container[@]}" "${own_shm[@]}" "$@" </dev/null
}

# at_once ROUNDS RANKS COMMAND...: one test, that every job ends well and has a whole log of its own.
at_once() {
    local MPIT_HOME round
    export MPIT_HOME
    MPIT_HOME=$(mktemp -d -p "$scratch")
    for ((round = 0; round < $1; round++)); do
        for _ in 1 2 3; do
            { contained "${@:3}" || echo "status $?"; } &
        done
        wait
    done >"$scratch/out" 2>&1
    is "$1 times three jobs at once$how" "$(sort "$scratch/out" | uniq -c | xargs), $(whole_logs "$2") logs" \
        "$((3 * $1)) 1 steps, $((3 * $1)) logs"
}

# each_rank NAME COMMAND...: one test, of a job with that command round each of its ranks.
each_rank() {
    run env LD_PRELOAD="$preload" "${launcher[@]}" -n 2 "${@:2}" "$programs/pulse" "$once" </dev/null
    is "$1$how" "$status $out $err $(newest)" "0 1 steps  finished 2/2"
}

for each in "${libraries[@]}"; do
    use_library "$each" || continue
    preload=$shim how='' rounds=1
    [ "$each" != mpich ] || rounds=${ROUNDS:-3}
    at_once "$rounds" 2 "${launcher[@]}" -n 2 "$programs/pulse" "$once"
    if [[ $each = mvapich || $each = intelmpi ]]; then
        continue # with no shim either, their ranks need each other's pids
    fi
    each_rank "a PID namespace for each rank" "${container[@]}"
    is "its command is known" "$(mpit-log list --json -n 1 | jq -r '.[0].command')" "$programs/pulse $once"

    if [ "$each" = mpich ]; then
        preload="$shim $build/t/fixtures/failing.so" how=', on an older kernel'
        export FAILING=peer-pidfd
        at_once 1 2 "${launcher[@]}" -n 2 "$programs/pulse" "$once"
        each_rank "a PID namespace for each rank" "${container[@]}"
        unset FAILING
        preload=$shim how=', with no launcher'
        at_once 1 1 "$programs/pulse" "$once"
    fi
done

# start_within COMMAND...: a job with that command round each rank.
start_within() {
    programs=$scratch/wrapped
    mkdir -p "$programs"
    printf '#!/bin/sh\nexec %s "$@"\n' "$* $build/t/$library/pulse" >"$programs/pulse"
    chmod +x "$programs/pulse"
    start_pulse 2
    programs=$build/t/$library
}
shown() { mpit-top --once --json --job "$job" | jq -r "$1"; }
ranks_shown() { [ "$(shown '[.ranks[].state] | sort | join(" ")')" = "$1" ]; }

if use_library mpich; then
    start_within "${container[@]}"
    is "ranks that the daemon cannot see are running, and have memory but no pid" \
        "$(shown '[.ranks[] | "\(.state) \(.memory > 0) \(.pid)"] | sort | join(", ")')" \
        'running true 1, running true null'
    switches world
    stop_job

    as_another=(unshare --user --map-user=1234 --map-group=1234)
    if "${as_another[@]}" true; then
        start_within "${as_another[@]}"
        ok "a job whose user has another id inside is seen from outside" ranks_shown 'running running'
        stop_job
        run env LD_PRELOAD="$shim" unshare --user "$programs/pulse" "$once"
        like "where all users have one id, a job is not watched" "$status $out $err" \
            $'^0 1 steps mpit: [^\n]*does not tell one user from another[^\n]*unwatched$'
    else
        skip "user namespaces" "they cannot be made here"
    fi
fi
done_testing
