# shellcheck shell=bash disable=SC2154,SC2034 # harness.sh sets scratch, shim and out
# For the tests of what mpit-run gets through a launcher: $show stands in for a rank's program.
export MPIT_INTERFACE=eth0 MPIT_PORTS=7000-7010,7100 MPIT_SET='a=1,2;b="x y"' OTHER=inherited
show=$scratch/show theirs=libm.so.6 setting=coll_tuned_bcast_algorithm=3
cat >"$show" <<'END'
#!/bin/sh
echo "$(/bin/uname -n)|${LD_PRELOAD-}|${MPIT_HOME-}|${MPIT_INTERFACE-}|${MPIT_PORTS-}|${MPIT_SET-${OMPI_MPIT_SET-}}|${OTHER-}|$*"
END
chmod +x "$show"

# row HOST [PRELOAD [OTHER [ARGUMENTS]]]: a pattern for one rank's line, with PRELOAD after the shim.
row() { echo "$1|$shim${2:+:$2}|$MPIT_HOME|$MPIT_INTERFACE|$MPIT_PORTS|$MPIT_SET|${3-*}|${4:-}"; }
both() { row node1 "$@" && row node2 "$@"; }

# reaches NAME ROWS COMMAND...: one test, of what the ranks of that command find under mpit-run.
reaches() {
    run mpit-run -- timeout -k 5 60 "${@:3}" </dev/null
    # shellcheck disable=SC2053 # the rows are patterns
    [[ $status = 0 && $(sort <<<"$out") = $2 ]]
    report_test $? "$1" "   got: $status $out $err"$'\n'"wanted: $2"
}

# watches NAME COMMAND...: two tests, that both ranks of a real job had the shim and $setting.
watches() {
    rm -rf "$MPIT_HOME"
    MPIT_SET='' MPIT_PORTS=7000-7010 run mpit-run -s "$setting" -- timeout -k 5 60 "${@:2}" </dev/null
    is "$1" "$status $(mpit-log list --json | jq 'map(.ranks_seen) | add') $(grep -c bcast=pipeline <<<"$out")" "0 2 1"
    is "and no rank started with another value" "$(for log in "$MPIT_HOME"/jobs/*.db; do
        mpit-log show "$log" --json | jq -r --arg name "${setting%=*}" '.variables[], .rank_values[] | select(.name == $name).value'
    done | sort -u)" "${setting#*=}"
}

# sets NAME COMMAND...: one test, that a variable from -s is there as both ranks start.
sets() {
    run mpit-run -s OMP_PLACES='{0},{1}' -- timeout -k 5 60 "${@:2}" "$(command -v printenv)" OMP_PLACES </dev/null
    is "-s of another library's variable: $1" "$status $out" $'0 {0},{1}\n{0},{1}'
}
