/* Counting the library's accesses to a few variables in each phase of a rank; see
 * vars/probe-protocol.h. */
#ifndef MPIT_INSPECT_WATCH_H
#define MPIT_INSPECT_WATCH_H

#include "vars/plugin.h"
#include "vars/probe-protocol.h"

/* Takes a batch, if one is left, and opens MPI_T for it. Call it before MPI_Init. */
void watch_begin(const struct plugin *plugin);
/* Gives the phase that ends. */
enum phase watch_phase(enum phase phase);
void watch_end(void);
/* Stops watching, until the next phase, any variable that has been touched very often in this one:
 * each access is a trap. A signal handler may call it. */
void watch_ease(void);
/* Marks the batch as one that MPI_T has refused to write. */
void watch_refused(void);

/* Opens MPI_T after MPI_Init, as the shim does, and writes the answer to PROBE_SURVEY. */
void watch_survey(const struct plugin *plugin);

#endif
