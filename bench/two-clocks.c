/* The baseline: a preloaded wrapper that does nothing but count and read the clock twice. */
#include <mpi.h>
#include <stdint.h>
#include <time.h>

static volatile uint64_t calls, ticks;

static inline uint64_t now(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
#endif
}

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    uint64_t start = now();
    int status = PMPI_Send(buf, count, datatype, dest, tag, comm);
    ticks += now() - start;
    calls++;
    return status;
}
