# shellcheck shell=bash disable=SC2034 # bench/run reads these variables
# Running jobs and summing up figures, for bench/run.
build=$(cd "${BUILD:-build}" && pwd)
bench=$PWD/bench shim=$build/lib/libmpit-shim.so
PATH=$build/bin:$PATH
scratch=$(mktemp -d)
export MPIT_HOME=$scratch/home STOP=$scratch/stop LC_ALL=C
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
trap 'touch "$STOP"; wait; rm -rf "$scratch"' EXIT
cd "$scratch" || exit # other tools leave their reports in the working directory

use_library() {
    library=$1 job=$build/bench/$1/job
    launcher=("$(command -v "mpirun.$1" || echo mpirun)")
    if [ "$1" = openmpi ]; then
        launcher+=(--oversubscribe)
        variable=coll_tuned_bcast_algorithm values=(pipeline binomial)
    else
        launcher+=(-bind-to core)
        variable=MPIR_CVAR_BCAST_INTRA_ALGORITHM values=(binomial scatter_ring_allgather)
    fi
}

# application NAME: that program, for $library. Debian builds them only with Open MPI.
application() { if [ "$library" = openmpi ]; then echo "$1"; else echo "${BUILDS_FOR_MPICH:-/nonexistent}/$1"; fi; }

# Sets ${lammps[@]}, with threads if that build has them.
choose_lammps() {
    lammps=("$(application lmp)")
    if "${lammps[0]}" -h 2>/dev/null </dev/null | grep -qw OPENMP; then lammps+=(-sf omp); fi
}

# Writes GROMACS's topol.tpr, of 1,728 waters.
make_water() {
    printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spc.itp"' \
        '[ system ]' water '[ molecules ]' 'SOL 1728' >topol.top
    printf '%s\n' nsteps=10000000 dt=0.002 coulombtype=PME gen-vel=yes gen-seed=1 constraints=h-bonds >grompp.mdp
    "$(application gmx)" genconf -f /usr/share/gromacs/top/spc216.gro -nbox 2 2 2 -o conf.gro && "$(application gmx)" grompp
}
mdrun_options=(-nstlist 10 -dlb no -notunepme -pin off -noconfout -cpt -1)

# launch PRELOAD RANKS COMMAND...
launch() { "${launcher[@]}" -n "$2" env LD_PRELOAD="$1" "${@:3}" </dev/null; }

# start RANKS STEP...: a watched job in the background, until finish.
start() {
    rm -f "$STOP"
    launch "$shim" "$1" "$job" "${@:2}" >job.out &
    job_pid=$!
    until mpit-top --once --json 2>/dev/null | grep -q mpi_share; do
        kill -0 "$job_pid" || exit
        sleep 0.1
    done
}

finish() {
    touch "$STOP"
    wait "$job_pid"
}

# The processes of the daemon that uses our MPIT_HOME.
daemon_pids() {
    for pid in $(pgrep -x 'mpitd(-fabric)?' -u "$(id -u)"); do
        if grep -qzx "MPIT_HOME=$MPIT_HOME" "/proc/$pid/environ" 2>/dev/null; then echo "$pid"; fi
    done
}

# milliseconds COMMAND...: how long it takes.
milliseconds() {
    local start=$EPOCHREALTIME
    "$@" >/dev/null || return
    calculate %.2f "($EPOCHREALTIME - $start) * 1000"
}

calculate() { awk "BEGIN { printf \"$1\n\", ($2) }"; }
quantile() { sort -g "$1" | awk -v q="$2" '{ v[NR] = $1 } END { print v[int((NR - 1) * q + 1.5)] }'; }
median() { quantile "$1" 0.5; }
# The median, and in brackets the middle half.
spread() { printf '%.2f (%.2f to %.2f)' "$(median "$1")" "$(quantile "$1" 0.25)" "$(quantile "$1" 0.75)"; }
row() { printf '  %-44s %s\n' "$1" "${*:2}"; }
heading() { printf '\n%s: %s\n' "$library" "$1"; }

# profile FILE [OPTION]... -- COMMAND...: two ranks with the shim, the first under callgrind.
profile() {
    local file=$1 options=()
    shift
    while [ "$1" != -- ]; do options+=("$1") && shift; done
    shift
    launch "$shim" 1 valgrind -q --tool=callgrind --compress-strings=no --callgrind-out-file="$file" \
        "${options[@]}" "$@" : -n 1 env LD_PRELOAD="$shim" "$@" >/dev/null 2>profile.err ||
        { cat profile.err >&2 && exit 1; }
}
