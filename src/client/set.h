/* Asking a job for a change, and telling the user what came of it. */
#ifndef MPIT_CLIENT_SET_H
#define MPIT_CLIENT_SET_H

#include "model/request.h"

/* `job` is as typed, or NULL. Gives the exit status. */
int set_and_tell(const char *job, const struct request *request, bool json);

#endif
