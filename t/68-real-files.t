#!/usr/bin/env bash
# Files as people really write them: no working setting is refused, and none is passed unread.
# shellcheck disable=SC2016,SC1003 # the files are scripts
. t/lib/harness.sh
cd "$scratch" || exit
once=$scratch/once && mkdir "$once" && touch "$once/stop"
bcast=coll_tuned_bcast_algorithm gate=coll_tuned_use_dynamic_rules

write() { printf '%s\n' "${@:2}" >"$1"; }
# verdict FILE: the status, the kinds of finding, and the settings that are fine, found and unchecked.
verdict() {
    local json
    json=$(mpit-check --mpi "$mpi" --json "$1")
    echo "$? $(jq -r '[.findings[].kind] + [.settings | "\(.fine)/\(.with_finding)/\(.unchecked)"] | join(" ")' <<<"$json")"
}
through() { mpit-run -f "$1" -- "${launcher[@]:4}" -n 2 "$programs/pulse" "$once" </dev/null; }
runs_pipeline() { rm -f "$once"/seen.* && through "$1" && job_dir=$once job_ranks=2 all_see world bcast pipeline; }

use_library openmpi || done_testing
unset OMPI_MCA_btl OMPI_MCA_pml

write constants.sh '#!/bin/bash' 'ALG=pipeline' "OPTS=\"--mca $gate 1\"" "MORE=(--mca $bcast \$ALG)" 'mpirun $OPTS "${MORE[@]}" ./app'
write branches.sh '#!/bin/sh' 'case $MPI in' "ompi) export OMPI_MCA_$gate=1 OMPI_MCA_$bcast=3 ;;" \
    'intel) export I_MPI_ADJUST_BCAST=1 ;;' 'esac' 'mpirun ./app'
write module.lua "local algorithm = \"pipeline\"" "setenv(\"OMPI_MCA_$gate\", \"1\") -- why" "setenv('OMPI_MCA_$bcast', algorithm)"
write modulefile '#%Module1.0' 'set algorithm pipeline' "setenv OMPI_MCA_$gate {1}" "setenv OMPI_MCA_$bcast \$algorithm"
write Dockerfile 'FROM debian' "env OMPI_MCA_$gate 1" 'ENV A=1 \' "    OMPI_MCA_$bcast=\"pipeline\""
write many.sh "export OMPI_MCA_$gate=1 OMPI_MCA_$bcast=3" 'mpirun -n '{1..300}' ./app'
write added.sh '#!/bin/bash' "OPTS=\"--mca $gate 1 --mca $bcast 3\"" 'if [ -n "$DEBUG" ]; then' 'OPTS+=" --report-bindings"' 'fi' \
    '[ -z "$TAG" ] || OPTS="$OPTS --tag-output"' 'mpirun $OPTS ./app'
for file in constants.sh added.sh branches.sh module.lua modulefile Dockerfile many.sh; do
    like "$file has no finding" "$(verdict $file)" '^0 2/0/'
    ok "and its algorithm runs" runs_pipeline $file
    sed -i "s/$gate/coll_tuned_use_dynamic_rulse/" $file
    like "a slip in it is found" "$(verdict $file)" '^1 .*name'
done
sed -i 's/rulse/rules/; s/--tag-output/--mca coll_basic_priority 90/' added.sh
run runs_pipeline added.sh
like "a setting that a branch adds to the options is left out, with a note" "$status $err" '^0 .*coll_basic_priority'

# leaves_out NAME REGEX LINE...: mpit-run takes no setting from that script, and says so.
leaves_out() {
    write doubtful.sh '#!/bin/bash' "${@:3}"
    run mpit-run -f doubtful.sh -- env
    like "$1" "$status $(grep -c ^MPIT_SET= <<<"$out") $err" "^0 0 .*$2"
}
eager=btl_self_eager_limit
leaves_out "options that change before a function runs" "$eager .*some paths" \
    "OPTS='--mca $eager 2048'" 'run() { mpirun $OPTS ./app; }' 'OPTS=' run
