#!/usr/bin/env bash
# Ranks time and count their own calls. How closely is for bench/run; here, no time may go missing.
. t/lib/steps.sh

# timed MODE: runs it, and sets $log.
timed() {
    run shimmed 2 timed "$scratch" "$1"
    log=$(mpit-log show last --json)
}
of_rank_0() { jq -r --arg name "MPI_$1" ".rank_calls[] | select(.rank == 0 and .name == \$name) | $2" <<<"$log"; }
holds() { jq -e "$1" <<<"$log" >/dev/null; }
near() { awk -v got="$1" -v own="$2" 'BEGIN { exit !(got > 0.7 * own && got < 1.05 * own) }'; }
top_holds() { mpit-top --once --json --job "$job" | jq -e "$1" >/dev/null; }
log_holds() { log=$(mpit-log show "$job" --json) && holds "$1"; }

bursts_are_timed() {
    is "instant calls are all counted" "$status $(of_rank_0 Recv .count)" "0 100020"
    ok "and the few long ones among them are timed" near "$(of_rank_0 Recv .seconds)" "$out"
}

for each in "${libraries[@]}"; do
    use_library "$each" || continue
    timed sends
    is "bytes go to the ranks of world, and a failed send has none" \
        "$status $(jq -r '[.peers[] | "\(.from)>\(.to) \(.bytes)"] | sort | join(", ")' <<<"$log")" "0 0>1 4633, 1>0 4633"
    is "nor has it any in its function" "$(counted Isend)" "24 1260"
    [[ $each = openmpi || $each = mpich ]] || continue

    timed bursts
    bursts_are_timed
    # shellcheck disable=SC2016 # jq's own variable
    ok "functions, sizes, communicators and ranks agree on the time" holds '([.ranks[].mpi_seconds] | add) as $all |
        [([.calls[].seconds] | add), ([.call_sizes[].seconds] | add), ([.comms[].seconds] | add) + .calls.MPI_Finalize.seconds] |
        all(. - $all | fabs < 1e-6)'
    ok "each time has its error" holds '[.ranks[].mpi_seconds_error, .calls[].seconds_error, .comms[].seconds_error] | all(. >= 0)'
    ok "MPI_Init is counted, but is no part of the time" holds '.calls.MPI_Init_thread | .count == 2 and .seconds == 0'

    timed threads
    read -r calls bytes <<<"$out"
    is "threads lose no call when their shapes are evicted" \
        "$(counted Sendrecv_replace), $(jq -r '[.sites[] | select(.function == "MPI_Sendrecv_replace").count], [.comms[] | select(.size == 1).bytes], [.peers[].bytes] | add' <<<"$log" | xargs)" \
        "$((2 * calls)) $((4 * bytes)), $((2 * calls)) $((4 * bytes)) $((2 * bytes))"
done

if use_library openmpi; then
    timed nested
    ok "a callback's call is not also timed as the call around it" \
        near "$(jq -n "$(of_rank_0 Barrier .seconds) + $(of_rank_0 Comm_free .seconds)")" "$out"
    ok "a call that was left by longjmp ends at the next" jq -en "$(of_rank_0 Ssend .seconds) < 1"

    start_job 2 timed sized
    await top_holds '.calls.MPI_Bcast.count > 60'
    ok "a change for some sizes on one communicator" mpit-set --job "$job" --timeout 60 coll_tuned_bcast_algorithm=3 --comm world --size 100k:
    ok "has an after while the job runs" await log_holds '.changes[0].calls.MPI_Bcast.after.count > 20'
    finish_job
    ok "its figures are for just those calls" holds '.changes[0].calls.MPI_Bcast | .touched and .comm == "world" and .sizes == "64k:" and
        all(.before, .after; .bytes / .count | . > 120000 and . < 140000)'
    ok "and have intervals" holds '.changes[0].calls.MPI_Bcast | all(.before, .after; .low < .per_call and .per_call < .high)'
    time='[0-9.]+ [num]?s'
    like "the text has them" "$(mpit-log show "$job")" \
        "time per MPI_Bcast: $time \\([^)]+ to $time\\) before, $time \\([^)]+ to $time\\) after, .*calls on world for sizes 64k:"
fi

use_library mpich || done_testing
MPIT_CLOCK=system timed bursts
context="with the system's clock: " bursts_are_timed
sources=/sys/devices/system/clocksource/clocksource0
echo hpet >"$scratch/hpet"
if unshare -rm mount --bind "$scratch/hpet" $sources/current_clocksource 2>/dev/null; then
    # shellcheck disable=SC2016 # the inner shell's
    clock_reads() {
        unshare -rm sh -c 'for each in $2; do mount --bind "$1" "$each"; done; shift 2; exec "$@"' - "$scratch/hpet" "$1" \
            env LD_PRELOAD="$shim $build/t/fixtures/clock-reads.so" "${launcher[@]}" -n 2 "$programs/timed" "$scratch" bursts 2>&1 |
            awk '/^clock reads/ && $3 > most { most = $3 } END { print (most > 100000) }'
    }
    is "a host whose kernel has withdrawn the counter uses that clock" "$(clock_reads "$(echo $sources/{current,available}_clocksource)")" 1
    ! grep -q tsc $sources/current_clocksource || is "and another does not" "$(clock_reads "")" 0
else
    skip "a host without a steady counter" "cannot make namespaces here"
fi

start_job 2 timed blocked
ok "a call that has not returned counts up to now, timed or not" \
    await top_holds '.ranks[0] | .calls > 2000000 and .call == "MPI_Recv" and .call_seconds > 1.5 and .mpi_seconds > 1.5'
finish_job
ok "and keeps that time when it returns" near "$(of_rank_0 Recv .seconds)" "$(cat "$job_dir/out")"

if [ -n "${MPIT_TEST_LONG:-}" ] && command -v aarch64-linux-gnu-gcc >/dev/null; then
    context=
    include=$(awk '$1 == "MPI_INCLUDE_mpich" { print $3 }' "$build/mpi.mk")
    for file in backend/{batches,clock,frames,site-objects,sites,visit} front/exports ../daemon/{look,tallies}; do
        ok "$file.c compiles for aarch64" aarch64-linux-gnu-gcc -std=gnu11 -D_GNU_SOURCE -Wall -Werror -Isrc -Iplugins -I"$build" \
            -isystem "$include" -c "src/mpit/$file.c" -o "$scratch/object"
    done
    ok "and the rest of a rank's sources are accepted" aarch64-linux-gnu-gcc -std=gnu11 -D_GNU_SOURCE -Wall -Werror -Isrc -Iplugins -I"$build" \
        -isystem "$include" -fsyntax-only src/mpit/{backend,front,mpi_t}/*.c
elif [ -n "${MPIT_TEST_LONG:-}" ]; then
    missing "aarch64" "aarch64-linux-gnu-gcc is not installed"
fi
done_testing
