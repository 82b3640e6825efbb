#include "mpit/backend/writes.h"

#include <pthread.h>
#include <stdlib.h>

#include "mpit/backend/handshake.h"
#include "mpit/mpi_t/cvar.h"
#include "util/text.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for all that follows */
static struct write_ring early, *ring = &early;

/* A write names only a handle, so the newest handles are remembered with their variables. */
static struct {
    MPI_T_cvar_handle handle;
    int index, count;
} handles[2048];
static size_t handles_made;

int wrap_T_cvar_handle_alloc(int index, void *object, MPI_T_cvar_handle *handle, int *count)
{
    int status = REAL(T_cvar_handle_alloc)(index, object, handle, count);
    if (status != MPI_SUCCESS)
        return status;
    pthread_mutex_lock(&lock);
    size_t place = 0, used = LESSER(handles_made, COUNT_OF(handles));
    while (place < used && handles[place].handle != *handle)
        place++;
    if (place == used)
        place = handles_made++ % COUNT_OF(handles);
    handles[place].handle = *handle;
    handles[place].index = index;
    handles[place].count = *count;
    pthread_mutex_unlock(&lock);
    return status;
}

static void note_write(MPI_T_cvar_handle handle, const void *value)
{
    struct own_write *write = &ring->each[ring->made % COUNT_OF(ring->each)];
    struct buffer text = {0};
    *write = (struct own_write){.time = clock_wall()};
    for (size_t i = 0; i < LESSER(handles_made, COUNT_OF(handles)); i++) {
        struct cvar cvar = {.count = handles[i].count};
        if (handles[i].handle == handle && cvar_identify(handles[i].index, write->name, &cvar.type))
            cvar_format(&cvar, value, &text);
    }
    if (!text_copy(write->value, sizeof write->value, buffer_text(&text)))
        *write->name = '\0'; /* which logs the write as unknown */
    buffer_free(&text);
    if (++ring->made % (COUNT_OF(ring->each) / 4) == 0 && ring != &early && handshake_shared())
        handshake_wake_daemon(handshake_shared());
}

int wrap_T_cvar_write(MPI_T_cvar_handle handle, const void *value)
{
    int status = REAL(T_cvar_write)(handle, value);
    if (status == MPI_SUCCESS && !mpit_thread->call) {
        pthread_mutex_lock(&lock);
        note_write(handle, value);
        pthread_mutex_unlock(&lock);
    }
    return status;
}

void writes_publish(void)
{
    pthread_mutex_lock(&lock);
    ring = &self.page->writes;
    if (early.made)
        memcpy(ring, &early, sizeof early);
    pthread_mutex_unlock(&lock);
}
