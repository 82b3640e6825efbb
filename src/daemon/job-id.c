#include "daemon/job-id.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#include "net/control.h"
#include "net/local.h"
#include "util/base.h"
#include "util/task.h"

#define TRIAL_TIMEOUT (150 * NS_PER_MS)

struct trial_write {
    struct log_entry log;
    struct mpit_error error;
};

static void try_writing(void *data)
{
    struct trial_write *trial = data;
    char path[PATH_MAX];
    if (logs_path(path, &trial->log, &trial->error) == 0)
        logs_try_writing(path, &trial->error);
}

/* So that a rank can warn at the start. A home that is only slow is left for the end to tell of. */
static void check_home(struct host *host)
{
    static struct task *task;
    struct trial_write trial = {.log = host->log};
    task = task_start(try_writing, &trial, sizeof trial);
    task_finish(&task, &trial, clock_ns() + TRIAL_TIMEOUT);
    if (!*trial.error.text)
        return;
    snprintf(host->handshake->warning, sizeof host->handshake->warning,
             "%.400s; the job runs on with no log (MPIT_HOME chooses the folder)",
             trial.error.text);
    host->handshake->warned_of_log = true;
}

void job_id_assign(struct host *host)
{
    uint64_t random = 0;
    char name[64], home[PATH_MAX] = "";
    if (getrandom(&random, sizeof random, GRND_NONBLOCK) < 0)
        random = hash_mix((uint64_t)clock_ns(), (uint64_t)getpid());
    snprintf(host->id, sizeof host->id, "%012" PRIx64, random >> 16);

    host->log = logs_name(host->id, host->started);
    check_home(host);
    path_in_home_as_given(home, NULL);
    control_name(name, home, host->id);
    host->control = local_listen(name);
}

void job_id_drop(struct host *host)
{
    char path[PATH_MAX];
    if (!*host->id)
        return;
    close(host->control);
    if (host->is_replacement && logs_path(path, &host->log, NULL) == 0) /* from a slow start */
        logs_remove(path, NULL);
    *host->id = '\0';
}
