/* The processor's counter, which is read in a few nanoseconds. */
#ifndef MPIT_UTIL_TICKS_H
#define MPIT_UTIL_TICKS_H

#include "util/base.h"

static inline __attribute__((always_inline)) int64_t ticks_of_counter(void)
{
#if defined(__x86_64__)
    return (int64_t)__builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    int64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return clock_ns();
#endif
}

#endif
