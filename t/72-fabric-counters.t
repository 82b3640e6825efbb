#!/usr/bin/env bash
# InfiniBand's counter files, made up, under a real job: units, saturation, resets, the warnings, the
# Fabric view and the log.
. t/lib/terminal.sh
. t/lib/fabric.sh
use_library openmpi || done_testing
full=4294967295 host=$(uname -n)

add_port spare 1 'state=1: DOWN' 'counters/port_xmit_data=N/A (no PMA)' counters/port_rcv_data= \
    counters/port_xmit_packets=-5 counters/port_rcv_packets=99999999999999999999999
add_port wide 1 counters/port_xmit_data=$((full - 5)) counters/port_rcv_data=18446744073709551615
add_port ib 1 'rate=100 Gb/sec (4X EDR)' counters/port_{xmit,rcv}_{data,packets}=1000 counters/port_xmit_wait=0 \
    counters/{symbol_error=7,link_downed=2,port_rcv_errors=65535,local_link_integrity_errors=14} \
    hw_counters/{lifespan=12,active_qps=9}
SYSFS_PATH=$sysfs start_pulse 2

becomes "a port's facts" 'port("ib") | .host, .port, .link, .state, .bits_per_second, .mtu' "$host 1 InfiniBand active 100000000000 null"
like "one line says why sysfs alone is read" "$(answer '.fabrics[].problem')" '^ib is read from sysfs alone: .*(/dev/infiniband|provider)'
becomes "what was counted before the job is left out" 'port("ib") | .sent_bytes, .errors, .downs' '0 0 0'
is "so there is no warning, nor one for a port that was always down" "$(answer '.notes[].kind | select(startswith("port"))')" ""
is "what cannot be read is unknown, not zero" "$(answer 'port("spare") | .sent_bytes, .received_bytes, .sent_packets, .received_packets, .errors')" "null null null null null"
is "and so is a counter that was full from the start" "$(answer 'counter("port_rcv_errors") | .saturated, .increase, .rate')" "true null null"
is "a counter that is not known has only a value" "$(answer 'counter("active_qps") | .kind, .value, .increase')" "null 9 null"
is "lifespan is no counter" "$(answer 'counter("lifespan")')" ""

put counters/port_xmit_data=1250 counters/port_rcv_data=2000 counters/port_xmit_packets=1003 counters/port_xmit_wait=40
becomes "data is counted in fours" 'port("ib") | .sent_bytes, .received_bytes, .sent_packets, .at_least, .congestion_in' '1000 4000 3 false port_xmit_wait'
is "waiting is in ticks, and is no error" "$(answer '(counter("port_xmit_wait") | .unit, .increase), port("ib").errors')" "ticks 40 0"
folder=$sysfs/class/infiniband/wide/ports/1 put counters/port_xmit_data=$((full + 20))
becomes "a counter of 64 bits passes 32" 'port("wide") | .sent_bytes, .received_bytes' '100 null'

put counters/port_xmit_data=$full
becomes "a full counter gives a lower bound, and no rate" 'port("ib") | .sent_bytes, .sent_rate, .at_least' "$((4 * (full - 1000))) null true"
put counters/port_xmit_data=10
becomes "one that falls was reset" 'counter("port_xmit_data") | .increase, .resets, .saturated' "$((4 * (full - 990))) 1 false"

put counters/symbol_error=10 counters/local_link_integrity_errors=15
becomes "errors that rise are named" '.notes[] | select(.kind == "port-errors").text' ".* ib:1 of $host \(4 in local_link_integrity_errors,symbol_error\)"
is "a counter of 4 bits is full at 15" "$(answer 'counter("local_link_integrity_errors").saturated')" true
put 'state=1: DOWN' counters/link_downed=3
becomes "a port that goes down is named" '.notes[] | select(.kind == "port-down").text' ".* ib:1 of $host \(1 time, now down\)"
put 'state=4: ACTIVE' counters/link_downed=5
becomes "also between two readings" 'port("ib") | .state, .downs, .errors' 'active 3 4'
rm -r "$sysfs/class/infiniband/wide"
becomes "a device that goes keeps its totals" 'port("wide") | .state, .downs, .sent_bytes' 'gone 1 100'

kill -KILL "$(daemon_pids | tail -n 1)"
becomes "totals outlive the daemon's worker" '.job.state, port("ib").received_bytes' 'running 4000'

open_window "mpit-top --job $job -i 0.2"
terminal resize-window -x 160 -y 50
comes "the overview has the warnings" 'note: RDMA went down'
press 0
comes "the Fabric view has the ports" 'RDMA errors rose.*per node, not per job.*ib:1 +InfiniBand +active +100 Gb/s'
comes "and the counters, trouble first" 'COUNTER[^~]*~link_downed +error +3 .*local_link_integrity_errors +error +>=1 .*saturated'
press q
stop_job

shown=$(mpit-log show "$job")
like "the log has the ports" "$shown" "per node, not per job.*$host +ib:1 +InfiniBand +active +100 Gb/s +- +>=16.0 GiB"
like "and gives the warnings again" "$shown" 'note: RDMA went down.*note: RDMA errors rose'
log=$(mpit-log show "$job" --json | jq -r .log)
is "SQL has the counters" "$(sqlite3 "$log" "SELECT increase, unit FROM port_counters WHERE device = 'ib' AND name = 'port_rcv_data'")" "4000|bytes"
open_window "mpit-top --job $job"
terminal resize-window -x 160 -y 50
comes "a past job opens" 'finished'
press 0
comes "with totals, and its counters" 'SENT +RECEIVED.*>=16.0 GiB.*symbol_error +error +3 '

# idle_note SQL: the warning about idle ports, in that log as if of a long job on two hosts, after SQL.
idle_note() {
    cp "$log" "$scratch/copy.db"
    sqlite3 "$scratch/copy.db" "UPDATE ranks SET host = 'node' || rank, bytes = 1 << 30; DELETE FROM ports WHERE device <> 'ib';
        UPDATE ports SET host = 'node0', seconds = 60, at_least = 0, downs = 0; $1"
    mpit-log show "$scratch/copy.db" --json | jq -r '.notes[] | select(.kind == "port-idle").text'
}
like "an idle port is named" "$(idle_note '')" 'idle on ib:1 of node0, .*over TCP'
like "beside a busy one, TCP is not blamed" "$(idle_note "INSERT INTO ports (state) VALUES ('active')")" 'idle on ib:1 of node0, .*which devices'
like "many are counted" "$(idle_note "$(printf 'INSERT INTO ports SELECT * FROM ports;%.0s' 1 2 3)")" 'node0 and 5 more'
for sql in "ranks SET host = 'one'" 'ranks SET bytes = 8' 'ports SET sent_packets = 5000' 'ports SET sent_packets = NULL' \
    'ports SET at_least = 1' 'ports SET seconds = 2' "ports SET state = 'down'"; do
    is "but not with $sql" "$(idle_note "UPDATE $sql")" ""
done
done_testing
