/* Two collectives that only some algorithms get right, with nothing else in the program: a
 * reduction whose operation does not commute, and a broadcast that ranks describe differently. */
#include <stdio.h>

#include "witness.h"

enum { COUNT = 1024 };

static void keep_left(void *in, void *in_out, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)in_out)[i] = ((const int *)in)[i];
}

int main(int argc, char **argv)
{
    static int mine[COUNT], all[COUNT];
    int rank, wrong = 0;
    MPI_Comm copy;
    MPI_Op op;
    MPI_Datatype whole;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Op_create(keep_left, 0, &op);
    MPI_Type_contiguous(COUNT, MPI_INT, &whole);
    MPI_Type_commit(&whole);
    for (int round = 0; round < 2; round++) {
        MPI_Comm comm = round ? copy : MPI_COMM_WORLD;
        for (int i = 0; i < COUNT; i++)
            mine[i] = rank + 1;
        MPI_Allreduce(mine, all, COUNT, MPI_INT, op, comm);
        MPI_Bcast(mine, rank ? COUNT : 1, rank ? MPI_INT : whole, 0, comm);
        for (int i = 0; i < COUNT; i++)
            wrong += all[i] != 1 || mine[i] != 1;
    }
    const char *seen = witness_allreduce(mine, all, COUNT, copy);
    if (rank == 0)
        printf("%s %s\n", wrong ? "wrong" : "right", seen);
    MPI_Finalize();
    return 0;
}
