#include "mpit/backend/comm.h"

#include <pthread.h>
#include <stdlib.h>

/* Freed communicators keep their slots, and so their place in the log, until this many are used. */
enum { SLOTS_BEFORE_REUSE = 256 };

struct communicator *_Atomic comm_buckets[1 << COMM_BUCKET_BITS];

static pthread_mutex_t lock =
    PTHREAD_MUTEX_INITIALIZER; /* for all that follows, and bucket changes */
static struct communicator *alive, *recycled;
static struct communicator no_memory = {.slot = &no_memory.unpublished};
static _Atomic size_t made_count, freed_count;
static uint32_t slots_used = SLOT_WORLD;
static struct {
    uint16_t slots[PAGE_COMMS];
    uint32_t oldest, count;
} vacant;

static uint32_t take_slot(void)
{
    if (slots_used < PAGE_COMMS && (slots_used < SLOTS_BEFORE_REUSE || !vacant.count)) {
        self.page->slots_used = ++slots_used;
        return slots_used - 1;
    }
    if (!vacant.count)
        return SLOT_OTHERS;
    uint32_t slot = vacant.slots[vacant.oldest++ % PAGE_COMMS];
    vacant.count--;
    self.page->slots[slot].id = 0;
    tally_add(&self.page->by_slot[SLOT_OTHERS], &self.page->by_slot[slot]);
    self.page->by_slot[slot] = (struct tally){0};
    return slot;
}

static struct communicator *_Atomic *link_to(MPI_Comm handle)
{
    struct communicator *_Atomic *link = &comm_buckets[HANDLE_HASH(handle, COMM_BUCKET_BITS)];
    while (*link && (*link)->handle != handle)
        link = &(*link)->next_in_bucket;
    return link;
}

static void publish(struct communicator *comm, const struct new_comm *made_comm)
{
    comm->slot_index = made_comm->id ? take_slot() : SLOT_OTHERS;
    comm->slot = comm->slot_index ? &self.page->slots[comm->slot_index] : &comm->unpublished;
    *comm->slot = (struct slot){
        .job_change = made_comm->heir_of ? made_comm->heir_of->slot->job_change : 0,
        .size = made_comm->size,
        .rank = made_comm->rank,
        .first_own_place = made_comm->first_own_place,
        .first_peer_place = made_comm->first_peer_place,
        .made_by = (uint16_t)made_comm->made_by,
        .switchable = made_comm->switchable,
    };
    comm->slot->id = made_comm->id;
}

static struct communicator *insert(const struct new_comm *made_comm)
{
    struct communicator *comm = recycled;
    if (comm)
        recycled = comm->next;
    else if (!(comm = aligned_alloc(_Alignof(struct communicator), sizeof *comm)))
        return NULL;
    *comm = (struct communicator){
        .handle = made_comm->handle,
        .id = made_comm->id,
        .size = made_comm->size,
        .rank = made_comm->rank,
        .neighbors = -1,
        .switchable = made_comm->switchable,
        .next = alive,
    };
    publish(comm, made_comm);
    if (alive)
        alive->previous = comm;
    alive = comm;
    made_count++;
    *link_to(made_comm->handle) = comm; /* at the end, so that long-lived ones are found first */
    return comm;
}

struct communicator *comm_remove(MPI_Comm handle, const uint64_t *id)
{
    pthread_mutex_lock(&lock);
    struct communicator *_Atomic *link = link_to(handle);
    struct communicator *comm = *link && (!id || (*link)->id == *id) ? *link : NULL;
    if (comm) {
        *link = comm->next_in_bucket;
        *(comm->previous ? &comm->previous->next : &alive) = comm->next;
        if (comm->next)
            comm->next->previous = comm->previous;
    }
    pthread_mutex_unlock(&lock);
    return comm;
}

void comm_recycle(struct communicator *comm)
{
    thread_stats_forget_comm(comm);
    pthread_mutex_lock(&lock);
    free(atomic_exchange(&comm->peer_entries, NULL));
    comm->slot->freed = true;
    if (comm->slot_index)
        vacant.slots[(vacant.oldest + vacant.count++) % PAGE_COMMS] = (uint16_t)comm->slot_index;
    comm->handle = MPI_COMM_NULL;
    comm->next = recycled;
    recycled = comm;
    freed_count++;
    pthread_mutex_unlock(&lock);
}

struct communicator *comm_insert(const struct new_comm *made_comm)
{
    pthread_mutex_lock(&lock);
    struct communicator *comm = insert(made_comm);
    pthread_mutex_unlock(&lock);
    return comm;
}

struct communicator *comm_find_slowly(MPI_Comm handle)
{
    pthread_mutex_lock(&lock);
    struct communicator *comm = *link_to(handle);
    if (!comm)
        comm = insert(&(struct new_comm){.handle = handle});
    pthread_mutex_unlock(&lock);
    return comm ? comm : &no_memory;
}

struct communicator *comm_first(void)
{
    return alive;
}

struct comm_counts comm_counts(void)
{
    size_t freed = freed_count, made = made_count;
    return (struct comm_counts){made - freed, made};
}

void comm_measure(struct communicator *comm)
{
    int inter = 0;
    if (comm == &no_memory)
        return;
    PMPI_Comm_size(comm->handle, &comm->size);
    PMPI_Comm_rank(comm->handle, &comm->rank);
    PMPI_Comm_test_inter(comm->handle, &inter);
    if (inter)
        PMPI_Comm_remote_size(comm->handle, &comm->peers);
    else
        comm->peers = comm->size;
}

int comm_count_neighbors(struct communicator *comm)
{
    int topology = MPI_UNDEFINED, out = 0, in, weighted;
    comm_measure(comm);
    PMPI_Topo_test(comm->handle, &topology);
    if (topology == MPI_CART && PMPI_Cartdim_get(comm->handle, &out) == MPI_SUCCESS)
        out *= 2;
    else if (topology == MPI_GRAPH)
        PMPI_Graph_neighbors_count(comm->handle, comm->rank, &out);
    else if (topology == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors_count(comm->handle, &in, &out, &weighted);
    comm->neighbors = out;
    return out;
}
