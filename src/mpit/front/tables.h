/* Where the exported functions jump. Until bind_library() has run, they lead to it. */
#ifndef MPIT_FRONT_TABLES_H
#define MPIT_FRONT_TABLES_H

#include "mpit/front/front.h"

#pragma GCC visibility push(hidden)

extern any_function for_mpi[CALL_COUNT];    /* MPI_X: a tool after ours, or the wrapper */
extern any_function for_pmpi[CALL_COUNT];   /* PMPI_X: the wrapper, or as for_nested */
extern any_function for_nested[CALL_COUNT]; /* PMPI_X inside another call: the library */

/* Fills in the tables. False if the process has no MPI library (yet). */
bool bind_library(void);
/* Stands in for a function that the library does not have. */
int bind_absent(void);

#pragma GCC visibility pop

#endif
