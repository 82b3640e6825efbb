#include "mpit/backend/route.h"

#include <stdlib.h>

#include "model/precedence.h"
#include "mpit/backend/creation-lock.h"
#include "mpit/backend/owners.h"
#include "mpit/backend/spare.h"
#include "mpit/backend/twin.h"

/* Stands for a route that has yet to be built, so that inheriting one needs no memory. */
static struct route unbuilt = {.stale = true};
/* Suits no call. */
static struct route unswitched = {.conditions = MPIT_NEVER};

/* What the winning entries of a communicator's two layers ask of one collective call. */
struct recipe {
    struct sizes band; /* around the call's size, of which they ask the same */
    struct holds for_twin, in_call;
    unsigned conditions;
    uint64_t twin_key;
    uint32_t change; /* the newest that has a part in it */
    enum collective collective;
    const char *component;
    bool wanted, guarded;
};

static struct guard {
    unsigned conditions; /* without which a call takes the fallback */
    bool as_bytes;
    struct recipe fallback;
} guards[COLLECTIVE_COUNT];
static bool has_guards;

static void add_hold(struct recipe *recipe, enum mpit_route how, struct hold hold)
{
    struct holds *holds = how == MPIT_ROUTE_TWIN ? &recipe->for_twin : &recipe->in_call;
    if (!hold.cvar || holds->count == COUNT_OF(holds->each))
        return;
    holds->each[holds->count++] = hold;
    if (how == MPIT_ROUTE_TWIN) /* a sum, since the order of the settings does not matter */
        recipe->twin_key += hash_mix((uintptr_t)hold.cvar, (uint64_t)hold.value);
}

static void compare_with_layer(struct precedence *precedence, const struct cvar *cvar,
                               const struct layer *layer)
{
    for (size_t i = 0; layer && i < layer->count; i++) {
        const struct layer_entry *other = &layer->entries[i];
        if (other->holds[0].cvar == cvar)
            precedence_against(precedence, other->stamp, other->sizes);
    }
}

static void add_layer(struct recipe *recipe, enum collective collective, uint64_t bytes,
                      const struct layer *layer, const struct layer *rival)
{
    for (size_t i = 0; layer && i < layer->count; i++) {
        const struct layer_entry *entry = &layer->entries[i];
        if (entry->collective != collective)
            continue;
        struct precedence precedence = precedence_of(entry->stamp, entry->sizes, bytes);
        compare_with_layer(&precedence, entry->holds[0].cvar, layer);
        compare_with_layer(&precedence, entry->holds[0].cvar, rival);
        if (!precedence.hidden)
            band_narrow(&recipe->band, bytes, entry->sizes);
        if (!precedence.counts)
            continue;
        for (size_t j = 0; j < COUNT_OF(entry->holds); j++)
            add_hold(recipe, entry->route, entry->holds[j]);
        recipe->change = GREATER(recipe->change, entry->stamp);
        if (!entry->neutral)
            recipe->component = entry->component;
        recipe->conditions |= entry->conditions;
        recipe->wanted |= !entry->neutral;
    }
}

static void note_miss(enum collective collective, uint32_t change, enum miss why)
{
    if (!is_trial_id(change))
        self.page->missed_change[collective % COLLECTIVE_NONBLOCKING] = change * MISSES + why;
}

/* Without a twin, a value counts only if the component that reads it has the call. */
static bool is_outranked(const struct communicator *comm, const struct recipe *recipe)
{
    const char *owner = recipe->component && !recipe->for_twin.count
                            ? owner_of(comm->handle, recipe->collective)
                            : NULL;
    return owner && !same(owner, recipe->component);
}

static struct recipe recipe_for(const struct communicator *comm, const struct layer *own,
                                enum collective collective, uint64_t bytes)
{
    struct recipe recipe = {.band = SIZES_ALL, .collective = collective};
    add_layer(&recipe, collective, bytes, comm->job_wide, own);
    add_layer(&recipe, collective, bytes, own, comm->job_wide);
    if (!recipe.wanted)
        recipe = (struct recipe){.band = recipe.band};
    if (condition_unmet_by_size(recipe.conditions, comm->size) || is_outranked(comm, &recipe))
        recipe = (struct recipe){.band = recipe.band, .conditions = MPIT_NEVER, .wanted = true};
    recipe.conditions &= ~(unsigned)SIZE_CONDITIONS;
    recipe.conditions |= guards[collective].as_bytes ? MPIT_AS_BYTES : 0U;
    recipe.guarded = guards[collective].conditions != 0;
    recipe.wanted |= recipe.guarded || guards[collective].as_bytes || !sizes_are_all(recipe.band);
    return recipe;
}

