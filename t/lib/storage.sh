# shellcheck shell=bash disable=SC2154 # harness.sh sets scratch
# Homes that stall or fill up. They are mounts, so the script must have its own mount namespace.
# Each of use_frozen_home, use_hung_home and use_small_home sets MPIT_HOME.

stall_kind='' server_pid='' watchdog_pid='' stopped_pids=() mounts=()

new_home() {
    MPIT_HOME=$scratch/home${#mounts[@]}
    mkdir "$MPIT_HOME"
    stall_kind=$1
}

# A file system that takes no writes while it is stalled.
use_frozen_home() {
    new_home frozen
    truncate -s 32M "$MPIT_HOME.img" && mkfs.ext4 -q "$MPIT_HOME.img" &&
        mount -o loop "$MPIT_HOME.img" "$MPIT_HOME" && mounts+=("$MPIT_HOME")
}

# One that answers nothing at all, like NFS when its server has gone.
use_hung_home() {
    new_home hung
    [ -w /dev/fuse ] && mkdir "$MPIT_HOME.files" || return 1
    bindfs -f -o attr_timeout=0,entry_timeout=0 "$MPIT_HOME.files" "$MPIT_HOME" &
    server_pid=$!
    await is_mounted_or_refused && mountpoint -q "$MPIT_HOME" && mounts+=("$MPIT_HOME")
}

is_mounted_or_refused() { mountpoint -q "$MPIT_HOME" || ! kill -0 "$server_pid" 2>/dev/null; }

use_small_home() {
    new_home ''
    mount -t tmpfs -o size=2m tmpfs "$MPIT_HOME" && mounts+=("$MPIT_HOME")
}

fill_home() { cat /dev/zero >"$MPIT_HOME/filler" 2>/dev/null; }

release_home() {
    case $stall_kind in
    frozen) fsfreeze --unfreeze "$MPIT_HOME" 2>/dev/null ;;
    hung) kill -CONT "$server_pid" ;;
    esac
}

# The watchdog releases the home even if this script is killed, or is itself held up by the home.
stall_home() {
    (
        trap '' INT HUP
        for ((i = 0; i < 200; i++)); do sleep 0.2; done
        release_home
    ) >/dev/null 2>&1 &
    watchdog_pid=$!
    case $stall_kind in
    frozen) mountpoint -q "$MPIT_HOME" && fsfreeze --freeze "$MPIT_HOME" ;;
    hung) kill -STOP "$server_pid" ;;
    esac
}

# Fails if the watchdog came first, and so the home was not stalled all the time.
resume_home() {
    local watchdog=$watchdog_pid
    watchdog_pid=
    release_home
    kill -KILL "$watchdog" && { wait "$watchdog" || true; } 2>/dev/null
}

stop_daemon() {
    local pids
    mapfile -t pids < <(daemon_pids)
    stopped_pids+=("${pids[@]}")
    kill -STOP "${pids[@]}"
}

resume_daemons() {
    ((${#stopped_pids[@]} == 0)) || kill -CONT "${stopped_pids[@]}"
    stopped_pids=()
}

clean_up_storage() {
    [ -z "$watchdog_pid" ] || resume_home
    resume_daemons
    ((${#mounts[@]} == 0)) || umount -l "${mounts[@]}"
    [ -z "$server_pid" ] || kill "$server_pid" 2>/dev/null
    clean_up
}
trap clean_up_storage EXIT
