/* The rank's one reference to MPI_T, and what it tells the daemon through it. */
#ifndef MPIT_BACKEND_VARIABLES_H
#define MPIT_BACKEND_VARIABLES_H

#include "model/report.h"

/* After MPI_Init, so that the library starts exactly as it would without us. Adds the variables
 * to the report; see catalog_list() for `described`. */
void variables_open(struct report *report, bool described);
void variables_close(void);

#endif
