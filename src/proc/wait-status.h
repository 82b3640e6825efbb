/* How a process that is not our child ended. */
#ifndef MPIT_PROC_WAIT_STATUS_H
#define MPIT_PROC_WAIT_STATUS_H

#include <stdbool.h>

/* For one that has ended, by its folder in /proc and its pidfd; either may be -1. The status is as
 * wait() gives it. Before Linux 6.15, the kernel tells it only until the parent has had it. */
bool wait_status_read(int folder, int pid_fd, int *status);

#endif
