#!/usr/bin/env bash
# The daemon's life, and what the log holds.
. t/lib/harness.sh

query() { sqlite3 "$MPIT_HOME"/jobs/*"$job".db "$1"; }
is_gone() { [[ $(ps -o stat= -p "$1") != [^Z]* ]]; }

for each in openmpi:coll_tuned_bcast_algorithm mpich:MPIR_CVAR_BCAST_INTRA_ALGORITHM; do
    use_library "${each%:*}" || continue
    variable=${each#*:}
    start_pulse 2 "it's" 'a b'
    mapfile -t daemons < <(daemon_pids)
    is "the shim starts a supervisor and a worker" "${#daemons[@]}" 2
    is "which hold none of the launcher's streams" "$(readlink /proc/"${daemons[0]}"/fd/[012] | sort -u)" /dev/null
    unlike "and are no rank's child" "$(ps -o comm= -p "$(ps -o ppid= -p "${daemons[0]}" | tr -d ' ')")" pulse
    is "the job is listed as running" "$(mpit-log list --json | jq -r '.[0] | "\(.id) \(.state) \(.ranks)"')" "$job running 2"
    call=$(mpit-set "$variable=1" --comm world --json | jq .call)
    run mpit-set "$variable=1" --comm nowhere
    stop_job

    is "the state is there at once" "$(query 'SELECT state FROM jobs')" finished
    steps=$(cut -d ' ' -f 1 "$job_dir/out")
    is "so are the final counters" "$(query "SELECT count, bytes FROM calls WHERE name = 'MPI_Bcast'")" "$((4 * steps))|$((4 * steps * 4096))"
    is "the format has a version" "$(query 'PRAGMA user_version')" 2
    is "the command, quoted for a shell" "$(query 'SELECT command FROM jobs')" "$programs/pulse $job_dir 'it'\\''s' 'a b'"
    like "the launcher" "$(query 'SELECT launcher FROM jobs')" 'mpirun.* -n 2 '
    like "the library" "$(query 'SELECT library, version FROM jobs')" '^(Open MPI|MPICH)\|[0-9]+\.[0-9.]+$'
    is "the hosts" "$(query 'SELECT DISTINCT host FROM ranks')" "$(uname -n)"
    is "every variable, at its starting value" "$(query "SELECT value FROM variables WHERE name = '$variable'; SELECT count(*) > 300 FROM variables")" $'0\n1'
    is "each change" "$(query 'SELECT c.comm, outcome, call, name, previous, value FROM changes c JOIN settings s ON s.change = c.id LEFT JOIN landings l ON l.change = c.id')" \
        "world|applied|$call|$variable|0|1"$'\n'"|refused||$variable||1"
    like "mpit-log show tells it" "$(mpit-log show last)" "job $job, finished.*applied on world, from collective call $call.*$variable: [a-z]+ \(0\) -> [a-z_]+ \(1\).*MPI_Bcast +$((4 * steps)) "
    is "mpit-get reads a past job" "$(mpit-get "$variable" --job "${job:0:5}" --comm world --json | jq '.[0].value')" 1
    for pid in "${daemons[@]}"; do
        await_seconds=2 ok "the daemon is gone within 2 s" await is_gone "$pid"
    done

    run shimmed 2 script abort
    is "an aborted job keeps its status, and is logged so" "$status $(mpit-log list --json | jq -r '.[0].state')" "7 aborted"
done

context=
is "logs are private" "$(stat -c %a "$MPIT_HOME" "$MPIT_HOME/jobs" "$MPIT_HOME"/jobs/* | sort -u | paste -sd ' ')" "600 700"
is "the list is newest first" "$(mpit-log list --json | jq 'map(.started) | . == (sort | reverse)')" true

shimmed 2 script count >/dev/null
shown=$(mpit-log show last)
like "a communicator's name stays text" "$shown" "ring .x1b\[31m'; DROP TABLE comms; --.xff"
log=$(mpit-log show last --json | jq -r .log)
cp "$log" "$scratch/copy.db"
is "a copy of a log reads the same" "$(mpit-log show "$scratch/copy.db" | grep -v '^log ')" "$(grep -v '^log ' <<<"$shown")"
sqlite3 "$scratch/copy.db" 'PRAGMA user_version = 99'
fails "a log from a later version" 1 'format version 99.*newer mpit' mpit-log show "$scratch/copy.db"
jobs=$(mpit-log list --json | jq length)
echo rubbish >"$log"
fails "a damaged log" 1 'damaged' mpit-log show last
is "does not break the list" "$(mpit-log list --json 2>/dev/null | jq length)" $((jobs - 1))
done_testing