leaves_out "an export that does" "$eager .*some paths" \
    "export OMPI_MCA_$eager=2048" 'run() { mpirun ./app; }' "export OMPI_MCA_$eager=4096" run
leaves_out "a value that changes between a loop's turns" "$eager .*some paths" \
    'LIMIT=2048' 'for i in 1 2; do' "mpirun --mca $eager \$LIMIT ./app" 'LIMIT=4096' 'done'
leaves_out "an array without [@]" 'options in \$OPTS are not known' "OPTS=(--mca $eager 2048)" 'mpirun $OPTS ./app'
leaves_out "an array with one element replaced" 'are not known' "OPTS=(--mca $eager 2048)" 'OPTS[2]=4096' 'mpirun "${OPTS[@]}" ./app'
leaves_out "options quoted as one word" "within '--mca $eager" "OPTS='--mca $eager 2048'" 'mpirun "$OPTS" ./app'
write after.sh '#!/bin/bash' "OPTS='--mca $gate 1 --mca $bcast 3'" 'for i in 1 2; do mpirun $OPTS ./app; done' 'OPTS='
ok "options that change after a loop are taken" runs_pipeline after.sh
write rival.sh '#!/bin/bash' "export OMPI_MCA_$eager=1024" "[ -z \"\$BIG\" ] || OPTS='--mca $eager 2048'" 'mpirun $OPTS ./app'
like "a branch's other value is named" "$(mpit-run -f rival.sh -- true 2>&1)" "$eager=2048 .*some paths"
write gated.sh '#!/bin/bash' "OPTS='--mca $bcast 3'" "[ -z \"\$BIG\" ] || OPTS+=' --mca $gate 1'" 'mpirun $OPTS ./app'
is "an algorithm is unchecked if only a branch turns it on" "$(verdict gated.sh)" '0 1/0/1'

sed 's/rulse/rules/; s/$/\r/' module.lua >windows.lua
is "a module with Windows' line ends" "$(verdict windows.lua)" '0 2/0/0'

write absent.sh 'export OMPI_MCA_coll_hcoll_enable=0 OMPI_MCA_orte_tmpdir_base=/tmp' "export OMPI_MCA_opal_cr_tmp_dir=/$(printf %0300d 0)"
run through absent.sh
like "what this build lacks, the launcher's and a long value do not stop a job" "$status $out $err" '^0 1 steps .*no coll component hcoll'
write ucx-mca-params.conf 'pml = ucx' 'btl = self'
is "btl = self beside pml = ucx" "$(verdict ucx-mca-params.conf)" '0 2/0/0'

write outranked-mca-params.conf 'coll_basic_priority = 90' "$gate = 1" "$bcast = 3"
is "an outranked component" "$(verdict outranked-mca-params.conf)" '1 dead 2/1/0'
through outranked-mca-params.conf >/dev/null 2>&1
unlike "whose algorithm indeed does not run" "$(job_dir=$once job_ranks=2 seen world bcast)" pipeline
write lists-mca-params.conf 'btl_tcp_if_include = lo' 'btl_tcp_if_exclude = docker0'
is "lists that exclude each other" "$(verdict lists-mca-params.conf)" '1 dead 1/1/0'
write ring-mca-params.conf "$gate = 1" 'coll_tuned_reduce_scatter_algorithm = ring'
like "an algorithm that is wrong for some calls" "$(mpit-check --mpi "$mpi" ring-mca-params.conf)" 'commutative'

write short.rules 1 7 1 2 1
for rules in short.rules:'the file ends' none.rules:'cannot be read'; do
    env "OMPI_MCA_$gate=1" "OMPI_MCA_coll_tuned_dynamic_rules_filename=$PWD/${rules%:*}" LD_PRELOAD="$shim" \
        "${launcher[@]}" -n 2 "$programs/pulse" "$once" >/dev/null 2>&1 </dev/null
    like "the log tells of ${rules%:*}" "$(mpit-log show last --json | jq -r '.notes[].text')" "does nothing: .*${rules#*:}"
