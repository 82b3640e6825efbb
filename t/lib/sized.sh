# shellcheck shell=bash disable=SC2034,SC2154 # the tests read these variables, and harness.sh sets the others
# Jobs of t/mpi/sized.c.

# start_sized RANKS [WORD]...: as start_job, once every rank has been round its loop.
start_sized() {
    start_job "$1" sized "${@:2}"
    await all_see large allreduce '.*'
}

# witnessed COMMAND...: runs a command that starts a job with its last argument, an empty folder.
witnessed() {
    job_dir=$(mktemp -d -p "$scratch")
    run "$@" "$job_dir" "${sized_words[@]}" </dev/null
}
sized_words=(steps=20)

# first_seen SIZE COLLECTIVE: what each rank's witness saw in the first such call.
first_seen() {
    awk -v size="$1" -v collective="$2" '$1 == size && $2 == collective && !done[FILENAME]++ { print $3 }' \
        "$job_dir"/seen.* | paste -sd ' '
}

# How two ranks apply the operation to a message, by the algorithm's kind.
small_on_both='1x64 1x64' small_on_first='1x64 0x0' small_in_halves='1x32 1x32'
large_on_both='1x8192 1x8192' large_on_first='1x8192 0x0'

both() { echo "$(seen small "$1") / $(seen large "$1")"; }
see_both() { [ "$(both "$1")" = "$2" ]; }

# The setting with which both of two ranks apply the operation to the whole message.
doubling() {
    [ "$family" = openmpi ] && echo -n coll_tuned_allreduce_algorithm || echo -n allreduce_intra_algorithm
    echo "=recursive_doubling"
}
