# shellcheck shell=bash disable=SC2154,SC2034 # harness.sh sets and reads these variables
# For the tests of placement and transports, which run t/mpi/openmp/stencil.c.
export OMP_NUM_THREADS=1
all_cpus=$(awk '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
first_cpu=${all_cpus%%[,-]*}

# logged FILTER: jq's answer about the newest job.
logged() { mpit-log show --json "$(mpit-log list --json -n 1 | jq -r '.[0].id')" | jq -r "$1" | paste -sd ' '; }
transports() { logged '.transports[] | "\(.between)=\(.name)"'; }
has_logged() { [ "$(logged "$1")" = "$2" ]; }

# Sets ${over_tcp[@]}, the environment in which $library's ranks talk through TCP even on one host.
choose_tcp() {
    case $library in
    openmpi*) over_tcp=('OMPI_MCA_btl=tcp,self') ;;
    mpich) over_tcp=(UCX_TLS=tcp) ;;
    intelmpi) over_tcp=(FI_PROVIDER=tcp I_MPI_FABRICS=ofi) ;;
    *) over_tcp=(UCX_TLS=tcp FI_PROVIDER=tcp MPIR_CVAR_NOLOCAL=1) ;;
    esac
}

# with NAME=VALUE... -- COMMAND...: runs a function or a program with those variables.
with() (
    while [ "$1" != -- ]; do export "${1?}" && shift; done
    "${@:2}"
)
