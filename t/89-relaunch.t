#!/usr/bin/env bash
# mpit-tune --relaunch: its plan, its winners, and that it leaves nothing behind.
. t/lib/harness.sh
unset "${!OMPI_MCA_@}" "${!I_MPI_@}" UCX_TLS FI_PROVIDER MVP_ENABLE_AFFINITY

# tune [OPTION]...: on ${line[@]}, with the JSON in $out.
tune() {
    : >"$scratch/runs"
    run timeout 200 mpit-tune --relaunch --json "$@" -- "${line[@]}"
}
result() { jq -r "$1" <<<"$out" | paste -sd '|'; }
runs_like() { grep -cE "$1" "$scratch/runs"; }
has_run() { (($(runs_like .) >= $1)); }
leftovers() { grep -lszF "MPIT_HOME=$MPIT_HOME/relaunch" /proc/[0-9]*/environ; }
none_left() { [ -z "$(leftovers)" ]; }
use_paced() { use_library "$1" && line=("${launcher[@]:4}" -n 2 "$programs/paced" "$scratch"); }

fails "it needs a command" 2 'after --' mpit-tune --relaunch
fails "--each is not for a running job" 2 'only with --relaunch' mpit-tune --each 1
fails "--vary needs values" 2 "'x' is not NAME=A,B" mpit-tune --relaunch --vary x -- true
fails "a launch that fails is shown" 1 '> no such input.*as it was given failed with status 4' \
    mpit-tune --relaunch -- sh -c 'echo no such input; exit 4'
fails "and one with no MPI job" 1 'no MPI job' mpit-tune --relaunch -- true

plans() {
    local changes
    OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_btl_vader_eager_limt=1 tune --dry-run --each 0.2 \
        --vary 'btl=self\,tcp' --vary coll_tuned_bcast_algorithm=binomial,nonsense \
        --vary coll_tuned_alltoall_algorithm=modified_bruck --vary btl_tcp_eager_limit=1000
    changes=$(result '.candidates[].change')
    is "a dry run runs the program once" "$status $(runs_like .) $(result .winner)" '0 1 null'
    like "it says what it will do" "$err" 'runs your program once.*ends it early.*The plan.*more runs.*SIGTERM'
    like "the user's values come with what they need" "$changes" \
        '^OMPI_MCA_btl=self,tcp\|OMPI_MCA_coll_tuned_bcast_algorithm=binomial, OMPI_MCA_coll_tuned_use_dynamic_rules=(1|true)\|'
    like "each setting is removed, and the library's own are tried" "$changes" \
        'without OMPI_MCA_btl\|.*btl_vader_eager_limit=256\|.*yield_when_idle'
    unlike "but not what is never read" "$changes" 'limt|single_copy|btl_tcp'
    like "what is left out has its reason" "$(result '.left_out[] | .change, .why')" \
        'nonsense\|.*modified_bruck\|.*receive buffer.*btl_tcp_eager_limit=1000\|.*did not use'
    is "a dead setting is named" "$(result '.settings[] | select(.effect == "dead").name')" OMPI_MCA_btl_vader_eager_limt
    OMPI_MCA_pml=ob1 tune --each 0.2 --vary btl_vader_eager_limt=1
    like "a misspelt name stops it" "$status $(runs_like .) $err" '^1 1 .*btl_vader_eager_limit'
}

winners() {
    START_MS=200 OMP_STACKSIZE=9M tune --each 0.2 --only-varied --vary PACE_A=0 --vary PACE_B=0.5 \
        --vary PACE_MODE=fail,hang --vary UCX_RNDV_TRESH=1
    is "two winners are combined" "$status $(result '.winner.remedies[] | "\(.name)=\(.value)"')" '0 PACE_A=0|PACE_B=0.5'
    ok "and timed together" test "$(runs_like '^0 0.5')" -ge 16
    is "without the start-up" "$(result '.winner.saved > 0.6 and .each == 0.2')" true
    like "those that fail, hang or do nothing are dropped" "$(result '.candidates[].dropped // empty')" \
        '^it failed with status 7\|it hung.*\|UCX_RNDV_TRESH was never read'
    is "after one run" "$(runs_like fail) $(runs_like hang)" '1 1'
    is "no log or process is left" "$(mpit-log list --json | jq length) $(find "$MPIT_HOME" -name "relaunch*" | wc -l) $(leftovers)" '0 0 '

    mapfile -t words < <(jq -r '.winner.command[]' <<<"$out")
    : >"$scratch/runs"
    "${words[@]}" 1 </dev/null
    run mpit-run --tuned -- "${line[@]}" 1
    like "the line works, and mpit-run --tuned makes it too" "$(runs_like '^0 0.5') $err" '^2 .*--relaunch found.*PACE_A=0'
    run mpit-run --tuned -- "${line[@]/#2/3}" 1
    is "but not for another number of ranks" "$(runs_like '^- -')" 1
}

whole_runs() {
    line+=(20)
    echo given >"$scratch/input"
    PACE_INPUT=1 OMP_STACKSIZE=9M PACE_A=0 PACE_B=0 tune --each 0.2 <"$scratch/input"
    like "a short job is timed whole" "$(result '.each, .notes[].text')" '^null\|.*whole runs are timed'
    is "every run has the input" "$(runs_like given)" "$(result .runs)"
    ok "the user's setting has a final of its own" test "$(runs_like ' - given')" -ge 8
    like "and a verdict" "$(result '.settings[] | .name, .effect')" '^OMP_STACKSIZE\|(no-difference|needed|changed|unknown)$'
}

out_of_line() {
    line+=(400)
    tune --each 0.2 --budget 9 --only-varied --vary PACE_MODE=other
    like "calls that do not line up are not compared" "$status $(result .winner) $err" '^3 null .*did not line up, so whole runs'
}

# interrupt SIGNAL: in the second run, of a script whose ranks ignore SIGTERM.
interrupt() {
    : >"$scratch/runs"
    PACE_MODE=deaf mpit-tune --relaunch --each 0.2 --only-varied --vary PACE_A=0 -- \
        sh -c 'setsid sleep 600 & "$@"; true' - "${line[@]}" >"$scratch/out" 2>&1 &
    await has_run 2
    kill "-$1" $!
    wait $! 2>/dev/null
    status=$?
}

use_paced openmpi && plans
if use_paced mpich; then
    winners
    if [ -n "${MPIT_TEST_LONG:-}" ]; then
        interrupt TERM
        like "an interrupted tuner says so, and leaves no process" "$status $(cat "$scratch/out") $(leftovers)" '^3 .*Unfinished.*interrupted.* $'
        interrupt KILL
        ok "nor does a killed one" await none_left
        whole_runs
        use_paced mpich && out_of_line
    fi
fi
done_testing
