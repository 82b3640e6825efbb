#!/usr/bin/env bash
# Each rank's CPUs, threads and time without a CPU, and the host's cores and quota.
. t/lib/harness.sh
. t/lib/placement.sh

for name in openmpi mpich; do
    use_library $name || continue
    OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive run shimmed 1 stencil steps=1 work=60000000 idle=2
    is "a job of under a second has its CPUs" "$status $(logged '.ranks[].cpus')" "0 $all_cpus"
    is "idle threads are counted, but not as busy" "$(logged '.ranks[] | .threads >= 5, .busy_threads')" "true 3"

    run shimmed 2 stencil seconds=0.3 idle=1 "pin=$first_cpu"
    is "a binding that is made after MPI_Init is seen, beside the threads that it left alone" \
        "$(logged '.ranks[] | .busy_cpus, .cpus')" "$first_cpu $all_cpus $first_cpu $all_cpus"
    is "two ranks on one CPU wait for it" "$(logged '[.ranks[] | .cpu_wait_seconds / .cpu_measured_seconds] | add > 0.7')" true
done
is "the host's cores make up its CPUs" "$(logged '.hosts[] | .ranks, (.cores | length >= 1), .cpus != null')" "2 true true"
[ ! -d /sys/devices/system/node/node0 ] || like "NUMA nodes are known" "$(logged '.ranks[0].numa_nodes')" '^[0-9]'
like "mpit-log shows them" "$(mpit-log show)" "RANK +HOST +CPUS +NUMA +THREADS +BUSY +WAITED FOR A CPU.* $first_cpu.* [0-9]+%"

start_job 2 stencil "pin=$first_cpu"
await has_logged '[.ranks[].busy_cpus] | unique[]' "$first_cpu"
is "mpit-top has them too" "$(mpit-top --once --json --job "$job" | jq -r '"\(.ranks[1].busy_cpus) \(.hosts[].ranks)"')" "$first_cpu 2"
await has_logged '.transports[].name' shared-memory
pids=$(logged '.ranks[].pid')
# shellcheck disable=SC2086 # a list
kill -KILL $pids
wait "$job_pid"
job_pid=
await has_logged .job.state aborted
is "a job that is killed keeps its figures" "$(logged '(.ranks[] | .busy_cpus, .cpu_wait_seconds > 0), .transports[].name')" \
    "$first_cpu true $first_cpu true shared-memory"
done_testing
