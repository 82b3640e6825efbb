/* Asking the library which of its components runs each collective of a communicator. */
#ifndef MPIT_BACKEND_OWNERS_H
#define MPIT_BACKEND_OWNERS_H

#include "mpit/backend/rank.h"

/* NULL if that is not known. */
const char *owner_of(MPI_Comm comm, enum collective collective);
/* As in model/owners.h, in the page, where it stays; the result is its place there, or 0. */
uint8_t owners_publish(MPI_Comm comm);

#endif
