# shellcheck shell=bash disable=SC2154 # harness.sh sets scratch, build and job
# For the tests of the fabric: a made-up sysfs, and questions about the current job's ports.
[ -e "$build/lib/mpit/fabric/verbs.so" ] || missing_all "mpit was built without libibverbs"
sysfs=$scratch/sysfs

# put FILE=TEXT...: in the folder $folder. A reader never finds one half written.
put() {
    local each
    for each; do
        echo "${each#*=}" >"$scratch/next"
        mv "$scratch/next" "$folder/${each%%=*}"
    done
}

# add_port DEVICE NUMBER [FILE=TEXT]...: an active InfiniBand port, whose folder becomes $folder.
add_port() {
    folder=$sysfs/class/infiniband/$1/ports/$2
    mkdir -p "$folder"/{,hw_}counters
    put '../../node_type=1: CA' 'state=4: ACTIVE' link_layer=InfiniBand "${@:3}"
}

# answer FILTER: jq's, about the job as it is now. It knows port(DEVICE) and counter(NAME).
answer() {
    mpit-top --json --once --job "$job" | jq -r 'def port(d): first(.ports[] | select(.device == d));
        def counter(n): first(.port_counters[] | select(.name == n));'"$1" | paste -sd ' '
}

has_answer() { [[ $(answer "$1") =~ ^$2$ ]]; }

# becomes NAME FILTER REGEX: one test, that the whole answer comes to match.
becomes() {
    await has_answer "$2" "$3"
    report_test $? "$1" "   got: $(answer "$2")"$'\n'"wanted: $3"
}
