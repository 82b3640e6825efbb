/* A user of stubs.c. run() gives 7. */
int MPI_Init(void), MPI_Comm_rank(void), MPI_Barrier(int sum);
int MPI_Allreduce(const int *in, int *out);

static int (*volatile sum_up)(const int *, int *) = MPI_Allreduce;

static __attribute__((noinline)) int sum(void)
{
    int seven = 7, result = 0;
#ifdef WITH_INIT
    MPI_Init();
#endif
    sum_up(&seven, &result);
    return result + MPI_Comm_rank();
}

int run(void)
{
    return MPI_Barrier(sum()); /* a tail call, whose return address is in another object */
}
