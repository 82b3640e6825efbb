/* What /proc says about a rank. Text is kept in the report; each gives NULL if it cannot tell. */
#ifndef MPIT_DAEMON_PROCESS_H
#define MPIT_DAEMON_PROCESS_H

#include <sys/types.h>

#include "core/report.h"

/* Its command line, quoted for a shell. */
const char *process_command(struct report *text, pid_t pid);
const char *process_directory(struct report *text, pid_t pid);
/* The command that mpit-run was given, or else that of the mpirun among its ancestors. */
const char *process_launcher(struct report *text, pid_t pid);
/* Fills in its CPU time and memory, if it is still there. */
void process_usage(struct rank *row, pid_t pid);

#endif
