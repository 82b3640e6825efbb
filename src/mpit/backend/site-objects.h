/* The programs and shared libraries from which MPI is called. They are described in the page, so
 * that the daemon can place an address when the object, or the rank, has gone. */
#ifndef MPIT_BACKEND_SITE_OBJECTS_H
#define MPIT_BACKEND_SITE_OBJECTS_H

#include "mpit/backend/rank.h"

#pragma GCC visibility push(hidden)

struct code_kind {
    uint16_t object; /* in the page, or UNLISTED */
    bool passes_on;  /* it is a language binding, a tool or our own, and so no call site */
    const void *frame_index;
};

/* This takes the loader's locks, so the caller may hold none of ours. */
struct code_kind site_object_find(uintptr_t address);

#pragma GCC visibility pop

#endif
