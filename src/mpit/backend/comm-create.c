#include "mpit/backend/comm-create.h"

#include <pthread.h>
#include <stdlib.h>

#include "mpit/backend/creation-lock.h"
#include "mpit/backend/owners.h"
#include "mpit/backend/pvars.h"
#include "mpit/backend/session.h"
#include "mpit/backend/trial.h"
#include "mpit/backend/waits.h"
#include "util/text.h"

enum { MOST_LINEAGES = 4096 };

/* How often each group has been gathered into a communicator. */
static struct {
    uint64_t key, count;
} lineages[MOST_LINEAGES];

/* Zero and the predefined ids are kept clear. */
static uint64_t new_id(uint64_t origin, uint64_t count, uint64_t members)
{
    return hash_mix(hash_mix(origin, count), members) | 4;
}

static void retire(struct communicator *comm)
{
    if (!comm)
        return;
    trial_end(comm);
    route_forget(comm);
    comm_recycle(comm);
}

static void comm_add(const struct new_comm *made_comm)
{
    retire(comm_remove(made_comm->handle, NULL));
    struct communicator *comm = comm_insert(made_comm);
    if (comm && comm->switchable)
        route_inherit(comm, made_comm->heir_of);
    bool usable =
        made_comm->made_by != CALL_Comm_idup && made_comm->made_by != CALL_Comm_idup_with_info;
    if (usable && made_comm->size > 1)
        pvars_offer_comm(made_comm->handle, made_comm->id);
    if (usable && comm && (comm->switchable || made_comm->id == COMM_ID_WORLD))
        comm->slot->owners = owners_publish(comm->handle);
}

struct visit comm_create_begin(enum call_id call, MPI_Comm parent)
{
    struct communicator *comm = parent == MPI_COMM_NULL ? NULL : comm_find(parent);
    struct visit visit = visit_begin(call, comm);
    if (comm && call_types[call].awaits == AWAITS_MEMBERS)
        waits_count_collective(visit.stats, comm->slot);
    creation_begin();
    return visit;
}

void comm_create_end(struct visit visit)
{
    creation_end();
    visit_end(visit);
}

/* Hashes the world ranks of a group's first `count` members. False if one has none. */
static bool hash_group(MPI_Group group, int count, uint64_t *hash)
{
    enum { BATCH = 256 };
    MPI_Group world = self.by_sessions ? session_world_group() : self.world;
    bool ours = world != MPI_GROUP_NULL;
    *hash = 0;
    for (int first = 0; world != MPI_GROUP_NULL && first < count; first += BATCH) {
        int ranks[BATCH], in_world[BATCH], batch = LESSER(count - first, BATCH);
        for (int i = 0; i < batch; i++)
            ranks[i] = first + i;
        PMPI_Group_translate_ranks(group, batch, ranks, world, in_world);
        for (int i = 0; i < batch; i++) {
            ours &= in_world[i] != MPI_UNDEFINED;
            *hash = hash_mix(*hash, (uint64_t)in_world[i]);
        }
    }
    if (self.by_sessions && world != MPI_GROUP_NULL)
        PMPI_Group_free(&world);
    return ours;
}

/* All that is known of a new communicator but its id. `members` is a hash of its first rank, or
 * of them all, and is the same on both sides of an intercommunicator. */
