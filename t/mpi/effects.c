/* effects [early] [NAME VALUE]: shows what the library really does, without reading anything back.
 *
 *   early       opens MPI_T before MPI_Init
 *   NAME VALUE  writes that variable after MPI_Init, by MPI_T and without mpit
 *
 * The last rank prints one line of WORD=SEEN:
 *   write               accepted or refused
 *   eager               whether 8 KiB to itself was sent before it was asked for
 *   threads             the thread level, from 0
 *   bcast, allreduce    the witnesses on world, after enough calls to wake any other path
 *   new_bcast           the same on a communicator made after the write */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "witness.h"

enum { COUNT = 1024 };

static int out[2 * COUNT], in[2 * COUNT];

static bool write_variable(const char *name, const char *value)
{
    int provided, index, count, none = 0, none_too = 0, verbosity, binding, scope;
    long number = strtol(value, NULL, 10);
    MPI_Datatype type;
    MPI_T_enum choices;
    MPI_T_cvar_handle handle;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    if (MPI_T_cvar_get_index(name, &index) != MPI_SUCCESS)
        MPI_Abort(MPI_COMM_WORLD, 2);
    MPI_T_cvar_get_info(index, NULL, &none, &verbosity, &type, &choices, NULL, &none_too, &binding,
                        &scope);
    MPI_T_cvar_handle_alloc(index, NULL, &handle, &count);
    const void *given = type == MPI_CHAR  ? (const void *)value
                        : type == MPI_INT ? (const void *)&(int){(int)number}
                                          : (const void *)&number;
    return MPI_T_cvar_write(handle, given) == MPI_SUCCESS;
}

static int is_eager(int rank)
{
    MPI_Request request;
    int done = 0;
    MPI_Isend(out, 8192, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &request);
    for (int i = 0; i < 100 && !done; i++)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    MPI_Recv(in, 8192, MPI_BYTE, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return done;
}

int main(int argc, char **argv)
{
    int rank, size, level;
    bool early = argc > 1 && strcmp(argv[1], "early") == 0, writes = argc > 2;
    if (early)
        MPI_T_init_thread(MPI_THREAD_SINGLE, &level);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank != size - 1 && !freopen("/dev/null", "w", stdout))
        return 1;
    if (writes)
        printf("write=%s ", write_variable(argv[1], argv[2]) ? "accepted" : "refused");
    MPI_Query_thread(&level);
    printf("eager=%d threads=%d", is_eager(rank), level);

    MPI_Comm fresh;
    MPI_Comm_dup(MPI_COMM_WORLD, &fresh);
    printf(" bcast=%s", witness_bcast(out, COUNT, MPI_INT, 0, MPI_COMM_WORLD));
    printf(" new_bcast=%s", witness_bcast(out, COUNT, MPI_INT, 0, fresh));
    for (int i = 0; i < 6; i++)
        witness_allreduce(out, in, COUNT, MPI_COMM_WORLD);
    printf(" allreduce=%s\n", witness_allreduce(out, in, COUNT, MPI_COMM_WORLD));
    MPI_Comm_free(&fresh);
    if (early || writes)
        MPI_T_finalize();
    return MPI_Finalize();
}
