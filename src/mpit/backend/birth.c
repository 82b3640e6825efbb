#include "mpit/backend/birth.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_LINEAGES = 4096 };

_Atomic int births_pending;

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

/* How often each group has been gathered into a communicator. */
static struct {
    uint64_t key, count;
} lineages[MOST_LINEAGES];

/* Zero and the predefined ids are kept clear. */
static uint64_t new_id(uint64_t origin, uint64_t count, uint64_t members)
{
    return hash_mix(hash_mix(origin, count), members) | 4;
}

bool birth_suspend(void)
{
    pthread_mutex_lock(&lock);
    bool quiet = !under_way && !suspended;
    suspended |= quiet;
    pthread_mutex_unlock(&lock);
    return quiet;
}

void birth_resume(void)
{
    pthread_mutex_lock(&lock);
    suspended = false;
    pthread_cond_broadcast(&resumed);
    pthread_mutex_unlock(&lock);
}

struct visit birth_begin(enum call_id call, MPI_Comm parent)
{
    uint32_t slot = parent == MPI_COMM_NULL ? NO_SLOT : comm_find(parent)->slot_index;
    struct visit visit = visit_begin(call, slot);
    pthread_mutex_lock(&lock);
    while (suspended)
        pthread_cond_wait(&resumed, &lock);
    under_way++;
    pthread_mutex_unlock(&lock);
    return visit;
}

void birth_end(struct visit visit)
{
    pthread_mutex_lock(&lock);
    under_way--;
    pthread_mutex_unlock(&lock);
    visit_end(visit);
}

/* Hashes the world ranks of a communicator's first `count` members. False if one has none. */
static bool hash_members(MPI_Comm handle, int count, uint64_t *hash)
{
    enum { BATCH = 256 };
    MPI_Group group;
    bool ours = true;
    *hash = 0;
    if (PMPI_Comm_group(handle, &group) != MPI_SUCCESS)
        return false;
    for (int first = 0; first < count; first += BATCH) {
        int ranks[BATCH], in_world[BATCH], batch = LESSER(count - first, BATCH);
        for (int i = 0; i < batch; i++)
            ranks[i] = first + i;
        PMPI_Group_translate_ranks(group, batch, ranks, self.world, in_world);
        for (int i = 0; i < batch; i++) {
            ours &= in_world[i] != MPI_UNDEFINED;
            *hash = hash_mix(*hash, (uint64_t)in_world[i]);
        }
    }
    PMPI_Group_free(&group);
    return ours;
}

static uint64_t next_in_lineage(uint64_t key)
{
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < MOST_LINEAGES - 1 && lineages[i].count && lineages[i].key != key)
        i++;
    lineages[i].key = key;
    uint64_t count = lineages[i].count++;
    pthread_mutex_unlock(&lock);
    return count;
}

static struct comm_birth describe(MPI_Comm handle, enum call_id made_by)
{
    struct comm_birth birth = {.handle = handle, .made_by = made_by};
    int inter = 0;
    PMPI_Comm_size(handle, &birth.size);
    PMPI_Comm_rank(handle, &birth.rank);
    PMPI_Comm_test_inter(handle, &inter);
    birth.switchable = !inter && birth.size > 1 && self.channel != MPI_COMM_NULL;
    return birth;
}

/* With no parent that all members share, the id comes from the members themselves. Threads could
 * put such a birth on either side of a job-wide change on different ranks, so with threads it
 * inherits nothing. */
static void add_gathered(MPI_Comm handle, enum call_id made_by, const struct communicator *parent)
{
    struct comm_birth birth = describe(handle, made_by);
    uint64_t members;
    birth.switchable &= hash_members(handle, birth.size, &members);
    uint64_t origin = hash_text(0, call_types[made_by].name);
    birth.id = new_id(origin, next_in_lineage(origin ^ members), members);
    if (self.thread_level != MPI_THREAD_MULTIPLE)
        birth.heir_of = parent && parent->switchable ? parent : comm_peek(MPI_COMM_WORLD);
    comm_add(&birth);
}

void birth_of_predefined(void)
{
    struct comm_birth world = describe(MPI_COMM_WORLD, CALL_NONE);
    world.id = COMM_ID_WORLD;
    comm_add(&world);
    comm_add(&(struct comm_birth){.handle = MPI_COMM_SELF, .id = COMM_ID_SELF, .size = 1});
    MPI_Comm parent = MPI_COMM_NULL;
    if (PMPI_Comm_get_parent(&parent) == MPI_SUCCESS && parent != MPI_COMM_NULL)
        add_gathered(parent, CALL_Comm_spawn, NULL);
}

void birth_end_gather(struct visit visit, MPI_Comm parent, const MPI_Comm *made)
{
    if (made && *made != MPI_COMM_NULL)
        add_gathered(*made, visit.call, parent == MPI_COMM_NULL ? NULL : comm_find(parent));
    birth_end(visit);
}

void birth_end_derive(struct visit visit, MPI_Comm parent_handle, const MPI_Comm *made)
{
    struct communicator *parent = comm_find(parent_handle);
    if (!parent->switchable) {
        birth_end_gather(visit, parent_handle, made);
        return;
    }
    parent->children++; /* also on a rank that is left out, so that all keep the same count */
    if (made && *made != MPI_COMM_NULL) {
        struct comm_birth birth = describe(*made, visit.call);
        uint64_t leader;
        hash_members(*made, 1, &leader);
        birth.id = new_id(parent->id, parent->children, leader);
        birth.heir_of = parent;
        comm_add(&birth);
    }
    birth_end(visit);
}

/* The new handle may not be used yet, so all that is known of it comes from the parent. */
void birth_end_idup(struct visit visit, MPI_Comm parent_handle, const MPI_Comm *made,
                    MPI_Request *request)
{
    if (!made) {
        birth_end(visit);
        return;
    }
    struct communicator *parent = comm_find(parent_handle);
    comm_measure(parent);
    comm_add(&(struct comm_birth){*made, visit.call, new_id(parent->id, ++parent->children, 0),
                                  parent->size, parent->rank, parent->switchable, parent});

    struct pending *birth = calloc(1, sizeof *birth);
    if (birth) { /* without one it stays under way for good, which only holds up changes */
        pthread_mutex_lock(&lock);
        *birth = (struct pending){.next = pending, .request = *request};
        pending = birth;
        births_pending++;
        pthread_mutex_unlock(&lock);
    }
    visit_end(visit);
}

void birth_before_wait(int count, MPI_Request *requests)
{
    pthread_mutex_lock(&lock);
    for (struct pending *birth = pending; birth && requests; birth = birth->next) {
        for (int i = 0; i < count; i++) {
            if (requests[i] == birth->request) {
                birth->watched = &requests[i];
                birth->watcher = pthread_self();
            }
        }
    }
    pthread_mutex_unlock(&lock);
}

void birth_after_wait(void)
{
    pthread_mutex_lock(&lock);
    for (struct pending **link = &pending, *birth; (birth = *link);) {
        bool mine = birth->watched && pthread_equal(birth->watcher, pthread_self());
        if (mine && *birth->watched == MPI_REQUEST_NULL) {
            *link = birth->next;
            free(birth);
            births_pending--;
            under_way--;
            continue;
        }
        if (mine)
            birth->watched = NULL;
        link = &birth->next;
    }
    pthread_mutex_unlock(&lock);
}
