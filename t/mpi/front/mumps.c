/* A user of the stubs of sequential MUMPS. run() gives 7. */
int MPI_Init(int *argc, char ***argv), MPI_Comm_rank(int comm, int *rank);

int run(void)
{
    int rank = -1;
    MPI_Init(0, 0);
    MPI_Comm_rank(0, &rank);
    return 7 + rank;
}
