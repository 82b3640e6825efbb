#!/usr/bin/env bash
# Variables that MPI_T does not show: listed, checked, and set in time for a constructor.
. t/lib/harness.sh
unset UCX_TLS FI_PROVIDER OMP_NUM_THREADS
cd "$scratch" || exit

facts() { jq -r --arg name "$1" '.[] | select(.name == $name) | "\(.value) \(.default_value) \(.source)"' <<<"$out"; }
findings() { mpit-check --mpi "$mpi" --json "$1" | jq -r ".${2:-findings}"' | map("\(.line) \(.kind)") | join(", ")'; }
through() { mpit-run "$@" -- "${launcher[@]}" -n 2 "$programs/team" </dev/null; }

cat >job.sh <<'END'
#!/bin/sh
export UCX_RNDV_THRESH=16k UCX_MM_FIFO_SIZE=128 OMP_NUM_THREADS=3
export UCX_RNDV_TRESH=16k
export UCX_ZCOPY_THRESH=plenty
export FI_LOG_INTERVAL=2s
export FI_PROVIDR=tcp
export FI_CXI_RX_MATCH_MODE=hybrid
UCX_MAX_RNDV_RAILS=1
MPI_RANKS=2
export FI_PROVIDER=tpc
export UCX_TLS=self,shmm
mpirun -n $MPI_RANKS ./app
END

for name in openmpi ${MPIT_TEST_LONG:+openmpi5 mpich5 mvapich intelmpi}; do
    use_library "$name" || continue
    echo kept >ucx.log
    UCX_LOG_FILE=$scratch/ucx.log UCX_MM_FIFO_SIZE=128 UCX_LOG_LEVEL=loud FI_LOG_INTERVAL=7 run mpit-vars --mpi "$mpi" --json
    like "UCX's value, through the name that it inherits, and default" "$(facts UCX_POSIX_FIFO_SIZE)" '^128 (64|256) environment$'
    is "a wrong value hides nothing" "$(facts UCX_LOG_LEVEL), $(facts UCX_LOG_PRINT_ENABLE)" 'loud WARN environment, n n default'
    is "libfabric's" "$(facts FI_LOG_INTERVAL)" '7 2000 environment'
    is "listing writes no log" "$(cat ucx.log)" kept
    [ "$name" = openmpi ] ||
        like "the copy is this library's own" "$(mpit-vars --mpi "$mpi" FI_PROVIDER)" "of libfabric .*, from $mpi/lib/"
    is "mpit-check" "$(findings job.sh)" '3 name, 4 value, 5 value, 6 name, 8 dead, 10 value, 11 value'
done

if use_library openmpi; then
    like "what it could not check" "$(mpit-check --mpi "$mpi" job.sh)" \
        '2: OMP_NUM_THREADS is not checked.*did you mean UCX_RNDV_THRESH.*4: .*expects memory units.*7: FI_CXI'
    printf '[global]\nUCX_RNDV_THRESH=64K\nUCX_BCOPY_THRESH=x\n' >ucx.conf
    is "UCX's own file" "$(findings ucx.conf)" '3 value'
    rm ucx.conf
    like "--why" "$(mpit-vars --mpi "$mpi" --why ucx_rndv_thresh)" 'in UCX 1.*eager to rendezvous.*mpit-run -s UCX_RNDV_THRESH='
    like "completion" "$(mpit-vars --complete --mpi "$mpi" --why UCX_RNDV_TH)" UCX_RNDV_THRESH

    printf 'rmaps_base_oversubscribe = 1\nhwloc_base_report_bindings = 1\n' >mca-params.conf
    run mpit-run -f mca-params.conf -s OMP_NUM_THREADS=3 -- "${launcher[@]}" -x OMP_NUM_THREADS=5 -n 2 "$programs/team" </dev/null
    is "-s wins over the launch line" "$status $out" $'0 team=3\nteam=3'
    like "the launcher has its own variables" "$err" 'rank 0 is not bound'
    MPIT_SET=OMP_NUM_THREADS=3 run shimmed 1 team
    like "a plain preload is too late, and says so" "$err" 'too late to set OMP_NUM_THREADS'
fi

if use_library openmpi5; then
    printf 'export PRTE_MCA_plm_ssh_agent=ssh\nexport PRTE_MCA_plm_ssh_agnet=ssh\n' >prte.sh
    is "its launcher's names" "$(findings prte.sh)" '2 name'
    like "and their effect" "$(through -s PRTE_MCA_plm_base_verbose=5 2>&1)" 'plm:base'
fi

if use_library mpich; then
    # libucs reads its log level in a constructor, and then names the transports that it chose.
    run through -s UCX_TLS=tcp,self -s UCX_LOG_LEVEL=info -s UCX_NET_DEVICES=lo
    like "UCX obeys" "$status $out" '^0 .*tag\(.*tcp/lo'
    unlike "and uses nothing else" "$out" 'posix|sysv'
    run mpit-vars --job last --changed --json
    is "a job has its own values" "$(facts UCX_TLS)" 'tcp,self all environment'
    cp "$MPIT_HOME/jobs/"*"$(mpit-log list --json -n 1 | jq -r '.[0].id')".db theirs.db
    fails "a library that another's log names is not loaded" 1 'not one of your own' mpit-vars --job theirs.db UCX_TLS
    fails "a slip is refused" 1 'did you mean UCX_TLS.*not started' through -s UCX_TSL=tcp
    fails "and a wrong value" 1 'UCX rejects it.*not started' through -s UCX_RNDV_THRESH=plenty
fi

# shellcheck disable=SC2016 # the file is a script
printf '#!/bin/sh\nexport OMP_NUM_THREADS=$CPUS UCX_TLS=rc\nmpirun -x KMP_BLOCKTIME=0 ./app\n' >shell.sh
run mpit-run -f shell.sh -- printenv UCX_TLS KMP_BLOCKTIME
like "a script's value that takes a shell does not stop the rest" "$status $out $err" $'^0 rc\n0 .*OMP_NUM_THREADS.*left out'
printf '#!/bin/sh\nOMP_NUM_THREADS=1 mpirun ./app\nOMP_NUM_THREADS=2 mpirun ./app\n' >sweep.sh
run mpit-run -f sweep.sh -- printenv OMP_NUM_THREADS
like "nor is one of several taken" "$out$err" '^mpit-run: .*not the same for all jobs.*left out$'
done_testing
