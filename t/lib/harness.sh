# shellcheck shell=bash disable=SC2034 # the tests read these variables
# What every test script starts with: a scratch folder with its own MPIT_HOME, and real MPI jobs.
set -u
top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(cd "$top" && cd "${BUILD:-build}" && pwd)
shim=$build/lib/libmpit-shim.so
test_mpis=${MPIT_TEST_MPIS:-$HOME/.cache/mpit-test-mpis}
scratch=$(mktemp -d)
PATH=$build/bin:$PATH
unset MPIT_SET MPIT_SETTINGS MPIT_DISABLE MPIT_PLUGIN_PATH NO_COLOR
export MPIT_HOME=$scratch/home LC_ALL=C.UTF-8
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# Jobs stay on this host, or those of a cluster, and skip the search for fabrics that makes them slow to start.
[ -n "${CLUSTER_RSH:-}" ] || export OMPI_MCA_btl=self,vader UCX_TLS=self,sm FI_PROVIDER=shm I_MPI_FABRICS=shm
export OMPI_MCA_pml=ob1 OMPI_MCA_osc=^ucx OMPI_MCA_mpi_yield_when_idle=1
export I_MPI_PIN=0 I_MPI_WAIT_MODE=1 MVP_ENABLE_AFFINITY=0

cpu_count=$(env -u OMP_NUM_THREADS nproc)
# The daemon may still be writing a log as a test reads it.
sqlite3() { command sqlite3 -cmd '.timeout 20000' "$@"; }

# shellcheck source=t/lib/tap.sh
. "$top/t/lib/tap.sh"

sanitized=$(grep -ls __asan_init "$shim")
# shellcheck source=t/lib/sanitizers.sh
[ -z "$sanitized" ] || . "$top/t/lib/sanitizers.sh"

job_pid='' jobs_started=0
end_job_left_running() {
    [ -n "$job_pid" ] || return 0
    kill "$job_pid" 2>/dev/null
    wait "$job_pid"
    job_pid=
}

clean_up() {
    end_job_left_running
    rm -rf "$scratch"
}
trap clean_up EXIT
trap 'exit 1' INT TERM

all_libraries=(openmpi mpich openmpi5 mpich5 mvapich intelmpi)

# use_library NAME: sets $library, $family (openmpi or mpich), $programs, ${launcher[@]}, and $mpi,
# the library's prefix or file. If it is not installed, it reports one missing test and fails.
use_library() {
    library=$1 programs=$build/t/$1 context="$1: " family=mpich
    mpi=$test_mpis/$1 launcher=("$test_mpis/$1/bin/mpiexec")
    if [ ! -x "$programs/pulse" ]; then
        missing "its tests" "it is not installed; see t/README.md"
        return 1
    fi
    if [[ $1 = openmpi || $1 = mpich ]]; then
        mpi=$(ldd "$programs/pulse" | awk '/libmpi(ch)?\.so/ { print $3; exit }')
        launcher=("$(command -v "mpirun.$1" || echo mpirun)")
    fi
    if [[ $1 = openmpi* ]]; then
        family=openmpi
        launcher+=(--oversubscribe --bind-to none)
    fi
    launcher=(timeout -k 5 "${job_limit:-120}" "${launcher[@]}")
}

# Both take RANKS PROGRAM [ARGUMENT]..., with a program from t/mpi, and wait for the job.
bare() { "${launcher[@]}" -n "$1" "$programs/$2" "${@:3}" </dev/null; }
shimmed() { LD_PRELOAD=$shim bare "$@"; }

# start_job RANKS PROGRAM [ARGUMENT]...: starts it in the background with the shim, and returns once
# all ranks are watched. The program gets $job_dir first, and stops when $job_dir/stop exists.
# A job that has ended by then fails the script: use `run shimmed` for one that is meant to.
start_job() {
    job_dir=$scratch/job$((++jobs_started)) job_ranks=$1
    mkdir "$job_dir"
    LD_PRELOAD=$shim "${launcher[@]}" -n "$1" "$programs/$2" "$job_dir" "${@:3}" \
        >"$job_dir/out" 2>"$job_dir/err" </dev/null &
    job_pid=$!
    await job_is_up_or_gone
    job_is_alive || note_problem "the job of $2 ended as it started: $(cat "$job_dir/err")"
    job=$(mpit-log list --json -n 1 | jq -r '.[0].id')
}

job_is_alive() { kill -0 "$job_pid" 2>/dev/null; }
job_is_up_or_gone() { job_is_up || ! job_is_alive; }

job_is_up() {
    job_is_alive && mpit-log list --json -n 1 | jq -e --arg dir "$job_dir" \
        '.[0] | .state == "running" and (.command // "" | contains($dir))' >/dev/null
}

# start_pulse RANKS [WORD]...: the same for t/mpi/pulse.c, once every rank has been round its loop.
start_pulse() {
    start_job "$1" pulse "${@:2}"
    await all_see rows allreduce '.*'
}

# stop_job: one test, that the job ends with status 0 and nothing on stderr.
stop_job() {
    touch "$job_dir/stop"
    wait "$job_pid"
    is "the job ends well" "$? $(errors_in "$job_dir/err")" "0 "
    job_pid=
}

# The daemon's supervisor and worker for the current job, oldest first.
daemon_pids() {
    local inode
    inode=$(awk -v id="$job" '$4 == "00010000" && $8 ~ id "$" { print $7 }' /proc/net/unix)
    [ -n "$inode" ] || return 0
    for pid in $(pgrep -x mpitd -u "$(id -u)"); do
        [ -z "$(find "/proc/$pid/fd" -lname "socket:\[$inode\]" 2>/dev/null)" ] || echo "$pid"
    done
}

# seen COMM COLLECTIVE [FIELD]: what each rank's witness last saw (or with 4, since which call).
seen() {
    for ((rank = 0; rank < job_ranks; rank++)); do
        awk -v comm="$1" -v collective="$2" -v field="${3:-3}" \
            '$1 == comm && $2 == collective { last = $field } END { print last == "" ? "-" : last }' \
            "$job_dir/seen.$rank" 2>/dev/null || echo -
    done | paste -sd ' '
}

# all_see COMM COLLECTIVE REGEX: every rank's witness has seen that.
all_see() {
    local word
    for word in $(seen "$1" "$2"); do
        [[ $word != - && $word =~ ^$3$ ]] || return 1
    done
}

# sees COMM COLLECTIVE TEXT: the ranks' witnesses, together, have seen exactly that.
sees() { [ "$(seen "$1" "$2")" = "$3" ]; }

# Waits until the job has made some more calls, so that a change would have shown by now.
let_it_run() {
    local before
    before=$(mpit-top --json --once --job "$job" | jq '.calls.MPI_Allreduce.count')
    await has_run_past $((before + 10 * job_ranks))
}

has_run_past() { (($(mpit-top --json --once --job "$job" | jq '.calls.MPI_Allreduce.count') > $1)); }
