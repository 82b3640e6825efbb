#include "mpit/backend/variables.h"

#include <pthread.h>
#include <signal.h>

#include "mpit/backend/pvars.h"
#include "mpit/backend/writes.h"
#include "mpit/mpi_t/catalog.h"
#include "mpit/mpi_t/cvar.h"

static bool lacks_unused;

/* Open MPI also makes this level the process's own, so it must be the one in force. */
static void open_mpi_t(void)
{
    int level, provided;
    self.mpi_t_is_open = PMPI_Query_thread(&level) == MPI_SUCCESS &&
                         REAL(T_init_thread)(level, &provided) == MPI_SUCCESS;
}

void variables_open(struct report *report, bool described)
{
    /* Open MPI 4 now loads more components, and some of their libraries take signals. */
    struct sigaction handlers[SIGSYS + 1];
    for (int signal = 1; signal <= SIGSYS; signal++)
        sigaction(signal, NULL, &handlers[signal]);

    if (self.plugin.ops->open_without_unused)
        lacks_unused = self.plugin.ops->open_without_unused(open_mpi_t);
    else
        open_mpi_t();

    for (int signal = 1; signal <= SIGSYS; signal++) {
        struct sigaction now;
        if (sigaction(signal, NULL, &now) == 0 && now.sa_handler != handlers[signal].sa_handler)
            sigaction(signal, &handlers[signal], NULL);
    }
    writes_publish();
    if (self.mpi_t_is_open)
        catalog_list(report, &self.plugin, described);
}

void variables_close(void)
{
    pvars_close();
    cvar_close_named();
    if (self.mpi_t_is_open && self.plugin.ops->close_mpi_t)
        PMPI_T_finalize();
    self.mpi_t_is_open = false;
}

/* Open MPI writes `provided` only in the first call, which the program believes this to be. */
int wrap_T_init_thread(int required, int *provided)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (self.mpi_t_is_open && lacks_unused)
        self.plugin.ops->load_unused();
    lacks_unused = false;
    pthread_mutex_unlock(&lock);
    if (self.mpi_t_is_open && provided)
        *provided = required;
    return REAL(T_init_thread)(required, provided);
}
