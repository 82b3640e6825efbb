/* Whether the library that has just started has the handles and constants of our mpi.h. */
#ifndef MPIT_BACKEND_ABI_CHECK_H
#define MPIT_BACKEND_ABI_CHECK_H

#include "util/error.h"

/* No handle is passed to the library before it has given back some that are as expected. */
int abi_check(struct mpit_error *err);

#endif
