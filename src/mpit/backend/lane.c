#include "mpit/backend/lane.h"

#include <pthread.h>
#include <sys/mman.h>

#include "mpit/backend/pvars.h"

/* Guards `taken`. An agreement that needs the rank to itself holds it to keep new threads out. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool taken[PAGE_LANES];
static size_t threads;
static pthread_key_t thread_end;

static uintptr_t index_of(const struct lane *lane)
{
    return ((uintptr_t)lane - (uintptr_t)self.page->lanes) / sizeof *lane;
}

static void release(void *lane)
{
    static _Alignas(struct lane) struct lane_state ended = {.attention = 1};
    pthread_mutex_lock(&lock);
    uintptr_t index = index_of(lane);
    if (index < PAGE_LANES)
        taken[index] = false;
    else
        munmap(lane, sizeof(struct lane));
    threads--;
    mpit_lane = &ended;
    pthread_mutex_unlock(&lock);
}

static void make_key(void)
{
    pthread_key_create(&thread_end, release);
}

/* A thread that gets none of the page's lanes still needs one, though nobody will read it. */
static struct lane *unread_lane(void)
{
    void *lane =
        mmap(NULL, sizeof(struct lane), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return lane == MAP_FAILED ? &self.page->lanes[PAGE_LANES - 1] : lane;
}

struct lane *lane_attend(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    struct lane *lane = pthread_getspecific(thread_end);
    if (!lane) {
        pthread_mutex_lock(&lock);
        uint32_t index = 0;
        while (index < PAGE_LANES && taken[index])
            index++;
        lane = index < PAGE_LANES ? &self.page->lanes[index] : unread_lane();
        if (index < PAGE_LANES) {
            taken[index] = true;
            self.page->lanes_used = GREATER(self.page->lanes_used, index + 1);
        }
        threads++;
        pthread_mutex_unlock(&lock);
        pthread_setspecific(thread_end, lane);
        mpit_lane = &lane->now;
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

static uint32_t lanes_used(void)
{
    return LESSER(self.page->lanes_used, PAGE_LANES);
}

uint64_t lane_learn_datatype(struct lane *lane, MPI_Datatype datatype)
{
    MPI_Count size = 0;
    if (datatype == MPI_DATATYPE_NULL || PMPI_Type_size_x(datatype, &size) != MPI_SUCCESS ||
        size < 0)
        return 0;
    if (index_of(lane) >=
        PAGE_LANES) /* wrap_Type_free() would not find it, and routes go by size */
        return (uint64_t)size;
    lane->datatype_sizes[HANDLE_HASH(datatype, DATATYPE_BITS)] = (uint64_t)size;
    lane->datatypes[HANDLE_HASH(datatype, DATATYPE_BITS)] = (uintptr_t)datatype;
    return (uint64_t)size;
}

/* The library will hand the same handle out again, for a type of another size. */
int wrap_Type_free(MPI_Datatype *handle)
{
    for (uint32_t i = 0; handle && i < lanes_used(); i++) {
        volatile uintptr_t *cached =
            &self.page->lanes[i].datatypes[HANDLE_HASH(*handle, DATATYPE_BITS)];
        if (*cached == (uintptr_t)*handle)
            *cached = 0;
    }
    return REAL(Type_free)(handle);
}

void lane_retire_slot(uint32_t slot)
{
    struct tally *others = &((struct lane *)mpit_lane)->by_slot[SLOT_OTHERS];
    for (uint32_t i = 0; i < lanes_used(); i++) {
        struct tally *tally = &self.page->lanes[i].by_slot[slot];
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