done

write allreduce.rules 1 2 1 1 1 '0 3 0 0'
write ruled-mca-params.conf "$gate = 1" "$bcast = 3" "coll_tuned_dynamic_rules_filename = $PWD/allreduce.rules"
is "an algorithm beside a rules file is no finding" "$(verdict ruled-mca-params.conf)" '0 2/0/1'
ok "since it runs where there is no rule" runs_pipeline ruled-mca-params.conf
unlike "nor is it one in the job's report" "$(mpit-report --json | jq '.findings[].evidence')" "$bcast"

env "OMPI_MCA_$gate=1" OMPI_MCA_coll_tuned_allgather_algorithm=two_proc LD_PRELOAD="$shim" \
    "${launcher[@]}" -n 3 "$programs/pulse" "$once" >/dev/null 2>&1 </dev/null
names_cause() { mpit-report --json | jq -e '.findings[].evidence | select(test("may be the cause: .*two_proc aborts"))'; }
ok "the report of a job that an algorithm ended names it" await names_cause

write job.yaml 'kind: MPIJob' 'args: [mpirun, --mca, pml, ob1]'
write chart '{{ if .Values.mpi }}' 'args: mpirun --mca pml ob1'
for file in job.yaml chart; do
    run mpit-check --mpi "$mpi" $file
    like "$file is named as not read" "$status $out" "^1 $file: is YAML, which mpit does not read"
done
write far.sh 'export OMPI_MCA_frobnicate_widgets=1'
unlike "a name that is like no other gets no suggestion" "$(mpit-check --mpi "$mpi" far.sh)" nearest

write ucx.conf UCX_RNDV_THRESH=1k '[AMD Milan]' 'CPU model=Milan' UCX_RNDV_THRESH=2k '[Grace]' 'CPU model=Grace' UCX_RNDV_THRESH=3k
is "ucx.conf with sections for some hosts" "$(verdict ucx.conf) $(mpit-run -f ucx.conf -- printenv UCX_RNDV_THRESH 2>/dev/null)" '0 3/0/0 1k'
write own.sh '#!/bin/sh' "mpirun --mca spml ucx -x $gate=1 \$HOME/app --mca btl tpc"
is "OpenSHMEM's name, one without its prefix, and a program's own options" "$(verdict own.sh)" '1 name 0/1/1'
write rsh.sh '#!/bin/sh' 'mpirun_rsh -np 2 MV2_ENABLE_AFFINITY=0 MV2_SHOW_CPU_BINDING=1 ./app'
is "what is not followed is counted" "$(verdict rsh.sh)" '0 0/0/2'

if use_library openmpi5; then
    write self-mca-params.conf 'btl = self'
    is "btl = self, where UCX may be chosen" "$(verdict self-mca-params.conf)" '0 1/0/0'
    is "and where it may not" "$(OMPI_MCA_pml=ob1 verdict self-mca-params.conf)" '1 value 0/1/0'
fi
if use_library mpich; then
    write hints 'romio_cb_write enable' 'cb_buffer_size 16M' 'romio_ds_wirte disable' 'romio_cb_write disable'
    is "ROMIO's hints" "$(verdict hints)" '1 value name shadowed 1/3/0'
    write options '-genv MPIR_CVAR_BCAST_MIN_PRCOS 4' '-n 2 ./app'
    is "Hydra's options" "$(verdict options)" '1 name 0/1/0'
fi
if use_library intelmpi; then
    write intel.sh 'export I_MPI_FABRIC=shm'
    like "a suggestion in the user's spelling" "$(mpit-check --mpi "$mpi" intel.sh)" 'nearest names are I_MPI_FABRICS'
    write old.sh 'export I_MPI_SHM_LMT=shm I_MPI_FABRICS=shm:ofa'
    is "a name and a value that were removed are findings" "$(verdict old.sh)" '1 name value 0/2/0'
    ok "with which the job runs, as it does without mpit" through old.sh
fi
done_testing
