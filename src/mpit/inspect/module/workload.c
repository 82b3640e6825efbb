#include "mpit/inspect/module/workload.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#include "model/value.h"
#include "mpit/inspect/module/exercise.h"
#include "mpit/inspect/module/watch.h"
#include "mpit/mpi_t/catalog.h"
#include "mpit/mpi_t/cvar.h"
#include "util/base.h"
#include "vars/variable.h"

enum { NAP_NS = 50000, PERIOD_US = 300 };

static void give_way(int signal)
{
    static unsigned ticks;
    int saved = errno;
    (void)signal;
    if (++ticks % 16 == 0)
        watch_ease();
    sleep_ns(NAP_NS); /* after sched_yield(), a kernel may well pick the same rank again */
    errno = saved;
}

/* Ranks spin while they wait. On a busy login node, where two may share a core, every message
 * would then cost a whole time slice. */
static void share_the_core(bool on)
{
    struct timeval period = {0, on ? PERIOD_US : 0};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_way, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

struct change_to_make {
    const struct cvar *cvar;
    char value[24];
};

static void make_change(const void *argument)
{
    const struct change_to_make *change = argument;
    if (cvar_write(change->cvar, change->value) < 0)
        watch_refused(); /* the library can lock a variable on first use */
}

static void try_value(const struct cvar *cvar, int64_t value)
{
    struct change_to_make change = {.cvar = cvar};
    MPI_Comm copy;
    snprintf(change.value, sizeof change.value, "%" PRId64, value);
    exercise_across(make_change, &change);
    exercise_calls(MPI_COMM_WORLD);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    exercise_calls(copy);
    MPI_Comm_free(&copy);
}

/* Each named value; or else less and more, for what may be a size, a count or a switch. */
static void trial(const struct plugin *plugin, const char *name)
{
    struct report report = {0};
    catalog_list(&report, plugin, true);
    const struct variable *variable = variable_find(&report, name);
    const struct cvar *cvar = cvar_named(plugin, name);
    if (!cvar || !variable || !variable->value) {
        MPI_Abort(MPI_COMM_WORLD, 1);
        return;
    }
    struct choice choice;
    int64_t old = strtoll(variable->value, NULL, 10);
    for (const char *at = variable->choices; choice_next(&at, &choice);)
        try_value(cvar, choice.number);
    if (!variable->choices) {
        try_value(cvar, old > 0 ? old / 8 : 1);
        try_value(cvar, old > 1 ? LESSER(old, INT_MAX / 8) * 8 : 1);
    }
    try_value(cvar, old);
    report_free(&report);
}

int workload_run(const struct plugin *plugin)
{
    char path[PATH_MAX];
    int rank;
    bool survey = getenv(PROBE_SURVEY);
    snprintf(path, sizeof path, "%s/data", text_or(getenv(PROBE_FOLDER), "."));
    watch_begin(plugin);
    watch_phase(PHASE_INIT);
    if (MPI_Init(NULL, NULL) != MPI_SUCCESS)
        return 1;
    watch_phase(PHASE_NONE);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (survey && rank == 0)
        watch_survey(plugin);

    share_the_core(true);
    watch_phase(PHASE_OBJECTS);
    exercise_open(path);
    watch_phase(PHASE_FIRST_CALLS);
    exercise_calls(MPI_COMM_WORLD);
    watch_phase(PHASE_CALLS);
    exercise_calls(MPI_COMM_WORLD);
    watch_phase(PHASE_COMM);
    exercise_communicators();
    watch_phase(PHASE_NONE);
    if (getenv(PROBE_TRIAL))
        trial(plugin, getenv(PROBE_TRIAL));
    watch_phase(PHASE_OBJECTS);
    exercise_close();
    share_the_core(false);

    watch_phase(PHASE_FINALIZE);
    int status = MPI_Finalize();
    watch_end();
    return status != MPI_SUCCESS;
}
