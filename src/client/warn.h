/* Tells a command's user what it had to do without: a daemon or a home that did not answer. */
#ifndef MPIT_CLIENT_WARN_H
#define MPIT_CLIENT_WARN_H

#include <stdbool.h>

#include "util/error.h"

/* Prints a line on stderr, unless this process has printed the same one. */
PRINTF_LIKE(1, 2) void client_warn(const char *format, ...);

/* For the dashboard and for completion, which must neither print nor wait for a stalled home. */
extern bool client_is_interactive;

#endif
