/* The changes that a replay is to make: a packed report in the file that $MPIT_REPLAY names. Each
 * change has its settings and one landing. Its job row is that of the job being replayed. */
#ifndef MPIT_MODEL_REPLAY_SCRIPT_H
#define MPIT_MODEL_REPLAY_SCRIPT_H

#include "model/report.h"
#include "util/buffer.h"

#define SCRIPT_VARIABLE "MPIT_REPLAY"

/* Fails if this is no replay, or the file cannot be read. It puts the landings in order. */
int script_load(struct report *script);
/* The same in two steps. */
void script_read(struct buffer *packed);
int script_parse(struct report *script, const struct buffer *packed);
/* The communicator's first landing at or after this call, or NULL. */
const struct landing *script_stop_from(const struct report *script, const char *comm, int64_t call);

#endif
