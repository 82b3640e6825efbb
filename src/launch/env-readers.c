#include "launch/env-readers.h"

#include "launch/recorded.h"
#include "util/base.h"

/* Objects that refer to `environ`, and the variables that they can take from it. */
static const struct {
    const char *objects, *variables;
} checked[] = {
    /* The C library's own calls of getenv cannot be seen. */
    {"libc.so*,libc-2*,ld-*,libdl*,libpthread*",
     "LD_*,MALLOC_*,GLIBC_*,LANG*,LC_*,LOC*,NLSPATH,TZ*,TMPDIR,PATH,PWD,RES_*,RESOLV_*,HOST*,"
     "GCONV_*,POSIXLY_*"},
    {"libgomp*,libomp*,libiomp*", "OMP_*,GOMP_*,KMP_*,LIBOMP*,ACC_*"},
    /* To warn of the names that it did not ask for (src/ucs/config/parser.c). */
    {"libucs.so*", ""},
    /* To edit it, to hand it to a new process, and to rename what is meant for PMIx
     * (opal/mca/pmix/base/pmix_base_fns.c). */
    {"libmpi.so.40*,libopen-pal*,libopen-rte*,liboshmem*,libpmix*,mca_*",
     "PMIX_*,OMPI_MCA_pmix*,OMPI_MCA_gds*,OMPI_MCA_ptl*,OMPI_MCA_psec*,OMPI_MCA_bfrops*,"
     "OMPI_MCA_dl*,OMPI_MCA_if*,OMPI_MCA_reachable*"},
    /* Intel MPI 2021.17 checks the spelling of its own names that way; its sources are closed.
     * MPICH's file of that name has no such reference. */
    {"libmpi.so.12*,libmpi_abi.so*", "I_MPI_*,MPIR_*"},
    /* To hand it to a new process. */
    {"libgfortran.so*,libudev.so*,libsystemd.so*", ""},
    /* To make room for a process's title. */
    {"libbsd.so*", ""},
    {"libasan.so*,liblsan.so*,libubsan.so*", "*SAN_*"},
};

static const char parts_of_mpi[] =
    "libmpi*,libopen-pal*,mca_*,libmca_*,libucp.so*,libucc*,libhcoll*,libfabric*,lib*-fi.so*";

enum env_symbol env_symbol_named(const char *name)
{
    name += name[0] == '_';
    name += name[0] == '_';
    switch (*name) {
    case 'e':
        return same(name, "environ") ? ENV_SYMBOL_ENVIRON : ENV_SYMBOL_NONE;
    case 'u':
        return same(name, "ucp_init_version") ? ENV_SYMBOL_UCX : ENV_SYMBOL_NONE;
    case 'f':
        return name[1] == 'i' && same(name, "fi_getinfo") ? ENV_SYMBOL_LIBFABRIC : ENV_SYMBOL_NONE;
    default:
        return ENV_SYMBOL_NONE;
    }
}

bool env_object_may_take(const char *object, const char *variable)
{
    for (size_t i = 0; i < COUNT_OF(checked); i++) {
        if (name_fits(object, checked[i].objects))
            return name_fits(variable, checked[i].variables);
    }
    return true;
}

bool env_object_shares_layer(const char *object, enum env_symbol symbol, const char *variable)
{
    return ((symbol == ENV_SYMBOL_UCX && starts_with(variable, "UCX_")) ||
            (symbol == ENV_SYMBOL_LIBFABRIC && starts_with(variable, "FI_"))) &&
           !name_fits(object, parts_of_mpi);
}
