/* lib/mpit/overlay.so: the only code that knows ZeroMQ. See net/overlay.h. */
#include "net/overlay.h"

#include <stdio.h>
#include <zmq.h>

#include "net/control.h"
#include "util/base.h"
#include "util/text.h"

enum {
    FRAME = 128 << 10,       /* a message goes in pieces of this size */
    LARGEST_FRAME = 1 << 20, /* what a stranger can make us allocate; more ends the connection */
    QUEUE = 16,              /* messages, each way on each connection */
    HANDSHAKE_MS = 10000,
    HEAD_START_MS = 200, /* of one address over the next */
    REDIAL_MS = 500,
    LINGER_MS = 100,
};

#define TURNED_AWAY                                                                                \
    (ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL | ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL |                  \
     ZMQ_EVENT_HANDSHAKE_FAILED_AUTH)

struct overlay {
    void *context;
    void *door, *porter, *events; /* the ROUTER, its ZAP handler and its monitor */
    void *above[ENDPOINT_ADDRESSES];
    struct endpoint dialled;
    size_t next_address;
    int64_t next_dial;
    struct keys keys;
    struct overlay_peer peers[FAN_OUT + 1];
    size_t peer_count;
    int64_t dropped;
};

static void set_number(void *socket, int option, int value)
{
    zmq_setsockopt(socket, option, &value, sizeof value);
}

static bool set_key(void *socket, int option, const char *key)
{
    return zmq_setsockopt(socket, option, key, KEY_ROOM - 1) == 0;
}

static void *new_socket(struct overlay *overlay, int type)
{
    void *socket = zmq_socket(overlay->context, type);
    set_number(socket, ZMQ_LINGER, 0);
    if (type == ZMQ_ROUTER || type == ZMQ_DEALER) {
        set_number(socket, ZMQ_SNDHWM, QUEUE);
        set_number(socket, ZMQ_RCVHWM, QUEUE);
        set_number(socket, ZMQ_HANDSHAKE_IVL, HANDSHAKE_MS);
        set_number(socket, ZMQ_TCP_KEEPALIVE, 1); /* or a connection given up in a fault stays */
        set_number(socket, ZMQ_TCP_KEEPALIVE_IDLE, 30);
        set_number(socket, ZMQ_TCP_KEEPALIVE_INTVL, 10);
        zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &(int64_t){LARGEST_FRAME}, sizeof(int64_t));
    }
    return socket;
}

static void close_socket(void **socket)
{
    if (*socket)
        zmq_close(*socket);
    *socket = NULL;
}

static bool make_keys(struct keys *keys)
{
    return zmq_curve_keypair(keys->public_key, keys->secret) == 0;
}

static struct overlay *open_overlay(const struct keys *own)
{
    struct overlay *overlay = calloc(1, sizeof *overlay);
    if (overlay && (overlay->context = zmq_ctx_new())) {
        overlay->keys = *own;
        return overlay;
    }
    free(overlay);
    return NULL;
}

static bool listen_for(struct overlay *overlay, int listener, const struct overlay_peer *peers,
                       size_t count)
{
    memcpy(overlay->peers, peers, count * sizeof *peers);
    overlay->peer_count = count;
    overlay->porter = new_socket(overlay, ZMQ_REP);
    overlay->events = new_socket(overlay, ZMQ_PAIR);
    void *door = overlay->door = new_socket(overlay, ZMQ_ROUTER);
    set_number(door, ZMQ_CURVE_SERVER, 1);
    set_number(door, ZMQ_USE_FD, listener);
    return zmq_bind(overlay->porter, "inproc://zeromq.zap.01") == 0 &&
           set_key(door, ZMQ_CURVE_SECRETKEY, overlay->keys.secret) &&
           zmq_setsockopt(door, ZMQ_ZAP_DOMAIN, "mpit", 4) == 0 &&
           zmq_socket_monitor(door, "inproc://events", TURNED_AWAY) == 0 &&
           zmq_connect(overlay->events, "inproc://events") == 0 &&
           zmq_bind(door, "tcp://*:1") == 0; /* only a name: the listener is bound already */
}

static void hang_up(struct overlay *overlay, const void *except)
{
    overlay->next_address = ENDPOINT_ADDRESSES;
    for (size_t i = 0; i < ENDPOINT_ADDRESSES; i++) {
        if (overlay->above[i] != except)
            close_socket(&overlay->above[i]);
    }
}

