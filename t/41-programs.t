#!/usr/bin/env bash
# Programs that use more of MPI, and of the process, than most: each runs as it would without us.
. t/lib/steps.sh

keeps_process_state() {
    local words=("$1") sums=5
    [[ $library != openmpi* && $library != mpich ]] || words+=(errors) sums=6
    start_job 2 process-state "${words[@]}"
    switches world ring merged late
    refuses intercommunicator --comm inter
    finish_job
    sums_counted $((sums * steps + 1))
    is "an intercommunicator is one communicator" "$(jq -r '.comms[] | select(.name == "inter") | "\(.size) \(.members)"' <<<"$log")" "2 0-1"
    as_without_shim process-state "${words[@]}"
}

rare_calls() {
    local words=() wanted='File_close File_open File_read_all File_set_view File_write_all Finalize Iallreduce Init Put Recv_init Request_free Send Send_init Startall Wait Waitall Win_allocate Win_fence Win_free'
    [ "$library" = openmpi ] || words+=(persistent) wanted+=' Allreduce_init Start'
    [ "$family" = openmpi ] || words+=(large) wanted+=' Send_c'
    run shimmed 2 calls "$(stopped_dir)" "${words[@]}"
    log=$(mpit-log show last --json)
    is "one-sided, files and persistent calls work" "$status $out" "0 sum 1"
    is "the library's inner calls are not counted" "$(jq -r '.calls | keys[][4:]' <<<"$log" | sort)" "$(tr ' ' '\n' <<<"$wanted" | sort)"
    is "the program's are" "$(counted Put File_write_all Iallreduce Startall Send)" "2 8, 2 8, 2 8, 6 0, 2 $((10 << 30))"
    [ "$family" = openmpi ] || is "a large count" "$(counted Send_c)" "2 $((3 << 32))"
}

# ends_alike NAME STATE PROGRAM [ARGUMENT...]
ends_alike() {
    local wanted
    run bare 1 "${@:3}"
    wanted=$status
    run shimmed 1 "${@:3}"
    is "$1 has the same status" "$status" "$wanted"
    ok "and is logged as $2" await last_job_is "$2"
}

last_job_is() { [[ $(mpit-log list --json -n 1 | jq -r '.[0].state') =~ $1 ]]; }

singleton() {
    run env LD_PRELOAD="$shim" timeout 60 "$programs/languages" "$(stopped_dir)" c only
    log=$(mpit-log show last --json)
    is "a start with no launcher" "$status $out $(jq -r '.job | "\(.state) \(.ranks)"' <<<"$log") $(counted Allreduce)" \
        "0 1 bindings finished 1 1 4096"
}

levels=(funneled serialized single)
for index in "${!libraries[@]}"; do
    use_library "${libraries[index]}" || continue
    keeps_process_state "${levels[index % 3]}"
    rare_calls
    singleton
    ends_alike MPI_Abort 'aborted|lost' script abort
    ends_alike "a program that never finalizes" 'aborted|lost' calls "$(stopped_dir)" unfinished
done
done_testing
