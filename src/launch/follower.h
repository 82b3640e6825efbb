/* The process that speaks for mpit-run once that has become the launcher. */
#ifndef MPIT_LAUNCH_FOLLOWER_H
#define MPIT_LAUNCH_FOLLOWER_H

/* It gets the job's stderr here, so that the loader cannot complain there of a missing library. */
enum { FOLLOWER_STDERR = 3 };

/* Marks this process's jobs with MPIT_RUN, and leaves lib/mpit/follow to say on stderr when one is
 * stuck or has crashed. That is no child of this process, and has no other descriptor of it. */
void follower_start(void);

#endif
