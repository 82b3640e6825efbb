#!/usr/bin/env bash
# A job across hosts is one job: watched, changed, logged and replayed, from a host with no rank too.
. t/lib/cluster.sh 3
. t/lib/environment.sh
bcast=coll_tuned_bcast_algorithm
four='node1:running node1:running node2:running node2:running'
once=$scratch/once && mkdir "$once" && touch "$once/stop"

ports_on() { on "$1" ss -Hltnp | awk '/mpitd/ { print $4 }' | paste -sd ' '; }
read_on_all() { [ "$(mpit-get "$1" --comm world --json | jq '.[0].ranks')" = 4 ]; }
logged() { mpit-log show "$job" --json | jq -r "$1"; }

for each in openmpi mpich; do
    use_library "$each" || continue
    spread 1 node1 node2
    # shellcheck disable=SC2016 # each rank's shell expands it
    LD_PRELOAD=$shim run "${launcher[@]}" -n 2 sh -c '[ "$(hostname)" = node1 ] || export FI_ONLY_THERE=1; exec "$@"' - \
        "$programs/reader" read FI_ONLY_THERE </dev/null
    read_log
    is "a variable that one host has, and reads" \
        "$status $(jq -r '[.environment[] | select(.name == "FI_ONLY_THERE") | "\(.name) \(.ranks) \(.value) \(.read_by)"] | join(", ")' <<<"$log")" \
        '0 FI_ONLY_THERE 1 1 reader, FI_ONLY_THERE 0 null null'
    is "the launcher's own do not differ" "$(jq -c '[.environment[] | select(.ranks and .use == "launcher").name]' <<<"$log")" '[]'
done

# On Open MPI 5, han serves these calls, and would ignore the setting.
for each in openmpi openmpi5; do
    use_library "$each" || continue
    spread 2 node1 node2
    on node2 mkdir -p "$MPIT_HOME"
    on node2 mount -t tmpfs tmpfs "$MPIT_HOME"
    start_pulse 4 halves
    ok "a host with no rank sees all four" await ranks_are "$four" node3
    let_it_run
    before=$(seen world bcast) rows=$(seen rows bcast 4)
    unlike "the library does not choose pipeline by itself" "$before" pipeline
    run on node3 mpit-set $bcast=3 --comm world --json
    is "and changes them" "$status $(jq -r '"\(.outcome) \(.ranks_changed)"' <<<"$out")" "0 applied 4"
    call=$(($(jq .call <<<"$out") | 1))
    ok "every rank runs pipeline on world" await all_see world bcast pipeline
    is "from the one call" "$(seen world bcast 4)" "$call $call $call $call"
    is "and only there" "$(seen rows bcast 4)" "$rows"
    ok "--undo" on node3 mpit-set --undo
    ok "world runs what it did before" await sees world bcast "$before"
    ok "a job-wide change" mpit-set $bcast=chain
    ok "reaches communicators that cross hosts" await all_see rows bcast 'chain.*'
    ok "performance variables come from all ranks" await read_on_all pml_ob1_posted_recvq_length
    is "the host that does not share MPIT_HOME has written nothing" "$(on node2 ls -A "$MPIT_HOME")" ''
    stop_job
    steps=$(cut -d ' ' -f 1 "$job_dir/out")
    is "one log has the whole job, to its last call" \
        "$(logged '"\(.job.state) \(.job.ranks_seen) \([.ranks[].state] | unique | join(",")) \(.calls.MPI_Allreduce.count)"')" \
        "finished 4 finished $((8 * steps))"
    is "and its communicators' members" "$(logged '[.comms[] | select(.size > 1).members] | sort | join(" ")')" '0,2 0-3 1,3'
    ok "every daemon goes" await no_daemons
    on node2 umount "$MPIT_HOME"
done
context=
is "nothing but logs is left" "$(find "$MPIT_HOME" ! -type d ! -name '*.db')" ''

# That the job ends is a test too: MPICH 4.0 is apt to hang in MPI_Finalize here.
libraries=(mpich)
[ -z "${MPIT_TEST_LONG:-}" ] || libraries+=(mpich5 mvapich)
for each in "${libraries[@]}"; do
    use_library "$each" || continue
    spread 2 node1 node2
    MPIT_PORTS=40000-40009 MPIT_INTERFACE='eth*' start_pulse 4
    is "only the head listens, where it was told to" "$(ports_on node1)|$(ports_on node2)" '10.78.0.1:40000|'
    secret=$(sed -n 's/^secret //p' "$MPIT_HOME/running/$job")
    is "the commands' key is its owner's alone" "${#secret} $(stat -c %a "$MPIT_HOME/running/$job")" '40 600'
    is "and in no command line or environment" "$(grep -lsFf <(echo "$secret") /proc/[0-9]*/{cmdline,environ})" ''
    let_it_run
    algorithm=recursive_doubling wanted='2x2048 2x2048 2x2048 2x2048'
    ! sees world allreduce "$wanted" || algorithm=smp wanted='2x2048 0x0 2x2048 0x0'
    ok "a change from a host other than the head's" on node2 mpit-set MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=$algorithm --comm world
    ok "has every rank run $algorithm" await sees world allreduce "$wanted"
    stop_job