/* One at a time, since a call that is dropped half-way looks like a stranger's. */
static void dial_next(struct overlay *overlay)
{
    const struct endpoint *endpoint = &overlay->dialled;
    while (overlay->next_address < ENDPOINT_ADDRESSES &&
           !*endpoint->addresses[overlay->next_address])
        overlay->next_address++;
    if (overlay->next_address == ENDPOINT_ADDRESSES || clock_ns() < overlay->next_dial)
        return;
    size_t i = overlay->next_address++;
    char url[80];
    bool six = memchr(endpoint->addresses[i], ':', INET6_ADDRSTRLEN);
    snprintf(url, sizeof url, six ? "tcp://[%.*s]:%u" : "tcp://%.*s:%u", INET6_ADDRSTRLEN,
             endpoint->addresses[i], endpoint->port);
    void *socket = overlay->above[i] = new_socket(overlay, ZMQ_DEALER);
    set_number(socket, ZMQ_IPV6, six);
    set_number(socket, ZMQ_RECONNECT_IVL, REDIAL_MS);
    if (!set_key(socket, ZMQ_CURVE_SERVERKEY, endpoint->key) ||
        !set_key(socket, ZMQ_CURVE_PUBLICKEY, overlay->keys.public_key) ||
        !set_key(socket, ZMQ_CURVE_SECRETKEY, overlay->keys.secret) || zmq_connect(socket, url) < 0)
        close_socket(&overlay->above[i]);
    overlay->next_dial = clock_ns() + HEAD_START_MS * NS_PER_MS;
}

static void dial(struct overlay *overlay, const struct endpoint *endpoint)
{
    hang_up(overlay, NULL);
    overlay->dialled = *endpoint;
    overlay->next_address = 0;
    overlay->next_dial = 0;
}

static void send_frames(void *socket, const char *data, size_t size)
{
    for (; size > FRAME; data += FRAME, size -= FRAME) {
        if (zmq_send(socket, data, FRAME, ZMQ_DONTWAIT | ZMQ_SNDMORE) < 0)
            return;
    }
    zmq_send(socket, data, size, ZMQ_DONTWAIT);
}

static void send_message(struct overlay *overlay, const struct connection *connection,
                         const void *data, size_t size)
{
    if (connection && zmq_send(overlay->door, connection->name, connection->size,
                               ZMQ_DONTWAIT | ZMQ_SNDMORE) >= 0)
        send_frames(overlay->door, data, size);
    if (!connection)
        dial_next(overlay);
    for (size_t i = 0; !connection && i < ENDPOINT_ADDRESSES; i++) {
        if (overlay->above[i])
            send_frames(overlay->above[i], data, size);
    }
}

static bool has_more(void *socket)
{
    int more = 0;
    zmq_getsockopt(socket, ZMQ_RCVMORE, &more, &(size_t){sizeof more});
    return more;
}

static int peer_with_key(const struct overlay *overlay, const char *key)
{
    for (size_t i = 0; *key && i < overlay->peer_count; i++) {
        if (!strncmp(overlay->peers[i].key, key, KEY_ROOM))
            return (int)i;
    }
    return -1;
}

/* Answers one request of ZeroMQ RFC 27. A peer's key becomes the user id of its messages. */
static bool check_key(struct overlay *overlay)
{
    enum { REQUEST_ID = 1, MECHANISM = 5, CLIENT_KEY, FRAMES, KEY_BYTES = 32 };
    char frames[FRAMES + 1][64] = {{0}}, key[KEY_ROOM] = "";
    int sizes[FRAMES + 1] = {0};
    for (int i = 0; !i || has_more(overlay->porter); i += i < FRAMES) {
        sizes[i] = zmq_recv(overlay->porter, frames[i], sizeof frames[i] - 1, ZMQ_DONTWAIT);
        if (sizes[i] < 0)
            return false;
    }
    if (same(frames[MECHANISM], "CURVE") && sizes[CLIENT_KEY] == KEY_BYTES)
        zmq_z85_encode(key, (const uint8_t *)frames[CLIENT_KEY], KEY_BYTES);
    const char *reply[] = {
        "1.0", frames[REQUEST_ID], peer_with_key(overlay, key) < 0 ? "400" : "200", "", key, ""};
    for (size_t i = 0; i < COUNT_OF(reply); i++)
        zmq_send(overlay->porter, reply[i], strlen(reply[i]),
                 i + 1 < COUNT_OF(reply) ? ZMQ_SNDMORE : 0);
    return true;
}