static struct new_comm describe(MPI_Comm handle, enum call_id made_by, bool first_only,
                                uint64_t *members)
{
    struct new_comm made_comm = {.handle = handle, .made_by = made_by};
    MPI_Group group;
    int inter = 0;
    PMPI_Comm_size(handle, &made_comm.size);
    PMPI_Comm_rank(handle, &made_comm.rank);
    PMPI_Comm_test_inter(handle, &inter);
    PMPI_Comm_group(handle, &group);
    bool ours = hash_group(group, first_only ? 1 : made_comm.size, members);
    PMPI_Group_free(&group);
    made_comm.switchable = ours && !inter && made_comm.size > 1 && self.channel != MPI_COMM_NULL;
    if (inter) {
        uint64_t remote;
        int remote_size;
        PMPI_Comm_remote_size(handle, &remote_size);
        PMPI_Comm_remote_group(handle, &group);
        hash_group(group, remote_size, &remote);
        PMPI_Group_free(&group);
        uint64_t own;
        PMPI_Comm_group(handle, &group);
        hash_group(group, made_comm.size, &own);
        PMPI_Group_free(&group);
        made_comm.first_own_place = own < remote ? 0 : remote_size;
        made_comm.first_peer_place = own < remote ? made_comm.size : 0;
        *members += remote;
        made_comm.size += remote_size;
    }
    return made_comm;
}

/* Once the table is full, members can no longer keep the same count. Each then takes a number
 * that no other rank has, so that two communicators are never mistaken for one. */
static uint64_t next_in_lineage(uint64_t key)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static uint64_t strays;
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < MOST_LINEAGES && lineages[i].count && lineages[i].key != key)
        i++;
    uint64_t number = i < MOST_LINEAGES ? (lineages[i].key = key, lineages[i].count++)
                                        : hash_mix((uint64_t)self.rank, ++strays);
    pthread_mutex_unlock(&lock);
    return number;
}

/* A creation needs all of its members, and an agreement needs that none is in a creation. So even
 * with threads, a creation falls on the same side of a change to its parent, or to world, on every
 * rank. */
static void add(struct new_comm *made_comm, const struct communicator *parent)
{
    if (made_comm->switchable)
        made_comm->heir_of = parent && parent->switchable ? parent : comm_find(MPI_COMM_WORLD);
    comm_add(made_comm);
}

/* With no parent on which the creations are in order, the id comes from the members and from how
 * often they have met. Threads can meet at the same time, and finish in a different order on each
 * rank; what MPI tells those creations apart by is their `label`. */
static void add_gathered(MPI_Comm handle, enum call_id made_by, const struct communicator *parent,
                         uint64_t label)
{
    uint64_t members, origin = self.thread_level == MPI_THREAD_MULTIPLE ? label : 0;
    struct new_comm made_comm = describe(handle, made_by, false, &members);
    made_comm.id = new_id(origin, next_in_lineage(hash_mix(origin, members)), members);
    add(&made_comm, parent);
}

void comm_create_predefined(void)
{
    uint64_t leader;
    struct new_comm world = describe(MPI_COMM_WORLD, CALL_NONE, true, &leader);
    world.id = COMM_ID_WORLD;
    comm_add(&world);
    comm_add(&(struct new_comm){.handle = MPI_COMM_SELF, .id = COMM_ID_SELF, .size = 1});
    MPI_Comm parent = MPI_COMM_NULL;
    if (PMPI_Comm_get_parent(&parent) == MPI_SUCCESS && parent != MPI_COMM_NULL)
        add_gathered(parent, CALL_Comm_spawn, NULL, 0);
}

static void end_labelled(struct visit visit, MPI_Comm parent, const MPI_Comm *made, uint64_t label)
{
    if (made && *made != MPI_COMM_NULL)
        add_gathered(*made, visit.call, parent == MPI_COMM_NULL ? NULL : comm_find(parent), label);
    comm_create_end(visit);
}

void comm_create_end_gather(struct visit visit, MPI_Comm parent, const MPI_Comm *made)
{
    end_labelled(visit, parent, made, 0);
}

int wrap_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made)
{
    struct visit visit = comm_create_begin(CALL_Comm_create_group, comm);
    int status = REAL(Comm_create_group)(comm, group, tag, made);
    end_labelled(visit, comm, status == MPI_SUCCESS ? made : NULL,
                 hash_mix(comm_find(comm)->id, (uint64_t)tag));
    return status;
}

