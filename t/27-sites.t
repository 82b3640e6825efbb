#!/usr/bin/env bash
# Call sites and peers of real jobs, live and in the log; and a log of format 1, which has neither.
. t/lib/terminal.sh

# at MARK: "places.c:27", the line that has the comment "at: MARK".
at() { grep -HnF "at: $1" t/mpi/places.c t/mpi/places/* | sed -E 's,^[^:]*/([^:]*:[0-9]+):.*,\1,'; }
# sites FILTER: those sites of the JSON in $out, each as "PLACE FUNCTION SYMBOL COUNT BYTES".
sites() {
    jq -r "[.sites[] | select($1)"' | "\(.file // "-" | sub(".*/"; "")):\(.line) \(.function) \(.symbol) \(.count) \(.bytes)"] | sort | join("; ")' <<<"$out"
}
of() { sites ".function == \"MPI_$1\""; }
logged() { out=$(mpit-log show last --json); }
is_waiting() {
    out=$(mpit-top --once --json --job "$job")
    [[ $(of Barrier) = *"$(at late) MPI_Barrier main 3 0"* ]] && jq -e 'all(.ranks[]; .call == null) and all(.sites[]; .symbol)' <<<"$out" >/dev/null
}
has_no_daemon() { [ -z "$(daemon_pids)" ]; }
once=$scratch/once && mkdir "$once" && touch "$once/stop"

check_figures() {
    is "$1: a site has its line, function, calls and bytes" "$(of Send)" "$(at send) MPI_Send exchange 60 120000"
    is "$1: two calls on a line are one row" "$(of Bcast)" "$(at twice) MPI_Bcast main 120 1200"
    is "$1: and so are two copies of inlined code" "$(of Barrier)" "$(at inlined) MPI_Barrier meet 120 0; $(at late) MPI_Barrier main 3 0"
    is "$1: and two threads' calls" "$(of Iprobe)" "$(at threads) MPI_Iprobe probe 6 0"
    is "$1: peers are world's ranks" "$(jq -c '.peers | map([.from, .to, .bytes])' <<<"$out")" '[[0,2,20000],[1,0,40000],[2,1,60000]]'
    ((${#opened[@]} == 0)) || is "$1: C++ and Fortran, in opened libraries" "$(of Allreduce)" \
        "$(at c++) MPI_Allreduce mesh::Grid<int>::reduce(int) 60 240; $(at fortran) MPI_Allreduce halo::swap 60 240"
}

for each in openmpi mpich; do
    use_library "$each" || continue
    opened=("$programs/grid.so" "$programs/halo.so")
    # A copy, which is replaced while it runs.
    cp "$programs/places" "$scratch/places"
    programs=$scratch start_job 3 places 20 "${opened[@]}"
    ok "all ranks come to wait, and every site has a name" await is_waiting
    check_figures live
    rm "$scratch/places" && cp "$programs/pulse" "$scratch/places"
    if [ "$each" = mpich ]; then
        like "the printed frame has sites, and the matrix" "$(mpit-top --once | tr '\n' '~')" "$(at late) +main +MPI_Barrier.*BYTES SENT.*~1 +39.1 KiB +\. +\.~"
        open_window mpit-top
        comes "the dashboard opens" 'Overview'
        press 4
        comes "Calls has the sites" "CALL SITE.*$(at late) +main +MPI_Barrier"
        press Enter / s w a p
        comes "which can be searched" "CALL SITE[^~]*~$(at fortran) +halo::swap +MPI_Allreduce [^~]* 60~~.*t/mpi/places/halo.f90"
        press Enter 5
        comes "Comms has time" 'TIME OF ALL TIME.*~backwards [^~]* [0-9.]+ m?s '
        press P
        comes "and Peers the matrix" '~0 +· +· +19.5 KiB.*~2 +· +58.6 KiB +·'
        press q
    fi
    stop_job
    await has_no_daemon
    logged
    check_figures log
    is "a site that is first used after a rebuild has its name" "$(of Finalize)" "$(at end) MPI_Finalize main 3 0"
    is "the sites add up to the calls" "$(jq -c '.sites | group_by(.function) | map({(.[0].function): map(.count) | add}) | add' <<<"$out")" \
        "$(jq -cS '.calls | map_values(.count)' <<<"$out")"
    like "show has them, with the communicators' time and the peers" "$(mpit-log show last | tr '\n' '~')" \
        "in MPI +[0-9]+%; from [0-9]+% on rank . to .*~$(at c++ | sed 's/\./\\./') +mesh::Grid<>::reduce .*backwards +0-2 [^~]* [0-9.]+ m?s +[0-9]+%~.*~ +2 +1 +58.6 KiB +50%"
done

opened=()
for each in "${all_libraries[@]:2}"; do
    if [ -z "${MPIT_TEST_LONG:-}" ] || ! use_library "$each"; then continue; fi
    run shimmed 3 places "$once" 20
    job=$(mpit-log list --json -n 1 | jq -r '.[0].id')
    await has_no_daemon
    logged
    check_figures log
done

# run_copy COMMAND...: runs a copy of the program, on which the command has worked first.
run_copy() {
    cp "$programs/places" "$scratch/places" && "$@" "$scratch/places"
    programs=$scratch shimmed 1 places "$once" 1
    job=$(mpit-log list --json -n 1 | jq -r '.[0].id')
    await has_no_daemon
    logged
}
if use_library mpich; then
    run_copy strip --strip-debug
    is "without debug information, a site has its symbol" "$(of Send)" '-:null MPI_Send exchange 1 1000'
    offset=$(jq '.sites[] | select(.function == "MPI_Send").offset' <<<"$out")
    like "and an offset for addr2line" "$(addr2line -e "$programs/places" "$(printf %x $((offset - 1)))")" "/$(at send)"
    like "which show gives" "$(mpit-log show last)" "places\+0x$(printf %x "$offset") +exchange +MPI_Send.*build with -g"

    id=$(jq -r '.sites[0].build_id' <<<"$out")
    mkdir -p "$scratch/debug/.build-id/${id::2}"
    objcopy --only-keep-debug "$programs/places" "$scratch/debug/.build-id/${id::2}/${id:2}.debug"
    MPIT_DEBUG_PATH=$scratch/debug run_copy strip
    is "a separate debug file is found by its build id" "$(of Send)" "$(at send) MPI_Send exchange 1 1000"

    reader() { "$build/lib/mpit/symbols" "$1" "$id" 0 -1 "$(printf %x $((offset - 1)))"; }
    cp "$scratch"/debug/.build-id/*/*.debug "$scratch/places.debug"
    is "a stripped program has no name for a static function" "$(reader "$scratch/places")" ''
    objcopy --add-gnu-debuglink="$scratch/places.debug" "$scratch/places"
    like "until it has a link to its debug file" "$(reader "$scratch/places")" $'\texchange\t/.*/places.c$'
    is "another build gives no names" "$(reader "$programs/pulse")" "$programs/pulse is no longer the file that the job ran"
    mkfifo "$scratch/pipe"
    like "nor does a pipe, which is not waited for" "$(reader "$scratch/pipe")" 'no longer the file'

    # A tree whose reader answers only when told to.
    mkdir "$scratch/tree" && cp -r "$build/bin" "$build/lib" "$scratch/tree"
    printf '#!/bin/sh\nuntil [ -e %s ]; do sleep 0.1; done\nexec %s "$@"\n' "$scratch/go" "$build/lib/mpit/symbols" >"$scratch/tree/lib/mpit/symbols"
    shim=$scratch/tree/lib/libmpit-shim.so run shimmed 1 places "$once" 1
    logged
    is "a job ends without names that are slow to come" "$status $err$(jq -r .job.state <<<"$out") $(of Send)" '0 finished -:null MPI_Send null 1 1000'
    like "and its log says so" "$(jq -r '.notes[].text' <<<"$out")" 'names of some call sites had yet to be read'
    touch "$scratch/go"
    job=$(jq -r .job.id <<<"$out")
    await has_no_daemon
    logged
    is "they are added when they do" "$(of Send) $(jq '.notes | map(select(.kind == "sites")) | length' <<<"$out")" "$(at send) MPI_Send exchange 1 1000 0"
fi

context='format 1: '
export MPIT_HOME=$scratch/old
mkdir -p "$MPIT_HOME/jobs"
old=$MPIT_HOME/jobs/20250301T120000.000Z-0123456789ab.db
cp t/logs/version-1.db "$old"
before=$(stat -c %y "$old")
is "what it lacks is null" "$(mpit-log show 0123 --json | jq -c '[.sites, .peers, .comms[0].seconds, .job.format, has("sites")]')" '[null,null,null,null,true]'
is "in mpit-top too" "$(mpit-top --once --json --job 0123 | jq -c '[.sites, .peers, has("peers")]')" '[null,null,true]'
like "show says that it is unknown" "$(mpit-log show 0123 | tr '\n' '~')" '~world [^~]* 688 +- +-~.*Call sites, peers and time by communicator are unknown'
open_window "MPIT_HOME=$MPIT_HOME mpit-top --job 0123"
comes "the dashboard opens it" 'job 0123456789ab'
press P
comes "and says the same" 'Unknown: the release that ran this job did not record this'
press q
like "it is exported" "$(mpit-log export 0123 --format env 2>/dev/null)" 'btl_self_eager_limit=16384'
if use_library openmpi; then
    run mpit-replay 0123 --final -- "${launcher[@]}" -n 2 "$programs/places" "$once" 1
    is "it is replayed" "$status $(mpit-log show last --json | jq -c '[.job.format, (.variables[] | select(.name == "btl_self_eager_limit").value)]')" '0 [2,"16384"]'
    run mpit-log diff 0123 last
    like "and compared with a new log" "$status $err:$out" '^0 :.*0123456789ab'
fi
is "it was never written to" "$(cksum <"$old") $(stat -c %y "$old") $(echo "$old"*)" "$(cksum <t/logs/version-1.db) $before $old"
done_testing
