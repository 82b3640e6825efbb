#include "launch/rank-environment.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "launch/launcher.h"
#include "util/base.h"
#include "util/buffer.h"
#include "util/peer.h"
#include "util/text.h"
#include "vars/plugin.h"

static uint64_t key_of(uint64_t key, const char *const *names)
{
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value)
            key = hash_text(key, value);
    }
    return key;
}

static int number_in(const char *name)
{
    const char *value = name ? getenv(name) : NULL;
    return value ? (int)strtol(value, NULL, 10) : -1;
}

/* From the first launcher that has set it to `least` or more; -1 if none has. */
static int rank_number(enum rank_variable variable, int least)
{
    for (const struct launcher *const *each = launchers; *each; each++) {
        int number = number_in((*each)->variables[variable]);
        if (number >= least)
            return number;
    }
    return -1;
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static uint64_t key_of_job_names(void)
{
    uint64_t key = key_of(0, NAMES("PMIX_NAMESPACE", "PMI_JOBID"));
    for (const struct launcher *const *each = launchers; *each; each++)
        key = key_of(key, NAMES((*each)->variables[RANK_JOB_ID]));
    return key;
}

static pid_t proxy(void)
{
    int socket = number_in("PMI_FD");
    return socket < 0 ? -1 : peer_credentials(socket).pid;
}

/* The ranks inherit the socket between mpiexec and the proxy that it starts on its own host. */
static uint64_t hydra_control_socket(void)
{
    struct stat status;
    int socket = number_in("HYDI_CONTROL_FD");
    return fstat(socket, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

/* A job's name often comes from a pid, which two containers can both have. What sets it apart is
 * its server: a PMIx or PMI port, which is unique wherever the daemon's socket can be reached, or
 * the process at the other end of PMI_FD. */
uint64_t launcher_host_key(void)
{
    uint64_t key =
        key_of(key_of_job_names(),
               NAMES("PMIX_SERVER_URI2", "PMIX_SERVER_URI21", "PMIX_SERVER_URI3",
                     "PMIX_SERVER_URI4", "PMIX_SERVER_URI41", "PMIX_SERVER_TMPDIR",
                     "OMPI_MCA_orte_precondition_transports", "PMI_PORT", "I_MPI_HYDRA_UUID"));
    int socket = number_in("PMI_FD");
    if (socket >= 0) {
        uint64_t server = peer_identity(socket);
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
static uint64_t key_of_proxy(pid_t pid)
{
    char path[64];
    struct buffer words = {0};
    uint64_t key = 0;
    snprintf(path, sizeof path, "/proc/%d/cmdline", (int)pid);
    buffer_read_file(&words, path, 1 << 20);
    const char *last = "";
    for (size_t at = 0; at < words.size; last = words.data + at, at += strlen(last) + 1) {
        if (same(last, "--control-port") || (key && same(last, "--pgid")))
            key = hash_text(key, words.data + at);
    }
    buffer_free(&words);
    return key;
}

static pid_t parent_of(pid_t pid)
{
    char path[64];
    struct buffer status = {0};
    snprintf(path, sizeof path, "/proc/%d/status", (int)pid);
    buffer_read_file(&status, path, 1 << 16);
    const char *line = strstr(buffer_text(&status), "\nPPid:");
    pid = line ? (pid_t)strtol(line + strlen("\nPPid:"), NULL, 10) : 0;
    buffer_free(&status);
    return pid;
}

/* With -pmi-port a rank has no socket to its proxy, which is one of its ancestors. */
static uint64_t hydra_key(void)
{
    uint64_t key = 0;
    if (!has_own_proc())
        return 0;
    if (proxy() > 0 || !getenv("PMI_PORT"))
        return proxy() > 0 ? key_of_proxy(proxy()) : 0;
    for (pid_t pid = getppid(); !key && pid > 1; pid = parent_of(pid))
        key = key_of_proxy(pid);
    return key;
}

/* Several jobs may share a name server or a folder, and Slurm's ids come round again. */
uint64_t launcher_job_key(void)
{
    if (getenv("MPI_LOCALNRANKS")) {
        uint64_t key = hydra_key();
        return key || getenv("PMI_SPAWNED") ? key : key_of(0, NAMES("I_MPI_HYDRA_UUID"));
    }
    uint64_t key = key_of_job_names();
    if (!key || launcher_has_names())
        return key ? key_of(key, NAMES("OMPI_MCA_orte_precondition_transports")) : 0;
    return key_of(key, NAMES("SLURM_SRUN_COMM_PORT", "SLURM_RESTART_COUNT"));
}

int launcher_ranks_here(void)
{
    int count = rank_number(RANKS_ON_HOST, 1);
    if (count > 0)
        return count;
    const char *tasks = getenv("SLURM_GTIDS");
    for (count = 0; tasks; count++)
        tasks = strchr(tasks + !!*tasks, ',');
    return count;
}

int launcher_rank(void)
{
    return rank_number(RANK_IN_JOB, 0);
}

int launcher_ranks(void)
{
    return GREATER(rank_number(RANKS_IN_JOB, 1), 0);
}

int launcher_rank_here(void)
{
    return rank_number(RANK_ON_HOST, 0);
}

bool launcher_spawned_us(void)
{
    return number_in("PMI_SPAWNED") > 0 || getenv("OMPI_PARENT_PORT") || getenv("PMIX_NAMESPACE");
}

bool launcher_has_names(void)
{
    for (const struct launcher *const *each = launchers; *each; each++) {
        if ((*each)->has_name_server && number_in((*each)->variables[RANKS_ON_HOST]) > 0)
            return true;
    }
    return false;
}

/* A batch script has a task number but no step, and a shell from `srun --pty` has both. */
bool launcher_started_us(void)
{
    if (getenv("SLURM_PTY_PORT"))
        return launcher_has_names();
    return launcher_rank() >= 0 || getenv("PMI_ID") ||
           (getenv("SLURM_PROCID") && getenv("SLURM_STEP_NUM_TASKS"));
}

#define CARRIED "OMPI_MPIT_ENV_" /* before a name that is not one of ours */

void launcher_restore_variables(void)
{
    for (size_t i = 0; environ && environ[i]; i++) {
        char name[ENV_NAME_ROOM];
        size_t length = strcspn(environ[i], "=");
        if (starts_with(environ[i], "OMPI_MPIT_") && environ[i][length] && length < sizeof name) {
            text_part_or_empty(name, sizeof name, environ[i], length);
            const char *own =
                starts_with(name, CARRIED) ? name + strlen(CARRIED) : name + strlen("OMPI_");
            setenv(own, environ[i] + length + 1, 0);
        }
    }
}

bool launcher_gave_unchecked_settings(void)
{
    const char *line = getenv("MPIT_LAUNCHER");
    return !line || strstr(line, "mca") || strstr(line, "-tune") || strchr(line, '=');
}

bool launcher_owns_file(const char *path)
{
    return strstr(path, "/pmix") || strstr(path, "/hwloc");
}
