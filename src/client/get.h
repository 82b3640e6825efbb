/* The values that are in force, which for a collective's variables is not what MPI_T would read
 * back. */
#ifndef MPIT_CLIENT_GET_H
#define MPIT_CLIENT_GET_H

#include "model/rows.h"

/* Prints those that match the patterns, which end with NULL, and gives the exit status. `job` and
 * `comm` are as typed, or NULL; `rank` may be UNKNOWN. */
int get_values(char **patterns, const char *job, const char *comm, int64_t rank, bool json);

#endif
