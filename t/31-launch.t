#!/usr/bin/env bash
# Launch settings: really in force, by the witnesses of t/mpi/effects.c, or refused without harm.
. t/lib/harness.sh

notes() { mpit-log show last --json | jq -r '.notes[] | "\(.kind): \(.text)"'; }
# through RANKS OPTION...: the job under mpit-run.
through() { mpit-run "${@:2}" -- "${launcher[@]}" -n "$1" "$programs/effects" </dev/null; }
bcast=coll_tuned_bcast_algorithm

for name in openmpi openmpi5; do
    use_library "$name" || continue
    run shimmed 3 effects
    like "by default 8 KiB is not eager, and nothing is noted" "$out/$(notes)" 'eager=0.*/$'
    usual=${out##* }
    unlike "nor is the broadcast a pipeline" "$out" pipeline
    run through 3 -s btl_self_eager_limit=16k -s $bcast=pipeline
    like "both are in force with -s" "$out/$err" 'eager=1.* bcast=pipeline.*/$'
    is "and come from mpit" "$(mpit-vars --job last --why $bcast --json | jq -r '.[0].source')" mpit

    export OMPI_MCA_$bcast=3
    MPIT_SET=coll_tuned_allreduce_algorithm=basic_linear run shimmed 3 effects
    unset OMPI_MCA_$bcast
    ok "a forced algorithm opens its gate" test "${out##* }" = allreduce=0x0 -a "$usual" != allreduce=0x0
    unlike "and does not wake one that was dormant" "$out" pipeline
    like "which is noted" "$(notes)" "dormant: $bcast was pipeline"

    monitors() { mpit-vars --job last --pvars --json 2>/dev/null | jq 'any(.name | test("monitoring"))'; }
    is "--pvars turns monitoring on" "$(monitors) $(through 2 --pvars >/dev/null && monitors)" "false true"
done

if use_library openmpi; then
    printf '1\n7\n1\n1\n1\n0 3 0 0\n' >"$scratch/rules"
    like "a rules file brings its gate" "$(through 3 -s coll_tuned_dynamic_rules_filename="$scratch/rules")" ' bcast=pipeline'
    OMPI_MCA_coll_tuned_dynamic_rules_filename=$scratch/rules run through 3 -s $bcast=chain
    like "and a dormant one stays dormant" "$out" ' bcast=chain'

    printf '\xef\xbb\xbf# mine\r\nbtl_self_eager_limit\t= "16k" # why\r\n%s=2' $bcast >"$scratch/settings"
    MPIT_SETTINGS=$scratch/settings MPIT_SET=$bcast=3 MPIT_HOME=/dev/null/none run shimmed 2 effects early
    like "a file and a list, with no log and MPI_T opened first" "$out" 'eager=1.* bcast=pipeline'
    MPIT_SETTINGS=$scratch/nowhere run shimmed 2 effects
    like "a file that is missing" "$status $err" '^0 mpit: ignored a launch setting: cannot read .*nowhere'
    MPIT_SETTINGS=/dev/fd/7 LD_PRELOAD=$shim run "$programs/effects" 7<"$scratch/settings"
    is "a file that only the rank has open" "$status $err" "0 "

    MPIT_SET="btl_self_eager_limit=16k;coll_tuned_barrier_algorithm=two_proc;pml=bogus;btl=self;$bcast=99;nonsense" \
        run shimmed 3 effects
    like "bad settings do no harm, and the good one counts" "$status $out" '^0 eager=1'
    is "they cost one line" "$(wc -l <<<"$err") ${err:0:31}" "1 mpit: ignored 5 launch settings"
    is "and a note each" "$(notes | grep -c ^refused)" 5

    OMPI_MCA_btl_self_eagre_limit=1 OMPI_MCA_btl_sm_eager_limit=4096 OMPI_MCA_coll_tuned_bcast_algorithm=3 \
        run shimmed 2 effects
    like "a misspelt name is noted" "$(notes)" 'eagre_limit sets no variable; did you mean OMPI_MCA_btl_self_eager_limit'
    like "another version's name too" "$(notes)" 'btl_sm_eager_limit is ignored.*OMPI_MCA_btl_vader_eager_limit'
    like "and a forced algorithm with its gate shut" "$(notes)" "dead: $bcast is pipeline .*coll_tuned_use_dynamic_rules"
    unlike "which indeed did not run" "$out" pipeline

    fails "mpit-run refuses a name" 1 "nearest names are $bcast.*not started" through 2 -s coll_tuned_bcast_algoritm=3
    fails "an algorithm that would kill the job" 1 'exactly 2 ranks, and the job has 3' \
        through 3 -s coll_tuned_barrier_algorithm=two_proc
    fails "a limit that would" 1 'at least 128' through 2 -s btl_self_eager_limit=8
    fails "a constant" 1 'is fixed' through 2 -s ${bcast}_count=3
    fails "a missing file" 1 'cannot read .*absent' through 2 -f "$scratch/absent"
    truncate -s 17M "$scratch/huge"
    fails "a huge file" 1 '16 MB at most' through 2 -f "$scratch/huge"
    fails "a word that is no setting" 2 'is not NAME=VALUE' through 2 -s $bcast
fi

for name in mpich ${MPIT_TEST_LONG:+mpich5} mvapich; do
    use_library "$name" || continue
    like "nothing is noted by default" "$(shimmed 4 effects)/$(notes)" 'threads=0.*/$'
    # Two algorithms, since either might be the default. MPICH aborts on a number in the environment.
    like "an algorithm by name" "$(through 4 -s allreduce_intra_algorithm=recursive_doubling)" allreduce=2x2048
    number=$(mpit-vars --mpi "$mpi" --why allreduce_intra_algorithm --json | jq '.[0].choices[] | select(.name == "smp").value')
    MPIT_SET="MPICH_ALLREDUCE_INTRA_ALGORITHM=$number;default_thread_level=MPI_THREAD_MULTIPLE;async_progress=7;bcast_min_procs=1k" \
        run shimmed 4 effects
    like "one by number, a string, and a switch that would abort MPI_Init" "$status $out $err" \
        "^0 .*threads=3.*allreduce=0x0 mpit: ignored a launch setting: '7' is not a value for MPIR_CVAR_ASYNC_PROGRESS"
done

if use_library mpich; then
    MPIR_CVAR_BCAST_MIN_PORCS=1 MPICH_CC=gcc MPIR_CVAR_NO_LOCAL=0 shimmed 2 effects >/dev/null
    is "only the misspelt name is noted" "$(notes)" \
        "misspelt: MPIR_CVAR_BCAST_MIN_PORCS sets no variable; did you mean MPIR_CVAR_BCAST_MIN_PROCS?"
    fails "a tuning file that is not there" 1 'cannot be read' through 2 -s coll_selection_tuning_json_file=absent
fi

if use_library intelmpi; then
    like "an algorithm by its alias" "$(through 4 -s I_MPI_ADJUST_ALLREDUCE=3)/$(notes | grep -v ^launch)" 'allreduce=0x0/$'
    like "and another by its name, with a ; in it" "$(through 4 -s 'use_allreduce=8:0-100000;1')" allreduce=3x768
    fails "one that it would ignore" 1 'from 0 to [0-9]+' through 4 -s 'use_allreduce=1:0-9;999'
fi
done_testing
