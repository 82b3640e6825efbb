/* What the programs of t/4*.t share. Each is run as PROGRAM DIR [WORD...] and takes steps until
 * DIR/stop exists. What it prints does not depend on how many: that goes to DIR/steps. Witnesses
 * write to DIR/seen.RANK, as in pulse.c. */
#ifndef MPIT_T_STEPS_H
#define MPIT_T_STEPS_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "witness.h"

enum { COUNT = 1024 };

static char **words; /* DIR comes first */
static int rank, size;

#define EXPECT(truth) ((truth) ? (void)0 : give_up(#truth))
#define SAY(...) (rank ? 0 : printf(__VA_ARGS__))

static inline void give_up(const char *what)
{
    fprintf(stderr, "rank %d: not so: %s\n", rank, what);
    _exit(99);
}

static inline bool has(const char *wanted)
{
    for (char **word = words; *word; word++) {
        if (strcmp(*word, wanted) == 0)
            return true;
    }
    return false;
}

static inline const char *in_dir(char path[PATH_MAX], const char *name)
{
    snprintf(path, PATH_MAX, "%s/%s", words[0], name);
    return path;
}

static inline void append(const char *name, const char *line)
{
    char path[PATH_MAX];
    FILE *file = fopen(in_dir(path, name), "a");
    EXPECT(file);
    fprintf(file, "%s\n", line);
    fclose(file);
}

struct watched {
    const char *name;
    MPI_Comm comm;
    char seen[64];
};

static inline void note(struct watched *watched, const char *seen)
{
    char name[32], line[160];
    if (strcmp(watched->seen, seen) == 0)
        return;
    snprintf(watched->seen, sizeof watched->seen, "%s", seen);
    snprintf(name, sizeof name, "seen.%d", rank);
    snprintf(line, sizeof line, "%s allreduce %s", watched->name, seen);
    append(name, line);
}

/* Element 0 carries the first rank's wish to stop, so that a step needs no other collective. */
static inline void fill(int mine[COUNT])
{
    char path[PATH_MAX];
    mine[0] = rank == 0 && access(in_dir(path, "stop"), F_OK) == 0;
    for (int i = 1; i < COUNT; i++)
        mine[i] = i + rank;
}

static inline bool checked(const int sums[COUNT])
{
    for (int i = 1; i < COUNT; i++)
        EXPECT(sums[i] == size * i + size * (size - 1) / 2);
    return sums[0] != 0;
}

/* One MPI_Allreduce on a communicator of all ranks. True when it is time to stop. */
static inline bool sum_on(struct watched *watched)
{
    int mine[COUNT], sums[COUNT];
    fill(mine);
    note(watched, witness_allreduce(mine, sums, COUNT, watched->comm));
    return checked(sums);
}

static inline void record_steps(long steps)
{
    char line[32];
    snprintf(line, sizeof line, "%ld", steps);
    if (rank == 0)
        append("steps", line);
}

#endif
