/* device DIR: sums and broadcasts buffers in GPU memory until DIR/stop exists. It needs
 * fixtures/cuda.c as libcuda.so.1. The broadcast's witness writes to DIR/seen.RANK. */
#include <dlfcn.h>

#include "steps.h"

int main(int argc, char **argv)
{
    words = argv + 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    void *cuda = dlopen("libcuda.so.1", RTLD_NOW);
    EXPECT(cuda);
    int (*allocate)(void *, size_t) = dlsym(cuda, "cuMemAlloc_v2");
    int (*copy)(void *, const void *, size_t, void *) = dlsym(cuda, "cuMemcpyAsync");
    int host[COUNT], *mine, *sums;
    allocate(&mine, sizeof host);
    allocate(&sums, sizeof host);
    MPI_Datatype every_other;
    MPI_Type_vector(COUNT / 2, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);

    struct watched world = {.name = "world"}, strided = {.name = "strided"};
    for (bool stop = false; !stop; usleep(1000)) {
        fill(host);
        copy(mine, host, sizeof host, NULL);
        note(&world, witness_allreduce(mine, sums, COUNT, MPI_COMM_WORLD));
        note(&strided, witness_bcast(sums, 1, every_other, 0, MPI_COMM_WORLD));
        copy(host, sums, sizeof host, NULL);
        stop = checked(host);
    }
    MPI_Type_free(&every_other);
    MPI_Finalize();
    return 0;
}
