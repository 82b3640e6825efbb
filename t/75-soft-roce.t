#!/usr/bin/env bash
# A real RDMA device, in a guest, with an MPI job running over it.
if [ "${1:-}" != --in-guest ]; then
    . t/lib/tap.sh
    { why=$(t/lib/rxe-vm bash "$0" --in-guest 2>&1 >&3); } 3>&1
    status=$?
    [[ $status != 77 || $why != *'is not installed' ]] || missing_all "$why"
    [ $status != 77 ] || skip_all "no Soft-RoCE guest: $why"
    [ -z "$why" ] || echo "$why" >&2
    exit $status
fi
. t/lib/harness.sh
. t/lib/fabric.sh
await_seconds=180 job_limit=800
use_library mpich || done_testing

# Without shared memory the two ranks have only rxe0. The emulator may stall for a long time.
UCX_TLS=rc_verbs,ud_verbs,self UCX_NET_DEVICES=rxe0:1 UCX_UD_TIMEOUT=15m UCX_RC_TIMEOUT=20s MPIR_CVAR_NOLOCAL=1 start_pulse 2
becomes "libibverbs describes the port" 'port("rxe0") | .link, .state, .bits_per_second, .mtu' 'RoCE active 10000000000 1024'
becomes "the job's packets are counted" 'port("rxe0") | .sent_packets > 500, .received_packets > 500' 'true true'
becomes "and have a rate" 'port("rxe0").packet_rate > 0' true
is "the other device has none of them" "$(answer 'port("rxe1") | .state, .sent_packets < 100')" "active true"
is "Soft-RoCE counts no bytes, so those are unknown" "$(answer 'port("rxe0").sent_bytes, .fabrics[].problem')" "null null"
becomes "and are known to be what carries its bytes" '.transports[] | .name, .between' 'rdma ranks-of-a-host'

ip link set v1 down
becomes "a link that is taken down is named" '.notes[] | select(.kind == "port-down").text' '.* rxe1:1 of guest \([0-9]+ times?, now down\)'
stop_job
kernel=$(cat /sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts)
is "the log's total is within the kernel's" "$(answer "port(\"rxe0\").sent_packets | . > 500 and . <= $kernel")" true
like "mpit-log shows the port" "$(mpit-log show "$job")" 'guest +rxe0:1 +RoCE +active +10 Gb/s +1024 '

chown nobody /dev/infiniband/uverbs* && chmod 600 /dev/infiniband/uverbs*
launcher=(setpriv --bounding-set=-dac_override "${launcher[@]}")
UCX_LOG_LEVEL=fatal start_pulse 1
becomes "without permission, one line says so" '.fabrics[].problem' 'rxe0 is read from sysfs alone: no permission .*'
becomes "and the counters are still read" 'port("rxe0") | .link, .state, .mtu, .sent_packets >= 0' 'RoCE active null true'
stop_job
done_testing
