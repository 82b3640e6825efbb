/* Communicators as users name them. */
#ifndef MPIT_MODEL_COMMS_H
#define MPIT_MODEL_COMMS_H

#include "model/report.h"
#include "util/text.h"

#define COMM_ID_WORLD UINT64_C(1)
#define COMM_ID_SELF UINT64_C(2)

/* An id as users see it: "world", "self", or ten hex digits. */
struct phrase comm_id_text(uint64_t id);

/* "world", a communicator's name, or else its id. A NULL id is "job-wide". */
const char *comm_label(const struct report *job, const char *id);
const struct comm *comm_with_id(const struct report *job, const char *id);
/* By name, id or the start of an id. The error lists the job's communicators. */
const struct comm *comm_resolve(const struct report *job, const char *typed,
                                struct mpit_error *err);

#endif
