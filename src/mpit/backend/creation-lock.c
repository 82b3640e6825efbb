#include "mpit/backend/creation-lock.h"

#include <pthread.h>

_Atomic int idups_pending;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for all that follows */
static pthread_cond_t resumed = PTHREAD_COND_INITIALIZER;
static int under_way;
static bool suspended;

static struct pending {
    struct pending *next;
    MPI_Request request;
    const MPI_Request *watched; /* where a completion call now in progress was given it */
    pthread_t watcher;
} * pending;

bool creation_suspend(void)
{
    pthread_mutex_lock(&lock);
    bool quiet = !under_way && !suspended;
    suspended |= quiet;
    pthread_mutex_unlock(&lock);
    return quiet;
}

void creation_resume(void)
{
    pthread_mutex_lock(&lock);
    suspended = false;
    pthread_cond_broadcast(&resumed);
    pthread_mutex_unlock(&lock);
}

void creation_begin(void)
{
    pthread_mutex_lock(&lock);
    while (suspended)
        pthread_cond_wait(&resumed, &lock);
    under_way++;
    pthread_mutex_unlock(&lock);
}

void creation_end(void)
{
    pthread_mutex_lock(&lock);
    under_way--;
    pthread_mutex_unlock(&lock);
}

void creation_end_with(MPI_Request request)
{
    struct pending *idup = malloc(sizeof *idup);
    if (!idup) /* it stays under way for good, which only holds up changes */
        return;
    pthread_mutex_lock(&lock);
    *idup = (struct pending){.next = pending, .request = request};
    pending = idup;
    idups_pending++;
    pthread_mutex_unlock(&lock);
}

void creation_before_wait(int count, MPI_Request *requests)
{
    pthread_mutex_lock(&lock);
    for (struct pending *idup = pending; idup && requests; idup = idup->next) {
        for (int i = 0; i < count; i++) {
            if (requests[i] == idup->request) {
                idup->watched = &requests[i];
                idup->watcher = pthread_self();
            }
        }
    }
    pthread_mutex_unlock(&lock);
}

void creation_after_wait(void)
{
    pthread_mutex_lock(&lock);
    for (struct pending **link = &pending, *idup; (idup = *link);) {
        bool mine = idup->watched && pthread_equal(idup->watcher, pthread_self());
        if (mine && *idup->watched == MPI_REQUEST_NULL) {
            *link = idup->next;
            free(idup);
            idups_pending--;
            under_way--;
            continue;
        }
        if (mine)
            idup->watched = NULL;
        link = &idup->next;
    }
    pthread_mutex_unlock(&lock);
}
