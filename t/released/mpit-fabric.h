/* What a host's network adapters say about themselves. A fabric plugin is a shared object that
 * exports one constant, `mpit_fabric`. It is never loaded into a rank, is called by one thread,
 * and may block. It reports what it finds now; totals and rates are the caller's business. */
#ifndef MPIT_FABRIC_H
#define MPIT_FABRIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MPIT_FABRIC_ABI 1

/* What is not known is NULL or 0. */
struct mpit_port {
    const char *device;
    int number;
    const char *link;  /* InfiniBand, RoCE, iWARP or other */
    const char *state; /* active, down, init or armed */
    double bits_per_second;
    int mtu;
};

enum mpit_meaning {
    MPIT_MEANS_UNKNOWN, /* it may not even be a count */
    MPIT_MEANS_SENT_BYTES,
    MPIT_MEANS_RECEIVED_BYTES,
    MPIT_MEANS_SENT_PACKETS,
    MPIT_MEANS_RECEIVED_PACKETS,
    MPIT_MEANS_TRAFFIC, /* a part of those */
    MPIT_MEANS_LINK_DOWN,
    MPIT_MEANS_ERROR,
    MPIT_MEANS_CONGESTION,
};

struct mpit_counter {
    const char *name;
    enum mpit_meaning meaning;
    const char *unit; /* bytes, packets, events or ticks */
    int64_t value;    /* in that unit, or -1 if it cannot be read */
    bool saturated;   /* it has stopped at its maximum */
};

/* A port's counters follow it. Names last only for the call; other text, as long as the plugin. */
struct mpit_fabric_sink {
    void (*port)(void *context, const struct mpit_port *port);
    void (*counter)(void *context, const struct mpit_counter *counter);
    /* One line for the user, on why there are no ports or why some facts are missing. */
    void (*problem)(void *context, const char *text);
    void *context;
};

struct mpit_fabric {
    uint32_t abi; /* checked before any other field is read */
    void (*read)(const struct mpit_fabric_sink *sink);
};

#endif
