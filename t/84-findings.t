#!/usr/bin/env bash
# Findings about the program and its settings, and the commands that show them.
. t/lib/terminal.sh
cd "$scratch" || exit

report() { mpit-report "${2:-last}" --json | jq -r "$1"; }
# A busy machine may add findings of placement, which are not this script's.
ours='[.findings[] | select(.kind | test("imbalance|small-io|slow-host|setting|launcher"))]'
kinds() { report "$ours | map(\"\(.kind) \(.ranks)\") | join(\"; \")" "${1:-last}"; }
# is_found NAME WANTED [JOB]: unless the lack of a CPU hides it, as a cause does its symptoms.
is_found() {
    if [[ $(kinds "${3:-last}") != "$2" && $(report '.findings[].kind' "${3:-last}") =~ cpu-starved|shared-cores ]]; then
        skip "$1" "the machine is too busy"
        return 1
    fi
    is "$1" "$(kinds "${3:-last}")" "$2"
}
job_of() { mpit-log list --json --program "$1" -n 1 | jq -r '.[0].id // empty'; }

for each in openmpi mpich; do
    use_library "$each" || continue
    shimmed 2 uneven imbalance 1.2 >/dev/null &
    shimmed 3 uneven coordinator 1.2 >/dev/null &
    shimmed 2 uneven start-up 1.4 >/dev/null &
    wait
    job=$(job_of imbalance)
    if is_found "twice the work on one rank" 'imbalance 1' "$job"; then
        is "loses about a quarter of the run" "$(report "${ours}[0].lost_share | . > 0.12 and . < 0.5" "$job")" true
        like "the text has it" "$(mpit-report "$job")" '\. The others are left waiting for rank 1: about [0-9]+% of the run was lost.*Fix: .*Parallel efficiency.*MPI_Allreduce.*uneven.c:[0-9]+.*Not checked: '
    fi
    is "the efficiencies multiply" "$(report '.efficiency | .parallel - .load_balance * .communication | fabs < 1e-6' "$job")" true
    is "mpit-top and mpit-log have the same findings" \
        "$(mpit-top --once --json --job "$job" | jq -c .findings) $(mpit-log show "$job" --json | jq -c .findings)" \
        "$(report '.findings | "\(tojson) \(tojson)"' "$job")"
    is "a rank 0 that only coordinates is normal" "$(kinds "$(job_of coordinator)")" ''
    is "and so is a start-up" "$(kinds "$(job_of start-up)")" ''

    shimmed 2 uneven imbalance 0.1 >/dev/null
    if mpit-log show --json | jq -e '[.ranks[].seconds] | max < 1' >/dev/null; then
        is "a very short job is not judged" "$(kinds)$(report '.unchecked[] | select(.kind == "imbalance").why')" \
            'under 1 s of the run was timed'
    else
        skip "a very short job is not judged" "the machine is too busy"
    fi
done

if use_library mpich; then
    shimmed 2 uneven small-io 1.1 >/dev/null
    like "writes of 8 bytes" "$(kinds)" 'small-io 0-1'

    UCX_RNDV_TRESH=1k UCX_WARN_UNUSED_ENV_VARS=n mpit-run -- "${launcher[@]}" -n 2 "$programs/uneven" even 0 >/dev/null
    like "a misspelt setting" "$(kinds) $(report "${ours}[0] | .evidence, .lost_share")" \
        '^dead-setting 0-1 UCX_RNDV_TRESH was never read. Did you mean UCX_RNDV_THRESH\?.To try .*: mpit-replay [0-9a-f]+ -s UCX_RNDV_THRESH=1k.null$'
    trial=$(report "${ours}[0].evidence" | sed -n 's/.*To try what was meant: //p')
    like "heads mpit-log show" "$(mpit-log show | head -n 3)" 'One setting did nothing'
    UCX_RNDV_TRESH=1k sh -c "mpit-run -- $(report "${ours}[0].fix")" >/dev/null
    meant='.settings[] | select(.name == "UCX_RNDV_THRESH").value'
    is "the pasted fix removes it" "$(kinds) $(report "$meant")" ' '
    sh -c "$trial" >/dev/null 2>&1 </dev/null
    is "and the trial brings what was meant into force" "$(report "$meant")" 1k
fi

if use_library openmpi; then
    even=("$programs/uneven" even 0)
    mpit-run -- "${launcher[@]}" --mca coll_tuned_allreduce_algorithm 3 -n 2 "${even[@]}" : \
        -n 1 -x OMPI_MCA_btl_self_eager_limit=2048 "${even[@]}" >/dev/null
    is "a setting that needs another, and one that differs" "$(kinds)" 'dead-setting 0-2; settings-differ 2'
    unlike "the fix removes the first, and wakes nothing" "$(report "${ours}[0].fix")" coll_tuned
    like "what it needs is offered" "$(report "${ours}[0].evidence")" ' -s coll_tuned_use_dynamic_rules=1$'
    sh -c "mpit-run -- $(report "${ours}[1].fix")" >/dev/null
    is "the second is mended by its fix" "$(kinds)" 'dead-setting 0-2'

    LD_PRELOAD=$shim "${launcher[@]}" -n 2 --mca btl_vader_eager_limt 1 "$programs/uneven" even 100 >/dev/null </dev/null &
    job_pid=$!
    open_window 'mpit-top -i 0.2'
    comes "a running job's finding is the verdict" "$(wrapped '(Misconfigured|Slow): .*F findings')"
    press F
    comes "and has a view" 'One setting did nothing.*Did you mean.*Fix: '
    like "a frame for a pipe has it too" "$(mpit-top --once)" 'One setting did nothing.*Fix: '
    end_job_left_running
fi

if use_library mpich; then
    run mpit-run --report -- sh -c '"$@"; exit 7' sh "${launcher[@]}" -n 2 "$programs/uneven" even 0
    is "--report keeps the job's output and status" "$status $out" '7 2 ranks, 0 us/step'
    like "and reports on stderr" "$err" "job $(report .job.id) .*finished after.*Not checked"
    fails "but on no other command's job" 0 'no job of this command left a log' mpit-run --report -- true
    mpit-run --report -- sh -c 'touch started; exec sleep 100' 2>/dev/null &
    await test -e started
    kill $!
    wait $!
    is "a signal reaches the launcher, and ends mpit-run too" $? 143
fi

context=
run mpit-report "$top/t/logs/version-1.db" --json
is "a log of format 1 lists what it cannot tell" "$status $(jq -r '[.unchecked[].kind] | contains(["dead-setting", "shared-cores"])' <<<"$out")" '0 true'
fails "an unknown job" 1 'no job' mpit-report ffffffff
fails "two jobs" 2 'at most one job' mpit-report last last
done_testing
