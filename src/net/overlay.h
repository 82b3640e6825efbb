/* Messages between hosts, over ZeroMQ with CURVE. The code is in lib/mpit/overlay.so, so that only
 * those who cross a network load libzmq, and the rest works without it.
 *
 * An overlay may listen for peers, and may dial one daemon above it. Nothing here waits, queues
 * are bounded, and a message that finds no room is lost. One thread uses an overlay. */
#ifndef MPIT_NET_OVERLAY_H
#define MPIT_NET_OVERLAY_H

#include <poll.h>

#include "net/endpoint.h"
#include "util/buffer.h"

struct keys {
    char public_key[KEY_ROOM], secret[KEY_ROOM];
};

/* An entry of the allow-list. */
struct overlay_peer {
    char key[KEY_ROOM];
    size_t limit; /* of a message's size */
};

/* One connection of a peer's. */
struct connection {
    uint8_t size; /* 0 if there is none */
    char name[15];
};

enum { FROM_ABOVE = -1, OVERLAY_DESCRIPTORS = ENDPOINT_ADDRESSES + 3 };

struct message {
    int sender; /* a place in the allow-list, or FROM_ABOVE */
    struct connection connection;
    struct buffer bytes; /* the receiver frees it */
};

struct overlay;

struct overlay_ops {
    const char *version; /* MPIT_VERSION */
    bool (*make_keys)(struct keys *keys);
    struct overlay *(*open)(const struct keys *own);
    /* Takes over a socket from endpoint_listen(). There are at most FAN_OUT + 1 peers. */
    bool (*listen)(struct overlay *overlay, int listener, const struct overlay_peer *peers,
                   size_t count);
    /* Hangs up. Each later send adds one more of the endpoint's addresses, until one has answered.
     */
    void (*dial)(struct overlay *overlay, const struct endpoint *endpoint);
    /* A NULL connection is the one that was dialled. */
    void (*send)(struct overlay *overlay, const struct connection *connection, const void *data,
                 size_t size);
    bool (*receive)(struct overlay *overlay, struct message *message);
    /* What to poll(). Nothing may be sent between a receive() that gave false and the poll. */
    size_t (*descriptors)(struct overlay *overlay, struct pollfd out[OVERLAY_DESCRIPTORS]);
    /* Connections that were turned away, and messages that were too large. */
    int64_t (*dropped)(const struct overlay *overlay);
    /* Gives what is still unsent a moment to leave. */
    void (*close)(struct overlay *overlay);
};

const struct overlay_ops *overlay_load(struct mpit_error *err);
/* Sleeps until a message may have come, one of `others` is ready, or the clock_ns() deadline.
 * `others` needs room for OVERLAY_DESCRIPTORS more. Accepts a NULL overlay. */
void overlay_wait(struct overlay *overlay, struct pollfd *others, size_t count, int64_t deadline);

#endif
