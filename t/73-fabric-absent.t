#!/usr/bin/env bash
# Kinds of adapter, from a stand-in for libibverbs; hosts that lack something; and the build switch.
. t/lib/terminal.sh
. t/lib/fabric.sh
use_library openmpi || done_testing
export SYSFS_PATH=$sysfs
export OMPI_MCA_mca_base_component_show_load_errors=0 # some of its unused components need libibverbs

# lacks NAME REGEX: a job runs without a word on stderr, and its log comes to have that one line.
lacks() {
    context="$1: "
    start_pulse 1
    becomes "it is said" '.fabrics[].problem' "$2"
    [ -z "${3:-}" ] || "$3"
    stop_job
    like "the log has one line on it" "$(mpit-log show "$job" | grep -E 'Fabric|RDMA')" "^Fabric of $(uname -n): $2\$"
    is "and the calls" "$(answer '.job.state, .calls.MPI_Allreduce.count > 0')" "finished true"
}

in_view() {
    open_window "mpit-top --job $job"
    terminal resize-window -x 160 -y 50
    comes "the dashboard opens" 'running'
    unlike "its overview does not mention it" "$(screen)" RDMA
    press 0
    comes "the Fabric view does" 'Fabric of [^~]*: no RDMA in the kernel'
    press q
}

mkdir -p "$sysfs"
lacks "no kernel support" 'no RDMA in the kernel \(ib_core is not loaded\)' in_view
mkdir -p "$sysfs/class/infiniband"
lacks "no device" 'no RDMA device'
mkdir "$scratch/broken" && touch "$scratch/broken/libibverbs.so.1"
LD_LIBRARY_PATH=$scratch/broken lacks "no library" 'no usable libibverbs: [^ ]*libibverbs.so.1: file too short'
mkdir "$scratch/tree" && cp -r "$build"/{bin,lib} "$scratch/tree" && rm -r "$scratch/tree/lib/mpit/fabric"
shim=$scratch/tree/lib/libmpit-shim.so lacks "no plugin" 'this mpit was built without libibverbs \(see WITH_VERBS\)'

export LD_LIBRARY_PATH=$build/t/adapters
add_port crashes 1
lacks "a driver that crashes" 'the process that reads its RDMA ports has died'
mv "$sysfs"/class/infiniband/{crashes,hangs}
lacks "a driver that hangs" 'its RDMA drivers have not answered yet'
rm -r "$sysfs"

context=
for device in edr ndr roce iwarp; do add_port $device 1; done
add_port edr 2
start_pulse 1
becomes "libibverbs gives each port's link, state, rate and MTU" '.ports[] | "\(.device):\(.port) \(.link) \(.state) \(.bits_per_second / 1e9) \(.mtu),"' \
    'edr:1 InfiniBand active 100 4096, edr:2 InfiniBand down 100 4096, iwarp:1 iWARP active 40 4096, ndr:1 InfiniBand active 200 4096, roce:1 RoCE active 25 4096,'
is "with nothing amiss" "$(answer '.fabrics[].problem')" null
is "the rank has not loaded the plugin" "$(grep -c fabric/verbs.so "/proc/$(answer '.ranks[0].pid')/maps")" 0
stop_job
reader_is_gone() { ! pgrep -x mpitd-fabric | xargs -I{} cat /proc/{}/maps 2>/dev/null | grep -qF "$build/t/adapters"; }
ok "the reader ends with the job" await reader_is_gone
unset LD_LIBRARY_PATH

# plan VARIABLE=VALUE...: what a build would do.
plan() { run env -u MAKEFLAGS -u WITH_VERBS make -n -f mk/build.mk built BUILD="$scratch/build" "$@"; }
plan
like "the plugin is built where it can be" "$status $out" '^0 .*-libverbs.*fabric/verbs.so'
PKG_CONFIG_LIBDIR=/nonexistent plan
like "and otherwise the build says why not" "$status $out" '^0 .*without RDMA counters: libibverbs-dev is not installed'
PKG_CONFIG_LIBDIR=/nonexistent plan WITH_VERBS=yes
like "WITH_VERBS=yes insists" "$status $err" '^2 .*install libibverbs-dev'
plan WITH_VERBS=maybe
like "another value is refused" "$status $err" "^2 .*auto, yes or no, and not 'maybe'"
plan WITH_OPENIB=no
like "WITH_OPENIB works, with a warning" "$status $err $out" '^0 .*deprecated; use WITH_VERBS.*without RDMA counters: WITH_VERBS=no'
unlike "and then nothing needs libibverbs" "$out" '-libverbs'
done_testing
