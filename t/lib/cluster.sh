# shellcheck shell=bash
# `. t/lib/cluster.sh HOSTS [slurm]`, in place of harness.sh: runs the whole script on node1 of that
# many hosts, under Slurm if asked, or skips it and says why.
if [ -z "${CLUSTER_RSH:-}" ]; then
    . t/lib/tap.sh
    command -v ip >/dev/null || missing_all "iproute2 is not installed"
    why=$(timeout 60 t/lib/hosts true 2>&1) || skip_all "cannot make namespaces here: ${why%%$'\n'*}"
    [ -z "${2:-}" ] || [ -x /usr/sbin/slurmctld ] || missing_all "Slurm is not installed"
    CLUSTER_NODES=$1 exec t/lib/hosts ${2:+"t/lib/$2"} bash "$0"
fi
. t/lib/harness.sh

# on HOST COMMAND...: with this environment and working directory.
on() { nsenter -t "$(cat "/run/cluster/$1")" -n -u -i -m --wdns="$PWD" "${@:2}"; }

# spread PER_HOST HOST...: after use_library, has its launcher use those hosts and pass the shim on.
spread() {
    local each list=''
    for each in "${@:2}"; do list+=${list:+,}$each:$1; done
    if [ "$family" = openmpi ]; then
        launcher=("${launcher[@]::5}" --bind-to none -H "$list" --map-by "ppr:$1:node" -x MPIT_HOME -x LD_PRELOAD)
    else
        launcher=("${launcher[@]::5}" -hosts "$list")
    fi
}

# ranks_are TEXT [HOST]: each rank's host and state, as mpit-top on that host shows them.
ranks_are() {
    [ "$(on "${2:-node1}" mpit-top --once --json --job "$job" | jq -r '[.ranks[] | "\(.host):\(.state)"] | join(" ")')" = "$1" ]
}

# daemons_on HOST: the supervisor's pid, then the worker's.
daemons_on() { pgrep -x mpitd --ns "$(cat "/run/cluster/$1")" --nslist net; }
no_daemons() { ! pgrep -x mpitd -r R,S,D,T >/dev/null; }