done

if [ -n "${MPIT_TEST_LONG:-}" ] && use_library intelmpi; then
    spread 1 node1 node2
    launcher+=(-ppn 1)
    start_pulse 2
    ok "both hosts are seen" await ranks_are 'node1:running node2:running' node3
    stop_job
fi

if use_library openmpi; then
    spread 1 node1 node2
    start_pulse 2
    mpit-set $bcast=pipeline --comm world >/dev/null
    await all_see world bcast pipeline
    stop_job
    from=$(seen world bcast 4) first=$job
    job_dir=$scratch/again && mkdir "$job_dir"
    on node2 mount -t tmpfs tmpfs "$MPIT_HOME"
    ok "a replay across hosts" mpit-replay "$first" -- "${launcher[@]:4}" -n 2 "$programs/pulse" "$job_dir" fast \
        "steps=$(cut -d ' ' -f 1 "$scratch/job$jobs_started/out")"
    is "makes the change at the same call" "$(seen world bcast) from $(seen world bcast 4)" "pipeline pipeline from $from"
    on node2 umount "$MPIT_HOME"

    LD_PRELOAD=$shim run "${launcher[@]}" -n 1 "$programs/queued" "$once" : -x MPIT_HOME -x LD_PRELOAD -n 1 \
        env OMPI_MCA_btl_self_eager_limit=2048 WRITE=coll_tuned_bcast_algorithm_segmentsize "$programs/queued" "$once"
    is "another host's own values and writes are logged" \
        "$(sqlite3 "$(mpit-log show last | awk '$1 == "log" { print $2 }')" "SELECT rank, value FROM rank_values WHERE name = 'btl_self_eager_limit';
            SELECT rank, value FROM writes" | paste -sd ' ')" '1|2048 1|11 1|12'

    spread 2 node1
    start_pulse 2
    is "a job on one host opens no port" "$(ports_on node1)" ''
    ok "until a command on another asks for it" on node3 mpit-set $bcast=pipeline --comm world
    ok "and changes it" await all_see world bcast pipeline
    stop_job

    # The head's first address is one that nobody else can reach.
    spread 1 node1 node2
    ip addr del 10.78.0.1/24 dev eth0 && ip addr add 10.79.0.1/24 dev eth0 && ip addr add 10.78.0.1/24 dev eth0
    OMPI_MCA_btl_tcp_if_include=10.78.0.0/24 OMPI_MCA_oob_tcp_if_include=10.78.0.0/24 start_pulse 2
    ok "of several addresses, one that works is found" await ranks_are 'node1:running node2:running' node3
    stop_job
    ip addr del 10.79.0.1/24 dev eth0

    launcher+=(-x MPIT_INTERFACE)
    ip link add six0 type veth peer name six0 netns "$(cat /run/cluster/node2)"
    for number in 1 2; do on "node$number" sh -c "ip link set six0 up; ip addr add fd00::$number/64 dev six0 nodad"; done
    if ip -6 addr show six0 | grep -q fd00; then
        MPIT_INTERFACE=six0 start_pulse 2
        ok "over IPv6" await ranks_are 'node1:running node2:running' node2
        like "on that interface alone" "$(ports_on node1)" '^\[fd00::1\]:[0-9]+$'
        stop_job
    else
        skip "IPv6" "this kernel has none"
    fi

    MPIT_INTERFACE=ib0 run shimmed 2 pulse "$once"
    like "a wrong MPIT_INTERFACE costs one line" "$status $out $err" \
        $'^0 1 steps mpit: the mpitd on node1 cannot use the network: no interface that MPIT_INTERFACE[^\n]*$'

    libzmq=$(ldd "$build/t/caller" | awk '/libzmq/ { print $3 }')
    for host in node1 node2; do on $host mount --bind /dev/null "$libzmq"; done
    launcher+=(-x MPIT_SET)
    MPIT_INTERFACE='' MPIT_SET=$bcast=pipeline start_pulse 2
    ok "without libzmq, launch settings still apply" await all_see world bcast pipeline
    ok "the other host's rank is stale" await ranks_are 'node1:running null:stale'
    touch "$job_dir/stop"
    wait "$job_pid"
    like "and one line says what is off" "$? $(errors_in "$job_dir/err")" $'^0 mpit: [^\n]*libzmq[^\n]*other hosts are not watched[^\n]*$'
    job_pid=
fi
done_testing
