#!/usr/bin/env bash
# mpit-top, as JSON and on a real terminal.
. t/lib/harness.sh
use_library openmpi || done_testing

terminal() { tmux -S "$scratch/tmux" -f /dev/null "$@"; }
shows() { terminal capture-pane -p | tr '\n' '~' | grep -Eq "$1"; }
trap 'terminal kill-server 2>/dev/null; clean_up' EXIT

terminal new-session -d -x 80 -y 24 "stty -g >'$scratch/before'; mpit-top -i 0.1; echo status \$?; stty -g >'$scratch/after'; read -r _"
ok "with no job it waits" await shows 'Waiting for a job'

start_pulse 2
ok "it finds the job, with its ranks and calls" await shows "job $job +running.*RANK.*~ +0 .*~ +1 .*MPI_Allreduce"
mpit-set coll_tuned_bcast_algorithm=3 --comm rows >/dev/null
ok "it shows the settings in force" await shows 'coll_tuned_bcast_algorithm +pipeline \(3\) +rows +ignore \(0\)'
terminal resize-window -x 60 -y 8
terminal send-keys G
ok "it follows the terminal's size, and scrolls" await shows 'rows +0-1[^~]*~ q quit'
terminal resize-window -x 80 -y 24

json=$(mpit-top --once --json)
is "JSON: the job and its ranks" "$(jq -r '"\(.job.id) \(.ranks | map(.rank)) \(.ranks[0].host)"' <<<"$json")" "$job [0,1] $(uname -n)"
is "JSON: the calls" "$(jq '.calls.MPI_Bcast | .count > 0 and .bytes / 4096 - .count < 3' <<<"$json")" true
is "JSON: the settings" "$(jq -r '.settings[] | "\(.name) \(.value)"' <<<"$json")" "coll_tuned_bcast_algorithm 3"
is "JSON: a line for each interval" "$(mpit-top --json -i 0.05 | head -n 2 | jq -r .job.id | paste -sd ' ')" "$job $job"
like "off a terminal it prints one frame" "$(mpit-top)" "^job $job .*COMMUNICATOR"
stop_job
ok "it says when the job has ended" await shows "job $job +finished"
terminal send-keys q
ok "q quits" await shows 'status 0'
ok "and the terminal is as it was" await cmp -s "$scratch/before" "$scratch/after"

start_job 2 script stuck
sampled() { mpit-top --once --json | jq -e '.ranks[0] | .call == "MPI_Recv" and .mpi_seconds > 0.5' >/dev/null; }
ok "a blocked rank's call is seen" await sampled
json=$(mpit-top --once --json)
is "with its communicator, peer and tag" "$(jq -r '.ranks[0] | "\(.comm) \(.peer) \(.tag) \(.mpi_share > 0.9)"' <<<"$json")" "world 1 42 true"
is "a rank outside MPI has no call" "$(jq -r '.ranks[1] | "\(.call) \(.mpi_share == 0)"' <<<"$json")" "null true"

first=("$job" "$job_pid" "$job_dir")
start_pulse 2
terminal new-window mpit-top
ok "with several jobs it offers a choice" await shows "Several jobs.*> +$job.*${first[0]}"
terminal send-keys j Enter
ok "and opens the one chosen" await shows "job ${first[0]}.*MPI_Recv on world, peer 1"
stop_job
job_pid=${first[1]} job_dir=${first[2]}
stop_job
done_testing
