#include "mpit/backend/route.h"

#include <stdlib.h>

#include "mpit/backend/birth.h"

/* Stands for a route that has yet to be built, so that inheriting one needs no memory. */
static struct route unbuilt = {.stale = true};

/* What the winning entries of a communicator's two layers ask of one collective. */
struct recipe {
    struct holds for_twin, in_call;
    unsigned conditions;
    bool wanted, guarded;
};

static struct guard {
    unsigned conditions; /* without which a call takes the escape */
    bool as_bytes;
    struct recipe escape;
} guards[COLLECTIVE_COUNT];

#define SIZE_CONDITIONS (MPIT_TWO_RANKS | MPIT_POWER_OF_TWO_RANKS | MPIT_EVEN_RANKS)

static void add_hold(struct holds *holds, struct hold hold)
{
    if (hold.cvar && holds->count < COUNT_OF(holds->each))
        holds->each[holds->count++] = hold;
}

static void add_layer(struct recipe *recipe, enum collective collective, const struct layer *layer,
                      const struct layer *rival)
{
    for (size_t i = 0; layer && i < layer->count; i++) {
        const struct layer_entry *entry = &layer->entries[i];
        const struct layer_entry *other = layer_find(rival, entry->holds[0].cvar);
        if (entry->collective != collective || (other && other->stamp > entry->stamp))
            continue;
        for (size_t j = 0; j < COUNT_OF(entry->holds); j++)
            add_hold(entry->route == MPIT_ROUTE_TWIN ? &recipe->for_twin : &recipe->in_call,
                     entry->holds[j]);
        recipe->conditions |= entry->conditions;
        recipe->wanted |= !entry->neutral;
    }
}

static struct recipe recipe_for(const struct communicator *comm, enum collective collective)
{
    struct recipe recipe = {0};
    add_layer(&recipe, collective, comm->job_wide, comm->own);
    add_layer(&recipe, collective, comm->own, comm->job_wide);
    if (!recipe.wanted)
        recipe = (struct recipe){0};
    if (condition_unmet_by_size(recipe.conditions, comm->size))
        recipe = (struct recipe){.conditions = MPIT_NEVER, .wanted = true};
    recipe.conditions &= ~(unsigned)SIZE_CONDITIONS;
    recipe.conditions |= guards[collective].as_bytes ? MPIT_AS_BYTES : 0U;
    recipe.guarded = guards[collective].conditions != 0;
    recipe.wanted |= recipe.guarded || guards[collective].as_bytes;
    return recipe;
}

/* Trades the values in `holds` with the library's. Doing it twice puts everything back. */
static void exchange(struct holds *holds)
{
    for (struct hold *hold = holds->each; hold < holds->each + holds->count; hold++)
        hold->value = cvar_exchange(hold->cvar, hold->value);
}

static bool everywhere(MPI_Comm handle, bool here)
{
    int all = here;
    return REAL(Allreduce)(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, handle) == MPI_SUCCESS && all;
}

/* MPI_Comm_dup would run the program's attribute callbacks. MPI_Comm_create does not, but takes
 * no info, so a twin that needs info is a duplicate of what it made. */
static MPI_Comm make_twin(MPI_Comm handle, struct holds *holds, bool have_memory)
{
    const struct mpit_plugin *ops = self.plugin.ops;
    MPI_Comm copy = MPI_COMM_NULL, twin = MPI_COMM_NULL;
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
    if (everywhere(handle, copied && have_memory)) {
        exchange(holds);
        made = REAL(Comm_dup_with_info)(copy, info, &twin) == MPI_SUCCESS;
        exchange(holds);
    }
    bool usable = everywhere(handle, made);
    if (made && !usable)
        REAL(Comm_free)(&twin);
    if (copied)
        REAL(Comm_free)(&copy);

    PMPI_Info_free(&info);
    PMPI_Group_free(&group);
    PMPI_Comm_set_errhandler(handle, theirs);
    PMPI_Errhandler_free(&theirs);
    return usable ? twin : MPI_COMM_NULL;
}

