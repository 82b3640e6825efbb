#include "witness.h"

#include <dlfcn.h>
#include <stdio.h>

static __thread char seen[64];
static __thread int applications, elements;

/* All of Open MPI's bcast algorithms start with the same six parameters. After them come a
 * segment size, then a fan-out or radix, for as many as `extras` says. */
#define ALGORITHM_PARAMETERS                                                                       \
    void *buffer, int count, void *type, int root, void *comm, void *module, unsigned segment,     \
        int width

#define STAND_IN(name, extras)                                                                     \
    int ompi_coll_base_bcast_intra_##name(ALGORITHM_PARAMETERS)                                    \
    {                                                                                              \
        int (*library)(ALGORITHM_PARAMETERS) = dlsym(RTLD_NEXT, __func__);                         \
        int status = library(buffer, count, type, root, comm, module, segment, width);             \
        note(#name, extras, segment, width); /* last, so that the outermost one is what stays */   \
        return status;                                                                             \
    }

static void note(const char *name, int extras, unsigned segment, int width)
{
    if (extras == 2)
        snprintf(seen, sizeof seen, "%s/%u/%d", name, segment, width);
    else if (extras == 1 && segment)
        snprintf(seen, sizeof seen, "%s/%u", name, segment);
    else
        snprintf(seen, sizeof seen, "%s", name);
}

STAND_IN(basic_linear, 0)
STAND_IN(chain, 2)
STAND_IN(pipeline, 1)
STAND_IN(split_bintree, 1)
STAND_IN(bintree, 1)
STAND_IN(binomial, 1)
STAND_IN(knomial, 2)
STAND_IN(scatter_allgather, 0)
STAND_IN(scatter_allgather_ring, 0)

const char *witness_bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    note("unseen", 0, 0, 0);
    MPI_Bcast(buffer, count, type, root, comm);
    return seen;
}

static void add(void *in, void *in_out, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)in_out)[i] += ((const int *)in)[i];
    applications++;
    elements += *count;
}

MPI_Op witness_sum_begin(void)
{
    MPI_Op sum;
    MPI_Op_create(add, 1, &sum);
    applications = elements = 0;
    return sum;
}

const char *witness_sum_end(MPI_Op sum)
{
    MPI_Op_free(&sum);
    snprintf(seen, sizeof seen, "%dx%d", applications, elements);
    return seen;
}

const char *witness_allreduce(const int *mine, int *sums, int count, MPI_Comm comm)
{
    MPI_Op sum = witness_sum_begin();
    MPI_Allreduce(mine, sums, count, MPI_INT, sum, comm);
    return witness_sum_end(sum);
}
