# shellcheck shell=bash
# `. t/lib/bed.sh HOSTS [slurm]`, in place of harness.sh: runs the whole script on node1 of that many
# hosts, under Slurm if asked, or skips it and says why.
if [ -z "${BED_RSH:-}" ]; then
    . t/lib/tap.sh
    why=$(timeout 60 t/lib/hosts true 2>&1) || skip_all "cannot make namespaces here: ${why%%$'\n'*}"
    [ -z "${2:-}" ] || [ -x /usr/sbin/slurmctld ] || skip_all "Slurm is not installed"
    BED_NODES=$1 exec t/lib/hosts ${2:+"t/lib/$2"} bash "$0"
fi
. t/lib/harness.sh

# on HOST COMMAND...: with this environment and working directory.
on() { nsenter -t "$(cat "/run/bed/$1")" -n -u -i -m --wdns="$PWD" "${@:2}"; }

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
