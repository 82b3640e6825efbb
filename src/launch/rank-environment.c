#include "launch/rank-environment.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "net/local.h"
#include "util/base.h"
#include "util/buffer.h"

static uint64_t key_of(uint64_t key, const char *const *names)
{
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value)
            key = hash_text(key, value);
    }
    return key;
}

static int number_in(const char *const *names)
{
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value)
            return (int)strtol(value, NULL, 10);
    }
    return -1;
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static int ranks_here_by_mpirun(void)
{
    return number_in(NAMES("OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"));
}

static pid_t proxy(void)
{
    int socket = number_in(NAMES("PMI_FD"));
    return socket < 0 ? -1 : local_peer(socket);
}

/* The ranks inherit the socket between mpiexec and the proxy that it starts on its own host. */
static uint64_t hydra_control_socket(void)
{
    struct stat status;
    int socket = number_in(NAMES("HYDI_CONTROL_FD"));
    return fstat(socket, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

/* A job's name often comes from a pid, which two containers can both have. What sets it apart is
 * its server: a PMIx or PMI port, which is unique wherever the daemon's socket can be reached, or
 * the process at the other end of PMI_FD. */
uint64_t launcher_host_key(void)
{
    uint64_t key = key_of(0, NAMES("PMIX_NAMESPACE", "PMIX_SERVER_URI2", "PMIX_SERVER_URI21",
                                   "PMIX_SERVER_URI3", "PMIX_SERVER_URI4", "PMIX_SERVER_URI41",
                                   "PMIX_SERVER_TMPDIR", "OMPI_MCA_orte_precondition_transports",
                                   "PMI_PORT", "PMI_JOBID", "PALS_APID", "I_MPI_HYDRA_UUID"));
    int socket = number_in(NAMES("PMI_FD"));
    if (socket >= 0) {
        uint64_t server = local_peer_identity(socket);
        server = server ? server : hydra_control_socket();
        if (!server && getenv("MPI_LOCALNRANKS") && !getenv("I_MPI_HYDRA_UUID"))
            return 0; /* all else was inherited from whatever started mpiexec */
        key = server ? hash_mix(key, server) : key;
    }
    return key ? key_of(key, NAMES("SLURM_SRUN_COMM_PORT", "PMI_SPAWNED")) : 0;
}

/* False if /proc is that of an outer PID namespace, where our pids name other processes. */
static bool has_own_proc(void)
{
    char pid[16] = "";
    return readlink("/proc/self", pid, sizeof pid - 1) > 0 && strtol(pid, NULL, 10) == getpid();
}

/* Hydra names the job only on its proxies' command lines. */
static uint64_t hydra_key(void)
{
    char path[64];
    struct buffer words = {0};
    uint64_t key = 0;
    if (proxy() <= 0 || !has_own_proc())
        return 0;
    snprintf(path, sizeof path, "/proc/%d/cmdline", (int)proxy());
    buffer_read_file(&words, path, 1 << 20);
    const char *last = "";
    for (size_t at = 0; at < words.size; last = words.data + at, at += strlen(last) + 1) {
        if (same(last, "--control-port") || (key && same(last, "--pgid")))
            key = hash_text(key, words.data + at);
    }
    buffer_free(&words);
    return key;
}

/* Several jobs may share a name server or a folder, and Slurm's ids come round again. */
uint64_t launcher_job_key(void)
{
    if (getenv("MPI_LOCALNRANKS")) {
        uint64_t key = hydra_key();
        return key || getenv("PMI_SPAWNED") ? key : key_of(0, NAMES("I_MPI_HYDRA_UUID"));
    }
    uint64_t key = key_of(0, NAMES("PMIX_NAMESPACE", "PMI_JOBID", "PALS_APID"));
    if (!key || launcher_has_names())
        return key ? key_of(key, NAMES("OMPI_MCA_orte_precondition_transports")) : 0;
    return key_of(key, NAMES("SLURM_SRUN_COMM_PORT", "SLURM_RESTART_COUNT"));
}

int launcher_ranks_here(void)
{
    int count = ranks_here_by_mpirun();
    if (count > 0)
        return count;
    const char *tasks = getenv("SLURM_GTIDS");
    for (count = 0; tasks; count++)
        tasks = strchr(tasks + !!*tasks, ',');
    return count;
}

int launcher_rank(void)
{
    return number_in(NAMES("OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"));
}

bool launcher_has_names(void)
{
    return ranks_here_by_mpirun() > 0;
}
