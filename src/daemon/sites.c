#include "daemon/sites.h"

#include "daemon/merge.h"
#include "daemon/tallies.h"
#include "util/base.h"

enum { MOST_ROWS = 2 * PAGE_SITES, BUCKETS = 2 * MOST_ROWS };

/* An object of one rank. Its text is copied from the page once, and not for each site. */
struct known_object {
    struct code_address first;
    uintptr_t bias;
    uint64_t hash; /* 0 until it is known */
};

/* Ranks mostly have the same sites, so their rows are found by a hash of the place. */
struct gathering {
    struct report *report;
    size_t rows;
    struct total totals[PAGE_SITES];
    struct known_object objects[PAGE_OBJECTS];
    struct bucket {
        uint64_t hash;
        size_t row;
    } buckets[BUCKETS];
};

static int64_t figure(uint64_t count)
{
    return (int64_t)LESSER(count, INT64_MAX);
}

static struct bucket *bucket_for(struct gathering *it, uint64_t hash)
{
    size_t place = hash % BUCKETS;
    while (it->buckets[place].hash && it->buckets[place].hash != hash)
        place = (place + 1) % BUCKETS;
    return &it->buckets[place];
}

/* `object` is NULL for a place that is unknown. */
static void add_total(struct gathering *it, enum call_id call, const struct known_object *object,
                      int64_t offset, const struct total *total)
{
    uint64_t of_function = hash_mix(1, call) | 1;
    uint64_t hash =
        object ? hash_mix(hash_mix(object->hash, call), (uint64_t)offset) | 1 : of_function;
    struct bucket *bucket = bucket_for(it, hash);
    if (!bucket->hash && it->rows >= MOST_ROWS) {
        object = NULL;
        bucket = bucket_for(it, hash = of_function);
    }
    struct report *report = it->report;
    if (!bucket->hash) {
        *bucket = (struct bucket){hash, report->sites.count};
        *REPORT_ADD(report, sites) = (struct site){
            .function = call == CALL_NONE ? NULL : call_types[call].name,
            .line = UNKNOWN,
            .object = object ? report_text(report, object->first.object) : NULL,
            .build_id = object ? report_text(report, object->first.build_id) : NULL,
            .offset = object ? offset : UNKNOWN,
        };
        it->rows++;
    }
    if (report->failed)
        return;
    struct site *row = &report->sites.rows[bucket->row];
    row->count = merge_sum(row->count, figure(total->calls));
    row->bytes = merge_sum(row->bytes, figure(total->bytes));
    row->seconds += total->seconds;
    row->seconds_error += total->error;
    row->estimated |= total->estimated;
}

static const struct known_object *object_of(struct gathering *it, const struct member *member,
                                            size_t site, struct report *text)
{
    const struct page_site *entry = &member->page->sites[site];
    size_t place = entry->object;
    if (site == UNLISTED || place >= PAGE_OBJECTS)
        return NULL;
    struct known_object *object = &it->objects[place];
    if (!object->hash) {
        object->first = member_site_address(member, site, text);
        if (!object->first.object)
            return NULL;
        object->bias = entry->address - (uintptr_t)object->first.offset;
        object->hash = hash_text(1, text_or(object->first.build_id, object->first.object)) | 1;
    }
    return object;
}

static void add_member(struct gathering *it, const struct member *member)
{
    struct report text = {0};
    memset(it->objects, 0, sizeof it->objects);
    for (size_t i = 0, count = tallies_of_sites(member, it->totals); i < count; i++) {
        const struct total *total = &it->totals[i];
        struct page_site entry = member->page->sites[i];
        if ((!total->calls && !(total->seconds > 0)) || entry.call >= CALL_COUNT)
            continue;
        const struct known_object *object = object_of(it, member, i, &text);
        add_total(it, i == UNLISTED ? CALL_NONE : entry.call, object,
                  object ? figure(entry.address - object->bias) : UNKNOWN, total);
    }
    report_free(&text);
}

void sites_report(const struct host *host, struct report *report)
{
    struct gathering *it = calloc(1, sizeof *it);
    report->failed |= !it;
    if (!it)
        return;
    it->report = report;
    FOR_EACH_MEMBER (member, host)
        add_member(it, member);
    free(it);
}

void peers_report(const struct host *host, struct report *report)
{
    uint64_t *bytes = malloc(PAGE_PEERS * sizeof *bytes);
    report->failed |= !bytes;
    FOR_EACH_MEMBER (member, host) {
        const struct page *page = member->page;
        size_t count = bytes && page->state != PAGE_STARTING ? tallies_of_peers(member, bytes) : 0;
        for (size_t i = 0; i < count; i++) {
            int32_t to = page->peers[i].rank;
            if (bytes[i])
                *REPORT_ADD(report, peers) = (struct peer){page->rank,
                                                           i == UNLISTED || to < 0 ? UNKNOWN : to,
                                                           figure(bytes[i]),
                                                           NULL,
                                                           NULL,
                                                           UNKNOWN};
        }
    }
    free(bytes);
}
