#include "daemon/clients.h"

#include <poll.h>
#include <unistd.h>

#include "model/pack.h"
#include "net/local.h"
#include "util/base.h"

#define TRANSFER_TIMEOUT (30 * NS_PER_S)

static void drop(struct client *client)
{
    if (!client->connection.size)
        close(client->socket);
    buffer_free(&client->transfer.bytes);
    report_free(&client->owner);
    *client = (struct client){0};
}

/* A request may have lain in the socket, while we were stopped, until its command gave up. */
static bool has_hung_up(const struct client *client)
{
    return poll(&(struct pollfd){.fd = client->socket}, 1, 0) > 0;
}

static void move_along(struct client *client)
{
    if (client->state == CLIENT_ASKING) {
        struct transfer *in = &client->transfer;
        int got = transfer_receive(in, client->socket, REQUEST_LIMIT);
        if (got == 0)
            return;
        if (got > 0 &&
            unpack_request(&client->request, &client->owner, in->message, in->size) == 0 &&
            !has_hung_up(client)) {
            client->state = CLIENT_WAITING;
            client->since = clock_ns();
            return;
        }
    } else if (client->state == CLIENT_READING &&
               transfer_send(&client->transfer, client->socket) == 0) {
        return;
    }
    drop(client); /* done, malformed, or it hung up while waiting */
}

void client_reply(struct clients *clients, struct client *client, const struct report *reply)
{
    if (client->connection.size) {
        struct buffer *packed = &client->transfer.bytes;
        pack_report(packed, reply, PART_ALL);
        if (!packed->failed)
            clients->tree->ops->send(clients->tree->overlay, &client->connection, packed->data,
                                     packed->size);
        drop(client);
        return;
    }
    pack_report(transfer_begin(&client->transfer), reply, PART_ALL);
    client->state = CLIENT_READING;
    client->since = clock_ns();
    move_along(client);
}

static struct client *vacancy(struct clients *clients)
{
    for (struct client *client = clients->each; client < clients->each + MOST_CLIENTS; client++) {
        if (!client->state)
            return client;
    }
    return NULL;
}

/* See net/control.h for what a command on another host sends. */
static bool take_message(void *context, const struct message *message)
{
    struct clients *clients = context;
    int64_t now = clock_ns();
    if (!message->bytes.size) {
        for (size_t i = 0; i < MOST_CLIENTS; i++) {
            const struct connection *connection = &clients->each[i].connection;
            if (connection->size == message->connection.size &&
                !memcmp(connection->name, message->connection.name, connection->size))
                clients->each[i].heard = now;
        }
        clients->tree->ops->send(clients->tree->overlay, &message->connection, &now, sizeof now);
        return true;
    }
    struct client client = {CLIENT_WAITING, -1, message->connection, now, .since = now};
    struct client *vacant = vacancy(clients);
    int64_t echoed = 0;
    if (message->bytes.size > sizeof echoed)
        memcpy(&echoed, message->bytes.data, sizeof echoed);
    bool good = vacant && echoed <= now && echoed > now - REQUEST_LIFETIME && echoed &&
                unpack_request(&client.request, &client.owner, message->bytes.data + sizeof echoed,
                               message->bytes.size - sizeof echoed) == 0;
    if (good)
        *vacant = client;
    else
        drop(&client);
    return good;
}

void clients_init(struct clients *clients, struct tree *tree)
{
    clients->listeners[0] = tree->host->control;
    clients->listeners[1] = -1;
    clients->tree = tree;
    tree->on_message = take_message;
    tree->context = clients;
}

void clients_serve(struct clients *clients, int64_t deadline)
{
    struct pollfd polled[MOST_CLIENTS + COUNT_OF(clients->listeners)];
    struct client *owners[MOST_CLIENTS];
    int64_t now = clock_ns();
    size_t count = 0;
    for (struct client *client = clients->each; client < clients->each + MOST_CLIENTS; client++) {
        if (client->state && client->state != CLIENT_WAITING &&
            now - client->since > TRANSFER_TIMEOUT)
            drop(client);
        if (!client->state || client->connection.size)
            continue;
        owners[count] = client;
        polled[count++] =
            (struct pollfd){client->socket, client->state == CLIENT_READING ? POLLOUT : POLLIN, 0};
    }
    for (size_t i = 0; i < COUNT_OF(clients->listeners); i++)
        polled[count + i] =
            (struct pollfd){vacancy(clients) ? clients->listeners[i] : -1, POLLIN, 0};

    tree_wait(clients->tree, polled, count + COUNT_OF(clients->listeners), deadline);
    for (size_t i = 0; i < count; i++) {
        if (polled[i].revents)
            move_along(owners[i]);
    }
    for (size_t i = 0; clients->tree->overlay && i < MOST_CLIENTS; i++) {
        if (clients->each[i].connection.size && now - clients->each[i].heard > STILL_THERE_LIFETIME)
            drop(&clients->each[i]);
    }
    for (size_t i = 0; i < COUNT_OF(clients->listeners); i++) {
        struct client *vacant = polled[count + i].revents ? vacancy(clients) : NULL;
        int socket = vacant ? local_accept(clients->listeners[i]) : -1;
        if (socket >= 0)
            *vacant =
                (struct client){.state = CLIENT_ASKING, .socket = socket, .since = clock_ns()};
    }
}
