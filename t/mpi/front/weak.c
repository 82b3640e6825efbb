/* run() tells which functions there are: 1 for MPI_Init, 10 for MPI_Allreduce_c, and 100 if
 * MPI_Init was there for a constructor. */
__attribute__((weak)) int MPI_Init(void), MPI_Allreduce_c(void);

static int early;

__attribute__((constructor)) static void look_early(void)
{
    early = MPI_Init != 0;
}

int run(void)
{
    return (MPI_Init != 0) + 10 * (MPI_Allreduce_c != 0) + 100 * early;
}
