#!/usr/bin/env bash
# Diff, export and replay of what MPI_T does not show: variables, builds, modules and binding.
. t/lib/harness.sh
unset OMP_NUM_THREADS LOADEDMODULES
cd "$scratch" || exit

last() { mpit-log list --json -n 1 | jq -r '.[0].id'; }
edited() { cp "$MPIT_HOME"/jobs/*"$1".db "$2" && sqlite3 "$2" "$3"; }
escapes=$'a\e[31m \'b\''

if use_library openmpi; then
    cp "$programs/team" team
    team=("${launcher[@]}" -n 2 ./team OMP_STACKSIZE UCX_RNDV_THRESH MY_KNOB)
    OMP_NUM_THREADS=3 OMP_STACKSIZE=9M MPIT_RECORD=MY_ MY_KNOB=$escapes LOADEDMODULES=gcc/12 OMP_API_TOKEN=hidden \
        mpit-run -s "opal_stacktrace_output=file:$scratch/trace" -- "${team[@]}" </dev/null >first
    first=$(last)

    is "a job is found by such a variable" "$(mpit-log list --json -s OMP_STACKSIZE=9M | jq length) $(mpit-log list --json -s OMP_STACKSIZE=8M | jq length)" '1 0'

    OMP_NUM_THREADS=1 UCX_RNDV_THRESH=1k run mpit-replay "$first" </dev/null
    is "a replay has the job's variables, and no others" "$status $out" "0 $(cat first)"
    like "it says first what it cannot restore" "$err" '^[^
]*not restored: .*keys or tokens.*did not have them: UCX_RNDV_THRESH.*not loaded now: gcc/12'
    is "a value that the library rewrote is given as it was" \
        "$(mpit-log export last --format env 2>/dev/null | grep '^export.*stacktrace')" "export OMPI_MCA_opal_stacktrace_output=file:$scratch/trace"
    is "and the replay differs in no variable" "$(mpit-log diff "$first" last --json | jq -c '.environment')" '[]'
    like "'the same' comes with what was not compared" "$(mpit-log diff "$first" "$first")" 'settings are the same.*Not compared:.*tokens.*input'

    mpit-log export "$first" --format env >env.sh 2>/dev/null
    is "an export brings them back" "$(sh -c '. ./env.sh && "$@"' - "${team[@]}" </dev/null)" "$(cat first)"
    like "and tells of the launch" "$(cat env.sh)" '# launched as: .*--bind-to none.*modules: gcc/12'
    unlike "it has no escape code, key or setting of the site" "$(cat env.sh)" $'\e|hidden|\\^ofi'
    unlike "nor does a terminal get one" "$(script -qec "mpit-log export $first --format csv" /dev/null </dev/null)" $'\e'
    mpit-log export "$first" --format mpit >settings 2>/dev/null
    is "mpit's own form" "$(MPIT_RECORD=MY_ mpit-run -f settings -- "${team[@]}" </dev/null 2>&1)" "$(cat first)"

    LATE=1 OMP_NUM_THREADS=2 UCX_RNDV_TRESH=1k OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo \
        taskset -c 0 mpit-run -- "${team[@]}" </dev/null >/dev/null
    slow=$(last)
    differences=$(mpit-log diff "$first" "$slow")
    if ((cpu_count > 1)); then
        like "diff starts with binding" "$differences" 'first:..PLACEMENT.*CPUs for each rank +[0-9]+ +1'
        like "a replay tells of binding from outside" "$(mpit-replay "$slow" -n)" 'not restored: binding.*started on CPUs 0,'
    fi
    like "then threads, transport, settings, software, dead ones, and time" "$differences" \
        'OMP_NUM_THREADS +3 \[.*TRANSPORT.*shared-memory +tcp.*SET AT LAUNCH.*btl .*module +gcc 12 +not loaded.*DID NOTHING.*UCX_RNDV_TRESH +not set +1k \[unread\].*MPI_Barrier .*\+[0-9].*team.c:[0-9]+.*world'
    unlike "it does not call them the same" "$differences" 'are the same'

    edited "$first" long.db "UPDATE environment SET value = printf('%.60c', 'x') || 'one' WHERE name = 'MY_KNOB'"
    edited "$first" other.db "UPDATE environment SET value = printf('%.60c', 'x') || 'two' WHERE name = 'MY_KNOB';
        UPDATE environment SET ranks = '0' WHERE name = 'OMP_STACKSIZE'; UPDATE jobs SET ranks_seen = 1;
        INSERT INTO environment (name, value) VALUES ('UCX_MODULE_DIR', '/theirs')"
    like "a long value shows the part that differs" "$(mpit-log diff long.db other.db)" '\.\.\.x+one .*\.\.\.x+two .*only 1 of its 2'
    like "what differed between ranks, or could load code from another's log" "$(mpit-replay other.db -n -- "${team[@]}")" \
        'differed between ranks: OMP_STACKSIZE.*without --trust.*UCX_MODULE_DIR.*OMP_NUM_THREADS=3'

    old=$top/t/logs/version-1.db
    like "format 1, in a diff" "$(mpit-log diff "$old" "$first")" 'Not compared:.*binding.*environment.*log of A is of format 1'
    like "and in a replay" "$(mpit-replay "$old" -n -- "${team[@]}")" '^note: not restored: .*format 1'
    cp "$programs/names" team
    fails "a program that was built again" 1 'program is another build now.*--strict runs nothing' mpit-replay "$first" --strict
fi

if use_library openmpi5; then
    UCX_TLS=sm,self OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any \
        mpit-run -- "${launcher[@]}" -x OMP_NUM_THREADS=3 -n 2 "$programs/team" </dev/null >/dev/null
    like "a variable that was set by a synonym is exported" "$(mpit-log export last --format mca 2>/dev/null)" 'ucx_tls = any'
    run mpit-replay last -- "${launcher[@]}" -n 2 "$programs/team" </dev/null
    is "and replayed, with one from the old launch line" "$status $out $err" $'0 team=3\nteam=3 '
fi

for name in ${MPIT_TEST_LONG:+mpich mpich5 mvapich intelmpi}; do
    use_library "$name" || continue
    mpit-run -s OMP_NUM_THREADS=3 -- "${launcher[@]}" -n 2 "$programs/team" </dev/null >/dev/null 2>&1
    first=$(last)
    run mpit-replay "$first" </dev/null
    is "a replay, with nothing to remark on" "$status $out $err" $'0 team=3\nteam=3 '
    like "is the same" "$(mpit-log diff "$first" last)" 'launch settings are the same'
done
done_testing
