/* Reaching a job's head on another host, through its contact file. */
#ifndef MPIT_CLIENT_REMOTE_H
#define MPIT_CLIENT_REMOTE_H

#include "client/ask.h"

bool remote_is_there(const char *id);
/* `timeout` is in nanoseconds, once the head is reached. Leaves err alone if there is no head. */
enum asked remote_ask(const char *id, const struct request *request, struct report *reply,
                      int64_t timeout, struct mpit_error *err);

#endif
