#include "mpit/backend/twin.h"

#include <stdio.h>

#include "mpit/backend/creation-lock.h"
#include "mpit/backend/owners.h"

enum {
    USUAL_LIMIT = 2048, /* on communicators, in a library that does not say */
    /* For communicators that are hardly used yet: so many twins at once. As many may be made
     * straight away, and then one for every so many communicators that the program makes. That
     * keeps their cost, each about that of three communicators, to a twentieth of the program's. */
    EARLY_TWINS = 64,
};

static _Atomic size_t twins_alive, made_early, comms_before_change;

static size_t library_limit(void)
{
    static _Atomic size_t limit;
    const struct mpit_plugin *ops = self.plugin.ops;
    if (!limit)
        limit = ops->most_communicators ? ops->most_communicators() : 0;
    return limit ? limit : USUAL_LIMIT;
}

static bool is_early(const struct communicator *comm)
{
    return comm->slot->collectives < CALLS_WORTH_A_TWIN;
}

/* The library may keep a few communicators of its own for each of the program's, and Open MPI 4
 * crashes when it runs out. So we stop at a quarter of its limit. */
bool twin_is_allowed(const struct communicator *comm, enum twin_purpose purpose)
{
    struct comm_counts comms = comm_counts();
    if (comms.alive + twins_alive >= library_limit() / 4)
        return false;
    if (purpose == TWIN_PROTECTS)
        return !self.twins_differ;
    if (twins_alive >= LESSER(MOST_TWINS, library_limit() / 16))
        return false;
    return purpose == TWIN_ASKED_FOR || !is_early(comm) ||
           (twins_alive < EARLY_TWINS &&
            made_early < EARLY_TWINS + (comms.made - comms_before_change) / EARLY_TWINS);
}

void twin_renew_allowance(void)
{
    comms_before_change = comm_counts().made;
    made_early = 0;
}

void twin_free(MPI_Comm *twin)
{
    REAL(Comm_free)(twin);
    twins_alive--;
}

bool true_on_all_members(const struct communicator *comm, bool here)
{
    int all = here;
    return REAL(Allreduce)(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, comm->handle) == MPI_SUCCESS &&
           all;
}

/* MPI_Comm_dup would run the program's attribute callbacks. MPI_Comm_create does not, but takes
 * no info, so a twin that needs info is a duplicate of what it made. */
static MPI_Comm make_copy(const struct communicator *comm, struct holds *holds)
{
    const struct mpit_plugin *ops = self.plugin.ops;
    MPI_Comm handle = comm->handle, copy = MPI_COMM_NULL, twin = MPI_COMM_NULL;
    MPI_Errhandler theirs;
    MPI_Group group;
    MPI_Info info;
    PMPI_Comm_get_errhandler(handle, &theirs);
    PMPI_Comm_set_errhandler(handle, MPI_ERRORS_RETURN);
    PMPI_Comm_group(handle, &group);
    PMPI_Info_create(&info);
    if (ops->twin_info_key)
        PMPI_Info_set(info, ops->twin_info_key, ops->twin_info_value);

    bool copied = REAL(Comm_create)(handle, group, &copy) == MPI_SUCCESS, made = false;
    if (true_on_all_members(comm, copied)) {
        holds_exchange(holds);
        made = REAL(Comm_dup_with_info)(copy, info, &twin) == MPI_SUCCESS;
        holds_exchange(holds);
    }
    twins_alive += made;
    made_early += is_early(comm);
    bool usable = true_on_all_members(comm, made);
    if (made && !usable)
        twin_free(&twin);
    if (copied)
        REAL(Comm_free)(&copy);

    PMPI_Info_free(&info);
    PMPI_Group_free(&group);
    PMPI_Comm_set_errhandler(handle, theirs);
    PMPI_Errhandler_free(&theirs);
    return usable ? twin : MPI_COMM_NULL;
}

/* Holds a component's priority at 0, below any that runs collectives. */
static bool hold_back(struct holds *holds, const char *component)
{
    char name[NAME_ROOM];
    const char *form = self.plugin.ops->priority_of, *mark = form ? strstr(form, "%s") : NULL;
    if (!mark || holds->count == COUNT_OF(holds->each))
        return false;
    snprintf(name, sizeof name, "%.*s%s%s", (int)(mark - form), form, component, mark + 2);
    const struct cvar *priority = cvar_named(&self.plugin, name);
    for (size_t i = 0; i < holds->count; i++)
        priority = holds->each[i].cvar == priority ? NULL : priority;
    if (!priority || !cvar_can_exchange(priority))
        return false;
    holds->each[holds->count++] = (struct hold){priority, 0};
    return true;
}

MPI_Comm twin_make(struct communicator *comm, struct twin_order order, bool able)
{
    comm->is_outranked = false;
    while (true_on_all_members(comm, able)) {
        MPI_Comm twin = make_copy(comm, &order.holds);
        if (twin == MPI_COMM_NULL || !order.component)
            return twin;
        const char *owner = owner_of(twin, order.collective);
        bool is_right = !owner || same(owner, order.component);
        if (!(comm->is_outranked = !true_on_all_members(comm, is_right)))
            return twin;
        twin_free(&twin);
        able = is_right || hold_back(&order.holds, owner);
    }
    return MPI_COMM_NULL;
}

/* No rank suspends creations until all have arrived,
 * since another's thread may need one to get here at all. */
bool twin_suspend_creation(const struct communicator *comm)
{
    bool threads = self.thread_level == MPI_THREAD_MULTIPLE;
    for (uint64_t turn = 0; turn < (threads ? 8 : 1); turn++) {
        if (turn)
            sleep_ns((int64_t)(hash_mix(comm->id, turn) % (50000U << turn)));
        if (threads)
            true_on_all_members(comm, true);
        bool here = creation_suspend();
        if (true_on_all_members(comm, here))
            return true;
        if (here)
            creation_resume();
    }
    return false;
}
