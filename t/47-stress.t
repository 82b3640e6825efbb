#!/usr/bin/env bash
# Competing commands change a job at full call rate while they, the daemon and ranks are stopped
# and killed. Afterwards the log must tell exactly what the ranks' witnesses saw, call for call.
# STRESS_CHANGES=10000 is the full test; STRESS_SEED and STRESS_LIBRARIES choose another. After a library,
# :multiple has the job ask for MPI_THREAD_MULTIPLE.
. t/lib/harness.sh
changes=${STRESS_CHANGES:-${MPIT_TEST_LONG:+600}} seed=${STRESS_SEED:-1} clients=4
changes=${changes:-120}
job_limit=$((120 + changes))

log() { sqlite3 -separator ' ' "$MPIT_HOME"/jobs/*"$job".db "$1"; }
pause() { read -r -t "$(printf '0.%03d' "$1")" -u "$silence"; } # milliseconds
mkfifo "$scratch/silence"
exec {silence}<>"$scratch/silence"

client() { # NUMBER: goes on until it has been told of its share of changes
    local made=0 scope pid outcome
    RANDOM=$((seed * 100 + $1))
    while ((made * clients < changes)) && kill -0 "$job_pid"; do
        scope=(--comm world)
        case $((RANDOM % 4)) in 0) scope=(--comm rows) ;; 1) scope=() ;; esac
        mpit-set "$variable=${values[RANDOM % ${#values[@]}]}" "${scope[@]}" --job "$job" --json \
            --timeout "$((RANDOM % 16 ? 5 : 0)).01" >"$job_dir/reply.$1" &
        pid=$!
        case $((RANDOM % 20)) in
        0) pause $((RANDOM % 20)); kill -KILL $pid && echo client KILL >>"$job_dir/faults" ;;
        1) pause $((RANDOM % 20)); freeze client $pid $((RANDOM % 50)) ;;
        esac
        wait $pid
        outcome=$?
        ((outcome == 0)) && made=$((made + 1)) && echo "$(<"$job_dir/reply.$1")" >>"$job_dir/told.$1"
    done
}

freeze() { # WHAT PID MILLISECONDS
    kill -STOP "$2" && echo "$1 STOP" >>"$job_dir/faults"
    pause "$3"
    kill -CONT "$2"
}

# A rank is stopped for longer than the others will wait for its vote.
weather() {
    RANDOM=$seed
    until [ -e "$job_dir/calm" ]; do
        case $((RANDOM % 8)) in
        0 | 1 | 2) kill -KILL "$(pgrep -P "$supervisor")" && echo worker KILL >>"$job_dir/faults" ;;
        3 | 4) freeze worker "$(pgrep -P "$supervisor")" $((RANDOM % 100)) ;;
        5) freeze supervisor "$supervisor" $((RANDOM % 100)) ;;
        *) freeze rank "${ranks[RANDOM % 4]}" $((RANDOM % 400)) ;;
        esac
        pause $((200 + RANDOM % 790))
    done
}

# What world's witnesses must have seen, by the log. They watch its odd calls.
logged_history() {
    log "SELECT call | 1, value FROM landings JOIN settings USING (change) WHERE comm = 'world' ORDER BY change" |
        awk 'NR == FNR { looks[$1] = $2; next } { at[$1] = looks[$2] } END { for (call in at) print call, at[call] }' \
            "$job_dir/looks" - | sort -n | uniq -f 1
}

shows_call() { (($(mpit-top --once --json --job "$job" | jq '.comms[] | select(.id == "world").collectives') > $1 + 4)); }
settled() { [ "$(log "SELECT count(*) FROM changes WHERE outcome = 'unknown'")" = 0 ]; }

for each in ${STRESS_LIBRARIES:-openmpi mpich:multiple}; do
    use_library "${each%:*}" || continue
    collective=bcast variable=coll_tuned_bcast_algorithm values=(3 5 6)
    [ "$family" = openmpi ] || collective=allreduce variable=MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM values=(3 2)
    start_job 4 nonstop $collective "${each#*:}"
    await test -s "$job_dir/seen.rows"
    for value in "${values[@]}"; do # before the faults, learn what each value looks like
        await shows_call "$(mpit-set "$variable=$value" --comm world --job "$job" --json | jq .call)"
        echo "$value $(tail -n 1 "$job_dir/seen.world" | cut -d ' ' -f 2)" >>"$job_dir/looks"
    done
    is "the witnesses tell the values apart" "$(cut -d ' ' -f 2 "$job_dir/looks" | sort -u | wc -l)" ${#values[@]}
    mapfile -t ranks < <(mpit-top --once --json --job "$job" | jq '.ranks[].pid')
    supervisor=$(ps -o ppid= -p "$(daemon_pids | paste -sd ,)" | tr -d ' ' | grep -xFf <(daemon_pids))

    began=$SECONDS askers=()
    weather 2>/dev/null &
    weather=$!
    for ((i = 0; i < clients; i++)); do
        client $i 2>/dev/null &
        askers+=($!)
    done
    wait "${askers[@]}"
    touch "$job_dir/calm"
    wait $weather
    ok "the job has not hung" mpit-set "$variable=${values[0]}" --comm world --job "$job" --timeout 30
    ok "every outcome is settled" await settled
    await shows_call "$(log "SELECT max(call) FROM landings WHERE comm = 'world'")"
    stop_job

    cat "$job_dir"/told.* | jq -r .id | sort >"$job_dir/told"
    ok "at least $changes changes were acknowledged" test "$(sort -u "$job_dir/told" | wc -l)" -ge "$changes"
    is "and the log has each as applied" "$(log "SELECT id FROM changes WHERE outcome = 'applied'" | sort | comm -13 - "$job_dir/told")" ''
    logged_history | tail -n +2 >"$job_dir/logged"
    ok "world changed when and as the log says, on all ranks, and at no other time" \
        diff "$job_dir/logged" <(awk -v from="$(log "SELECT min(call) | 1 FROM landings")" '$1 > from' "$job_dir/seen.world")
    ok "the ranks of rows never differed either" test "$(cut -d ' ' -f 2 "$job_dir/seen.rows" | sort -u | wc -l)" -le $((${#values[@]} + 1))
    echo "# $library: $((SECONDS - began)) s; $(wc -l <"$job_dir/told") acknowledged; $(wc -l <"$job_dir/logged") switches witnessed on world"
    echo "# logged: $(log 'SELECT count(*), outcome FROM changes GROUP BY outcome' | paste -sd ,)"
    echo "# signals: $(sort "$job_dir/faults" | uniq -c | tr -s ' ' | paste -sd ,)"
done
done_testing
