#!/usr/bin/env bash
# The shim: what it needs, what it counts, and that a job without its daemon or log runs on.
. t/lib/harness.sh

needed() { readelf -d "$1" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p' | grep -Ev '^(libc|libdl|libpthread|ld-linux.*|lib(a|ub)san)\.so'; }
for object in "$shim" "$build"/{bin/mpit-run,lib/mpit/inspect} "$build"/lib/mpit/{backend,inspect}-*.so "$build"/lib/mpit/plugins/*.so; do
    is "${object##*/} needs only libc" "$(needed "$object")" ""
done
is "it exports both names of each function in calls.txt, and six others" \
    "$(nm -D --defined-only "$shim" | cut -d ' ' -f 3 | sort)" \
    "$({ sed -En 's/^CALL\(([^,]*).*/MPI_\1\nPMPI_\1/p' "$build/gen/calls-names.inc" &&
        printf '%s\n' mpit_lane getenv secure_getenv __gmon_start__ __{a,l}san_default_options; } | sort)"
is "and imports only libc's" "$(nm -D --undefined-only "$shim" | awk '$1 == "U" && $2 !~ /@GLIBC_|^__(a|ub)san/')" ""
is "a process that never starts MPI is left alone" "$(LD_PRELOAD=$shim sh -c 'echo fine' 2>&1; ls "$scratch")" "$(echo fine; ls "$scratch")"

counted() { jq -r --arg name "MPI_$1" '.calls[$name] | "\(.count) \(.bytes)"' <<<"$log"; }

for each in "${all_libraries[@]}"; do
    use_library "$each" || continue
    run shimmed 2 script count
    is "the program's output and status are its own" "$status $out$err" "0 count done"
    log=$(mpit-log show last --json)
    is "the log is complete when the launcher returns" "$(jq -r '.job | "\(.state) \(.ranks)"' <<<"$log")" "finished 2"
    is "point-to-point" "$(counted Isend), $(counted Irecv), $(counted Waitall), $(counted Iprobe)" "20 480, 20 480, 20 0, 2 0"
    is "a datatype whose handle is reused" "$(counted Bcast)" "4 480"
    is "in place" "$(counted Allreduce), $(counted Allgather), $(counted Gatherv)" "2 64, 2 32, 2 16"
    is "nothing of ours or of the library's is counted" "$(jq -r '.calls | keys | map(.[4:]) | join(" ")' <<<"$log")" \
        "Allgather Allreduce Bcast Comm_dup Comm_free Comm_set_name Finalize Gatherv Ibarrier Init Iprobe Irecv Isend Wait Waitall"
    is "by communicator" "$(jq -r '.comms[] | select(.calls > 0) | "\(.made_by) \(.calls) \(.bytes)"' <<<"$log" | paste -sd ,)" \
        "null 14 592,MPI_Comm_dup 46 960"
done

for each in openmpi mpich; do
    use_library "$each" || continue
    run mpit-run -- "${launcher[@]:4}" -n 1 "$programs/script" exit : -n 1 "$programs/script" exit
    is "mpit-run reaches every program of the job, and has its status" "$status $(mpit-log list --json | jq '.[0].ranks_seen')" "5 2"

    jobs=$(mpit-log list --json | jq length)
    MPIT_DISABLE=1 run shimmed 2 script count
    is "MPIT_DISABLE" "$status $out$err $(mpit-log list --json | jq length)" "0 count done $jobs"

    MPIT_HOME=/proc/nowhere run shimmed 2 script count
    like "with no folder for the log, the job runs on with one warning" "$status $out $err" \
        $'^0 count done mpit: cannot create /proc/nowhere[^\n]*$'

    tree=$scratch/$each
    mkdir -p "$tree/bin" && cp -r "$build/lib" "$tree"
    shim=$tree/lib/libmpit-shim.so run shimmed 2 script count
    # Rank 0 warns. It has the exact cause only if it was the rank that tried to start the daemon.
    like "with no mpitd" "$status $out $err" \
        $'^0 count done mpit: (cannot start [^\n]*mpitd|mpitd did not start)[^\n]*unwatched$'
    cp /bin/false "$tree/bin/mpitd"
    shim=$tree/lib/libmpit-shim.so run shimmed 2 script count
    like "with an mpitd that fails" "$status $out $err" $'^0 count done mpit: [^\n]*mpitd[^\n]*unwatched$'
    rm "$tree"/lib/mpit/backend-*
    shim=$tree/lib/libmpit-shim.so run shimmed 2 script count
    like "with no back end for its ABI" "$status $out $err" $'^0 count done mpit: this job is not watched: [^\n]*no back end[^\n]*$'
done
context=
fails "mpit-run with no such launcher" 127 'cannot run no-such-mpirun' mpit-run -- no-such-mpirun
done_testing