/* Takes the rest of a message, whose first frame is in `frame`. False if it is too large. */
static bool read_frames(void *socket, zmq_msg_t *frame, size_t limit, struct buffer *out)
{
    bool fits = true;
    do {
        fits &= zmq_msg_size(frame) <= FRAME && out->size + zmq_msg_size(frame) <= limit;
        if (fits && zmq_msg_size(frame))
            buffer_add(out, zmq_msg_data(frame), zmq_msg_size(frame));
    } while (zmq_msg_more(frame) && zmq_msg_recv(frame, socket, ZMQ_DONTWAIT) >= 0);
    if (fits && !out->failed)
        return true;
    buffer_free(out);
    return false;
}

static bool from_peer(struct overlay *overlay, zmq_msg_t *frame, struct message *message)
{
    enum { MOST_AT_ONCE = 256 }; /* so that a flood cannot hold the daemon here */
    for (int i = 0; i < MOST_AT_ONCE && check_key(overlay); i++)
        ;
    for (int i = 0; i < MOST_AT_ONCE && zmq_msg_recv(frame, overlay->events, ZMQ_DONTWAIT) >= 0;
         i++)
        overlay->dropped += !zmq_msg_more(frame);

    struct connection *connection = &message->connection;
    for (int size; (size = zmq_recv(overlay->door, connection->name, sizeof connection->name,
                                    ZMQ_DONTWAIT)) >= 0 &&
                   zmq_msg_recv(frame, overlay->door, ZMQ_DONTWAIT) >= 0;
         overlay->dropped++) {
        connection->size = (uint8_t)size;
        message->sender = peer_with_key(overlay, text_or(zmq_msg_gets(frame, "User-Id"), ""));
        bool known = message->sender >= 0 && (size_t)size <= sizeof connection->name;
        if (read_frames(overlay->door, frame, known ? overlay->peers[message->sender].limit : 0,
                        &message->bytes) &&
            known)
            return true;
    }
    return false;
}

static bool from_above(struct overlay *overlay, zmq_msg_t *frame, struct message *message)
{
    *message = (struct message){.sender = FROM_ABOVE};
    for (size_t i = 0; i < ENDPOINT_ADDRESSES; i++) {
        void *socket = overlay->above[i];
        for (; socket && zmq_msg_recv(frame, socket, ZMQ_DONTWAIT) >= 0; overlay->dropped++) {
            hang_up(overlay, socket);
            if (read_frames(socket, frame, REPLY_LIMIT, &message->bytes))
                return true;
        }
    }
    return false;
}

static bool receive(struct overlay *overlay, struct message *message)
{
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    *message = (struct message){0};
    bool got = (overlay->door && from_peer(overlay, &frame, message)) ||
               from_above(overlay, &frame, message);
    zmq_msg_close(&frame);
    return got;
}

static size_t descriptors(struct overlay *overlay, struct pollfd out[OVERLAY_DESCRIPTORS])
{
    void *sockets[OVERLAY_DESCRIPTORS] = {overlay->door, overlay->porter, overlay->events};
    memcpy(sockets + OVERLAY_DESCRIPTORS - ENDPOINT_ADDRESSES, overlay->above,
           sizeof overlay->above);
    size_t count = 0;
    for (size_t i = 0; i < OVERLAY_DESCRIPTORS; i++) {
        int fd;
        if (sockets[i] && zmq_getsockopt(sockets[i], ZMQ_FD, &fd, &(size_t){sizeof fd}) == 0)
            out[count++] = (struct pollfd){.fd = fd, .events = POLLIN};
    }
    return count;
}

static int64_t dropped(const struct overlay *overlay)
{
    return overlay->dropped;
}

static void close_overlay(struct overlay *overlay)
{
    if (overlay->door) {
        zmq_socket_monitor(overlay->door, NULL, 0);
        set_number(overlay->door, ZMQ_LINGER, LINGER_MS);
    }
    for (size_t i = 0; i < ENDPOINT_ADDRESSES; i++) {
        if (overlay->above[i])
            set_number(overlay->above[i], ZMQ_LINGER, LINGER_MS);
    }
    hang_up(overlay, NULL);
    close_socket(&overlay->door);
    close_socket(&overlay->porter);
    close_socket(&overlay->events);
    zmq_ctx_term(overlay->context);
    free(overlay);
}

__attribute__((visibility("default"))) const struct overlay_ops mpit_overlay = {
    MPIT_VERSION, make_keys, open_overlay, listen_for, dial,
    send_message, receive,   descriptors,  dropped,    close_overlay,
};
