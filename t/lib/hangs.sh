# shellcheck shell=bash
# For tests of t/mpi/hang.c and its Fortran twin.

# at PROGRAM MARK: "hang.c:33", the line of hang or hang-fortran that has the comment "at: MARK".
at() {
    local file=t/mpi/hang.c
    [ "$1" = hang ] || file=t/mpi/languages/hang.F90
    echo "${file##*/}:$(grep -nE "at: $2( |,|$)" "$file" | cut -d: -f1)"
}

# start_hang PROGRAM MODE: in the background, with a home of its own. Several run at once, and their
# ranks spin, so they give way to other work.
# shellcheck disable=SC2154 # harness.sh sets these
start_hang() {
    local own # a new one, since the daemon of an earlier job may still be writing
    own=$(mktemp -d -p "$scratch") && ln -sfn "$own" "$scratch/$2"
    MPIT_HOME=$own/home LD_PRELOAD=$shim "${launcher[@]}" -n 3 nice -n "${niceness:-10}" "$programs/$1" "$scratch/$2" "$2" \
        >"$scratch/$2/out" 2>"$scratch/$2/err" </dev/null &
    hang_pids+=($!)
}

hang_pids=()
end_hangs() {
    ((${#hang_pids[@]})) || return 0
    kill "${hang_pids[@]}" 2>/dev/null
    wait "${hang_pids[@]}" 2>/dev/null
    hang_pids=()
}
trap 'end_hangs; clean_up' EXIT

in_hang() { MPIT_HOME=$scratch/$1/home "${@:2}"; } # MODE COMMAND...

# hang_found MODE: "KIND RANKS TITLE EVIDENCE" for that job's findings of hangs.
hang_found() {
    in_hang "$1" mpit-report --json 2>/dev/null | jq -r '.findings[] |
        select(.kind | IN("deadlock", "collective-mismatch", "rank-behind", "stuck")) |
        "\(.kind) \(.ranks) \(.title) \(.evidence)"'
}
has_hang() { [ -n "$(hang_found "$1")" ]; }

# right_hang PROGRAM MODE: a pattern for what hang_found should give.
right_hang() {
    case $2 in
    cycle) echo "deadlock 0-2 .*MPI_Recv from rank 1 \(tag 7, 4 B\) on world at $(at "$1" cycle)" ;;
    subcycle) echo "deadlock 1-2 .*MPI_Recv from rank 2 \(peer 0, tag 7.* at $(at "$1" subcycle)" ;;
    mismatch) echo "collective-mismatch 1 .*number 11 on world .* MPI_Barrier at $(at "$1" mismatch) on rank 1, and MPI_Allreduce at $(at "$1" mismatch-others)" ;;
    spin) echo "rank-behind 1 .*MPI_Allreduce number 11 on world.*own code.*Ranks 0,2 .* at $(at "$1" spin-others)" ;;
    waitall) echo "deadlock 1-2 .*MPI_Waitall at $(at "$1" waitall) .*MPI_Irecv from rank 2 \(tag 99, 4 B\) on world, posted at $(at "$1" waitall-posted)" ;;
    poll) echo "stuck 0-2 .*polling with MPI_Test at $(at "$1" poll) .*posted at $(at "$1" poll-posted)" ;;
    fin-in) echo "stuck 0-2 .*Ranks 0-2 .* in MPI_Finalize at $(at "$1" finalize)" ;;
    send-cycle) echo "deadlock 0-2 .*MPI_Send to rank 1 .* at $(at "$1" send-cycle)" ;;
    intercycle) echo "deadlock 1-2 .*MPI_Recv from rank 2 \(peer 0.* at $(at "$1" intercycle)" ;;
    any) echo "deadlock 0-1 .*from any rank" ;;
    crossed) echo "deadlock 0-1 .*MPI_Barrier number 1 .* at $(at "$1" crossed)" ;;
    mismatch-past) echo "collective-mismatch 1 .*MPI_Bcast at $(at "$1" mismatch-past)" ;;
    chain) echo "rank-behind 1 .* sent what rank 2 .*$(at "$1" chain)" ;;
    persistent) echo "deadlock 0-2 .*MPI_Recv_init from rank 1 \(tag 4, 4 B\).*$(at "$1" persistent-posted)" ;;
    ibarrier) echo "rank-behind 1 .*MPI_Ibarrier number 11 .*posted at $(at "$1" ibarrier-posted)" ;;
    split) echo "rank-behind 1 .*MPI_Comm_split number 11 .*$(at "$1" split)" ;;
    probe) echo "stuck 0-2 .*polling with MPI_Iprobe from rank 1 \(tag 3\) on world at $(at "$1" probe)" ;;
    slow-call) echo "stuck 0-2 .*MPI_Allreduce number 11 on world at $(at "$1" slow-call)" ;;
    fin-one) echo "rank-behind 1 .* reached MPI_Finalize.*Ranks 0,2 .*$(at "$1" finalize)" ;;
    esac
}
# shellcheck disable=SC2034 # the tests read them
main_hangs=(cycle subcycle mismatch spin waitall poll fin-in) more_hangs=(send-cycle intercycle any
    crossed mismatch-past chain persistent ibarrier split probe slow-call fin-one)

# Ranks come to count as waiting one by one, so a first finding may be superseded.
hang_is_right() { [[ $(hang_found "$2") =~ ^$(right_hang "$1" "$2") ]]; }

# find_hangs PROGRAM MODE...: runs those together, and makes one test of each.
find_hangs() {
    local mode
    for mode in "${@:2}"; do start_hang "$1" "$mode"; done
    for mode in "${@:2}"; do
        await hang_is_right "$1" "$mode"
        like "$1 $mode" "$(hang_found "$mode")" "^$(right_hang "$1" "$mode")"
    done
    end_hangs
}
