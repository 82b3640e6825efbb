/* Where in the program a call comes from. */
#ifndef MPIT_BACKEND_SITES_H
#define MPIT_BACKEND_SITES_H

#include "mpit/backend/frames.h"
#include "mpit/backend/rank.h"

#pragma GCC visibility push(hidden)

/* Moves out of language bindings, other tools and our own functions, to the program's frame. */
void site_find_caller(struct frame_at *at);
/* The entry in the page for such a caller's calls of one function. */
uint16_t site_find(uintptr_t caller, enum call_id call);

#pragma GCC visibility pop

#endif
