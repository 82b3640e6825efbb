#!/usr/bin/env bash
# What carried the bytes, within a host and between two.
. t/lib/cluster.sh 2
. t/lib/placement.sh
job_limit=40

libraries=(openmpi mpich intelmpi)
[ -z "${MPIT_TEST_LONG:-}" ] || libraries=("${all_libraries[@]}")
for name in "${libraries[@]}"; do
    use_library "$name" || continue
    run shimmed 2 stencil steps=2 bytes=30000 socket=30000
    is "shared memory, though the program has sockets of its own" "$status $(transports)" "0 ranks-of-a-host=shared-memory"
    choose_tcp
    with "${over_tcp[@]}" -- run shimmed 2 stencil steps=2 bytes=30000
    is "${over_tcp[*]}" "$status $(transports)" "0 ranks-of-a-host=tcp"
    is "the sockets' bytes are MPI's, with their headers" "$(logged '.transports[].bytes / 2400000 | . > 0.9 and . < 1.1')" true
done
like "mpit-log shows the evidence" "$(mpit-log show)" 'Transport within a host: tcp.*MPI was given 2.3 MiB in 84 calls, and its TCP sockets carried 2\.. MiB'

use_library openmpi
OMPI_MCA_btl=tcp,self run shimmed 2 stencil steps=1 messages=0
like "a job that sent almost nothing does not tell" "$(transports) $(logged '.transports[].evidence')" '=null .*too little to tell'
run shimmed 1 stencil steps=1
is "one rank has no transport" "$(transports)" ''

OMPI_MCA_btl=tcp,self start_job 2 stencil socket=60000 bytes=100
await has_logged '.transports[].name' tcp
is "mpitd reads the sockets of a running job, and only MPI's" "$(logged '.hosts[] | .tcp_local_bytes / .sent_bytes | . > 0.9 and . < 3')" true
stop_job

spread 2 node1 node2
run shimmed 4 stencil steps=2 bytes=30000
is "two hosts" "$status $(transports)" "0 ranks-of-a-host=shared-memory hosts=tcp"
is "half of the ring crosses between them" "$(logged '.transports[1].bytes / 2400000 | . > 0.9 and . < 1.1')" true
use_library mpich
spread 1 node1 node2
run shimmed 2 stencil steps=2 bytes=30000
is "two hosts with a rank each" "$status $(transports)" "0 hosts=tcp"
done_testing
