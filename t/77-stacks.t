#!/usr/bin/env bash
# Merged stacks: when asked for, when they are denied, and saved before a job is killed.
. t/lib/terminal.sh
. t/lib/trouble.sh
[ "$(uname -m)" = x86_64 ] || skip_all "stacks are unwound only on x86-64"
[ "$(id -u)" = 0 ] || (($(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || echo 0) < 2)) ||
    skip_all "this host forbids ptrace"
export MPIT_PTRACE=1
confined=$shim:$build/t/fixtures/confined.so
main=$(at hang main)
spinning="^1: $(at hang spin) < $main;0,2: MPI_Allreduce < $(at hang spin-others) < $main\$"

if use_library mpich; then
    MPIT_STUCK_AFTER=3 start_job 3 hang-O0 spin
    ok "the odd rank comes first, and each stack has its lines" await stacks_match "$spinning"
    like "as text" "$(mpit-top --stacks)" \
        "rank 1 +converge\(\) at $(at hang spin)"$'\n'" +from main\(\) at $main"$'\n'"ranks 0,2 +MPI_Allreduce, from converge"
    open_window "mpit-top -j $job"
    await shows "job $job"
    press 3 Enter
    comes "Enter in the Waits view shows them" "rank 1 +converge\(\) at $(at hang spin).*ranks 0,2 +MPI_Allreduce"
    press q
    await logs 'SELECT count(*) > 3 FROM frames WHERE line' 1
    kill_everything
    ok "SIGKILL loses none of them" stacks_match "$spinning"
    like "nor the diagnosis" "$(reported "$worst")" "^rank-behind 1: .*converge\(\) at $(at hang spin)"
    is "the report has them" "$(reported . | stack_lines)" "$(stacks_now)"
    is "and says that the job was killed" "$(reported '"\(.job.state) \(.findings[1].kind)"')" "lost killed"

    start_job 3 hang-O0 fin-one
    ok "a rank that sleeps is unwound from its stack pointer" \
        await stacks_match "^1: hang.c:[0-9]+ < $(at hang fin-one) < $main;0,2: MPI_Finalize < $(at hang finalize)\$"
    stop_job
    like "a job that ended well has none" "$(mpit-top --stacks --job "$job")" 'has no stacks'

    CONFINED=ptrace shim=$confined start_job 3 hang-fortran spin
    ok "without ptrace, Fortran's calls have their lines" \
        await stacks_match "^1: ;0,2: MPI_Allreduce < $(at hang-fortran spin-others) < hang.F90"
    like "and the rest says what would allow more" "$(mpit-top --stacks | xargs -d '\n' | tr -s ' ')" \
        "rank 1 somewhere after its last MPI call, in [^ ]+ at $(at hang-fortran last-call) \(ptrace is denied.*allow"
    kill_everything
fi

use_library openmpi || done_testing
CONFINED=memory shim=$confined start_job 3 hang cycle
ok "with no access to a rank's memory, its call still has its line" await stacks_match "^0-2: MPI_Recv < $(at hang cycle)\$"
like "and a note" "$(mpit-top --stacks --json | jq -r '.stacks[0].note')" 'allow'
kill_everything

launcher=("${launcher[@]::4}" mpit-run --stuck-after 3 -- "${launcher[@]:4}")
start_job 3 hang late
await grep -q mpit-report "$job_dir/err"
like "mpit-run says who holds the job up" "$(xargs -d '\n' <"$job_dir/err" | sed 's/ mpit-run: */ /g')" \
    "^mpit-run: job $job has made no progress for .*Rank 1 .*await_file"
touch "$job_dir/go"
ok "what was saved is withdrawn when the job moves on" \
    await logs 'SELECT count(*) FROM frames UNION ALL SELECT count(*) FROM waits UNION ALL SELECT count(stuck_seconds) FROM jobs' $'0\n0\n0'
ok "and mpit-run says so" await grep -q 'has moved on' "$job_dir/err"
: >"$job_dir/err"
stop_job
is "nothing of it is on stdout, or left in the report" "$(cat "$job_dir/out")$(reported '[.stacks[], (.findings[].kind | select(test("behind|stuck")))] | length')" 0
fails "a limit must be a number" 2 'end-stuck' mpit-run --end-stuck soon -- true

use_library openmpi
start_job 2 disturbed
takes=${TAKES:-$([ -n "${MPIT_TEST_LONG:-}" ] && echo 100 || echo 20)}
for ((i = 0; i < takes; i++)); do mpit-top --stacks --json --job "$job"; done >"$scratch/takes"
is "stacks of a running job are read every time" "$(jq '.stacks | length > 0' "$scratch/takes" | grep -c true)" "$takes"
stop_job

[ -n "${MPIT_TEST_LONG:-}" ] || done_testing
use_library mpich || done_testing
run "${launcher[@]::4}" mpit-run --end-stuck 3 -- "${launcher[@]:4}" -n 3 "$programs/hang" "$scratch" spin
job=$(newest_job)
await reports .job.ending ended-stuck
like "--end-stuck ends a stuck job, and the log says why" "$status $(reported "$worst")" "^[1-9][0-9]* rank-behind 1: .*$(at hang spin)"
done_testing
