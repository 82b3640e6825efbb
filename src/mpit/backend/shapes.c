#include "mpit/backend/shapes.h"

#include <limits.h>
#include <pthread.h>

#include "mpit/backend/peers.h"
#include "mpit/backend/sites.h"

enum { GROUP_BITS = 11 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for adding a group */
static _Atomic uint16_t group_buckets[1 << GROUP_BITS];

/* With `may_add` the caller holds the lock. */
static uint16_t group_with(uint64_t comm_id, enum call_id call, unsigned size_bit, bool may_add)
{
    struct page *page = self.page;
    _Atomic uint16_t *bucket =
        &group_buckets[hash_mix(comm_id, call * 128U + size_bit) % (1 << GROUP_BITS)];
    uint16_t place = *bucket;
    for (; place; place = page->groups[place].next) {
        const struct page_group *group = &page->groups[place];
        if (group->comm_id == comm_id && group->call == call && group->size_bit == size_bit)
            return place;
    }
    if (may_add) {
        place = (uint16_t)(page->last_group + 1);
        page->groups[place] = (struct page_group){
            .comm_id = comm_id, .call = call, .next = *bucket, .size_bit = (uint8_t)size_bit};
        *bucket = place;
        page->last_group = place;
    }
    return place;
}

/* As the table fills, new groups get coarser, so that each function always has room for one. */
static uint16_t find_group(uint64_t comm_id, enum call_id call, unsigned size_bit)
{
    const struct {
        uint64_t comm_id;
        unsigned size_bit, limit;
    } choices[] = {
        {comm_id, size_bit, PAGE_GROUPS / 2},
        {0, size_bit, PAGE_GROUPS - CALL_COUNT - 1},
        {0, SIZE_BITS, PAGE_GROUPS - 1},
    };
    uint16_t place = UNLISTED;
    for (size_t i = !comm_id; !place && i < COUNT_OF(choices); i++) {
        place = group_with(choices[i].comm_id, call, choices[i].size_bit, false);
        if (place || self.page->last_group >= choices[i].limit)
            continue;
        pthread_mutex_lock(&lock);
        place = group_with(choices[i].comm_id, call, choices[i].size_bit,
                           self.page->last_group < choices[i].limit);
        pthread_mutex_unlock(&lock);
    }
    return place;
}

static uint16_t *bucket_of(struct thread_stats *stats, uintptr_t caller,
                           const struct communicator *comm, unsigned size_bit)
{
    return &stats->buckets[HANDLE_HASH(caller + (uintptr_t)comm + size_bit * 4099UL, SHAPE_BITS)];
}

/* The daemon reads the tables before the shapes, so in this order it counts nothing twice. */
static void evict(struct thread_stats *stats, struct shape *shape)
{
    struct page *page = self.page;
    uint16_t *link = bucket_of(stats, shape->caller, shape->comm, shape->size_bit);
    while (*link != shape->name.place)
        link = &SHAPE_AT(stats, *link)->next;
    *link = shape->next;
    *shape_hint(stats, shape->name.call, shape->caller) = 0;

    struct tally tally = shape->tally;
    uint32_t slot = shape->name.slot;
    page->moves++;
    shape_aim(shape, INT_MIN);
    shape->tally = (struct tally){0};
    atomic_thread_fence(memory_order_release);
    tally_add(&page->sites[shape->site].tally, &tally);
    tally_add(&page->groups[shape->group].tally, &tally);
    if (slot != NO_SLOT)
        tally_add(&page->by_slot[page->slots[slot].id == shape->comm_id ? slot : SLOT_OTHERS],
                  &tally);
    page->moves++;
}

static COLD struct shape *add(struct thread_stats *stats, const struct shape_key *key)
{
    bool is_full = stats->last_shape + 1 == THREAD_SHAPES;
    uint32_t index =
        is_full ? 1 + stats->next_evicted++ % (THREAD_SHAPES - 1) : stats->last_shape + 1;
    struct shape *shape = &stats->shapes[index];
    if (is_full)
        evict(stats, shape);
    const struct communicator *comm = key->comm;
    uint64_t comm_id = comm && comm->slot_index ? comm->id : 0;
    uint64_t least = key->size_bit ? UINT64_C(1) << key->size_bit : 0;
    uint16_t *bucket = bucket_of(stats, key->caller, comm, key->size_bit);
    *shape = (struct shape){
        .caller = key->caller,
        .name = {{key->call, (uint16_t)(comm ? comm->slot_index : NO_SLOT),
                  (uint16_t)(index * SHAPE_WORDS)}},
        .handle = comm ? (uintptr_t)comm->handle : 0,
        .least = least,
        .span = least ? least - 1 : 1,
        .comm = key->comm,
        .comm_slot = comm ? comm->slot : NULL,
        .destination = INT_MIN,
        .peer = NO_PEER,
        .comm_id = comm_id,
        .site = site_find(key->caller, key->call),
        .group =
            find_group(call_types[key->call].is_collective ? comm_id : 0, key->call, key->size_bit),
        .next = *bucket,
        .size_bit = (uint8_t)key->size_bit,
    };
    *bucket = shape->name.place;
    if (!is_full)
        stats->last_shape = index;
    return shape;
}

struct shape *shape_find(struct thread_stats *stats, const struct shape_key *key)
{
    for (uint16_t place = *bucket_of(stats, key->caller, key->comm, key->size_bit); place;) {
        struct shape *shape = SHAPE_AT(stats, place);
        if (shape->caller == key->caller && shape->name.call == key->call &&
            shape->comm == key->comm && shape->size_bit == key->size_bit && !shape->is_stale)
            return shape;
        place = shape->next;
    }
    return add(stats, key);
}

void shape_aim(struct shape *shape, int destination)
{
    uint64_t sent = shape->sent;
    shape->sent = 0;
    peer_add(shape->peer, sent);
    shape->peer = peer_find(shape->comm, destination);
    shape->destination = destination;
}
