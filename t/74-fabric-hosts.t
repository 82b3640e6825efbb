#!/usr/bin/env bash
# Each host's ports reach the head and the log, and a job that goes over TCP beside them is told so.
. t/lib/cluster.sh 3
. t/lib/fabric.sh
use_library openmpi || done_testing
spread 1 node1 node2 node3
launcher+=(-x SYSFS_PATH="$sysfs")

for host in node1 node2; do
    sysfs=$scratch/$host add_port "of-$host" 1 counters/port_{xmit,rcv}_{data,packets}=0
done
mkdir "$sysfs"
for host in node1 node2; do on $host mount --bind "$scratch/$host" "$sysfs"; done
start_pulse 3

becomes "each host reports its own ports" '.ports | sort_by(.host)[] | .host, .device' 'node1 of-node1 node2 of-node2'
becomes "or that it has none" '.fabrics[] | select(.host == "node3").problem' 'no RDMA in the kernel.*'
becomes "the idle ones are named" '.notes[] | select(.kind == "port-idle").text' '.* on of-node1:1 of node1, of-node2:1 of node2, .*TCP'
put counters/port_xmit_packets=1000000 counters/port_xmit_data=256
becomes "one that carries traffic no longer is" '(.notes[] | select(.kind == "port-idle").text), port("of-node2").sent_bytes' \
    '.* on of-node1:1 of node1, though .* 1024'
stop_job
on node1 umount "$sysfs"
like "the log has it all" "$(mpit-log show "$job")" 'note: RDMA is active but idle.*node2 +of-node2:1 .* 1.0 KiB .*Fabric of node3: no RDMA'
done_testing
