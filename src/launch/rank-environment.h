/* What the launcher's environment says about this job, before MPI can be asked. */
#ifndef MPIT_LAUNCH_RANK_ENVIRONMENT_H
#define MPIT_LAUNCH_RANK_ENVIRONMENT_H

#include <stdbool.h>
#include <stdint.h>

/* Each is 0 if it cannot tell. The first is the same for the job's ranks on this host and for no
 * others; the second for all its ranks on all hosts. */
uint64_t launcher_host_key(void);
uint64_t launcher_job_key(void);
int launcher_ranks(void);
int launcher_ranks_here(void);
/* This process's number in the job, and among the job's ranks on this host, or -1. */
int launcher_rank(void);
int launcher_rank_here(void);
/* Whether this process is a rank at all. */
bool launcher_started_us(void);
/* Whether MPI_Publish_name is known to work. Under srun it fails, prints, or crashes. */
bool launcher_has_names(void);
/* Whether the job may have settings that mpit-run did not see as it checked its own. */
bool launcher_gave_unchecked_settings(void);
/* False only if it is sure that MPI_Comm_spawn did not start this process. */
bool launcher_spawned_us(void);
/* Where Open MPI cannot be told to forward one of our variables, mpit-run sends it as one of Open
 * MPI's. This gives those their own names back. */
void launcher_restore_variables(void);
/* Whether a file that a rank has mapped holds the launcher's data, and not the library's. */
bool launcher_owns_file(const char *path);

#endif
