/* A rank whose first call is MPI_Session_init, from its start to its end. */
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "mpit/backend/end.h"
#include "mpit/backend/handshake.h"
#include "mpit/backend/init.h"
#include "mpit/backend/session.h"
#include "mpit/backend/visit.h"

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP; /* one start at a time */
static pid_t watched_process;

static int start_watching(struct mpit_error *err)
{
    MPI_Group world = session_world_group();
    if (world == MPI_GROUP_NULL)
        return FAIL(err, "the session has no process set mpi://WORLD");
    PMPI_Group_rank(world, &self.rank);
    PMPI_Group_size(world, &self.size);
    PMPI_Group_free(&world);
    if (handshake_sign_for_sessions(err) < 0)
        return -1;
    self.by_sessions = true;
    self.thread_level = MPI_THREAD_MULTIPLE; /* each later session chooses its own */
    watched_process = getpid();
    struct visit visit = visit_begin(CALL_Session_init, NULL);
    init_publish_catalog(true);
    visit_end(visit);
    init_watch();
    return 0;
}

static int open_first(MPI_Info info, MPI_Errhandler handler, session_handle *session)
{
    struct mpit_error err;
    int saved = errno;
    bool announced = init_announce(&err) == 0;
    errno = saved;

    int status = REAL_MPI4(Session_init)(info, handler, session);
    saved = errno;
    if (status == MPI_SUCCESS) {
        session_opened(session);
        if (!announced || start_watching(&err) < 0)
            init_give_up(&err);
    }
    if (!self.by_sessions || handshake_has_everyone())
        handshake_hang_up();
    errno = saved;
    return status;
}

static int open_another(MPI_Info info, MPI_Errhandler handler, session_handle *session)
{
    struct visit visit = visit_begin(CALL_Session_init, NULL);
    int status = REAL_MPI4(Session_init)(info, handler, session);
    visit_end(visit);
    if (status == MPI_SUCCESS && self.by_sessions)
        session_opened(session);
    return status;
}

int wrap_Session_init(MPI_Info info, MPI_Errhandler handler, void *session)
{
    pthread_mutex_lock(&lock);
    int status;
    if (!self.plugin.ops)
        status = open_first(info, handler, session);
    else if (self.page && self.page->state == PAGE_RUNNING)
        status = open_another(info, handler, session);
    else /* another thread was first, and gave up */
        status = REAL_MPI4(Session_init)(info, handler, session);
    pthread_mutex_unlock(&lock);
    return status;
}

int wrap_Session_finalize(void *session)
{
    struct visit visit = visit_begin(CALL_Session_finalize, NULL);
    session_closes(session);
    int status = REAL_MPI4(Session_finalize)(session);
    visit_end(visit);
    return status;
}

/* A new session may follow the last one, so only the end of the process is the end of the rank. */
__attribute__((destructor)) static void finish_at_exit(void)
{
    if (!self.by_sessions || session_any_is_open() || getpid() != watched_process)
        return;
    end_finish();
    end_await_log();
}
