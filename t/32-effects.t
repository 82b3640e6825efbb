#!/usr/bin/env bash
# A sample of each effect against what the library does when a program writes the variable itself,
# and mpit-probe against the plugins' rules.
. t/lib/harness.sh
[ -z "$sanitized" ] || skip_all "the probe of MPICH does not finish under ASan"

effect() { mpit-vars --mpi "$mpi" --why "$1" --json | jq -r '.[0] | "\(.effect) \(.evidence)"'; }
bcast=coll_tuned_bcast_algorithm

# Version 5 of each is slow to start.
for name in openmpi ${MPIT_TEST_LONG:+openmpi5}; do
    use_library "$name" || continue
    export OMPI_MCA_coll_tuned_use_dynamic_rules=1
    like "new-comm: only a later communicator changes" "$(effect $bcast) $(bare 3 effects $bcast 2)" \
        '^new-comm rule write=accepted .* bcast=[^c][^ ]* new_bcast=chain'
    like "live: world changes at once" \
        "$(effect ${bcast}_knomial_radix) $(OMPI_MCA_coll_tuned_bcast_algorithm=knomial bare 3 effects ${bcast}_knomial_radix 3)" \
        '^live rule write=accepted .* bcast=knomial/0/3 '
    like "before-init: a write does nothing" "$(effect btl_self_eager_limit) $(bare 2 effects btl_self_eager_limit 16384)" \
        '^before-init mpi_t write=refused eager=0'
    is "constant: not even the environment sets it" \
        "$(OMPI_MCA_coll_tuned_bcast_algorithm_count=77 mpit-vars --mpi "$mpi" --why ${bcast}_count --json | jq -c '.[0] | [.effect, .value == 77]')" \
        '["constant",false]'
    unset OMPI_MCA_coll_tuned_use_dynamic_rules
done

for name in mpich ${MPIT_TEST_LONG:+mpich5} mvapich intelmpi; do
    use_library "$name" || continue
    like "before-init: a write is accepted and does nothing" \
        "$(effect MPIR_CVAR_DEFAULT_THREAD_LEVEL) $(bare 2 effects MPIR_CVAR_DEFAULT_THREAD_LEVEL MPI_THREAD_MULTIPLE)" \
        '^before-init rule write=accepted .*threads=0'
    [ "$name" != intelmpi ] || continue
    algorithm=MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM
    number=$(mpit-vars --mpi "$mpi" --why $algorithm --json | jq '.[0].choices[] | select(.name == "recursive_doubling").value')
    like "live: world changes at once" \
        "$(effect $algorithm) $(MPIR_CVAR_ALLREDUCE_DEVICE_COLLECTIVE=0 MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=smp bare 4 effects $algorithm "$number")" \
        '^live rule write=accepted .*allreduce=2x2048'
done

if use_library mpich5; then
    like "measured before-init: a write does nothing, where a launch setting does" \
        "$(effect num_cliques) $(bare 4 effects MPIR_CVAR_NUM_CLIQUES 4) $(MPIT_SET=num_cliques=4 shimmed 4 effects)" \
        '^before-init measured write=accepted .*allreduce=0x0 .*allreduce=[1-9]'
fi

use_library mpich || done_testing
run env LD_PRELOAD="$build/t/fixtures/no-watchpoints.so" mpit-probe --mpi "$mpi" bcast_min_procs
like "without watchpoints the probe says so" "$status $err" '^1 .*no hardware watchpoints.*perf_event_paranoid'
fails "a launcher that fails is quoted" 1 'false failed' mpit-probe --mpi "$mpi" --launcher false nolocal
fails "a program that is not MPI" 1 'cannot tell which MPI' mpit-probe -- true

probe() { mpit-probe --json "$@" | jq -r '.[] | "\(.name | ltrimstr("MPIR_CVAR_")) \(.seen) \(.effect) \(.evidence)"'; }
run mpit-probe --mpi "$mpi" nolocal
if [[ $err = *'no hardware watchpoints'* ]]; then
    skip "measuring" "this kernel gives no hardware watchpoints"
    done_testing
fi
like "a variable that only MPI_Init reads" "$out" 'NOLOCAL +init +before-init +measured'
like "the user's own program" "$(probe '*_ALLREDUCE_INTRA_*' -- "${launcher[@]}" -n 2 "$programs/effects")" \
    '^ALLREDUCE_INTRA_ALGORITHM [a-z,]*calls'

cat >"$scratch/crashing" <<END
#!/bin/sh
! grep -qs LONG "\$MPIT_PROBE"/todo.* || kill -SEGV \$\$
exec ${launcher[*]} "\$@"
END
chmod +x "$scratch/crashing"
is "a crash costs one variable" \
    "$(probe --mpi "$mpi" --launcher "$scratch/crashing" -o "$scratch/table" '*R_BCAST_*_MSG_SIZE' | cut -d' ' -f1,2)" \
    $'BCAST_LONG_MSG_SIZE crash\nBCAST_SHORT_MSG_SIZE calls'

# With a plugin that has neither rules nor addresses, all that is known is what the probe finds.
mkdir "$scratch/plugins" && cp "$build/t/fixtures/site-plugin.so" "$scratch/plugins"
export MPIT_PLUGIN_PATH=$scratch/plugins
least=MPIR_CVAR_BCAST_MIN_PROCS
is "unknown before it is measured" "$(effect $least)" "unknown null"
mpit-probe --mpi "$mpi" --launcher "${launcher[-1]}" $least >/dev/null
is "and live afterwards" "$(effect $least)" "live measured"
start_pulse 2
like "which lets mpit-set change it" "$(mpit-set $least=1 --json | jq -r .outcome)" applied
stop_job
unset MPIT_PLUGIN_PATH

for name in "${all_libraries[@]}"; do
    use_library "$name" || continue
    pattern=${PROBE:-*_bcast*}
    if [ -z "${MPIT_TEST_LONG:-}" ]; then
        [[ $name = openmpi || $name = mpich ]] || continue
        pattern='*_bcast_[ai][ln][gt]*'
    elif [[ $name = mpich || $name = intelmpi ]]; then
        pattern='*'
    fi
    mpit-probe --mpi "$mpi" --json "$pattern" >"$scratch/probed"
    ok "the probe sees reads" jq -e 'any(.seen | test("calls|comm"))' "$scratch/probed"
    is "and none speaks against a rule" "$(jq -r '.[] | select(.against_rule).name' "$scratch/probed")" ""
done
done_testing
