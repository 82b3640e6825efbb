/* The end of a watched rank, and its short wait for the log. */
#ifndef MPIT_BACKEND_END_H
#define MPIT_BACKEND_END_H

/* Marks the rank finished. The last one on the host then waits in end_await_log(), a bounded
 * time and only while the daemon shows life, so that the log is whole when the launcher returns. */
void end_finish(void);
void end_await_log(void);
/* Does both before MPI_Abort, since Slurm kills the daemons along with the ranks. */
void end_abort(int code);
/* Has the rank note its exit status. After MPI_Finalize, a bad one is waited for likewise. */
void end_watch_exit(void);

#endif
