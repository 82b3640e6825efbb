/* Witnesses: they see which algorithm really ran, without MPI_T and without mpit.
 * Link with -rdynamic. Each gives a word for the calling thread's last such call. */
#ifndef MPIT_EXAMPLES_WITNESS_H
#define MPIT_EXAMPLES_WITNESS_H

#include <mpi.h>

/* Open MPI only: "pipeline", "pipeline/1024" with a segment size, "knomial/0/3" with a radix too,
 * or "unseen". It works by standing in for the library's own functions. */
const char *witness_bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm);

/* Any library: sums with an operation of our own, and tells how often the library applied it on
 * this rank, and to how many elements in all: "2x2048". That differs between algorithms. */
const char *witness_allreduce(const int *mine, int *sums, int count, MPI_Comm comm);
/* The same, around a reduction that the caller makes with that operation. */
MPI_Op witness_sum_begin(void);
const char *witness_sum_end(MPI_Op sum);

#endif
