#!/usr/bin/env bash
# Only some ranks have the shim: the job runs on with right sums, and is marked partial.
. t/lib/steps.sh

# mixed DIR with|without...: one rank of pulse, which checks every element, for each word.
mixed() {
    local word line=()
    for word in "${@:2}"; do
        line+=(: -n 1 env "LD_PRELOAD=$([ "$word" = without ] || echo "$shim")" "$programs/pulse" "$1")
    done
    "${launcher[@]}" "${line[@]:1}" </dev/null
}

newest() { mpit-log list --json -n "$1" | jq -r 'map("\(.state) \(.ranks_seen)/\(.ranks)") | join(", ")'; }
running() { [[ $(newest 1) = running* ]]; }

for each in "${libraries[@]}"; do
    use_library "$each" || continue
    run mixed "$(stopped_dir)" with without
    like "the last rank lacks it: one warning, that names the fix" "$status $out $err" \
        $'^0 1 steps mpit: only 1 of 2 ranks[^\n]*mpit-run[^\n]*$'
    is "the log says so" "$(newest 1)" "finished 1/2"

    dir=$(mktemp -d -p "$scratch")
    mixed "$dir" without with with >"$dir/out" 2>"$dir/err" &
    job_pid=$!
    ok "rank 0 lacks it: the others are watched" await running
    job=last refuses 'lack the shim'
    touch "$dir/stop"
    wait "$job_pid"
    like "the job ends well" "$? $(cat "$dir/err") $(newest 1)" $'^0 mpit: only 2 of 3 ranks[^\n]* finished 2/3$'
    job_pid=
done

context=
if ! why=$(timeout 30 t/lib/hosts true 2>&1); then
    skip "two hosts" "cannot make namespaces here: ${why%%$'\n'*}"
    done_testing
fi

if use_library openmpi; then
    across=(t/lib/hosts "${launcher[@]}" -H 'node1,node2' -n 2)
    run "${across[@]::1}" env LD_PRELOAD="$shim" "${across[@]:1}" "$programs/pulse" "$(stopped_dir)"
    like "LD_PRELOAD does not reach the second host" "$status $out $err $(newest 1)" \
        $'^0 1 steps mpit: only 1 of 2 ranks[^\n]* finished 1/2$'
    run "${across[@]}" -x LD_PRELOAD="$shim" -x MPIT_HOME "$programs/pulse" "$(stopped_dir)"
    is "with -x it does" "$status $out $err $(newest 1)" "0 1 steps  finished 2/2"
fi
# Not MPICH 4.0, whose MPI_Finalize can hang across hosts with no shim at all.
if use_library mpich5; then
    run t/lib/hosts "${launcher[@]}" -hosts node1,node2 -n 1 "$programs/pulse" "$(stopped_dir)" : \
        -n 1 env LD_PRELOAD="$shim" "$programs/pulse" "$(stopped_dir)"
    like "only the second host has it" "$status $out $err $(newest 1)" \
        $'^0 1 steps mpit: only 1 of 2 ranks[^\n]* finished 1/2$'
fi
done_testing
