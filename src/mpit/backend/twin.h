/* Making a twin: a copy of a communicator that has picked up other values of some variables.
 * Twins come out of the same limited supply as the program's communicators, so they are rationed.
 */
#ifndef MPIT_BACKEND_TWIN_H
#define MPIT_BACKEND_TWIN_H

#include "mpit/backend/comm.h"
#include "mpit/backend/layer.h"

#pragma GCC visibility push(hidden)

/* A communicator that has had this many blocking collectives is worth the cost of a twin. */
enum { CALLS_WORTH_A_TWIN = 100 };

enum twin_purpose {
    TWIN_INHERITED, /* for a setting that the communicator was not asked for by name */
    TWIN_ASKED_FOR, /* for the communicator that a change or a trial is agreed on */
    TWIN_PROTECTS,  /* for calls that an algorithm from the launch would get wrong */
};

/* Whether this rank would make one more. */
bool twin_is_allowed(const struct communicator *comm, enum twin_purpose purpose);
/* After a change, which may need new twins of communicators that are seldom used. */
void twin_renew_allowance(void);
void twin_free(MPI_Comm *twin);

/* All members come to each of these in the same collective, and get the same answer. */

bool true_on_all_members(const struct communicator *comm, bool here);
/* If true, the caller owes a creation_resume(). */
bool twin_suspend_creation(const struct communicator *comm);
struct twin_order {
    struct holds holds;
    enum collective collective;
    const char *component; /* that must run it on the twin, if that can be seen; or NULL */
};

/* Creations are suspended. MPI_COMM_NULL if the library will not, or any member is not `able`. */
MPI_Comm twin_make(struct communicator *comm, struct twin_order order, bool able);

#pragma GCC visibility pop

#endif
