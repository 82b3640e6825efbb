#!/usr/bin/env bash
# mpit-top off a terminal: JSON, OpenMetrics and the plain frame.
. t/lib/harness.sh
use_library openmpi || done_testing

start_pulse 2
mpit-set coll_tuned_bcast_algorithm=3 --comm rows >/dev/null
json=$(mpit-top --once --json)
is "JSON: the job and its ranks" "$(jq -r '"\(.job.id) \(.ranks | map(.rank)) \(.ranks[0].host)"' <<<"$json")" "$job [0,1] $(uname -n)"
is "JSON: the calls" "$(jq '.calls.MPI_Bcast | .count > 0 and .bytes / 4096 - .count < 3' <<<"$json")" true
is "JSON: the settings" "$(jq -r '.settings[] | "\(.name) \(.value)"' <<<"$json")" "coll_tuned_bcast_algorithm 3"
is "JSON: a line for each interval" "$(mpit-top --json -i 0.05 | head -n 2 | jq -r .job.id | paste -sd ' ')" "$job $job"

frame=$(mpit-top)
like "off a terminal it prints one frame" "$frame" "^job $job .*RANK.*MPI_Allreduce.*COMMUNICATOR.*rows"
like "with the settings in force" "$frame" 'coll_tuned_bcast_algorithm +pipeline \(3\) +rows +ignore \(0\)'
is "in plain ASCII" "$(LC_ALL=C tr -d '\n -~' <<<"$frame")" ""
fails "one format at a time" 2 'not both' mpit-top --json --openmetrics
stop_job

mpit-top --openmetrics --job "$job" >"$scratch/metrics"
like "OpenMetrics: the counts are those of the log" "$(cat "$scratch/metrics")" \
    "mpit_function_calls_total\{mpit_job=\"$job\",function=\"MPI_Bcast\"\} $(mpit-top --json --job "$job" | jq .calls.MPI_Bcast.count)"$'\n'".*# EOF$"
shimmed 2 script count >/dev/null
mpit-top --openmetrics --job last >"$scratch/odd"
like "OpenMetrics: a name is escaped" "$(cat "$scratch/odd")" 'name="ring \\\\x1b\[31m'
if command -v promtool >/dev/null; then
    ok "promtool accepts it" promtool check metrics <"$scratch/metrics"
    ok "and with that name" promtool check metrics <"$scratch/odd"
else
    missing "promtool accepts it" "it is not installed; Debian has it in prometheus"
fi

start_job 2 script stuck
sampled() { mpit-top --once --json | jq -e '.ranks[0] | .call == "MPI_Recv" and .mpi_seconds > 0.5' >/dev/null; }
ok "a blocked rank's call is seen" await sampled
json=$(mpit-top --once --json)
is "with its communicator, peer and tag" "$(jq -r '.ranks[0] | "\(.comm) \(.peer) \(.tag) \(.mpi_share > 0.9)"' <<<"$json")" "world 1 42 true"
is "a rank outside MPI has no call" "$(jq -r '.ranks[1] | "\(.call) \(.mpi_share == 0)"' <<<"$json")" "null true"
is_named() { mpit-top | tr -s ' \n' ' ' | grep -q 'Stuck: Rank 1 has not sent .*rank 1 outside MPI'; }
ok "and is named as the one holding the others up" await is_named
stop_job
done_testing
