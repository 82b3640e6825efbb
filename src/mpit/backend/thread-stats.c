#include "mpit/backend/thread-stats.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

#include "mpit/backend/pvars.h"
#include "util/memory.h"

/* Guards what follows. An agreement that needs the rank to itself holds it to keep threads out. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct thread_stats
    *threads[PAGE_THREADS]; /* those of the page that are mapped, and stay so */
static _Atomic uint32_t mapped;
static bool taken[PAGE_THREADS];
static size_t thread_count;
static pthread_key_t thread_end;
static struct thread_stats last_resort; /* shared by the threads for which there is no memory */

/* PAGE_THREADS for a stats block that is not in the page. */
static uint32_t index_of(const struct thread_stats *stats)
{
    for (uint32_t index = 0, count = mapped; index < count; index++) {
        if (threads[index] == stats)
            return index;
    }
    return PAGE_THREADS;
}

static void release(void *stats)
{
    static _Alignas(struct thread_stats) struct thread_state ended = {.attention = 1};
    pthread_mutex_lock(&lock);
    uint32_t index = index_of(stats);
    if (index < PAGE_THREADS)
        taken[index] = false;
    else if (stats != &last_resort)
        munmap(stats, sizeof(struct thread_stats));
    thread_count--;
    mpit_thread = &ended;
    pthread_mutex_unlock(&lock);
}

int thread_stats_prepare(struct mpit_error *err)
{
    int error = pthread_key_create(&thread_end, release);
    return error ? FAIL(err, "cannot make a key for threads' data: %s", strerror(error)) : 0;
}

/* A thread that gets none of the page's stats blocks still needs one, though nobody will read it.
 */
static struct thread_stats *unread_thread_stats(void)
{
    struct thread_stats *stats = memory_map(-1, sizeof *stats);
    return stats ? stats : &last_resort;
}

static struct thread_stats *take_thread_stats(void)
{
    uint32_t index = 0;
    while (index < PAGE_THREADS && taken[index])
        index++;
    if (index == PAGE_THREADS)
        return unread_thread_stats();
    if (index == mapped) {
        threads[index] =
            index ? page_map_next_thread_stats(threads[index - 1]) : self.page->threads;
        if (!threads[index])
            return unread_thread_stats();
        threads[index]->is_in_page = true;
        self.page->threads_used = ++mapped;
    }
    taken[index] = true;
    return threads[index];
}

struct thread_stats *thread_stats_refresh(void)
{
    struct thread_stats *stats = pthread_getspecific(thread_end);
    if (!stats) {
        int saved = errno;
        pthread_mutex_lock(&lock);
        stats = take_thread_stats();
        thread_count++;
        pthread_mutex_unlock(&lock);
        pthread_setspecific(thread_end, stats);
        mpit_thread = &stats->now;
        errno = saved;
    }
    if (!stats->now.call) { /* not from a callback, with the library half way through a call */
        stats->now.attention = 0;
        pvars_answer_query();
    }
    return stats;
}

bool thread_exclude_others(void)
{
    pthread_mutex_lock(&lock);
    if (thread_count == 1 || self.thread_level != MPI_THREAD_MULTIPLE)
        return true;
    pthread_mutex_unlock(&lock);
    return false;
}

void thread_admit_others(void)
{
    pthread_mutex_unlock(&lock);
}

uint64_t thread_stats_learn_datatype(struct thread_stats *stats, MPI_Datatype datatype)
{
    MPI_Count size = 0;
    if (datatype == MPI_DATATYPE_NULL || PMPI_Type_size_x(datatype, &size) != MPI_SUCCESS ||
        size < 0)
        return 0;
    /* wrap_Type_free() would not find it, and routes go by size. */
    if (!stats->is_in_page)
        return (uint64_t)size;
    stats->datatype_sizes[HANDLE_HASH(datatype, DATATYPE_BITS)] = (uint64_t)size;
    stats->datatypes[HANDLE_HASH(datatype, DATATYPE_BITS)] = (uintptr_t)datatype;
    return (uint64_t)size;
}

/* The library will hand the same handle out again, for a type of another size. */
int wrap_Type_free(MPI_Datatype *handle)
{
    for (uint32_t i = 0; handle && i < mapped; i++) {
        volatile uintptr_t *cached = &threads[i]->datatypes[HANDLE_HASH(*handle, DATATYPE_BITS)];
        if (*cached == (uintptr_t)*handle)
            *cached = 0;
        if (threads[i]->last.datatype == (uintptr_t)*handle)
            threads[i]->last.datatype = 0;
        for (uint32_t shape = threads[i]->last_shape; shape; shape--) {
            if (threads[i]->shapes[shape].datatype == (uintptr_t)*handle)
                threads[i]->shapes[shape].datatype = 0;
        }
    }
    return REAL(Type_free)(handle);
}

/* Should the shape's own thread be putting it to a new use just now, that only has to search. */
void thread_stats_forget_comm(const struct communicator *comm)
{
    for (uint32_t i = 0; i < mapped; i++) {
        struct thread_stats *stats = threads[i];
        for (struct shape *shape = &stats->shapes[stats->last_shape]; shape > stats->shapes;
             shape--) {
            if (shape->comm != comm || shape->is_stale)
                continue;
            shape->is_stale = true;
            stats->recent[shape->name.call][shape->caller % RECENT_SHAPES] = 0;
        }
    }
}
