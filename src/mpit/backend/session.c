#include "mpit/backend/session.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "mpit/backend/comm-create.h"
#include "mpit/backend/end.h"
#include "mpit/backend/handshake.h"
#include "mpit/backend/init.h"
#include "mpit/backend/variables.h"

#if MPI_VERSION >= 4
typedef MPI_Session session_handle;
#else
typedef void *session_handle; /* Open MPI 5 has sessions, and may be served by version 4's mpi.h */
#endif

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP; /* for all that follows */
static session_handle known[16]; /* any one of them will do for asking about world */
static size_t known_count, open_count;
static bool world_is_open;
static pid_t watched_process;

MPI_Group session_world_group(void)
{
    int (*from_set)(session_handle, const char *, MPI_Group *) =
        dlsym(RTLD_DEFAULT, "PMPI_Group_from_session_pset");
    MPI_Group group = MPI_GROUP_NULL;
    pthread_mutex_lock(&lock);
    if (world_is_open)
        PMPI_Comm_group(MPI_COMM_WORLD, &group);
    else if (known_count && from_set)
        from_set(known[0], "mpi://WORLD", &group);
    pthread_mutex_unlock(&lock);
    return group;
}

void session_settle(void)
{
    if (!self.by_sessions)
        return;
    pthread_mutex_lock(&lock);
    handshake_await_late_ranks();
    handshake_hang_up();
    pthread_mutex_unlock(&lock);
}

static void remember(const session_handle *session)
{
    if (known_count < COUNT_OF(known))
        known[known_count++] = *session;
    open_count++;
}

/* Open MPI crashes if MPI_T outlives the rest of it. */
static void count_closing(void)
{
    if (--open_count)
        return;
    session_settle();
    variables_close();
}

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
    struct visit visit = visit_begin(CALL_Session_init, NO_SLOT);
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
        remember(session);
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
    struct visit visit = visit_begin(CALL_Session_init, NO_SLOT);
    int status = REAL_MPI4(Session_init)(info, handler, session);
    visit_end(visit);
    if (status == MPI_SUCCESS && self.by_sessions)
        remember(session);
    return status;
}

int wrap_Session_init(MPI_Info info, MPI_Errhandler handler, void *session)
{
    pthread_mutex_lock(&lock);
    int status;
    if (!self.plugin.ops)
        status = open_first(info, handler, session);
    else if (self.page && self.page->state == RANK_RUNNING)
        status = open_another(info, handler, session);
    else /* another thread was first, and gave up */
        status = REAL_MPI4(Session_init)(info, handler, session);
    pthread_mutex_unlock(&lock);
    return status;
}

int wrap_Session_finalize(void *session)
{
    struct visit visit = visit_begin(CALL_Session_finalize, NO_SLOT);
    pthread_mutex_lock(&lock);
    for (size_t i = 0; session && i < known_count; i++) {
        if (known[i] == *(session_handle *)session)
            known[i] = known[--known_count];
    }
    if (open_count)
        count_closing();
    pthread_mutex_unlock(&lock);
    int status = REAL_MPI4(Session_finalize)(session);
    visit_end(visit);
    return status;
}

void session_world_began(void)
{
    pthread_mutex_lock(&lock);
    world_is_open = true;
    open_count++;
    pthread_mutex_unlock(&lock);
    comm_create_predefined();
    session_settle();
}

void session_world_ends(void)
{
    struct visit visit = visit_begin(CALL_Finalize, NO_SLOT);
    pthread_mutex_lock(&lock);
    if (world_is_open)
        count_closing();
    world_is_open = false;
    pthread_mutex_unlock(&lock);
    visit_end(visit);
}

/* A new session may follow the last one, so only the end of the process is the end of the rank. */
__attribute__((destructor)) static void finish_at_exit(void)
{
    if (!self.by_sessions || open_count || getpid() != watched_process)
        return;
    end_finish();
    end_await_log();
}
