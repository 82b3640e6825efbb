#!/usr/bin/env bash
# Whatever goes wrong as the ranks find each other, none is left waiting for one that has moved on.
. t/lib/cluster.sh 2
[ -z "$sanitized" ] || skip_all "failing.so replaces functions that ASan needs in order to start"
once=$scratch/once job_limit=90
mkdir "$once" && touch "$once/stop"
failing="$shim $build/t/fixtures/failing.so"
newest() { mpit-log list --json -n 1 | jq -r '.[0] | "\(.state) \(.ranks_seen)/\(.ranks)"'; }
use_library openmpi || done_testing

# Once rank 0 is inside MPI_Init, rank 1's script runs a job of another MPI, with the same variables.
cat >"$scratch/two-jobs" <<END
#!/bin/bash
if [ "\$OMPI_COMM_WORLD_RANK" = 0 ]; then
    echo \$\$ >$scratch/first
else
    until grep -qs '^Threads:\s*[2-9]' "/proc/\$(cat $scratch/first 2>/dev/null)/status"; do sleep 0.02; done
    $build/t/mpich/pulse $once
fi
exec $programs/pulse $once
END
chmod +x "$scratch/two-jobs"
if [ -x "$build/t/mpich/pulse" ]; then
    run env LD_PRELOAD="$shim" "${launcher[@]}" -n 2 "$scratch/two-jobs"
    is "two jobs with one name both run, and the one that goes unwatched is told" \
        "$status $(xargs <<<"$out") $(grep -c 'two jobs.*unwatched$' <<<"$err") $(wc -l <<<"$err")" '0 1 steps 1 steps 1 1'
    has_one_log() { [ "$(mpit-log list --json | jq -c 'map([.library, .ranks_seen])')" = '[["MPICH",1]]' ]; }
    ok "the serial one is logged by itself" await has_one_log
fi

spread 2 node1 node2
FAILING=verdict LD_PRELOAD=$failing run "${launcher[@]}" -x FAILING -n 4 "$programs/pulse" "$once"
is "hosts agree though the verdict cannot be read" "$status $out $err $(newest)" '0 1 steps  finished 4/4'

# Without this variable the launcher is taken to have no name service, like srun.
by_folder=(-x "MPIT_ROLL_DIR=$scratch/disk/roll" -n 4 env -u OMPI_COMM_WORLD_LOCAL_SIZE "$programs/pulse" "$once")
mkdir "$scratch/disk"
LD_PRELOAD=$shim run "${launcher[@]}" "${by_folder[@]}"
is "hosts meet in a folder, and leave it empty" "$status $out $err $(newest) $(ls "$scratch/disk/roll")" '0 1 steps  finished 4/4 '

[ -n "${MPIT_TEST_LONG:-}" ] || done_testing
truncate -s 8M "$scratch/image"
if mkfs.ext4 -q "$scratch/image" && mount -o loop "$scratch/image" "$scratch/disk"; then
    trap 'fsfreeze --unfreeze "$scratch/disk"; umount -l "$scratch/disk"; clean_up' EXIT
    fsfreeze --freeze "$scratch/disk"
    LD_PRELOAD=$shim "${launcher[@]}" "${by_folder[@]}" >"$scratch/frozen" 2>&1 </dev/null &
    ok "a frozen folder does not stop the job" await grep -q '^1 steps' "$scratch/frozen"
    fsfreeze --unfreeze "$scratch/disk"
    wait $!
    is "which is partial on each host" "$? $(grep -c '^mpit: only 2 of 4' "$scratch/frozen")" '0 2'
    umount -l "$scratch/disk"
    trap clean_up EXIT
else
    skip "a frozen folder" "no file system can be mounted here"
fi

FAILING=lookup FAILING_FILE=$scratch/go LD_PRELOAD=$failing "${launcher[@]}" -x FAILING -x FAILING_FILE \
    -n 4 "$programs/pulse" "$once" >"$scratch/stalled" 2>&1 </dev/null &
both_gave_up() { [ "$(grep -c '^mpit: only 2 of 4' "$scratch/stalled")" = 2 ]; }
await_seconds=80
ok "ranks give up on a rank that stalls in its first lookup" await both_gave_up
touch "$scratch/go"
wait $!
is "and it obeys them when it wakes" "$? $(errors_in "$scratch/stalled" | grep -v '^mpit: only')" '0 1 steps'
done_testing
