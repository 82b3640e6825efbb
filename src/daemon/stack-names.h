/* Functions and source lines for the addresses in `frames` and `deaths`. Each gives false if some
 * have yet to be looked up, and then leaves those as they are. */
#ifndef MPIT_DAEMON_STACK_NAMES_H
#define MPIT_DAEMON_STACK_NAMES_H

#include "model/report.h"
#include "symbols/symbols.h"

bool name_deaths(struct report *report, struct symbols *symbols);
/* It adds frames for inlined functions, drops those above main, and merges the stacks again. Exact
 * addresses are looked up in `instructions`. */
bool name_frames(struct report *report, struct symbols *symbols, struct symbols *instructions);

#endif
