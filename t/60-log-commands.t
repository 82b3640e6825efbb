#!/usr/bin/env bash
# mpit-log on real jobs: the filters, show's settings and timeline, diff, export and prune.
. t/lib/harness.sh

use_library openmpi || done_testing
variable=coll_tuned_bcast_algorithm
listed() { mpit-log list --json "$@" | jq -r 'map(.id) | join(" ")'; }
newest() { listed -n 1; }
shown() { mpit-log show "$1" --json "${@:3}" | jq -r "$2"; }
log_of() { echo "$MPIT_HOME"/jobs/*"$1".db; }
has_sampled() { [ "$(shown "$job" '[.calls[].seconds] | max > 0.6')" = true ]; }
is_timed() { [ "$(shown "$job" '[.changes[0].calls[].after.per_call | numbers] | length > 0')" = true ]; }

mkdir -p "$scratch/user/.openmpi"
echo 'btl_self_max_send_size = 65536' >"$scratch/user/.openmpi/mca-params.conf"
HOME=$scratch/user MPIT_SET="$variable=binomial" OMPI_MCA_btl_self_eager_limit=2048 \
    OMPI_MCA_btl_self_eagre_limit=1 shimmed 2 script count >/dev/null
given=$(newest)
text=$(mpit-log show "$given")
like "show has a setting of mpit's" "$text" "$variable +binomial \(6\) +[^ ]+( \(0\))? +mpit"
like "one from the environment" "$text" 'btl_self_eager_limit +2048 +[^ ]+ +environment'
like "one from a file" "$text" "btl_self_max_send_size +65536 +[^ ]+ +file $scratch/user/.openmpi/mca-params.conf"
like "and a misspelt one" "$text" 'btl_self_eagre_limit sets no variable; did you mean'
unlike "but not the launcher's own" "$text" 'orte_|ess_'
is "so has its JSON" "$(shown "$given" '.launch_settings[] | select(.name == "btl_self_eager_limit") | "\(.value) \(.source)"')" "2048 environment"

start_pulse 2 fast
await has_sampled
mpit-set "$variable=pipeline" --comm world >/dev/null
run mpit-set "$variable=chain" --comm nowhere
ok "a running job's change gets a time per call" await is_timed
is "a refused one gets none" "$(shown "$job" '.changes[1] | "\(.outcome) \(.calls)"')" "refused {}"
is "filters see a running job" "$(listed --state running --setting "$variable=pipeline")" "$job"
like "so does diff" "$(mpit-log diff "$given" "$job")" "$variable +world +not changed +pipeline \(3\)"
like "prune leaves it" "$(mpit-log prune --program pulse)" "kept $job: it is running.removed 0 logs"
stop_job
changed=$job

# Each rank has entered one broadcast for every two collectives of world, and as many on rows.
call=$(shown "$changed" '.changes[0].call') steps=$(cut -d ' ' -f 1 "$job_dir/out")
read -r before after < <(shown "$changed" '.changes[0].calls.MPI_Bcast | "\(.before.count) \(.after.count)"')
ok "the calls before it all came before its collective" test "$before" -gt 0 -a "$before" -le $((2 * call + 4))
ok "and those after it, after" test "$after" -gt 0 -a "$after" -le $((4 * steps - 2 * call + 8))
is "their time fits into the time that passed" \
    "$(shown "$changed" '.changes[0] | ([.calls[].after | (.per_call // 0) * .count] | add) <= 2 * .seconds_after + 0.2')" true
like "the timeline tells it" "$(mpit-log show "$changed")" 'time per MPI_Bcast: [^,]+ before, [^,]+ after'
is "the last periodic sample has the totals" \
    "$(shown "$changed" '[.call_samples[] | select(.name == "MPI_Bcast")] | last.count' --samples)" $((4 * steps))

run shimmed 2 script abort
aborted=$(newest)
is "--program, by a file's name" "$(listed --program script)" "$aborted $given"
is "or a pattern" "$(listed -p 'pul*')" "$changed"
is "--state" "$(listed --state aborted,lost)" "$aborted"
is "--setting, at launch or later" "$(listed -s "$variable")" "$changed $given"
is "by a value's number" "$(listed -s "$variable=6")" "$given"
is "in any spelling" "$(listed -s OMPI_MCA_btl_self_eager_limit=2k)" "$given"
is "but not a refused one" "$(listed -s "$variable=chain")" ""
is "nor the launcher's" "$(listed -s 'orte_*')" ""
is "filters add up" "$(listed -s "$variable" --state finished -p script --since 1h)" "$given"
is "--limit counts what matches" "$(listed --state finished -n 1)" "$changed"
cp t/logs/version-1.db "$MPIT_HOME/jobs/20250301T120000.000Z-0123456789ab.db"
is "--before a date" "$(listed --before 2025-03-03)" 0123456789ab
is "--since one" "$(listed --since '2025-03-03 10:00')" "$aborted $changed $given"
is "both, to the second" "$(TZ=UTC listed --since 2025-03-01T12:00:00 --before 2025-03-01T12:00:01)" 0123456789ab
is "no match is said" "$(mpit-log -p nothing)" "None of the 4 jobs matches."
fails "a date that is none" 2 "since takes a date.*2025-02-30" mpit-log --since 2025-02-30
fails "a state that is none" 2 "no state 'done'" mpit-log --state finished,done
fails "an option of another action" 2 'show has no option --keep' mpit-log show --keep 1
fails "diff with one job" 2 'diff needs 2 jobs' mpit-log diff last

like "diff has settings with their sources" "$(mpit-log diff "$given" "$changed")" \
    'btl_self_eager_limit +2048 \[environment\] +[0-9]+ \[default\].*note on A: .*eagre'
is "and calls" "$(mpit-log diff "$given" "$changed" --json | jq -c '.calls.MPI_Bcast | [.a.count, .a.low < .a.per_call, .b.count]')" "[4,true,$((4 * steps))]"
is "a job does not differ from itself" \
    "$(mpit-log diff "$changed" "$changed" --json | jq -c '[.settings, .changes, .defaults, .renamed, .only_in_one] | add')" '[]'
like "export" "$(mpit-log export "$changed" --format mca --comm world 2>/dev/null)" "$variable *= *(3|pipeline)"
fails "needs a format" 2 'needs --format' mpit-log export last

if use_library openmpi5; then
    MPIT_SET="$variable=binomial;btl_sm_eager_limit=8k" shimmed 2 script count >/dev/null
    differences=$(mpit-log diff "$given" last --json)
    of() { jq -r --arg name "$2" ".$1[] | select(.name == \$name) | \"\(.b.name) \(.b.value)\"" <<<"$differences"; }
    is "across versions, a rename is followed" "$(of settings btl_vader_eager_limit)" "btl_sm_eager_limit 8192"
    is "a setting that both have is no difference" "$(of settings "$variable")" ""
    like "a new default is one" "$(of defaults btl_vader_segment_size)" '^btl_sm_segment_size [0-9]+$'
    is "a component's version number is not" "$(of defaults coll_tuned_major_version)" ""
    is "what is gone is listed" "$(of only_in_one orte_debug)" "null null"
    is "the other way round is the mirror image" "$(mpit-log diff last "$given" --json | jq -c '[.settings, .defaults, .renamed | map(.b.name // .name) | sort]')" \
        "$(jq -c '[.settings, .defaults, .renamed | map(.a.name // .name) | sort]' <<<"$differences")"
    mpit-log prune -s btl_sm_eager_limit=8k >/dev/null
fi

context=
fails "prune needs a criterion" 2 'which logs to remove' mpit-log prune --dry-run
size=$(stat -c %s t/logs/version-1.db)
is "a dry run says what would go" "$(mpit-log prune --before 30d --dry-run --json | jq -c '[.removed[].id, .bytes]')" "[\"0123456789ab\",$size]"
is "and removes nothing" "$(listed)" "$aborted $changed $given 0123456789ab"
like "a real one" "$(mpit-log prune --before 30d)" 'removed 1 log,'
is "removes just that" "$(listed)" "$aborted $changed $given"
sqlite3 "$(log_of "$given")" "UPDATE jobs SET state = 'running', host = 'elsewhere', updated = strftime('%s')"
sqlite3 "$(log_of "$changed")" "UPDATE jobs SET state = 'running'; UPDATE ranks SET state = 'running', pid = $$"
is "a job on another host, and one that only lost its daemon, are kept" \
    "$(mpit-log prune --keep 1 --state running,lost,aborted --json | jq -c '[.removed[], .kept[].reason]')" \
    '["its ranks are still running","it is running"]'
sqlite3 "$(log_of "$given")" "UPDATE jobs SET updated = updated - 600"
like "a lost one is kept" "$(mpit-log prune --keep 2)" "kept $given: it is lost"
like "unless it is asked for" "$(mpit-log prune --state lost)" "$given +lost.*removed 1 log"
mpit-log prune --keep 0 >/dev/null
is "--keep 0 leaves only what may be running" "$(ls "$MPIT_HOME/jobs")" "$(basename "$(log_of "$changed")")"
done_testing
