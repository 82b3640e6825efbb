# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# For tests of stacks and deaths, after harness.sh.
# shellcheck source=t/lib/hangs.sh
. t/lib/hangs.sh

# One line for each stack in the JSON on stdin: "0,2: MPI_Allreduce < hang.c:98 < hang.c:233". Only
# MPI functions and the test program's lines are in it.
stack_lines() {
    jq -r '.stacks[] | "\(.ranks): " + ([.frames[] | if .object == null then .symbol
        else select(.file // "" | test("hang[.]")) | "\(.file | sub(".*/"; "")):\(.line)" end] | join(" < "))'
}

stacks_now() { mpit-top --stacks --json --job "$job" | stack_lines; }
stacks_match() { [[ $(stacks_now | paste -sd ';') =~ $1 ]]; }
reported() { mpit-report "$job" --json | jq -r "$1"; }
reports() { [ "$(reported "$1")" = "$2" ]; }
log_file() { echo "$MPIT_HOME"/jobs/*-"$job".db; }
logged() { sqlite3 -readonly "$(log_file)" "$1"; }
logs() { [ "$(logged "$1")" = "$2" ]; }
rank_pids() { mpit-top --once --json --job "$job" | jq '.ranks[].pid'; }
newest_job() { mpit-log list --json -n 1 | jq -r '.[0].id'; }

family_of() { # PID: it and all below it
    local child
    echo "$1"
    for child in $(pgrep -P "$1"); do family_of "$child"; done
}

await_end() {
    wait "$job_pid" 2>/dev/null
    job_pid=
}

# As a batch system does, but with no moment in which mpitd could see the ranks go.
kill_everything() {
    local daemons all
    mapfile -t daemons < <(daemon_pids)
    mapfile -t all < <(family_of "$job_pid" && rank_pids)
    kill -STOP "${daemons[@]}"
    kill -KILL "${daemons[@]}" "${all[@]}" 2>/dev/null
    await_end
}

# The worst finding, as "KIND RANKS: TITLE. EVIDENCE".
# shellcheck disable=SC2034
worst='.findings[0] | "\(.kind) \(.ranks): \(.title). \(.evidence)"'
