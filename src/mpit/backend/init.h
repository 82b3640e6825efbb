/* The steps of a rank's start that MPI_Init and MPI_Session_init have in common. */
#ifndef MPIT_BACKEND_INIT_H
#define MPIT_BACKEND_INIT_H

#include "mpit/backend/rank.h"

/* Before the library starts. Until init_watch(), no call is wrapped. */
int init_announce(struct mpit_error *err);
/* Opens MPI_T and describes the job to the daemon; see catalog_list() for `described`. */
void init_publish_catalog(bool described);
void init_watch(void);
/* In place of that, if a step has failed. */
void init_give_up(const struct mpit_error *err);

#endif