void route_drop(struct route **list)
{
    for (struct route *route = *list, *next; route && route != &unbuilt; route = next) {
        next = route->next;
        if (route->has_twin)
            twin_free(&route->target);
        free(route);
    }
    *list = NULL;
}

static bool fill_pair(struct route *route)
{
    for (size_t i = 0; i < COUNT_OF(route->pair); i++) {
        const struct hold *hold = i < route->in_call.count ? &route->in_call.each[i] : NULL;
        if (hold && (!hold->cvar->storage || hold->cvar->type.size != sizeof(int)))
            return false;
        route->pair[i].cell = hold ? hold->cvar->storage : &route->pair[i].saved;
        route->pair[i].value = hold ? hold->value : 0;
    }
    return route->in_call.count <= COUNT_OF(route->pair);
}

static void fill_route(struct route *route, const struct recipe *recipe, MPI_Comm target)
{
    *route = (struct route){
        .target = target,
        .band = recipe->band,
        .has_twin = recipe->for_twin.count > 0,
        .excludes_threads = recipe->in_call.count && self.thread_level == MPI_THREAD_MULTIPLE,
        .change = recipe->change,
        .as_bytes = recipe->conditions & MPIT_AS_BYTES,
        .conditions = recipe->conditions & ~(unsigned)MPIT_AS_BYTES,
        .in_call = recipe->in_call,
        .twin_key = recipe->twin_key,
    };
    if (recipe->conditions || recipe->guarded || route->excludes_threads || !fill_pair(route))
        return;
    route->kind = !sizes_are_all(route->band) ? ROUTE_BAND
                  : route->in_call.count      ? ROUTE_PAIR
                                              : ROUTE_PLAIN;
}

/* Where a route with the twin that the recipe needs is linked, or NULL. Members all agree. */
static struct route **find_twin(struct communicator *comm, struct route **list,
                                const struct recipe *recipe)
{
    struct route **lists[] = {*list && (*list)->stale ? list : NULL, &comm->unused};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (struct route **link = lists[i]; link && *link; link = &(*link)->next) {
            if ((*link)->has_twin && (*link)->twin_key == recipe->twin_key)
                return link;
        }
    }
    return NULL;
}

/* Adds a route to the list, in place of all that are there if they are stale. Without memory, it
 * adds none on this rank, or if there is a twin, fails on all. Creations are suspended, unless
 * find_twin() finds one. */
static bool build(struct communicator *comm, struct route **list, struct recipe *recipe,
                  bool may_make_twin)
{
    bool stale = *list && (*list)->stale;
    struct route **found = recipe->for_twin.count ? find_twin(comm, list, recipe) : NULL;
    struct route *route = found ? *found : recipe->wanted ? malloc(sizeof *route) : NULL;
    MPI_Comm target = found ? route->target : comm->handle;
    if (found)
        *found = route->next;
    else if (recipe->for_twin.count)
        target = twin_make(
            comm, (struct twin_order){recipe->for_twin, recipe->collective, recipe->component},
            route && may_make_twin);
    if (target == MPI_COMM_NULL) {
        free(route);
        return false;
    }
    if (stale)
        route_drop(list);
    if (route) {
        fill_route(route, recipe, target);
        route->next = *list;
        *list = route;
    } else if (recipe->wanted && !*list) {
        *list = &unbuilt;
    }
    return true;
}

static struct route **list_of(struct communicator *comm, enum collective collective)
{
    return comm->parked && collective < COLLECTIVE_NONBLOCKING ? &comm->parked[collective]
                                                               : &comm->routes[collective];
}

bool route_build(struct communicator *comm, enum collective collective, uint64_t bytes)
{
    struct route **list = list_of(comm, collective);
    if (!*list || route_for_size(*list, bytes))
        return true;
    struct recipe recipe = recipe_for(comm, comm->own, collective, bytes);
    return build(comm, list, &recipe, twin_is_allowed(comm, TWIN_ASKED_FOR));
}

