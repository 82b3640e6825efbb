/* calls DIR [WORD...]: the less common calls, a known number of times, on two ranks.
 *
 *   persistent  also a persistent collective
 *   large       also a large-count call
 *   unfinished  none of them, and no MPI_Finalize */
#include <dlfcn.h>

#include "steps.h"

/* Looked up, because not every mpi.h here declares them. */
#define MPI4(name, ...) ((int (*)(__VA_ARGS__))dlsym(RTLD_DEFAULT, #name))

static void persistent(bool collective)
{
    int out = rank + 1, in = 0;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Send_init(&out, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Recv_init(&in, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD, &requests[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
    }
    EXPECT(in == 2 - rank);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    if (!collective)
        return;
    MPI4(MPI_Allreduce_init, void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm, MPI_Info,
         MPI_Request *)
    (&out, &in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, requests);
    MPI_Start(requests);
    MPI_Waitall(1, requests, statuses);
    EXPECT(in == 3);
    MPI_Request_free(requests);
}

/* Nothing is moved, so the buffers need not be that large. */
static void past_32_bits(bool large_count)
{
    char byte;
    MPI_Datatype gibibyte;
    MPI_Type_contiguous(1 << 30, MPI_BYTE, &gibibyte);
    MPI_Type_commit(&gibibyte);
    MPI_Send(&byte, 5, gibibyte, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    MPI_Type_free(&gibibyte);
    if (large_count)
        MPI4(MPI_Send_c, void *, MPI_Count, MPI_Datatype, int, int, MPI_Comm)
    (&byte, (MPI_Count)3 << 31, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
}

static void one_sided(void)
{
    int *cell;
    MPI_Win window;
    /* MPICH 4.0 misplaces puts into a window whose size is not a multiple of 16. */
    MPI_Win_allocate(64, sizeof *cell, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, !rank, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    EXPECT(*cell == !rank);
    MPI_Win_free(&window);
}

static void files(void)
{
    char path[PATH_MAX];
    int back = -1;
    MPI_File file;
    MPI_Offset length;
    MPI_File_open(MPI_COMM_WORLD, in_dir(path, "data"), MPI_MODE_CREATE | MPI_MODE_RDWR,
                  MPI_INFO_NULL, &file);
    MPI_File_set_view(file, (MPI_Offset)sizeof rank * rank, MPI_INT, MPI_INT, "native",
                      MPI_INFO_NULL);
    MPI_File_write_all(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_seek(file, 0, MPI_SEEK_SET);
    MPI_File_get_size(file, &length);
    MPI_File_read_all(file, &back, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    EXPECT(back == rank);
}

int main(int argc, char **argv)
{
    int sum = 0;
    MPI_Request request;
    words = argv + 1;
    MPI_Init(&argc, &argv);
    if (has("unfinished"))
        return 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Iallreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    persistent(has("persistent"));
    past_32_bits(has("large"));
    one_sided();
    files();
    SAY("sum %d\n", sum);
    MPI_Finalize();
    return 0;
}
