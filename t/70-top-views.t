#!/usr/bin/env bash
# mpit-top on a terminal: its views, an edit, a finished job, and a replay onto a running one.
. t/lib/terminal.sh
use_library openmpi || done_testing

open_window "mpit-top -i 0.1"
comes "with no job it waits" 'Waiting for a job'
start_pulse 2
comes "it finds the job, with its ranks and calls" "job $job +running.*In MPI.*RANK.*~ +0 .*~ +1 .*MPI_Allreduce"
press 2
comes "ranks have their processor time and memory" '~ +0 .* [0-9]+% +[0-9.]+ MiB .*rank 0: process [0-9]+.*MPI_Bcast'
press r
comes "and can be turned round" '~ +1 [^~]*~ +0 '
click 28 2
comes "a click opens a view" 'FUNCTION.*message size'
press / b c a s t Enter
comes "a function has its message sizes" 'MPI_Bcast:.*4.0 KiB to 16.0 KiB [^~]*100%'

press 6 /
press -l 'tuned bcast_algorithm'
comes "variables are searched as one types" '── coll_tuned_bcast_algorithm ─.*new-comm'
press Enter Enter
comes "an edit offers the legal values" 'Which value.*ignore \(0\) +job-wide now.*pipeline \(3\)'
press j j j Enter
comes "and the communicators" 'On which communicator.*job-wide.*world.*rows'
press G Enter
comes "and asks first" 'ignore \(0\) -> pipeline \(3\).*tried on "rows".*Go ahead'
before=$(seen rows bcast)
press Enter
let_it_run
is "nothing changes without a yes" "$(seen rows bcast) $(mpit-top --once --json | jq -c .settings)" "$before []"
press y
comes "the verdict is shown" "$(wrapped 'in force on "rows", on 2 of 2 ranks, from collective call [0-9]+')"
ok "and the witness confirms it" await all_see rows bcast '.*pipeline'
is "on that communicator alone" "$(seen world bcast)" "$before"
press u
comes "undo asks too" 'pipeline \(3\) -> ignore \(0\).*Go ahead'
press y
ok "and the witness sees it taken back" await sees rows bcast "$before"
await shows 'in force on "rows"'

press Enter / C-u
press -l btl_self_eager_limit
press Enter Enter
press -l 'lots'
press Enter
comes "a bad value is refused where it is typed" "New value: lots.*'lots'"
press C-u 1 6 k Enter Enter
comes "a launch setting is not claimed" "$(wrapped 'nothing was changed.*mpit-replay')"
press Enter

mpit-set coll_tuned_bcast_algorithm=3 --comm rows >/dev/null
press / C-u
press -l 'coll_tuned_bcast_algorithm'
comes "a changed value is marked" '\* coll_tuned_bcast_algorithm +pipeline \(3\)'
press Enter 5 G
comes "a communicator has its settings" '── rows ─.*coll_tuned_bcast_algorithm +pipeline \(3\) +rows'
press 7
comes "performance variables are read" 'PERFORMANCE VARIABLE.*pml_ob1_unexpected_msgq_length +world +[0-9]'
press 8
comes "the timeline has the changes, with the pace before and after" \
    '┊.*coll_tuned_bcast_algorithm=.* [0-9.]+k? › [0-9.]+k?~.*undo of 1'
press p
comes "a paused frame tells its age" 'paused: .* old'
press p 1
terminal resize-window -x 50 -y 10
comes "it follows the terminal's size" '^([^~]*~){9}q quit[^~]*~$'
terminal resize-window -x 80 -y 24
stop_job
comes "it says when the job has ended" "job $job +finished.*Finished: at"
press q
comes "q quits, and leaves the terminal as it was" 'status 0~modes kept'

past=$job
open_window "mpit-top --job $past"
comes "a finished job opens from its log" "job $past +finished.*pipeline \(3\).*MPI_Allreduce"
press '{' '{' '{'
comes "at its start no setting was in force" '^[^~]* at [0-9.]+ m?s~.*Imbalance[^~]*~~(FUNCTION|~)'
press Escape
await shows 'pipeline'
press 6
await shows 'EFFECT'
press Enter
comes "and it cannot be edited" 'this job is not running'
start_pulse 2
press R
comes "its settings are previewed for a replay" "pipeline \(3\) +rows.*mpit-replay $past.*Onto which job.*$job"
press Enter
comes "which asks first" "Replay onto job $job.*Go ahead"
press y
ok "and reaches the running job" await all_see rows bcast '.*pipeline'
stop_job
done_testing
