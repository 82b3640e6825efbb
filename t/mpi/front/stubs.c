/* Serial stand-ins for MPI, as applications bring along. WITH_INIT adds MPI_Init. */
int MPI_Allreduce(const int *in, int *out)
{
    *out = *in;
    return 0;
}

int MPI_Comm_rank(void)
{
    return 0;
}

int MPI_Barrier(int sum)
{
    return sum;
}

#ifdef WITH_INIT
int MPI_Init(void)
{
    return 0;
}
#endif
