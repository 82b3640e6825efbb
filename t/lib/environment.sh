# shellcheck shell=bash
# Reading the environment of the last job's log.

# read_log: leaves it in $log.
read_log() { log=$(mpit-log show last --json); }

# column FIELD NAME...: that field of those variables' rows, with "-" for null and for no row.
column() {
    jq -r --arg field "$1" '.environment as $rows | [$ARGS.positional[] as $name |
        [$rows[] | select(.name == $name)[$field]] | if . == [] then [null] else . end | .[] |
        if . == null then "-" else tostring end] | join(" ")' --args "${@:2}" <<<"$log"
}

verdicts() { column use "$@"; }
