/* Where the exported functions jump. Until bind_first_call() has run, they lead to it. */
#ifndef MPIT_FRONT_TABLES_H
#define MPIT_FRONT_TABLES_H

#include "mpit/front/front.h"

#pragma GCC visibility push(hidden)

extern any_function for_mpi[CALL_COUNT];    /* MPI_X: a tool after ours, or the wrapper */
extern any_function for_pmpi[CALL_COUNT];   /* PMPI_X: the wrapper, or as for_nested */
extern any_function for_nested[CALL_COUNT]; /* PMPI_X inside another call: the library */

enum name_form { AS_MPI, AS_PMPI, NAME_FORMS };
/* The exported functions themselves, whatever else has taken their names. */
extern const any_function entries[NAME_FORMS][CALL_COUNT];

/* Makes every exported function lead to bind_first_call() again. */
void tables_reset(void);
/* Fills in the tables if that is still to do, and returns where this call should go. */
any_function bind_first_call(enum name_form form, enum call_id call);

#pragma GCC visibility pop

#endif
