/* The subcommands of mpit-log. Each returns the exit status. */
#ifndef MPIT_CLI_LOG_H
#define MPIT_CLI_LOG_H

#include <stdbool.h>
#include <stddef.h>

int log_list(size_t limit, bool json);
int log_show(const char *job, bool json);

#endif
