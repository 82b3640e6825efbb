/* What /proc says about a rank. Text is kept in the report; each gives NULL if it cannot tell.
 *
 * `folder` is a descriptor of /proc/self that the rank opened, or -1. Unlike a pid, it means the
 * same process in every namespace. */
#ifndef MPIT_DAEMON_PROCESS_H
#define MPIT_DAEMON_PROCESS_H

#include <sys/types.h>

#include "model/report.h"
#include "util/buffer.h"
#include "util/cpus.h"

/* Adds one of its files. Fails with errno. */
int process_read(struct buffer *out, int folder, const char *name);
/* In the namespace of that /proc, or -1. */
pid_t process_id(int folder);
/* The folder of the nearest launcher among its ancestors, or -1. */
int process_launcher_folder(int folder);
/* False once it has been reaped, and for a descriptor of any other kind. */
bool process_exists(int folder);
/* Its command line, quoted for a shell. */
const char *process_command(struct report *text, int folder);
const char *process_directory(struct report *text, int folder);
/* The command that mpit-run was given, or else that of the mpirun among its ancestors or of the
 * srun on this host. If there is one, *environment gets the recorded variables that it started
 * with, each between newlines, and *cpus those that it may run on. */
const char *process_launcher(struct report *text, int folder, const char **environment,
                             const char **cpus);
/* The file that is that launcher's standard input. NULL for a pipe, a terminal or a deleted file.
 */
const char *process_launcher_input(struct report *text, int folder);
/* All zero if it is no longer there. */
struct process_state {
    double cpu_seconds, user_seconds;
    int64_t threads;
    char letter; /* as in ps: T is stopped by a signal, and t by a tracer */
} process_state(int folder);
/* The CPUs that that launcher may use, or else its parent. None if it cannot tell. */
struct cpus process_launcher_cpus(int folder);
/* Fills in its CPU time and memory, if it is still there. */
void process_usage(struct rank *row, int folder);

#endif
