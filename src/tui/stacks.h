/* The ranks' stacks, for mpit-top --stacks and for the Waits view. */
#ifndef MPIT_TUI_STACKS_H
#define MPIT_TUI_STACKS_H

#include "client/job.h"

/* Gives the exit status. */
int top_print_stacks(const struct job_ref *job, bool json);

#endif
