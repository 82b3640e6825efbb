#include "model/sizes.h"

#include <inttypes.h>
#include <stdio.h>

#include "model/value.h"
#include "util/base.h"

struct sizes sizes_of_class(unsigned size_class)
{
    return (struct sizes){size_class ? UINT64_C(1) << 2 * size_class : 0,
                          size_class < 31 ? UINT64_C(4) << 2 * size_class : UINT64_MAX};
}

static bool parse_bound(uint64_t *bound, const char *typed, size_t length)
{
    static const struct variable bytes = {.name = "a size", .type = "unsigned long", .count = 1};
    char word[32], value[VALUE_ROOM];
    if (!length)
        return true;
    text_part_or_empty(word, sizeof word, typed, length);
    if (length >= sizeof word || value_parse(&bytes, word, value, NULL) < 0)
        return false;
    *bound = strtoull(value, NULL, 10);
    return true;
}

int sizes_parse(struct sizes *sizes, const char *typed, struct mpit_error *err)
{
    *sizes = SIZES_ALL;
    if (!typed)
        return 0;
    const char *colon = strchr(typed, ':');
    if (!colon || !parse_bound(&sizes->from, typed, (size_t)(colon - typed)) ||
        !parse_bound(&sizes->before, colon + 1, strlen(colon + 1)))
        return FAIL(err,
                    "'%.100s' is not a range of sizes: give FROM:BEFORE in bytes, such as 4k:64k, "
                    "64k: or :4k",
                    typed);
    if (sizes->from >= sizes->before)
        return FAIL(err, "no size is in '%s': a range runs up to its second number, but not to it",
                    typed);
    return 0;
}

struct sizes sizes_of(const char *text)
{
    struct sizes sizes;
    return sizes_parse(&sizes, text, NULL) == 0 ? sizes : (struct sizes){0, 0};
}

static struct phrase bound_text(uint64_t bound)
{
    static const char *const units[] = {"", "k", "m", "g", "t"};
    struct phrase made = {""};
    size_t unit = 0;
    if (!bound || bound == UINT64_MAX)
        return made;
    for (; bound % 1024 == 0 && unit + 1 < COUNT_OF(units); unit++)
        bound /= 1024;
    snprintf(made.s, sizeof made.s, "%" PRIu64 "%s", bound, units[unit]);
    return made;
}

struct phrase sizes_spelt(struct sizes sizes)
{
    struct phrase made;
    snprintf(made.s, sizeof made.s, "%.24s:%.24s", bound_text(sizes.from).s,
             bound_text(sizes.before).s);
    return made;
}

struct phrase sizes_suffix(const char *text)
{
    struct phrase made = {""};
    if (text)
        snprintf(made.s, sizeof made.s, " for sizes %.50s", text);
    return made;
}

/* Type signatures must match in these, whatever the datatypes, and calls.txt reads only arguments
 * that count on the rank in question. */
bool sizes_are_shared(enum collective collective)
{
    switch (collective < COLLECTIVE_COUNT ? collective % COLLECTIVE_NONBLOCKING : COLLECTIVE_NONE) {
    case COLLECTIVE_allgather:
    case COLLECTIVE_allreduce:
    case COLLECTIVE_alltoall:
    case COLLECTIVE_bcast:
    case COLLECTIVE_exscan:
    case COLLECTIVE_gather:
    case COLLECTIVE_reduce:
    case COLLECTIVE_reduce_scatter:
    case COLLECTIVE_reduce_scatter_block:
    case COLLECTIVE_scan:
    case COLLECTIVE_scatter:
        return true;
    default:
        return false;
    }
}
