/* What the rank runs with, for its page: the environment and the software. */
#ifndef MPIT_BACKEND_CONTEXT_H
#define MPIT_BACKEND_CONTEXT_H

#include <stdbool.h>

/* Call it for what mpit does to the environment: "NAME=VALUE" sets and "NAME" removes. */
void context_note_change(const char *change);
/* Puts what is known so far into the page: before MPI_Init, which the rank may not survive, and
 * after it, before MPI_T loads libraries that the job has no use for. */
void context_publish(void);
/* Once the page is sure to stay: has later reads of the environment noted there. */
void context_follow(void);

#endif