/* Asking for a twin costs a reduction, so a communicator that was refused one asks ever less. */
static bool build_with_twin(struct communicator *comm, struct route **list, struct recipe *recipe,
                            enum twin_purpose purpose)
{
    uint64_t calls = comm->slot->collectives;
    struct route *rejected = NULL;
    bool allowed = false;
    if (find_twin(comm, list, recipe))
        return build(comm, list, recipe, false);
    if (purpose != TWIN_INHERITED || calls >= comm->asks_again)
        allowed = spare_adopt(comm, twin_is_allowed(comm, purpose), &rejected);
    route_drop(&rejected);
    if (find_twin(comm, list, recipe))
        return build(comm, list, recipe, false);
    bool suspended = allowed && twin_suspend_creation(comm);
    bool built = suspended && build(comm, list, recipe, true);
    if (suspended)
        creation_resume();
    if (built) {
        comm->refusals = 0;
    } else if (calls >= comm->asks_again) {
        comm->asks_again = calls + (UINT64_C(1) << LESSER(comm->refusals, 32));
        comm->asks_again = GREATER(comm->asks_again, allowed ? 0 : CALLS_WORTH_A_TWIN);
        comm->refusals++;
    }
    return built;
}

/* NULL if the call needs no route, and `unswitched` if it cannot have the twin that it needs. */
static COLD struct route *refresh(struct communicator *comm, struct route **list,
                                  struct recipe *recipe, enum twin_purpose purpose)
{
    static struct route without_memory; /* only one thread at a time can have values to hold */
    if (recipe->for_twin.count)
        return build_with_twin(comm, list, recipe, purpose) ? *list : &unswitched;
    build(comm, list, recipe, false);
    struct route *route = route_for_size(*list, recipe->band.from);
    if (route || !(recipe->in_call.count || recipe->conditions || recipe->guarded))
        return route;
    fill_route(&without_memory, recipe, comm->handle);
    return &without_memory;
}

struct route *route_ready(struct communicator *comm, enum collective collective, uint64_t bytes,
                          struct trial_route *trial_route)
{
    struct route **list = trial_route ? &trial_route->routes : list_of(comm, collective);
    struct route *route = route_for_size(*list, bytes);
    if (route || (!*list && !trial_route))
        return route;
    struct recipe recipe =
        recipe_for(comm, trial_route ? trial_route->own : comm->own, collective, bytes);
    route = refresh(comm, list, &recipe, trial_route ? TWIN_ASKED_FOR : TWIN_INHERITED);
    if (route == &unswitched && !trial_route)
        note_miss(collective, recipe.change, comm->is_outranked ? MISS_OUTRANKED : MISS_NO_TWIN);
    return route;
}

static bool has_ranges(const struct layer *layer, enum collective collective)
{
    for (size_t i = 0; layer && i < layer->count; i++) {
        if (layer->entries[i].collective == collective && !sizes_are_all(layer->entries[i].sizes))
            return true;
    }
    return false;
}

