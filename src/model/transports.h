/* What carried a job's bytes, worked out from the evidence in its `hosts` rows. */
#ifndef MPIT_MODEL_TRANSPORTS_H
#define MPIT_MODEL_TRANSPORTS_H

#include "model/report.h"

#define WITHIN_HOSTS "ranks-of-a-host"
#define BETWEEN_HOSTS "hosts"
#define SINGLE_COPY_ALLOWED "allowed"

/* Adds a row for each transport that some host's ranks used among themselves, and likewise for
 * those between hosts. A row with no name says why the transport is unknown. */
void transports_add(struct report *job);
/* NULL if there is no such row. */
const struct transport *transports_find(const struct report *job, const char *name,
                                        const char *between);
/* Whether this host's ranks used TCP among themselves. */
bool transports_has_local_tcp(const struct machine *host);
/* The part of an MPI function's bytes that it sends to other ranks: 0 if it sends nothing. */
double transports_sent_share(const char *function);

#endif
