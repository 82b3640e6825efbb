# shellcheck shell=bash disable=SC2154,SC2034 # the harness sets and reads the job's variables
# Drives t/mpi/sweep.c. A setting that ends the job or hangs it gets a new job.

mkfifo "$scratch/orders" "$scratch/answers"
exec {orders}<>"$scratch/orders" {answers}<>"$scratch/answers"
settings_swept=0 settings_refused=0 calls_checked=0
# conda-forge's Open MPI 3.1 has MPI-IO components that do not load.
export OMPI_MCA_mca_base_component_show_load_errors=0

# compile_for_version PROGRAM LINK_OPTION...: compiles one of t/mpi into $programs, for $mpi.
compile_for_version() {
    mkdir -p "$programs"
    cc -O2 -D_GNU_SOURCE -I"$top/src" -I"$top/examples" -rdynamic -pthread "$top/t/mpi/$1.c" "$top/examples/witness.c" \
        -L"$mpi/lib" "${@:2}" -isystem "$mpi/include" -Wl,-rpath,"$mpi/lib" -ldl -o "$programs/$1"
}

# use_version NAME [PROGRAM]: use_library for one version, such as mpich-3.4.3, that scripts/test-mpis
# has installed. Few tests run on these, so the program (sweep) is compiled here and not by the build.
use_version() {
    library=$1 family=${1%-*} context="$1: " mpi=$test_mpis/versions/$1 programs=$scratch/$1
    if [ ! -x "$mpi/bin/mpiexec" ]; then
        missing "its tests" "it is not installed; see t/README.md"
        return 1
    fi
    launcher=(timeout -k 5 "$job_limit" "$mpi/bin/mpiexec")
    [ "$family" != openmpi ] || launcher+=(--allow-run-as-root --oversubscribe --bind-to none)
    # MPICH 4.1 never returns from MPI_Comm_free with its own libfabric's shm provider.
    [[ $1 != mpich-4.1* ]] || launcher=(env FI_PROVIDER=tcp "FI_TCP_IFACE=${FI_TCP_IFACE:-lo}" "${launcher[@]}")
    compile_for_version "${2:-sweep}" -lmpi
}

start_sweep() {
    # Ranks can outlive their launcher, and must not take the new job's orders.
    [ -z "${job_dir:-}" ] || touch "$job_dir/stop"
    while read -r -t 0 -u "$orders"; do read -r -u "$orders"; done
    while read -r -t 0 -u "$answers"; do read -r -u "$answers"; done
    start_job "${sweep_ranks:-5}" sweep
}

# No rank has begun a call for ten seconds. $job_dir/wrong is emptied as an order is given.
is_stuck() { [ -z "$(find "$job_dir"/{call.*,wrong} -newermt '-10 seconds' 2>/dev/null)" ]; }

# try COLLECTIVE LARGEST_COUNT [ARGUMENT OF mpit-set]...: leaves in $harm what went wrong, if anything.
# Fails if mpit-set does not make the change.
try() {
    local answered calls wrong
    harm=
    (($# == 2)) || mpit-set "${@:3}" --job "$job" --timeout 30 >"$scratch/set.out" 2>&1 || return
    : >"$job_dir/wrong"
    echo "$1 $2" >&"$orders"
    # The first character is read alone, since a read that times out drops what it has.
    until read -r -N 1 -t 0.2 -u "$answers" answered; do
        if [ -n "$answered" ] || ! kill -0 "$job_pid" 2>/dev/null || is_stuck; then break; fi
    done
    if [ -z "$answered" ]; then
        harm="ended the job"
        kill "$job_pid" 2>/dev/null && harm="hung the job"
        wait "$job_pid"
        harm+=" at $(cat "$job_dir"/call.* | tr -d '\0' | sort -u | head -n 2 | paste -sd ';')"
    else
        read -r -u "$answers" calls wrong
        calls_checked=$((calls_checked + calls))
        if ((calls && !wrong)); then
            (($# == 2)) || mpit-set --undo --job "$job" --timeout 30 >/dev/null || harm="could not be undone"
            return 0
        fi
        harm="gave $wrong wrong results, all with: $(tr ' ' '\n' <"$job_dir/wrong" | sort | uniq -c |
            awk -v all="$wrong" '$1 == all { print $2 }' | paste -sd ' ')"
        kill "$job_pid"
        wait "$job_pid"
    fi
    start_sweep
}

# The same, but adds a line to $scratch/harms.
try_and_note() {
    if try "$@"; then
        settings_swept=$((settings_swept + 1))
    elif grep -q 'nothing was changed' "$scratch/set.out" && ! grep -q 'timed out' "$scratch/set.out"; then
        settings_refused=$((settings_refused + 1))
        return 1
    else
        harm="could not be set: $(cat "$scratch/set.out")"
    fi
    [ -z "$harm" ] || echo "$1 ${*:3} $harm" | tee -a "$scratch/harms" | sed 's/^/# /'
    [ -z "$harm" ]
}

# The limits that mpit-set has for a parameter, with an awkward value between them.
values_of() {
    [[ $(mpit-set --dry-run --job "$job" -- "$1=-2" 2>&1) =~ a\ number\ from\ ([0-9]+)\ to\ ([0-9]+) ]] || return 0
    local least=${BASH_REMATCH[1]} most=${BASH_REMATCH[2]}
    echo "$1=$((least > 20 ? least + 4 : most > 64 ? 20 : most > 3 ? 3 : most))" "$1=$least" "$1=$most"
    ((least > 0 || most < 2)) || echo "$1=1"
}

# sweep_library [REGEX]: every algorithm of the collectives that match, alone and with each parameter.
sweep_library() {
    local variables variable collective stem choices algorithm parameters setting plain unread
    : >"$scratch/harms"
    variables=$(sqlite3 -separator ' ' "$MPIT_HOME"/jobs/*"$job".db 'SELECT name, choices FROM variables')
    while read -r variable choices; do
        [[ $variable =~ ^(coll_(tuned|libnbc)_|MPIR_CVAR_)(.*)(_algorithm|_INTRA_ALGORITHM)$ ]] || continue
        collective=${BASH_REMATCH[3],,} stem=${BASH_REMATCH[1]}${BASH_REMATCH[3]}_
        [[ $collective =~ ^(${1:-.*})$ && $collective != *_posix ]] || continue
        parameters=$(grep -o "^${stem}[^ ]*" <<<"$variables" | grep -vi "_algorithm$\|^${stem}scatter" |
            while read -r setting; do values_of "$setting"; done)
        # A call that does not suit a setting runs as before, so cases that fail then are left out.
        try "$collective" 9001
        [ -z "$harm" ] || echo "# with nothing changed, $collective $harm"
        plain=${harm:+301 plain}
        if [[ $harm && $collective =~ reduce|scan ]]; then
            try "$collective" '9001 dense'
            [ -n "$harm" ] || plain='9001 dense'
        fi
        for algorithm in $(tr ',' '\n' <<<"$choices" | cut -d= -f2 | tail -n +2); do
            try_and_note "$collective" "${plain:-9001}" "$variable=$algorithm" || continue
            unread=
            for setting in $parameters; do
                [ "${setting%=*}" != "$unread" ] || continue
                try_and_note "$collective" "301 ${plain#* }" "$variable=$algorithm" "$setting" ||
                    [[ ! $(<"$scratch/set.out") =~ is\ read\ only\ when|none\ of\ its\ algorithms ]] ||
                    unread=${setting%=*}
            done
        done
    done <<<"$variables"
}
