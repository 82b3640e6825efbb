#include "mpit/backend/sites.h"

#include <errno.h>
#include <pthread.h>

#include "mpit/backend/site-objects.h"

enum { MOST_ADDRESSES = 2 * PAGE_SITES, ADDRESS_BITS = 12, MOST_STEPS = 16 };

/* Every return address that has been seen. Entries are only added, so readers take no lock. */
static struct address {
    uintptr_t address;
    struct frame_rule rule; /* its size is 0 in the program's own code */
    uint16_t object, next;
    _Atomic uint16_t first_site;
} addresses[MOST_ADDRESSES];
static _Atomic uint16_t buckets[1 << ADDRESS_BITS], last_address;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Entry 0, which is the program's and has no object, if the address is not there. */
static inline struct address *look_up(uintptr_t address)
{
    struct address *entry = &addresses[buckets[HANDLE_HASH(address, ADDRESS_BITS)]];
    while (entry->address != address && entry != addresses)
        entry = &addresses[entry->next];
    return entry;
}

static __attribute__((cold, noinline)) struct address *learn(uintptr_t address)
{
    if (last_address + 1 == MOST_ADDRESSES)
        return addresses;
    int saved = errno;
    struct frame_rule rule = {0};
    struct code_kind kind = site_object_find(address);
    if (kind.passes_on)
        frame_find_rule(kind.frame_index, address, &rule);
    pthread_mutex_lock(&lock);
    struct address *entry = look_up(address);
    if (entry == addresses && last_address + 1 < MOST_ADDRESSES) {
        _Atomic uint16_t *bucket = &buckets[HANDLE_HASH(address, ADDRESS_BITS)];
        entry = &addresses[++last_address];
        *entry = (struct address){address, rule, kind.object, *bucket, UNLISTED};
        *bucket = last_address;
    }
    pthread_mutex_unlock(&lock);
    errno = saved;
    return entry;
}

void site_find_caller(struct frame_at *at)
{
    for (int step = 0; step < MOST_STEPS; step++) {
        const struct address *entry = look_up(at->address);
        if (UNLIKELY(entry == addresses))
            entry = learn(at->address);
        if (!entry->rule.size)
            return;
        *at = frame_step(*at, &entry->rule);
    }
}

static uint16_t site_among(const struct address *entry, enum call_id call)
{
    uint16_t site = entry->first_site;
    while (site && self.page->sites[site].call != call)
        site = self.page->sites[site].next;
    return site;
}

uint16_t site_find(uintptr_t caller, enum call_id call)
{
    struct page *page = self.page;
    struct address *entry = look_up(caller);
    uint16_t site = site_among(entry, call);
    if (site || entry == addresses || page->last_site + 1 == PAGE_SITES)
        return site;
    pthread_mutex_lock(&lock);
    site = site_among(entry, call);
    if (!site && page->last_site + 1 < PAGE_SITES) {
        site = (uint16_t)(page->last_site + 1);
        page->sites[site] = (struct page_site){
            .address = caller, .call = call, .object = entry->object, .next = entry->first_site};
        entry->first_site = site;
        page->last_site = site;
    }
    pthread_mutex_unlock(&lock);
    return site;
}
