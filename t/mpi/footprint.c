/* footprint [WORD...]: starts MPI and MPI_T, sums, and looks at what else its process now has.
 * Rank 0 prints "SUM CHILDREN", and with `memory` also its VmSize, VmPeak and VmHWM in kB.
 *
 *   subreaper  adopts orphans
 *   linger     watches for a child to appear for a moment longer
 *   lock       locks all its memory, present and future, before MPI_Init */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool has(char **words, const char *wanted)
{
    while (*words && strcmp(*words, wanted) != 0)
        words++;
    return *words;
}

static long kilobytes(const char *field)
{
    char line[256];
    long value = -1;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status)) {
        if (strncmp(line, field, strlen(field)) == 0)
            value = strtol(line + strlen(field), NULL, 10);
    }
    if (status)
        fclose(status);
    return value;
}

int main(int argc, char **argv)
{
    if (has(argv, "subreaper") && prctl(PR_SET_CHILD_SUBREAPER, 1L) < 0)
        return 2;
    if (has(argv, "lock") && mlockall(MCL_CURRENT | MCL_FUTURE) < 0)
        return 2;
    int rank, provided, adopts = 0;
    MPI_Init(&argc, &argv);
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    prctl(PR_GET_CHILD_SUBREAPER, &adopts);
    if (has(argv, "subreaper") && !adopts)
        return 3;

    for (int i = 0; i < 200 && has(argv, "linger") && waitpid(-1, NULL, WNOHANG) < 0; i++)
        usleep(1000);
    /* Only with no child does this fail, and only then would a loop on wait() end. */
    int sums[] = {rank + 1, waitpid(-1, NULL, WNOHANG) >= 0};
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && has(argv, "memory"))
        printf("%d %d %ld %ld %ld\n", sums[0], sums[1], kilobytes("VmSize:"), kilobytes("VmPeak:"),
               kilobytes("VmHWM:"));
    else if (rank == 0)
        printf("%d %d\n", sums[0], sums[1]);
    MPI_T_finalize();
    MPI_Finalize();
    return 0;
}
