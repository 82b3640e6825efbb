#include "daemon/tallies.h"

#include <math.h>

enum which { SITES, GROUPS, SLOTS };
enum { TRIES = 3 };                 /* at a reading during which the rank moves no tally */
#define LONGEST_SECONDS (INT32_MAX) /* to which any time from a page is held */

void total_add(struct total *sum, const struct total *more)
{
    sum->calls += more->calls;
    sum->bytes += more->bytes;
    sum->seconds += more->seconds;
    sum->error += more->error;
    sum->squares += more->squares;
    sum->estimated |= more->estimated;
}

static double seconds_in(const struct page_clock *clock, double ticks)
{
    double seconds = ticks / (double)clock->per_second;
    return seconds > 0 && seconds < LONGEST_SECONDS ? seconds : 0;
}

int64_t member_ticks(const struct member *member)
{
    const struct page_clock *clock = &member->page->clock;
    int64_t ended = clock->ended;
    return ended > 0 ? ended : page_ticks(clock);
}

double member_seconds(const struct member *member)
{
    const struct page_clock *clock = &member->page->clock;
    return seconds_in(clock, (double)member_ticks(member) - (double)clock->began);
}

const struct shape *thread_shape(const struct thread_stats *stats)
{
    size_t index = *(const volatile uint16_t *)&stats->now.shape / SHAPE_WORDS;
    return index && index < THREAD_SHAPES ? &stats->shapes[index] : NULL;
}

double thread_call_seconds(const struct member *member, const struct thread_stats *stats,
                           int64_t now)
{
    const volatile struct thread_state *state = &stats->now;
    double started = fabs((double)state->started);
    return started > 0 && state->call ? seconds_in(&member->page->clock, (double)now - started) : 0;
}

/* Each call is also uncertain by about half of what it takes to read the clock. */
static struct total total_of(const struct page_clock *clock, const struct tally *tally)
{
    double tick = seconds_in(clock, 1),
           reads = (double)tally->calls * (double)clock->read_cost / 16;
    return (struct total){
        .calls = tally->calls,
        .bytes = tally->bytes,
        .seconds = seconds_in(clock, (double)tally->ticks),
        .error = seconds_in(clock, (double)tally->error + reads / 2),
        .squares = (double)tally->squares * tick * tick,
        .estimated = tally->error != 0,
    };
}

static size_t entries_in(uint32_t last, size_t room)
{
    return LESSER((size_t)last + 1, room);
}

static uint32_t last_shape(const struct thread_stats *stats)
{
    uint32_t last = stats->last_shape;
    return LESSER(last, THREAD_SHAPES - 1);
}

static size_t entry_of(const struct page *page, const struct shape *shape, enum which table)
{
    size_t slot = shape->name.slot;
    if (table != SLOTS)
        return table == SITES ? shape->site : shape->group;
    return slot >= PAGE_COMMS || page->slots[slot].id == shape->comm_id ? slot : SLOT_OTHERS;
}

/* The tally is read before the call in progress, so that one that ends meanwhile is not counted
 * twice. */
static struct total total_of_shape(const struct member *member, const struct thread_stats *stats,
                                   const struct shape *shape)
{
    const struct page_clock *clock = &member->page->clock;
    struct total total = total_of(clock, &shape->tally);
    atomic_thread_fence(memory_order_acquire);
    if (shape != thread_shape(stats))
        return total;
    double doubt = seconds_in(clock, (double)stats->now.doubt);
    double seconds = thread_call_seconds(member, stats, member_ticks(member));
    total.seconds += seconds;
    total.squares += seconds * seconds;
    total.error += doubt;
    total.estimated |= doubt > 0;
    return total;
}