static void drop_route(struct route **route)
{
    if (*route && (*route)->has_twin)
        REAL(Comm_free)(&(*route)->target);
    if (*route != &unbuilt)
        free(*route);
    *route = NULL;
}

static bool fill_pair(struct route *route)
{
    static int nowhere;
    for (size_t i = 0; i < COUNT_OF(route->pair); i++) {
        const struct hold *hold = i < route->in_call.count ? &route->in_call.each[i] : NULL;
        if (hold && (!hold->cvar->storage || hold->cvar->type.size != sizeof(int)))
            return false;
        route->pair[i].cell = hold ? hold->cvar->storage : &nowhere;
        route->pair[i].value = hold ? hold->value : 0;
    }
    return route->in_call.count <= COUNT_OF(route->pair) && !route->has_twin;
}

static struct route route_from(const struct recipe *recipe, MPI_Comm target)
{
    struct route route = {
        .target = target,
        .has_twin = recipe->for_twin.count > 0,
        .as_bytes = recipe->conditions & MPIT_AS_BYTES,
        .conditions = recipe->conditions & ~(unsigned)MPIT_AS_BYTES,
        .in_call = recipe->in_call,
    };
    if (!recipe->conditions && !recipe->guarded)
        route.kind = !route.in_call.count ? ROUTE_PLAIN
                     : fill_pair(&route)  ? ROUTE_PAIR
                                          : ROUTE_GENERAL;
    return route;
}

static bool build(struct communicator *comm, struct route **place, struct recipe *recipe)
{
    struct route *route = recipe->wanted ? malloc(sizeof *route) : NULL;
    MPI_Comm target = comm->handle;
    if (recipe->for_twin.count)
        target = make_twin(comm->handle, &recipe->for_twin, route != NULL);
    if (target == MPI_COMM_NULL) {
        free(route);
        return false;
    }
    drop_route(place);
    if (route)
        *route = route_from(recipe, target);
    *place = route || !recipe->wanted ? route : &unbuilt;
    return true;
}

bool route_build(struct communicator *comm, enum collective collective)
{
    struct recipe recipe = recipe_for(comm, collective);
    return build(comm, &comm->routes[collective], &recipe);
}

/* All members come here in the same collective. No rank suspends births until all have arrived,
 * since another's thread may need one to get here at all. */
static bool suspend_births_everywhere(const struct communicator *comm)
{
    bool threads = self.thread_level == MPI_THREAD_MULTIPLE;
    for (uint64_t turn = 0; turn < (threads ? 8 : 1); turn++) {
        if (turn)
            sleep_ns((int64_t)(hash_mix(comm->id, turn) % (50000U << turn)));
        if (threads)
            everywhere(comm->handle, true);
        bool here = birth_suspend();
        if (everywhere(comm->handle, here))
            return true;
        if (here)
            birth_resume();
    }
    return false;
}

static COLD struct route *refresh(struct communicator *comm, struct route **route,
                                  struct recipe recipe)
{
    static struct route without_memory; /* routes with no twin are never used by two threads */
    if (!recipe.for_twin.count) {
        build(comm, route, &recipe);
        if (*route != &unbuilt)
            return *route;
        without_memory = route_from(&recipe, comm->handle);
        return &without_memory;
    }
    static struct route unswitched = {.conditions = MPIT_NEVER};
    if (!suspend_births_everywhere(comm))
        return &unswitched; /* the next call tries again */
    bool built = build(comm, route, &recipe);
    birth_resume();
    return built ? *route : &unswitched;
}

static bool is_builtin(MPI_Op op)
{
    return op == MPI_SUM || op == MPI_MAX || op == MPI_MIN || op == MPI_PROD || op == MPI_LAND ||
           op == MPI_BAND || op == MPI_LOR || op == MPI_BOR || op == MPI_LXOR || op == MPI_BXOR ||
           op == MPI_MINLOC || op == MPI_MAXLOC;
}

static bool commutes(MPI_Op op)
{
    int answer = 0;
    return op != MPI_OP_NULL && PMPI_Op_commutative(op, &answer) == MPI_SUCCESS && answer;
}

