/* A communicator's `owners`: the component of the library that runs each collective on it, as in
 * "blocking=tuned nonblocking=libnbc gatherv=basic". One that is not known is "?". */
#ifndef MPIT_MODEL_OWNERS_H
#define MPIT_MODEL_OWNERS_H

#include "model/collective.h"
#include "util/text.h"

/* Takes the owner of each collective, or NULL. */
void owners_text(struct buffer *out, const char *const owners[COLLECTIVE_COUNT]);
/* Empty if it is not known. It accepts NULL. */
struct phrase owner_in(const char *owners, enum collective collective);

#endif