static size_t read_once(const struct member *member, enum which table, struct total *totals)
{
    const struct page *page = member->page;
    size_t count = table == SITES    ? entries_in(page->last_site, PAGE_SITES)
                   : table == GROUPS ? entries_in(page->last_group, PAGE_GROUPS)
                                     : member_slots(member);
    count = GREATER(count, 1);
    for (size_t i = 0; i < count; i++)
        totals[i] = total_of(&page->clock, table == SITES    ? &page->sites[i].tally
                                           : table == GROUPS ? &page->groups[i].tally
                                                             : &page->by_slot[i]);
    atomic_thread_fence(memory_order_acquire);
    for (uint32_t i = 0, threads = member_threads(member); i < threads; i++) {
        const struct thread_stats *stats = &page->threads[i];
        for (uint32_t index = last_shape(stats); index; index--) {
            size_t entry = entry_of(page, &stats->shapes[index], table);
            struct total total = total_of_shape(member, stats, &stats->shapes[index]);
            if (entry < count)
                total_add(&totals[entry], &total);
        }
    }
    return count;
}

static size_t read_table(const struct member *member, enum which table, struct total *totals)
{
    for (int tries = 1;; tries++) {
        uint32_t moves = member->page->moves;
        size_t count = read_once(member, table, totals);
        if (moves == member->page->moves || tries == TRIES)
            return count;
    }
}

size_t tallies_of_sites(const struct member *member, struct total totals[PAGE_SITES])
{
    return read_table(member, SITES, totals);
}

size_t tallies_of_groups(const struct member *member, struct total totals[PAGE_GROUPS])
{
    return read_table(member, GROUPS, totals);
}

size_t tallies_of_slots(const struct member *member, struct total totals[PAGE_COMMS])
{
    return read_table(member, SLOTS, totals);
}

size_t tallies_of_peers(const struct member *member, uint64_t bytes[PAGE_PEERS])
{
    const struct page *page = member->page;
    size_t count = entries_in(page->last_peer, PAGE_PEERS);
    for (size_t i = 0; i < count; i++)
        bytes[i] = page->peers[i].bytes;
    atomic_thread_fence(memory_order_acquire);
    for (uint32_t i = 0, threads = member_threads(member); i < threads; i++) {
        const struct thread_stats *stats = &page->threads[i];
        for (uint32_t index = last_shape(stats); index; index--) {
            size_t peer = (size_t) * (const volatile int32_t *)&stats->shapes[index].peer;
            if (peer < count)
                bytes[peer] += stats->shapes[index].sent;
        }
    }
    return count;
}

double tallies_of_busiest_thread(const struct member *member)
{
    double most = 0;
    for (uint32_t i = 0, threads = member_threads(member); i < threads; i++) {
        const struct thread_stats *stats = &member->page->threads[i];
        double seconds = 0;
        for (uint32_t index = last_shape(stats); index; index--)
            seconds += total_of_shape(member, stats, &stats->shapes[index]).seconds;
        most = fmax(most, seconds);
    }
    return most;
}

static struct code_address address_in(const struct page *page, size_t index, uintptr_t address,
                                      struct report *owner)
{
    if (index == UNLISTED || index >= entries_in(page->last_object, PAGE_OBJECTS))
        return (struct code_address){.offset = UNKNOWN};
    const struct page_object *object = &page->objects[index];
    const char *path = report_printf(owner, "%.*s", (int)sizeof object->path - 1, object->path);
    const char *id =
        report_printf(owner, "%.*s", (int)sizeof object->build_id - 1, object->build_id);
    return (struct code_address){.object = path && *path ? path : NULL,
                                 .build_id = id && *id ? id : NULL,
                                 .offset = (int64_t)((address - object->bias) & INT64_MAX)};
}

struct code_address member_site_address(const struct member *member, size_t site,
                                        struct report *owner)
{
    const struct page_site *entry = &member->page->sites[site % PAGE_SITES];
    return address_in(member->page, entry->object, entry->address, owner);
}

/* The newest object comes first, since it may stand where an older one was. */
struct code_address member_code_address(const struct member *member, uintptr_t address,
                                        struct report *owner)
{
    const struct page *page = member->page;
    size_t index = entries_in(page->last_object, PAGE_OBJECTS) - 1;
    while (index && !(address > page->objects[index].start && address <= page->objects[index].end))
        index--;
    return address_in(page, index, address, owner);
}
