/* A little of most things that MPI programs do, with every result checked. Each rank takes each
 * role in turn, so that all of them go through the same code in the library. */
#ifndef MPIT_INSPECT_EXERCISE_H
#define MPIT_INSPECT_EXERCISE_H

#include <mpi.h>

/* A window, and a file at this path where the library can open one. */
void exercise_open(const char *path);
void exercise_close(void);
/* Messages, collectives, and access to the window and the file. */
void exercise_calls(MPI_Comm comm);
void exercise_communicators(void);
/* Sends messages, calls `between`, and only then receives them. */
void exercise_across(void (*between)(const void *), const void *argument);

#endif
