/* nonblocking DIR: until DIR/stop exists, MPI_Ibcast on world. Each rank's witness writes
 * "world ibcast ucc CALL" to DIR/seen.R if UCC took the call, and otherwise "library" for "ucc". */
#include <dlfcn.h>
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static long posted;

int ucc_collective_post(void *request);
int ucc_collective_post(void *request)
{
    posted++;
    return ((int (*)(void *))dlsym(RTLD_NEXT, "ucc_collective_post"))(request);
}

int main(int argc, char **argv)
{
    int rank, data[1024] = {0}, last = -1;
    char path[PATH_MAX];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(path, sizeof path, "%s/seen.%d", argv[1], rank);
    FILE *seen = fopen(path, "w");
    snprintf(path, sizeof path, "%s/stop", argv[1]);
    for (long call = 1; !data[0]; call++) {
        MPI_Request request;
        long before = posted;
        data[0] = access(path, F_OK) == 0;
        MPI_Ibcast(data, 1024, MPI_INT, 0, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (last != (posted > before))
            fprintf(seen, "world ibcast %s %ld\n", (last = posted > before) ? "ucc" : "library",
                    call);
        fflush(seen);
        MPI_Barrier(MPI_COMM_WORLD);
        usleep(1000);
    }
    fclose(seen);
    MPI_Finalize();
    return 0;
}
