#include "mpit/backend/session.h"

#include <dlfcn.h>
#include <pthread.h>

#include "mpit/backend/handshake.h"
#include "mpit/backend/usage.h"
#include "mpit/backend/variables.h"

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP; /* for all that follows */
static session_handle known[16]; /* any one of them will do for asking about world */
static size_t known_count, open_count;
static bool world_is_open;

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

void session_opened(const session_handle *session)
{
    pthread_mutex_lock(&lock);
    if (known_count < COUNT_OF(known))
        known[known_count++] = *session;
    open_count++;
    usage_resume();
    pthread_mutex_unlock(&lock);
}

bool session_any_is_open(void)
{
    return open_count > 0;
}

/* Open MPI crashes if MPI_T outlives the rest of it. */
static void count_closing(void)
{
    if (--open_count)
        return;
    usage_at_end();
    session_settle();
    variables_close();
}

void session_closes(const session_handle *session)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; session && i < known_count; i++) {
        if (known[i] == *session)
            known[i] = known[--known_count];
    }
    if (open_count)
        count_closing();
    pthread_mutex_unlock(&lock);
}

void session_world_began(void)
{
    pthread_mutex_lock(&lock);
    world_is_open = true;
    open_count++;
    pthread_mutex_unlock(&lock);
    session_settle();
}

void session_world_ends(void)
{
    pthread_mutex_lock(&lock);
    if (world_is_open)
        count_closing();
    world_is_open = false;
    pthread_mutex_unlock(&lock);
}
