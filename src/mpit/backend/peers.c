#include "mpit/backend/peers.h"

#include <errno.h>
#include <pthread.h>

#include "mpit/backend/session.h"

enum { PEER_BITS = 12, REQUEST_BITS = 12 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for adding to any table here */
static uint16_t buckets[1 << PEER_BITS];

static int world_rank(const struct communicator *comm, int rank)
{
    if (comm->id == COMM_ID_WORLD)
        return rank;
    MPI_Group group, world = self.by_sessions ? session_world_group() : self.world;
    int inter = 0, in_world = MPI_UNDEFINED;
    if (world == MPI_GROUP_NULL)
        return MPI_UNDEFINED;
    PMPI_Comm_test_inter(comm->handle, &inter);
    int status = inter ? PMPI_Comm_remote_group(comm->handle, &group)
                       : PMPI_Comm_group(comm->handle, &group);
    if (status == MPI_SUCCESS) {
        PMPI_Group_translate_ranks(group, 1, &rank, world, &in_world);
        PMPI_Group_free(&group);
    }
    if (self.by_sessions)
        PMPI_Group_free(&world);
    return in_world;
}

static int32_t entry_of(int rank)
{
    struct page *page = self.page;
    uint16_t *bucket = &buckets[rank % (1 << PEER_BITS)], peer = *bucket;
    while (peer && page->peers[peer].rank != rank)
        peer = page->peers[peer].next;
    if (!peer && page->last_peer + 1 < PAGE_PEERS) {
        peer = (uint16_t)(page->last_peer + 1);
        page->peers[peer] = (struct page_peer){rank, *bucket, 0};
        page->last_peer = *bucket = peer;
    }
    return peer;
}

/* A communicator's list has each of its ranks' entries plus 2, so that 0 is "not yet known". */
static COLD int32_t learn(struct communicator *comm, int destination)
{
    if (comm->handle == MPI_COMM_NULL) /* another thread has freed it */
        return NO_PEER;
    if (!comm->peers)
        comm_measure(comm);
    if (destination >= comm->peers)
        return NO_PEER;
    int saved = errno, rank = world_rank(comm, destination);
    pthread_mutex_lock(&lock);
    int32_t peer = rank >= 0 ? entry_of(rank) : NO_PEER;
    if (!comm->peer_entries)
        comm->peer_entries = calloc((size_t)comm->peers, sizeof *comm->peer_entries);
    if (comm->peer_entries)
        comm->peer_entries[destination] = (uint16_t)(peer + 2);
    pthread_mutex_unlock(&lock);
    errno = saved;
    return peer;
}

int32_t peer_find(struct communicator *comm, int destination)
{
    if (destination < 0)
        return NO_PEER;
    const uint16_t *entries = comm->peer_entries;
    return entries && destination < comm->peers && entries[destination] ? entries[destination] - 2
                                                                        : learn(comm, destination);
}

void peer_add(int32_t peer, uint64_t bytes)
{
    if (peer != NO_PEER)
        shared_add(&self.page->peers[peer].bytes, bytes);
}

/* A library hands the same handles out again, so entries are kept, and readers need no lock. */
static struct persistent {
    MPI_Request request;
    struct persistent *next;
    int32_t peer;
    uint64_t bytes;
} * _Atomic persistents[1 << REQUEST_BITS];
bool has_persistent_sends;

static struct persistent *find_request(MPI_Request request)
{
    struct persistent *entry = persistents[HANDLE_HASH(request, REQUEST_BITS)];
    while (entry && entry->request != request)
        entry = entry->next;
    return entry;
}

void peer_note_request(MPI_Request request, int32_t peer, uint64_t bytes)
{
    struct persistent *entry = find_request(request);
    if (!entry && peer != NO_PEER && (entry = malloc(sizeof *entry))) {
        struct persistent *_Atomic *bucket = &persistents[HANDLE_HASH(request, REQUEST_BITS)];
        pthread_mutex_lock(&lock);
        *entry = (struct persistent){request, *bucket, NO_PEER, 0};
        *bucket = entry;
        has_persistent_sends = true;
        pthread_mutex_unlock(&lock);
    }
    if (entry) {
        entry->peer = peer;
        entry->bytes = bytes;
    }
}

void peer_start_requests(int count, const MPI_Request *requests)
{
    for (int i = 0; i < count; i++) {
        const struct persistent *entry = find_request(requests[i]);
        if (entry)
            peer_add(entry->peer, entry->bytes);
    }
}

void peer_forget_request(MPI_Request request)
{
    struct persistent *entry = find_request(request);
    if (entry)
        entry->peer = NO_PEER;
}
