/* The few things that every folder needs: the version, array helpers, clocks and a hash. */
#ifndef MPIT_UTIL_BASE_H
#define MPIT_UTIL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MPIT_VERSION "0.2.0"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

/* Monotonic, and comparable between the processes of one host. */
static inline int64_t clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* Seconds since 1970. */
static inline double clock_wall(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline double seconds_of(int64_t ns)
{
    return (double)ns / 1e9;
}

static inline void sleep_ns(int64_t ns)
{
    nanosleep(&(struct timespec){ns / NS_PER_S, ns % NS_PER_S}, NULL);
}

/* Folds value into hash. Communicator ids in logs are made with it, so it must not change. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    uint64_t x = (hash ^ value) * UINT64_C(0xff51afd7ed558ccd) + value + 1;
    x = (x ^ (x >> 32)) * UINT64_C(0xc4ceb9fe1a85ec53);
    return x ^ (x >> 29);
}

static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    while (*text)
        hash = hash_mix(hash, (unsigned char)*text++);
    return hash_mix(hash, 0);
}

/* String equality in which NULL equals only NULL. */
static inline bool same(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline const char *text_or(const char *text, const char *otherwise)
{
    return text ? text : otherwise;
}

/* An environment variable that is set to anything but nothing or 0. */
static inline bool is_switched_on(const char *name)
{
    const char *value = getenv(name);
    return value && *value && !same(value, "0");
}

#endif
