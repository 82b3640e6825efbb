/* The settings in $MPIT_SET and $MPIT_SETTINGS. They need no daemon. */
#ifndef MPIT_BACKEND_LAUNCH_SETTINGS_H
#define MPIT_BACKEND_LAUNCH_SETTINGS_H

#include "model/report.h"

/* Checks them and puts those that pass into the environment. The library reads that once, at the
 * first of MPI_Init and MPI_T_init_thread, so this must come before both. */
void launch_apply(void);
/* After MPI_T is opened: has calls that a launch setting does not suit run without it. */
void launch_guard_calls(void);
/* After MPI_Init, on one rank: one line about those that did not pass. */
void launch_warn(void);
/* Given a rank's described variables: marks those that were set, and adds notes on them, on
 * misspelt names in the environment and on settings that are dead. */
void launch_report(struct report *report);

#endif
