/* Whether the process's limits leave so much to spare that what mpit takes cannot be missed. */
#ifndef MPIT_BACKEND_HEADROOM_H
#define MPIT_BACKEND_HEADROOM_H

#include "util/error.h"

/* Before MPI_Init, which has yet to take its own share. The error names the limit. */
int headroom_check(struct mpit_error *err);

#endif
