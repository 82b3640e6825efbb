#include "mpit/backend/clock.h"

#include <fcntl.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#define CLOCK_SOURCES "/sys/devices/system/clocksource/clocksource0/"

static struct instant {
    int64_t ticks, ns;
} chosen;

__attribute__((unused)) static bool lists(const char *path, const char *word)
{
    char text[256], *rest;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t size = read(fd, text, sizeof text - 1);
    close(fd);
    text[GREATER(size, 0)] = '\0';
    for (char *each = strtok_r(text, " \n", &rest); each; each = strtok_r(NULL, " \n", &rest)) {
        if (same(each, word))
            return true;
    }
    return false;
}

/* The kernel checks that the counter keeps its rate and agrees between cores, and withdraws it if
 * not. A virtual machine may prefer another source although the counter is good. */
static bool counter_is_steady(void)
{
#if defined(__x86_64__)
    enum { POWER_LEAF = 0x7, INVARIANT = 1 << 8 };
    unsigned unused, features;
    return lists(CLOCK_SOURCES "current_clocksource", "tsc") ||
           (lists(CLOCK_SOURCES "available_clocksource", "tsc") &&
            __get_cpuid(0x80000000U + POWER_LEAF, &unused, &unused, &unused, &features) &&
            features & INVARIANT);
#elif defined(__aarch64__)
    return lists(CLOCK_SOURCES "current_clocksource", "arch_sys_counter");
#else
    return false;
#endif
}

/* Of several tries, the one that was least interrupted. */
static struct instant read_both(void)
{
    struct instant best = {0};
    int64_t narrowest = INT64_MAX;
    for (int i = 0; i < 4; i++) {
        int64_t before = clock_ticks(), ns = clock_ns(), width = clock_ticks() - before;
        if (width < narrowest) {
            narrowest = width;
            best = (struct instant){before + width / 2, ns};
        }
    }
    return best;
}

static int64_t cost_of_16_reads(void)
{
    int64_t least = INT64_MAX;
    for (int i = 0; i < 8; i++) {
        int64_t first = clock_ticks(), last = first;
        for (int read = 0; read < 16; read++)
            last = clock_ticks();
        least = LESSER(least, last - first);
    }
    return least;
}

void clock_choose(void)
{
    self.page->clock.uses_counter = !same(getenv("MPIT_CLOCK"), "system") && counter_is_steady();
    chosen = read_both();
}

void clock_start(void)
{
    struct page_clock *clock = &self.page->clock;
    struct instant now = read_both();
    while (now.ns - chosen.ns < NS_PER_MS)
        now = read_both();
    clock->per_second =
        (int64_t)((__int128)(now.ticks - chosen.ticks) * NS_PER_S / (now.ns - chosen.ns));
    if (!clock->uses_counter || clock->per_second < 1000000) {
        clock->uses_counter = false;
        clock->per_second = NS_PER_S;
    }
    clock->read_cost = cost_of_16_reads();
    clock->looked = clock->began = clock_ticks();
}
