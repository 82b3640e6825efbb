#include "mpit/backend/spare.h"

#include <pthread.h>

enum { MOST_SPARES = 8 };

struct spare {
    uint64_t owner; /* the id of the communicator that had it last; 0 in an empty place */
    uint64_t key;
    struct route *routes;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct spare spares[MOST_SPARES]; /* newest first */

/* Only a first guess at which list will fit. What proves that the ranks are the same is that each
 * member has the list of one owner, in which it had the same rank and size. */
static uint64_t key_of(const struct communicator *comm)
{
    int ends[] = {0, comm->size - 1}, in_world[COUNT_OF(ends)] = {0};
    if (comm->size < self.size) { /* one of all ranks is told apart well enough by the rest */
        MPI_Group group;
        PMPI_Comm_group(comm->handle, &group);
        PMPI_Group_translate_ranks(group, COUNT_OF(ends), ends, self.world, in_world);
        PMPI_Group_free(&group);
    }
    uint64_t key = hash_mix((uint64_t)comm->size, (uint64_t)comm->rank);
    key = hash_mix(hash_mix(key, (uint64_t)in_world[0]), (uint64_t)in_world[1]);
    return hash_mix(key, comm->slot->job_change);
}

struct route *spare_keep(const struct communicator *comm, struct route *routes)
{
    if (!routes || !comm->spare_key)
        return routes;
    pthread_mutex_lock(&lock);
    struct spare oldest = spares[MOST_SPARES - 1];
    memmove(spares + 1, spares, sizeof spares - sizeof *spares);
    spares[0] = (struct spare){comm->id, comm->spare_key, routes};
    pthread_mutex_unlock(&lock);
    return oldest.routes;
}

static struct spare take(uint64_t key)
{
    struct spare found = {0};
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MOST_SPARES && !found.owner; i++) {
        if (spares[i].key != key)
            continue;
        found = spares[i];
        memmove(spares + i, spares + i + 1, (MOST_SPARES - 1 - i) * sizeof *spares);
        spares[MOST_SPARES - 1] = (struct spare){0};
    }
    pthread_mutex_unlock(&lock);
    return found;
}

bool spare_adopt(struct communicator *comm, bool wish, struct route **rejected)
{
    bool is_first_time = !comm->spare_key;
    comm->spare_key = key_of(comm);
    struct spare spare = is_first_time ? take(comm->spare_key) : (struct spare){0};
    uint64_t all[] = {spare.owner, ~spare.owner, wish};
    bool reduced = REAL(Allreduce)(MPI_IN_PLACE, all, COUNT_OF(all), MPI_UINT64_T, MPI_BAND,
                                   comm->handle) == MPI_SUCCESS;
    if (reduced && spare.owner && all[0] == ~all[1])
        comm->unused = spare.routes;
    else
        *rejected = spare.routes;
    return reduced && all[2];
}

struct route *spare_take_any(void)
{
    return take(spares[0].key).routes;
}
