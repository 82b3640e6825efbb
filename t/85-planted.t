#!/usr/bin/env bash
# Faults of placement and transport, planted in real jobs: each is found, and its pasted fix mends it.
# A busy machine may add cpu-starved to any of them, so that is left out but where it is planted.
. t/lib/cluster.sh 2
. t/lib/placement.sh
. t/lib/fabric.sh
job_limit=60
cd "$scratch" || exit

ours='[.findings[] | select(.kind | test("cores|threads|tcp|rdma|copy|eager"))]'
report() { mpit-report --json | jq -r "$1" | paste -sd ' '; }
kinds() { report "${ours}[] | .kind"; }
# plant [LAUNCH WORD]... -- [STENCIL WORD]...: two ranks, for just long enough to be judged.
plant() {
    local words=("${launcher[@]}" -n 2)
    while [ "$1" != -- ]; do words+=("$1") && shift; done
    mpit-run -- "${words[@]}" "$programs/stencil" "${@:2}" seconds=1.05 >/dev/null </dev/null
}
# Runs the line of the first finding's fix, briefly.
paste_fix() { sh -c "mpit-run -- $(report "${ours}[0].fix" | sed 's/seconds=1.05/steps=3/')" >/dev/null </dev/null; }
cores=$(lscpu -p=core,socket | grep -v '^#' | sort -u | wc -l)

for name in openmpi mpich; do
    use_library $name || continue
    plant taskset -c "$first_cpu" --
    is "two ranks on one CPU" "$(report "${ours}[] | .kind, .ranks, .lost_share > 0.4")" 'shared-cores 0-1 true'
    if [[ $cores -gt 1 && $all_cpus = $(</sys/devices/system/cpu/online) ]]; then
        paste_fix
        is "the fix gives each a core" "$(logged '[.ranks[].cpus] | unique | length')" 2
    else
        skip "the fix gives each a core" "this host has too few to spare"
    fi

    choose_tcp
    with "${over_tcp[@]}" -- plant --
    is "${over_tcp[*]}" "$(kinds)" tcp-on-one-host
    with "${over_tcp[@]}" -- paste_fix
    is "the fix brings shared memory back" "$(transports)" ranks-of-a-host=shared-memory
done

use_library openmpi
mkdir -p home/.openmpi
echo 'btl = ^vader' >home/.openmpi/mca-params.conf
from_file() (unset OMPI_MCA_btl && HOME=$scratch/home "$@")
from_file plant --
like "a setting in a file is named" "$(report "${ours}[0].evidence")" 'btl is \^vader \(in .*mca-params.conf\), which leaves out shared memory'
from_file paste_fix
is "and is overridden" "$(transports)" ranks-of-a-host=shared-memory

use_library mpich
OMP_NUM_THREADS=8 mpit-run -- "${launcher[@]}" -n 1 taskset -c "$first_cpu" "$programs/stencil" seconds=1.05 work=2000000 >/dev/null
like "eight threads on one CPU" "$(report "${ours}[] | .kind, .evidence")" "^too-many-threads Rank 0 on node1 had [2-8] busy threads, which may run only on CPU $first_cpu"

taskset -c "$first_cpu" sh -c 'while :; do :; done' &
other=$!
mpit-run -- "${launcher[@]}" -n 1 taskset -c "$first_cpu" "$programs/stencil" seconds=2 idle=4 >/dev/null
kill $other
like "another process on a rank's CPU, and idle threads beside it" "$(report '.findings[] | .kind, .evidence')" \
    '^cpu-starved Rank 0 on node1 had no CPU for [0-9]+% of the time. Other processes kept [^.]*\.?[0-9]* of the job.s CPUs busy.$'

[ -n "${MPIT_TEST_LONG:-}" ] || done_testing

# is_found NAME KIND: these are weighed by the messages that the job sent, which a busy machine cuts.
is_found() {
    if [[ $(kinds) != "$2" && $(logged '[.ranks[] | .cpu_wait_seconds / .cpu_measured_seconds] | max > 0.15') = true ]]; then
        skip "$1" "the machine is too busy"
    else
        is "$1" "$(kinds)" "$2"
    fi
}

UCX_RNDV_THRESH=128 plant -- work=0
is_found "an eager limit of 128" eager-limit
UCX_TLS=posix,self plant -- work=0 bytes=1048576
is_found "no single copies" no-single-copy
use_library openmpi
plant --mca btl_vader_eager_limit 128 -- work=0
is_found "an eager limit of 128" eager-limit
plant --mca btl_vader_single_copy_mechanism none -- work=0 bytes=1048576
is_found "no single copies" no-single-copy

spread 1 node1 node2
launcher+=(-x SYSFS_PATH="$sysfs")
mkdir "$sysfs"
plant -- work=0 bytes=1048576
like "hosts that have only TCP are normal" "$(kinds)$(report '.unchecked[] | select(.kind == "rdma-unused").why')" '^no active RDMA port'
add_port mlx5_0 1 counters/port_{xmit,rcv}_{data,packets}=0
plant -- work=0 bytes=1048576
like "hosts that have RDMA are not" "$(report "${ours}[] | .kind, .evidence")" '^rdma-unused TCP carried .* mlx5_0 .*pml is ob1'
done_testing
