#include "daemon/job-id.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#include "core/base.h"
#include "net/control.h"
#include "net/local.h"

void job_id_assign(struct host *host)
{
    uint64_t random = 0;
    char name[64];
    if (getrandom(&random, sizeof random, GRND_NONBLOCK) < 0)
        random = hash_mix((uint64_t)clock_ns(), (uint64_t)getpid());
    snprintf(host->id, sizeof host->id, "%012" PRIx64, random >> 16);

    struct mpit_error err;
    if (logs_reserve(host->log, host->id, host->started, &err) < 0) {
        *host->log = '\0';
        snprintf(host->roll->warning, sizeof host->roll->warning,
                 "%.400s; the job runs on with no log (MPIT_HOME chooses the folder)", err.text);
    }
    control_name(name, host->id);
    host->control = local_listen(name);
}

void job_id_drop(struct host *host)
{
    if (*host->log)
        unlink(host->log);
    if (*host->id)
        close(host->control);
    *host->id = *host->log = '\0';
}
