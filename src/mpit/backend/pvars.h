/* Performance variables. Nothing is bound or read until the daemon asks, and then it happens on
 * one of the program's own threads, as it enters its next MPI call. */
#ifndef MPIT_BACKEND_PVARS_H
#define MPIT_BACKEND_PVARS_H

#include "mpit/backend/rank.h"

/* Objects that variables can be bound to; only the first few alive are kept. Each must be taken
 * back before the library frees it, because reading its variables after that crashes. */
void pvars_offer_comm(MPI_Comm comm, uint64_t id);
void pvars_withdraw_comm(MPI_Comm comm);
void pvars_offer_window(MPI_Win window);
void pvars_withdraw_window(MPI_Win window);

/* Answers the page's query, if there is a new one. */
void pvars_answer_query(void);
/* Takes a last reading if there has been any, and lets go of MPI_T. */
void pvars_close(void);

#endif
