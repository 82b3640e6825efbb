/* A forked child touches every variable first. When it dies, the next one starts after the
 * variable that killed it, and the listing proper then leaves those alone. */
#include "mpit/inspect/module/list.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mpit/mpi_t/catalog.h"
#include "mpit/mpi_t/cvar.h"
#include "util/base.h"
#include "util/spawn.h"

enum { HANG_SECONDS = 5 };

struct progress {
    int index;
    enum hazard step;
    char name[NAME_ROOM];
};

typedef void touch_function(struct progress *at, const struct plugin *plugin);

static void touch_cvar(struct progress *at, const struct plugin *plugin)
{
    char description[4096];
    int name_length = sizeof at->name, length = sizeof description, verbosity, binding, scope;
    MPI_Datatype datatype;
    MPI_T_enum choices;
    struct cvar cvar;
    struct buffer value = {0};
    if (PMPI_T_cvar_get_info(at->index, at->name, &name_length, &verbosity, &datatype, &choices,
                             description, &length, &binding, &scope) != MPI_SUCCESS)
        return;
    at->step = HAZARD_USE;
    if (cvar_open(&cvar, plugin, at->index) < 0)
        return;
    cvar_read(&cvar, &value);
    cvar_close(&cvar);
    buffer_free(&value);
}

/* One that is bound to an object cannot be tried, since there is none before MPI_Init. */
static void touch_pvar(struct progress *at, const struct plugin *plugin)
{
    char description[4096];
    int name_length = sizeof at->name, length = sizeof description;
    int verbosity, class, binding, read_only, continuous, atomic, count = 0;
    MPI_Datatype datatype;
    MPI_T_enum choices;
    MPI_T_pvar_session session;
    MPI_T_pvar_handle handle;
    if (PMPI_T_pvar_get_info(at->index, at->name, &name_length, &verbosity, &class, &datatype,
                             &choices, description, &length, &binding, &read_only, &continuous,
                             &atomic) != MPI_SUCCESS ||
        binding != MPI_T_BIND_NO_OBJECT || datatype == MPI_CHAR ||
        plugin_set_has(plugin, plugin->ops->untouchable_pvars, at->name))
        return;
    at->step = HAZARD_USE;
    if (PMPI_T_pvar_session_create(&session) != MPI_SUCCESS ||
        PMPI_T_pvar_handle_alloc(session, at->index, NULL, &handle, &count) != MPI_SUCCESS)
        return;
    uint64_t *values = calloc((size_t)GREATER(count, 1), sizeof *values);
    if (values)
        PMPI_T_pvar_read(session, handle, values);
    free(values);
}

struct attempt {
    struct progress *at;
    int count;
    touch_function *touch;
    const struct plugin *plugin;
};

static int touch_the_rest(void *context)
{
    const struct attempt *attempt = context;
    struct progress *at = attempt->at;
    /* The library's handlers would spend time on a backtrace, or wait for a debugger. */
    for (int number = 1; number <= SIGSYS; number++)
        signal(number, SIG_DFL);
    for (; at->index < attempt->count; at->index++) {
        at->step = HAZARD_INFO;
        *at->name = '\0';
        alarm(HANG_SECONDS);
        attempt->touch(at, attempt->plugin);
    }
    return 0;
}

/* By index; the caller frees it. NULL, with errno set, if no child could be made. */
static enum hazard *find_hazards(struct report *report, int count, touch_function *touch,
                                 const struct plugin *plugin)
{
    struct progress *at =
        mmap(NULL, sizeof *at, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (at == MAP_FAILED)
        return NULL;
    enum hazard *hazards = calloc((size_t)count + 1, sizeof *hazards);
    for (; hazards && at->index < count; at->index++) {
        struct child child = {.function = touch_the_rest,
                              .context = &(struct attempt){at, count, touch, plugin}};
        if (spawn_start(&child, NULL) < 0 || waitpid(child.pid, NULL, 0) < 0) {
            free(hazards);
            hazards = NULL;
        } else if (at->index < count) {
            hazards[at->index] = at->step;
            if (at->step == HAZARD_USE)
                report_note(report, "crash", "reading %s crashes or hangs the library", at->name);
            else
                report_note(report, "crash",
                            "asking about variable %d crashes or hangs the library", at->index);
        }
    }
    munmap(at, sizeof *at);
    return hazards;
}

int list_guarded(struct report *report, const struct plugin *plugin, struct mpit_error *err)
{
    int provided, cvars = 0, pvars = 0;
    if (PMPI_T_init_thread(MPI_THREAD_SINGLE, &provided) != MPI_SUCCESS)
        return FAIL(err, "%s cannot start MPI_T%s", plugin->library,
                    plugin->ops->strict_environment
                        ? ": it rejects the value of one of its variables in the environment"
                        : "");
    PMPI_T_cvar_get_num(&cvars);
    PMPI_T_pvar_get_num(&pvars);
    enum hazard *of_cvars = find_hazards(report, cvars, touch_cvar, plugin);
    enum hazard *of_pvars = of_cvars ? find_hazards(report, pvars, touch_pvar, plugin) : NULL;
    int status = of_pvars ? 0 : FAIL(err, "cannot start a process: %s", strerror(errno));
    if (status == 0) {
        catalog_list_except(report, plugin, true, of_cvars);
        catalog_list_pvars(report, plugin, of_pvars);
    }
    free(of_cvars);
    free(of_pvars);
    return status;
}
