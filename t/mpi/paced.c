/* paced DIR [STEPS]: a ring whose steps sleep, so that its pace follows its environment whatever
 * else runs. Each run adds its PACE_ variables to DIR/runs, and first sleeps for $START_MS.
 *
 *   PACE_A, PACE_B  milliseconds that each adds to a step (4)
 *   PACE_MODE       fail, hang, deaf (ignores SIGTERM), or other (makes other calls)
 *   OMP_STACKSIZE   is read, and changes nothing
 *   PACE_INPUT      if set, the first line of standard input must be this */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *text_of(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value ? value : otherwise;
}

static unsigned microseconds_of(const char *name, const char *otherwise)
{
    return (unsigned)(1000 * strtod(text_of(name, otherwise), NULL));
}

static void note_run(const char *folder, const char *mode)
{
    char path[4096], line[64] = "";
    snprintf(path, sizeof path, "%s/runs", folder);
    FILE *runs = fopen(path, "a");
    if (!runs || (getenv("PACE_INPUT") && !fgets(line, sizeof line, stdin)))
        MPI_Abort(MPI_COMM_WORLD, 2);
    fprintf(runs, "%s %s %s %s %.*s\n", text_of("PACE_A", "-"), text_of("PACE_B", "-"), mode,
            text_of("OMP_STACKSIZE", "-"), (int)strcspn(line, "\n"), line);
    fclose(runs);
}

int main(int argc, char **argv)
{
    int rank, size, out[64] = {0}, in[64];
    const char *mode = text_of("PACE_MODE", "-");
    long steps = argc > 2 ? strtol(argv[2], NULL, 10) : 1000000;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (!strcmp(mode, "deaf"))
        signal(SIGTERM, SIG_IGN);
    if (!rank)
        note_run(argv[1], mode);
    usleep(microseconds_of("START_MS", "0"));
    for (long step = 0; step < steps; step++) {
        usleep(microseconds_of("PACE_A", "4") + microseconds_of("PACE_B", "4"));
        if (step == 3 && !strcmp(mode, "fail"))
            MPI_Abort(MPI_COMM_WORLD, 7);
        if (step == 3 && !strcmp(mode, "hang"))
            pause();
        if (!strcmp(mode, "other"))
            MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        else
            MPI_Sendrecv(out, 64, MPI_INT, (rank + 1) % size, 0, in, 64, MPI_INT,
                         (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return MPI_Finalize();
}
