#!/usr/bin/env bash
# Another user can neither read nor steer a job, nor pose as one.
. t/lib/harness.sh
[ "$(id -u)" = 0 ] || skip_all "only root can act as a second user"
use_library openmpi || done_testing
as_other_user() { setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }
as_other_user true || skip_all "there is no second user here"
chmod 755 "$scratch"
umask 0

# shellcheck disable=SC2016 # these are Perl's variables
ask='use Socket; $SIG{PIPE} = "IGNORE"; socket S, AF_UNIX, SOCK_STREAM, 0;
    connect S, pack_sockaddr_un "\0" . shift or die "connect: $!";
    syswrite S, pack "L/a", join "\0", @ARGV, "", ""; print length join "", <S>'
# shellcheck disable=SC2016
pose='use Socket; socket S, AF_UNIX, SOCK_STREAM, 0; $| = 1;
    bind S, pack_sockaddr_un "\0" . shift and listen S, 5 or die "bind: $!"; print "$$\n";
    alarm 60; print <C> while accept C, S'

A_SECRET=hunter2-$$ start_pulse 2
socket=$(awk -v id="$job" '$4 == "00010000" && $8 ~ id "$" { print substr($8, 2) }' /proc/net/unix)
ten_seconds=$((0x4024 << 48)) # a double travels as its bits
change=(requests verb=set "timeout=$ten_seconds" '' settings name=coll_tuned_bcast_algorithm value=3)
is "another user's question gets no answer" "$(as_other_user perl -e "$ask" "$socket" requests verb=report parts=1)" 0
is "nor does a change" "$(as_other_user perl -e "$ask" "$socket" "${change[@]}")" 0
let_it_run
unlike "which is not made" "$(seen world bcast)" pipeline
perl -e "$ask" "$socket" "${change[@]}" >/dev/null
ok "the same bytes from the owner make it" await all_see world bcast pipeline

as_other_user perl -e "$pose" "${socket%/*}/ffffffffffff" >"$scratch/heard" &
await test -s "$scratch/heard"
is "a planted socket is not taken for a job" "$(mpit-log list --json | jq -r '.[].id')" "$job"
fails "nor sent a change" 1 "no job's id" mpit-set coll_tuned_bcast_algorithm=1 --job ffff
kill "$(head -n 1 "$scratch/heard")"
is "and has heard nothing" "$(tail -n +2 "$scratch/heard" | wc -c)" 0

fails "the pages cannot be opened" 2 'Permission denied' as_other_user ls "/proc/$(daemon_pids | head -n 1)/fd"
fails "no link can be planted among the logs" 1 'Permission denied' as_other_user ln -s /dev/null "$MPIT_HOME/jobs/x"
stop_job
fails "the log cannot be read" 1 'Permission denied' as_other_user cat "$MPIT_HOME"/jobs/*.db
is "whatever the umask" "$(find "$MPIT_HOME" -perm /077)" ''
is "it does not hold the environment" "$(grep -rlF "hunter2-$$" "$MPIT_HOME")" ''
done_testing
