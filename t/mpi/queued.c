/* queued DIR: gives performance variables something known to count. Rank 0 leaves three messages
 * from rank 1 unreceived on world, and none on "spare". Until DIR/stop exists, the ranks
 * broadcast, and keep making and freeing a communicator and a window (a shared one if $WINDOWS is
 * set). It also writes the control variable named by $WRITE through MPI_T, once before MPI_Init and
 * once after. */
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, provided, index, count, stop = 0;
    const char *name = getenv("WRITE");
    MPI_T_cvar_handle cvar = MPI_T_CVAR_HANDLE_NULL;
    if (name) {
        MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
        MPI_T_cvar_get_index(name, &index);
        MPI_T_cvar_handle_alloc(index, NULL, &cvar, &count);
        MPI_T_cvar_write(cvar, &(int){11});
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (name && rank == 1)
        MPI_T_cvar_write(cvar, &(int){12});

    __typeof__(&MPI_Win_allocate) allocate =
        getenv("WINDOWS") ? MPI_Win_allocate_shared : MPI_Win_allocate;
    MPI_Comm spare, parent, brief;
    MPI_Win window, lasting;
    void *base;
    MPI_Comm_dup(MPI_COMM_WORLD, &spare);
    MPI_Comm_set_name(spare, "spare");
    MPI_Comm_dup(MPI_COMM_WORLD, &parent); /* its messages would otherwise join world's queue */
    allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &lasting);
    for (int i = 0; rank == 1 && i < 3; i++)
        MPI_Send(&i, 1, MPI_INT, 0, 7, MPI_COMM_WORLD);

    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/stop", argv[1]);
    while (!stop) {
        MPI_Comm_dup(parent, &brief);
        allocate(8, 1, MPI_INFO_NULL, brief, &base, &window);
        usleep(5000);
        stop = access(path, F_OK) == 0;
        MPI_Bcast(&stop, 1, MPI_INT, 0, spare);
        MPI_Win_free(&window);
        MPI_Comm_free(&brief);
    }
    for (int i = 0; rank == 0 && i < 3; i++)
        MPI_Recv(&index, 1, MPI_INT, 1, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Win_free(&lasting);
    if (name)
        MPI_T_finalize();
    MPI_Finalize();
    return 0;
}
