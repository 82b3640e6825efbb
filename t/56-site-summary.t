#!/usr/bin/env bash
# Users' jobs leave summaries in a drop folder, and staff add them up. Nothing there can harm a job.
# shellcheck disable=SC2086 # user ids are numbers
[ -n "${in_own_mounts:-}" ] || ! unshare --mount true 2>/dev/null || in_own_mounts=1 exec unshare --mount bash "$0"
. t/lib/harness.sh
[ -n "${in_own_mounts:-}" ] || skip_all "it needs root, for other users and for mounts"
. t/lib/storage.sh
. t/lib/site.sh
use_library mpich || done_testing
context=
install -m 755 "$programs/script" "$scratch/solver"
cd "$scratch" || exit
alice=61001 bob=61002 staff=61003
as() { setpriv --reuid "$1" --regid "$([ "$1" = "$staff" ] && echo "$staff" || echo 100)" --clear-groups env HOME=/nonexistent "${@:2}"; }
# job_of UID [NAME=VALUE]... ACT
job_of() { as "$1" LD_PRELOAD="$shim" "${@:2:$#-2}" "${launcher[@]}" -n 2 ./solver /hunter2 "${!#}" </dev/null; }
daemons_gone() { ! pgrep -x mpitd -u $alice,$bob -r R,S,D,T >/dev/null; }

mkdir -m 1777 "$MPIT_HOME"
chgrp $staff "$MPIT_SITE_DIR" && chmod 3773 "$MPIT_SITE_DIR"
run job_of $alice MPIR_CVAR_BCAST_MIN_PRCOS=4242 count
is "a job prints nothing of mpit's" "$status $out$err" '0 count done'
run job_of $bob MPIR_CVAR_BCAST_MIN_PRCOS=4242 count
is "nor does a second user's, in the same home" "$status $out$err" '0 count done'
job_of $bob abort >/dev/null 2>&1
await daemons_gone
is "each sees only their own logs" \
    "$(for uid in $alice $bob; do as "$uid" "$tree/bin/mpit-log" list --json | jq length; done | paste -sd ' ')" '1 2'
fails "and cannot look at the other's" 2 'Permission denied' as $alice ls "$MPIT_HOME/user-$bob"
is "one's own totals" "$(as $bob "$tree/bin/mpit-log" summary --json | jq -r '.[] | "\(.key) \(.jobs)"')" 'solver 2'

hers=$(find "$MPIT_SITE_DIR" -user $alice)
unlike "a summary has no argument and no value" "$(cat "$MPIT_SITE_DIR"/*)" $'hunter2|\t4242\t'
fails "another user cannot read it" 1 'Permission denied' as $bob cat "$hers"
fails "or remove it" 1 'not permitted' as $bob rm -f "$hers"
fails "or sum up the folder" 1 'Permission denied; for your own jobs' as $bob "$tree/bin/mpit-log" summary --site "$MPIT_SITE_DIR"
is "staff can, without root" "$(as $staff "$tree/bin/mpit-log" summary --site "$MPIT_SITE_DIR" --by user --json |
    jq -r 'sort_by(.key)[] | "\(.key):\(.jobs)"' | paste -sd ' ')" "$alice:1 $bob:2"
is "a dead setting that is copied around comes first" "$(totals '.[0] | .key, .dead_jobs, .users' --by setting)" \
    'MPIR_CVAR_BCAST_MIN_PRCOS 2 2'
is "a crash is a finding" "$(totals '.[].key' --by finding --state aborted)" crash
is "core-hours are ranks times the log's time" "$(totals '.[] | select(.key == "'$alice'").core_hours * 3600 * 1000 | round' --by user)" \
    "$(as $alice "$tree/bin/mpit-log" list --json | jq '.[0] | (.ended - .started) * 2000 | round')"

# dead_in_file NAME VALUE [LINE]: in how many jobs that setting of a file did nothing.
dead_in_file() {
    MPIT_SITE_DIR=$(mktemp -d -p "$scratch")
    printf '%s\n' 'coll_tuned_use_dynamic_rules = 1' "$1 = $2" "${@:3}" >params
    OMPI_MCA_mca_base_param_files=$PWD/params shimmed 2 script count >/dev/null
    await summaries_are 1
    totals ".[] | select(.key == \"OMPI_MCA_$1\").dead_jobs" --by setting
}
if use_library openmpi; then
    is "a setting from a file that does nothing is dead" \
        "$(dead_in_file coll_tuned_bcast_algorithm pipeline 'coll_basic_priority = 90')" 1
    printf '%s\n' 1 2 1 1 1 '0 3 0 0' >allreduce.rules
    is "one that can only be bypassed is not" \
        "$(dead_in_file coll_tuned_bcast_algorithm pipeline "coll_tuned_dynamic_rules_filename = $PWD/allreduce.rules")" 0
    like "though the log has a note of it" "$(mpit-log show last)" 'coll_tuned_bcast_algorithm .*can be bypassed'
fi
use_library mpich
context=

