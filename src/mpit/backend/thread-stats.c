#include "mpit/backend/thread-stats.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

#include "mpit/backend/pvars.h"
#include "util/memory.h"

/* Guards what follows. An agreement that needs the rank to itself holds it to keep threads out. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct lane *lanes[PAGE_LANES]; /* those of the page that are mapped, and stay so */
static _Atomic uint32_t mapped;
static bool taken[PAGE_LANES];
static size_t threads;
static pthread_key_t thread_end;
static struct lane last_resort; /* shared by the threads for which there is no memory */

/* PAGE_LANES for a lane that is not in the page. */
static uint32_t index_of(const struct lane *lane)
{
    for (uint32_t index = 0, count = mapped; index < count; index++) {
        if (lanes[index] == lane)
            return index;
    }
    return PAGE_LANES;
}

static void release(void *lane)
{
    static _Alignas(struct lane) struct lane_state ended = {.attention = 1};
    pthread_mutex_lock(&lock);
    uint32_t index = index_of(lane);
    if (index < PAGE_LANES)
        taken[index] = false;
    else if (lane != &last_resort)
        munmap(lane, sizeof(struct lane));
    threads--;
    mpit_lane = &ended;
    pthread_mutex_unlock(&lock);
}

int lane_prepare(struct mpit_error *err)
{
    int error = pthread_key_create(&thread_end, release);
    return error ? FAIL(err, "cannot make a key for threads' data: %s", strerror(error)) : 0;
}

/* A thread that gets none of the page's lanes still needs one, though nobody will read it. */
static struct lane *unread_lane(void)
{
    struct lane *lane = memory_map(-1, sizeof *lane);
    return lane ? lane : &last_resort;
}

static struct lane *take_lane(void)
{
    uint32_t index = 0;
    while (index < PAGE_LANES && taken[index])
        index++;
    if (index == PAGE_LANES)
        return unread_lane();
    if (index == mapped) {
        lanes[index] = index ? page_map_next_lane(lanes[index - 1]) : self.page->lanes;
        if (!lanes[index])
            return unread_lane();
        self.page->lanes_used = ++mapped;
    }
    taken[index] = true;
    return lanes[index];
}

struct lane *lane_attend(void)
{
    struct lane *lane = pthread_getspecific(thread_end);
    if (!lane) {
        int saved = errno;
        pthread_mutex_lock(&lock);
        lane = take_lane();
        threads++;
        pthread_mutex_unlock(&lock);
        pthread_setspecific(thread_end, lane);
        mpit_lane = &lane->now;
        errno = saved;
    }
    if (!lane->now.call) { /* not from a callback, with the library half way through a call */
        lane->now.attention = 0;
        pvars_attend();
    }
    return lane;
}

bool lane_exclude_others(void)
{
    pthread_mutex_lock(&lock);
    if (threads == 1 || self.thread_level != MPI_THREAD_MULTIPLE)
        return true;
    pthread_mutex_unlock(&lock);
    return false;
}

void lane_admit_others(void)
{
    pthread_mutex_unlock(&lock);
}

uint64_t lane_learn_datatype(struct lane *lane, MPI_Datatype datatype)
{
    MPI_Count size = 0;
    if (datatype == MPI_DATATYPE_NULL || PMPI_Type_size_x(datatype, &size) != MPI_SUCCESS ||
        size < 0)
        return 0;
    /* wrap_Type_free() would not find it, and routes go by size. */
    if (index_of(lane) == PAGE_LANES)
        return (uint64_t)size;
    lane->datatype_sizes[HANDLE_HASH(datatype, DATATYPE_BITS)] = (uint64_t)size;
    lane->datatypes[HANDLE_HASH(datatype, DATATYPE_BITS)] = (uintptr_t)datatype;
    return (uint64_t)size;
}

/* The library will hand the same handle out again, for a type of another size. */
int wrap_Type_free(MPI_Datatype *handle)
{
    for (uint32_t i = 0; handle && i < mapped; i++) {
        volatile uintptr_t *cached = &lanes[i]->datatypes[HANDLE_HASH(*handle, DATATYPE_BITS)];
        if (*cached == (uintptr_t)*handle)
            *cached = 0;
    }
    return REAL(Type_free)(handle);
}

void lane_retire_slot(uint32_t slot)
{
    struct tally *others = &((struct lane *)mpit_lane)->by_slot[SLOT_OTHERS];
    for (uint32_t i = 0; i < mapped; i++) {
        struct tally *tally = &lanes[i]->by_slot[slot];
        others->calls += tally->calls;
        others->bytes += tally->bytes;
        *tally = (struct tally){0};
    }
}

struct visit visit_begin(enum call_id call, uint32_t slot)
{
    struct lane *lane = lane_mine();
    struct visit visit = {lane, call, slot, lane->now.call, lane->now.slot};
    lane->now.slot = slot;
    lane->now.call = call;
    return visit;
}

void visit_end(struct visit visit)
{
    visit.lane->now.call = visit.outer_call;
    visit.lane->now.slot = visit.outer_slot;
    lane_count(visit.lane, visit.call, 0);
    if (visit.slot < PAGE_COMMS)
        visit.lane->by_slot[visit.slot].calls++;
}