bool route_needs_size(const struct communicator *comm, enum collective collective)
{
    const struct route *route = comm->routes[collective];
    if (!route || !route->stale)
        return route && !sizes_are_all(route->band);
    if (comm->parked && collective < COLLECTIVE_NONBLOCKING)
        return sizes_are_shared(collective);
    return has_ranges(comm->job_wide, collective) || has_ranges(comm->own, collective);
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

static COLD struct route *fallback(struct communicator *comm, enum collective collective)
{
    struct route *route = comm->fallbacks[collective];
    struct recipe recipe = guards[collective].fallback;
    if (!route || route->stale)
        route = refresh(comm, &comm->fallbacks[collective], &recipe, TWIN_PROTECTS);
    static atomic_flag warned;
    if (route == &unswitched && comm->rank == 0 && !atomic_flag_test_and_set(&warned))
        rank_warn("the %s algorithm that was set at launch does not suit one of the program's "
                  "calls, and mpit cannot keep that call from it",
                  collective_name(collective));
    return route->conditions ? NULL : route;
}

/* A held value is the whole process's, so no other thread may start a call meanwhile. One that is
 * kept waiting may be what another rank needs in order to get here, so threads are kept out only
 * once all members have come. From then on the call ends without any other thread's help. */
static bool exclude_threads(struct communicator *comm)
{
    if (comm->has_threads)
        return false;
    true_on_all_members(comm, true);
    bool here = thread_exclude_others();
    comm->has_threads = !true_on_all_members(comm, here);
    if (here && comm->has_threads)
        thread_admit_others();
    return !comm->has_threads;
}

struct route *route_enter(struct communicator *comm, const struct route_call *call,
                          struct trial_route *trial_route)
{
    enum collective collective = call->collective;
    struct route *route = route_ready(comm, collective, call->bytes, trial_route);
    if (!route)
        return NULL;
    bool in_place = call->in_place, enough = call->count >= comm->size;
    MPI_Op op = call->op;
    bool suited = !route->conditions || suits(route->conditions, in_place, op, enough);
    unsigned guarded =
        suited && (route->has_twin || route->in_call.count) ? 0 : guards[collective].conditions;
    bool fallbacks =
        guarded && (condition_unmet_by_size(guarded, comm->size) ||
                    !suits(guarded & ~(unsigned)SIZE_CONDITIONS, in_place, op, enough));
    if (suited && route->excludes_threads && !(suited = exclude_threads(comm)))
        note_miss(collective, route->change, MISS_THREADS);
    if (UNLIKELY(!suited || fallbacks)) {
        ++*(trial_route ? &trial_route->unsuited : &comm->slot->unsuited);
        route = fallbacks ? fallback(comm, collective) : NULL;
    }
    if (route)
        holds_exchange(&route->in_call);
    return route;
}

void route_leave(struct communicator *comm, struct route *route, int status)
{
    holds_exchange(&route->in_call);
    if (route->excludes_threads)
        thread_admit_others();
    if (UNLIKELY(status != MPI_SUCCESS) && route->has_twin)
        PMPI_Comm_call_errhandler(comm->handle, status);
}

void route_mark_stale(struct communicator *comm, enum collective collective)
{
    struct route **list = list_of(comm, collective), *route = *list;
    route_drop(&comm->unused);
    comm->asks_again = 0;
    if (!route) {
        *list = &unbuilt;
    } else if (route != &unbuilt) {
        route->stale = true;
        route->kind = ROUTE_GENERAL;
    }
}

void route_park(struct communicator *comm, struct route *room[COLLECTIVE_NONBLOCKING])
{
    for (enum collective each = 0; each < COLLECTIVE_NONBLOCKING; each++) {
        room[each] = comm->routes[each];
        comm->routes[each] = &unbuilt;
    }
    comm->parked = room;
}

void route_unpark(struct communicator *comm)
{
    memcpy(comm->routes, comm->parked, COLLECTIVE_NONBLOCKING * sizeof(struct route *));
    comm->parked = NULL;
}

void route_guard(enum collective collective, unsigned conditions, const struct cvar *algorithm,
                 enum mpit_route how)
{
    struct guard *guard = &guards[collective];
    has_guards = true;
    guard->as_bytes = conditions & MPIT_AS_BYTES;
    if (!algorithm || !cvar_can_exchange(algorithm) ||
        (how == MPIT_ROUTE_CALL && self.thread_level == MPI_THREAD_MULTIPLE))
        return;
    guard->conditions = conditions & ~(unsigned)MPIT_AS_BYTES;
    guard->fallback.wanted = true;
    guard->fallback.band = SIZES_ALL;
    add_hold(&guard->fallback, how, (struct hold){algorithm, 0});
}

void route_inherit(struct communicator *comm, const struct communicator *parent)
{
    for (enum collective each = 0; has_guards && each < COLLECTIVE_COUNT; each++) {
        if (guards[each].conditions || guards[each].as_bytes)
            route_mark_stale(comm, each);
    }
    comm->job_wide = parent ? layer_share(parent->job_wide) : NULL;
    for (size_t i = 0; comm->job_wide && i < comm->job_wide->count; i++)
        route_mark_stale(comm, comm->job_wide->entries[i].collective);
}

/* Moves the routes whose twins are up to date to `kept`, and frees the rest. */
static void sort_out(struct route **list, struct route **kept)
{
    bool stale = *list && (*list)->stale;
    for (struct route **link = list, *route; !stale && (route = *link);) {
        if (!route->has_twin) {
            link = &route->next;
            continue;
        }
        *link = route->next;
        route->next = *kept;
        *kept = route;
    }
    route_drop(list);
}

void route_forget(struct communicator *comm)
{
    for (enum collective each = 0; each < COLLECTIVE_COUNT; each++) {
        if (comm->routes[each])
            sort_out(&comm->routes[each], &comm->unused);
        if (comm->fallbacks[each])
            sort_out(&comm->fallbacks[each], &comm->unused);
    }
    comm->unused = spare_keep(comm, comm->unused);
    route_drop(&comm->unused);
    layer_release(comm->job_wide);
    layer_release(comm->own);
    comm->job_wide = comm->own = NULL;
}
