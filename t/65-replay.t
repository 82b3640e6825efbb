#!/usr/bin/env bash
# mpit-replay: the same settings at the same calls, as the job's own witnesses see it.
. t/lib/harness.sh
bcast=coll_tuned_bcast_algorithm

# again [OPTION]...: replays $recorded on pulse, at full speed, for $steps steps.
again() {
    job_dir=$scratch/job$((++jobs_started))
    mkdir "$job_dir"
    run mpit-replay "$recorded" "$@" -- "${launcher[@]}" -n 2 "$programs/pulse" "$job_dir" fast "steps=$steps" </dev/null
}

witnesses() { cat "$job_dir"/seen.*; }

record() {
    let_it_run
    stop_job
    recorded=$job steps=$(cut -d ' ' -f 1 "$job_dir/out") first_run=$(witnesses)
}

if use_library openmpi; then
    # Launch settings from the environment and a file; the forced allreduce is dormant.
    echo 'btl_self_eager_limit = 2048' >"$scratch/site.conf"
    OMPI_MCA_mca_base_param_files=$scratch/site.conf OMPI_MCA_coll_tuned_allreduce_algorithm=1 start_pulse 2
    mpit-set $bcast=chain ${bcast}_segmentsize=1k --comm rows >/dev/null
    mpit-set $bcast=binomial >/dev/null
    let_it_run
    mpit-set --undo >/dev/null
    mpit-set $bcast=pipeline --comm world >/dev/null
    record
    first_dir=$job_dir

    plan=$(mpit-replay "$recorded" --json)
    is "launch settings, wherever they came from" "$(jq -r '.launch | "\(.btl_self_eager_limit) \(.coll_tuned_allreduce_algorithm)"' <<<"$plan")" "2048 basic_linear"
    unlike "and no plumbing" "$(jq -r '.launch | keys[]' <<<"$plan")" 'orte|ess|pmix|tmpdir'
    like "--dry-run" "$(mpit-replay "$recorded" --dry-run)" "collective [0-9]+ of rows +$bcast=chain.*job-wide +$bcast=binomial"

    again
    is "a much faster run" "$status $err" "0 "
    is "sees every change at the same call, and the dormant one not at all" "$(witnesses)" "$first_run"
    OMPI_MCA_coll_tuned_use_dynamic_rules=1 again
    is "whatever has been set in this shell since" "$(witnesses)" "$first_run"

    again --final
    is "--final" "$(seen world bcast) $(seen world bcast 4) $(seen rows bcast)" "pipeline pipeline 1 1 chain/1024/4 chain/1024/4"
    again -s $bcast=binary_tree
    is "-s holds throughout" "$(seen world bcast) $(seen world bcast 4)" "bintree bintree 1 1"
    steps=2 again
    like "a change that is never reached" "$status $err" "^0 .*never reached: $bcast=pipeline at collective [0-9]+ of world, which made only 4"

    rm "$first_dir"/seen.*
    run mpit-replay "$recorded" </dev/null
    is "with no command, it runs the recorded one" "$status $(wc -l <"$first_dir/seen.0")" "0 4"

    cp "$MPIT_HOME"/jobs/*"$recorded".db "$scratch/theirs.db"
    sqlite3 "$scratch/theirs.db" "UPDATE jobs SET launcher = 'touch ''$scratch/a \$b; c'''"
    fails "somebody else's log" 1 'not one of your own logs.*touch' mpit-replay "$scratch/theirs.db"
    ok "has not run" test ! -e "$scratch/a \$b; c"
    mpit-replay "$scratch/theirs.db" --trust 2>/dev/null
    ok "until it is trusted, and then with no shell" test -e "$scratch/a \$b; c"

    if use_library openmpi5; then
        again
        is "on the next version, the changes come at the same calls" "$(grep -E 'chain|pipeline|binomial' "$job_dir/seen.0")" "$(grep -E 'chain|pipeline|binomial' <<<"$first_run" | awk '!twice[$0]++')"
        like "and new defaults are listed" "$err" 'ran on Open MPI 4.*has a new default'
        again --strict
        like "--strict refuses" "$status $err $(ls "$job_dir")" '^1 .*--strict runs nothing $'

        use_library openmpi
        OMPI_MCA_btl_vader_eager_limit=8192 OMPI_MCA_opal_cr_verbose=0 shimmed 2 script count >/dev/null
        recorded=last
        use_library openmpi5
        again --dry-run
        like "a renamed variable is followed" "$out" 'btl_sm_eager_limit=8192.*btl_vader_eager_limit is now btl_sm_eager_limit'
        like "one that is gone is listed" "$out" 'opal_cr_verbose is left out'
    fi
fi

if use_library mpich; then
    start_pulse 2
    mpit-set allreduce_intra_algorithm=smp --comm rows >/dev/null
    record
    again
    is "the same calls" "$status $err $(witnesses)" "0  $first_run"
    if use_library mpich5; then
        again --json
        is "a value travels by name" "$(jq -r '.changes[0].settings[0].value' <<<"$out")" smp
    fi
fi
done_testing