# made_up NAME OWNER PROGRAM CORE_HOURS [LINE]...
made_up() {
    printf '%s\n' 'mpit-summary 1' 'user root' "program $3" 'library X' 'state finished' 'started 1700000000' "core_hours $4" \
        'efficiency 0.5' "${@:5}" end | tr ' ' '\t' >"$MPIT_SITE_DIR/$1"
    chown "$2" "$MPIT_SITE_DIR/$1"
}
MPIT_SITE_DIR=$scratch/made-up && mkdir "$MPIT_SITE_DIR"
made_up a $alice ocean 100 'finding slow-host - 1 1 0.3' 'host n1 - 0 0.5 0' 'host n2 slow 1 0.5 0.3'
made_up b $bob ocean 50 'finding shared-cores - 1 1 0.8' 'setting OMPI_MCA_btl used 0 1 -' 'host n1 - 0 1 0.8' 'new_line 1'
made_up c $bob $'=cmd\e[2J' 10 'finding crash - 1 1 -'
figures='.[] | .key, .jobs, .core_hours, .lost_core_hours'
is "the owner is the file's" "$(totals "$figures" --by user)" "$bob 2 60 40 $alice 1 100 30"
is "an unknown loss is not zero" "$(totals "$figures" --by finding)" 'shared-cores 1 50 40 slow-host 1 100 30 crash 1 10 null'
is "by host" "$(totals "$figures, .slow_jobs" --by host)" 'n1 2 100 40 0 n2 1 50 30 1'
is "filters" "$(totals '.[].core_hours' --setting btl)|$(totals '.[].jobs' --program 'oc*')|$(totals length --since 7d)" '50|2|0'
is "CSV, in which text stays text" "$(mpit-log summary --site "$MPIT_SITE_DIR" --format csv)" \
    "key,jobs,core_hours,lost_core_hours,unestimated_jobs,users,efficiency,main_finding
ocean,2,150,70,0,2,0.5,shared-cores
'=cmd\\x1b[2J,1,10,,1,1,0.5,crash"
like "the table says what is not counted" "$(mpit-log summary --site "$MPIT_SITE_DIR")" 'ocean +2 +2 +150 +70.0 +50% +shared-cores.*unknown size: 1'
fails "a value cannot be asked for" 2 'no values' mpit-log summary --site "$MPIT_SITE_DIR" -s btl=tcp

made_up negative $bob x -5 && made_up nan $bob x nan && made_up share $bob x 1 'finding a - 1 1 7' && made_up twice $bob x 1
(cd "$MPIT_SITE_DIR" && head -c 90 a >cut-short && truncate -s 1G huge && ln -s a link && ln twice again && mkfifo pipe && mkdir folder)
run mpit-log summary --site "$MPIT_SITE_DIR" --json
like "bad files are skipped and counted" "$status $(jq '[.[].jobs] | add' <<<"$out") $err" \
    '^0 3 .*skipped 10 files .*: 6 malformed, 1 too large, 3 linked$'

home=$MPIT_HOME
leaves_job_alone() {
    run job_of $alice MPIT_HOME="$home" MPIT_SITE_DIR="$2" count
    is "$1 leaves the job alone" "$status $out$err" '0 count done'
    ok "and no process behind" await daemons_gone
}
leaves_job_alone "a missing folder" "$scratch/none"
if use_small_home; then
    fill_home
    leaves_job_alone "a full folder" "$MPIT_HOME"
    is "nor a part of a file" "$(ls -A "$MPIT_HOME")" filler
fi
if [ -z "$sanitized" ] && use_hung_home; then
    stall_home
    leaves_job_alone "a stalled folder" "$MPIT_HOME"
    ok "while it was still stalled" resume_home
fi

# The bound on a user's logs.
MPIT_HOME=$scratch/bounded
unset MPIT_SITE_DIR
logs() { find "$MPIT_HOME/jobs" -name '*.db' -printf '%f\n' | sort | cut -c 1-4 | paste -sd ' '; }
logs_are() { [ "$(logs)" = "$1" ]; }
shimmed 2 script count >/dev/null
first=$(echo "$MPIT_HOME"/jobs/*.db) now=$(date -u +%Y)
for year in 2001 2002 2003 2004; do cp "$first" "$MPIT_HOME/jobs/${year}0101T000000.000Z-00000000$year.db"; done
touch -d '100 days ago' "$MPIT_HOME"/jobs/2002*
sqlite3 "$MPIT_HOME"/jobs/2001*.db "UPDATE jobs SET state = 'running'"
MPIT_LOGS_MAX_SIZE=500 shimmed 2 script count >/dev/null
like "a bound with no unit is noted" "$(mpit-log show last)" "MPIT_LOGS_MAX_SIZE is '500'"
like "also by mpit-doctor, as is a missing folder" "$(MPIT_LOGS_MAX_AGE=soon MPIT_SITE_DIR=none mpit-doctor --mpi "$mpi" 2>&1)" \
    "jobs will leave no summary.*MPIT_LOGS_MAX_AGE is 'soon'"
is "and removes nothing" "$(logs)" "2001 2002 2003 2004 $now $now"
MPIT_LOGS_MAX_AGE=90d shimmed 2 script count >/dev/null
ok "by age" await logs_are "2001 2003 2004 $now $now $now"
MPIT_LOGS_MAX_SIZE=1k shimmed 2 script count >/dev/null
ok "by size, but not the log of a job that may be running" await logs_are "2001 $now"
done_testing