int wrap_Intercomm_create(MPI_Comm comm, int leader, MPI_Comm bridge, int remote, int tag,
                          MPI_Comm *made)
{
    struct visit visit = comm_create_begin(CALL_Intercomm_create, comm);
    int status = REAL(Intercomm_create)(comm, leader, bridge, remote, tag, made);
    end_labelled(visit, comm, status == MPI_SUCCESS ? made : NULL, (uint64_t)tag);
    return status;
}

int wrap_Comm_create_from_group(MPI_Group group, const char *label, MPI_Info info,
                                MPI_Errhandler handler, MPI_Comm *made)
{
    struct visit visit = comm_create_begin(CALL_Comm_create_from_group, MPI_COMM_NULL);
    int status = REAL_MPI4(Comm_create_from_group)(group, label, info, handler, made);
    if (status == MPI_SUCCESS)
        end_labelled(visit, MPI_COMM_NULL, made, hash_text(0, text_or(label, "")));
    else
        comm_create_end(visit);
    session_settle();
    return status;
}

void comm_create_end_derive(struct visit visit, MPI_Comm parent_handle, const MPI_Comm *made)
{
    struct communicator *parent = comm_find(parent_handle);
    if (!parent->id) {
        comm_create_end_gather(visit, parent_handle, made);
        return;
    }
    parent->children++; /* also on a rank that is left out, so that all keep the same count */
    if (made && *made != MPI_COMM_NULL) {
        uint64_t members;
        struct new_comm made_comm = describe(*made, visit.call, parent->switchable, &members);
        made_comm.id = new_id(parent->id, parent->children, members);
        add(&made_comm, parent);
    }
    comm_create_end(visit);
}

/* The new handle may not be used yet, so all that is known of it comes from the parent. */
void comm_create_end_idup(struct visit visit, MPI_Comm parent_handle, const MPI_Comm *made,
                          MPI_Request *request)
{
    if (!made) {
        comm_create_end(visit);
        return;
    }
    struct communicator *parent = comm_find(parent_handle);
    uint64_t id = parent->id ? new_id(parent->id, ++parent->children, 0) : 0;
    comm_add(&(struct new_comm){*made, visit.call, id, parent->slot->size, parent->slot->rank,
                                parent->switchable, parent, parent->slot->first_own_place,
                                parent->slot->first_peer_place});
    waits_note_request(visit.stats, *request);
    creation_end_with(*request);
    visit_end(visit);
}

/* The record stays while the library runs the program's delete callbacks, which may still use
 * the communicator. After that another thread may be given the same handle at any moment, and
 * its comm_add() then retires the record for us. */
static int free_communicator(enum call_id call, MPI_Comm *handle)
{
    int (*in_library)(MPI_Comm *) = (int (*)(MPI_Comm *))real[call];
    MPI_Comm freed = handle ? *handle : MPI_COMM_NULL;
    struct communicator *comm = comm_find(freed);
    uint64_t id = comm->id;
    bool by_library = mpit_thread->call && !id;
    struct visit visit = by_library ? (struct visit){0} : visit_begin(call, comm);
    pvars_withdraw_comm(freed);
    int status = in_library(handle);
    if (!by_library)
        visit_end(visit);
    if (status == MPI_SUCCESS)
        retire(comm_remove(freed, &id));
    return status;
}

int wrap_Comm_free(MPI_Comm *handle)
{
    return free_communicator(CALL_Comm_free, handle);
}

int wrap_Comm_disconnect(MPI_Comm *handle)
{
    return free_communicator(CALL_Comm_disconnect, handle);
}

int wrap_Comm_set_name(MPI_Comm handle, const char *name)
{
    struct communicator *comm = comm_find(handle);
    struct visit visit = visit_begin(CALL_Comm_set_name, comm);
    int status = REAL(Comm_set_name)(handle, name);
    if (status == MPI_SUCCESS && name)
        text_copy_or_empty(comm->slot->name, sizeof comm->slot->name, name);
    visit_end(visit);
    return status;
}