static bool suits(unsigned conditions, bool in_place, MPI_Op op, bool element_per_rank)
{
    unsigned met = in_place ? MPIT_IN_PLACE : MPIT_NOT_IN_PLACE;
    met |= element_per_rank ? MPIT_ELEMENT_PER_RANK : 0U;
    if (is_builtin(op))
        met |= MPIT_BUILTIN_OP | MPIT_COMMUTATIVE;
    else if (conditions & MPIT_COMMUTATIVE && commutes(op))
        met |= MPIT_COMMUTATIVE;
    return !(conditions & ~met);
}

static COLD struct route *escape(struct communicator *comm, enum collective collective)
{
    struct route *route = comm->escapes[collective];
    if (!route || route->stale)
        route = refresh(comm, &comm->escapes[collective], guards[collective].escape);
    return route->conditions ? NULL : route;
}

struct route *route_enter(struct communicator *comm, enum collective collective, bool in_place,
                          MPI_Op op, MPI_Count count)
{
    struct route *route = comm->routes[collective];
    if (UNLIKELY(route->stale) &&
        !(route = refresh(comm, &comm->routes[collective], recipe_for(comm, collective))))
        return NULL;
    bool enough = count >= comm->size;
    bool suited = !route->conditions || suits(route->conditions, in_place, op, enough);
    unsigned guarded =
        suited && (route->has_twin || route->in_call.count) ? 0 : guards[collective].conditions;
    bool escapes = guarded && (condition_unmet_by_size(guarded, comm->size) ||
                               !suits(guarded & ~(unsigned)SIZE_CONDITIONS, in_place, op, enough));
    if (UNLIKELY(!suited || escapes)) {
        comm->slot->unsuited++;
        route = escapes ? escape(comm, collective) : NULL;
    }
    if (route)
        exchange(&route->in_call);
    return route;
}

void route_leave(struct communicator *comm, struct route *route, int status)
{
    exchange(&route->in_call);
    if (UNLIKELY(status != MPI_SUCCESS) && route->has_twin)
        PMPI_Comm_call_errhandler(comm->handle, status);
}

void route_mark_stale(struct communicator *comm, enum collective collective)
{
    struct route *route = comm->routes[collective];
    if (!route) {
        comm->routes[collective] = &unbuilt;
    } else if (route != &unbuilt) {
        route->stale = true;
        route->kind = ROUTE_GENERAL;
    }
}

void route_guard(enum collective collective, unsigned conditions, const struct cvar *algorithm,
                 enum mpit_route how)
{
    struct guard *guard = &guards[collective];
    guard->as_bytes = conditions & MPIT_AS_BYTES;
    if (!algorithm || !cvar_can_exchange(algorithm) ||
        (how == MPIT_ROUTE_CALL && self.thread_level == MPI_THREAD_MULTIPLE))
        return;
    guard->conditions = conditions & ~(unsigned)MPIT_AS_BYTES;
    guard->escape.wanted = true;
    add_hold(how == MPIT_ROUTE_TWIN ? &guard->escape.for_twin : &guard->escape.in_call,
             (struct hold){algorithm, 0});
}

void route_inherit(struct communicator *comm, const struct communicator *parent)
{
    for (enum collective each = 0; each < COLLECTIVE_COUNT; each++) {
        if (guards[each].conditions || guards[each].as_bytes)
            route_mark_stale(comm, each);
    }
    comm->job_wide = parent ? layer_share(parent->job_wide) : NULL;
    for (size_t i = 0; comm->job_wide && i < comm->job_wide->count; i++)
        route_mark_stale(comm, comm->job_wide->entries[i].collective);
}

void route_forget(struct communicator *comm)
{
    for (enum collective each = 0; each < COLLECTIVE_COUNT; each++) {
        drop_route(&comm->routes[each]);
        drop_route(&comm->escapes[each]);
    }
    layer_release(comm->job_wide);
    layer_release(comm->own);
    comm->job_wide = comm->own = NULL;
}
