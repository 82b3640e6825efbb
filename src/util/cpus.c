#include "util/cpus.h"

#include <ctype.h>

#include "util/base.h"

struct cpus cpus_parse(const char *list)
{
    struct cpus cpus = {0};
    for (char *at = (char *)text_or(list, ""); isdigit((unsigned char)*at); at += *at == ',') {
        int64_t first = strtoll(at, &at, 10);
        int64_t last = *at == '-' ? strtoll(at + 1, &at, 10) : first;
        for (int64_t cpu = first; cpu <= last && cpu < MOST_CPUS; cpu++)
            cpus_put(&cpus, cpu);
    }
    return cpus;
}

void cpus_text(struct buffer *out, const struct cpus *cpus)
{
    const char *comma = "";
    for (int first = cpus_next(cpus, 0), last; first >= 0; first = cpus_next(cpus, last + 1)) {
        for (last = first; cpus_has(cpus, last + 1);)
            last++;
        buffer_printf(out, "%s%d", comma, first);
        if (last > first)
            buffer_printf(out, "-%d", last);
        comma = ",";
    }
}

int cpus_next(const struct cpus *cpus, int first)
{
    for (int cpu = first; cpu < MOST_CPUS; cpu = (cpu / 64 + 1) * 64) {
        uint64_t rest = cpus->bits[cpu / 64] >> cpu % 64;
        if (rest)
            return cpu + __builtin_ctzll(rest);
    }
    return -1;
}

int cpus_count(const struct cpus *cpus)
{
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(cpus->bits); i++)
        count += cpus->bits[i] ? __builtin_popcountll(cpus->bits[i]) : 0;
    return count;
}

bool cpus_has(const struct cpus *cpus, int64_t cpu)
{
    return cpu >= 0 && cpu < MOST_CPUS && cpus->bits[cpu / 64] >> cpu % 64 & 1;
}

void cpus_put(struct cpus *cpus, int64_t cpu)
{
    if (cpu >= 0 && cpu < MOST_CPUS)
        cpus->bits[cpu / 64] |= UINT64_C(1) << cpu % 64;
}

void cpus_add(struct cpus *cpus, const struct cpus *more)
{
    for (size_t i = 0; i < COUNT_OF(cpus->bits); i++)
        cpus->bits[i] |= more->bits[i];
}

bool cpus_overlap(const struct cpus *a, const struct cpus *b)
{
    uint64_t both = 0;
    for (size_t i = 0; i < COUNT_OF(a->bits); i++)
        both |= a->bits[i] & b->bits[i];
    return both;
}

bool cpus_within(const struct cpus *part, const struct cpus *whole)
{
    uint64_t outside = 0;
    for (size_t i = 0; i < COUNT_OF(part->bits); i++)
        outside |= part->bits[i] & ~whole->bits[i];
    return !outside;
}
