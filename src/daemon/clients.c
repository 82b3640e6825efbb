#include "daemon/clients.h"

#include <poll.h>
#include <unistd.h>

#include "core/base.h"
#include "net/local.h"

#define TRANSFER_PATIENCE (30 * NS_PER_S)

static void drop(struct client *client)
{
    close(client->socket);
    buffer_free(&client->transfer.bytes);
    report_free(&client->request);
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
        int got =
            transfer_receive(&client->transfer, client->socket, REQUEST_LIMIT, &client->request);
        if (got == 0)
            return;
        if (got > 0 && client->request.requests.count == 1 && !has_hung_up(client)) {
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

void client_reply(struct client *client, const struct report *reply)
{
    transfer_load(&client->transfer, reply, PART_ALL);
    client->state = CLIENT_READING;
    client->since = clock_ns();
    move_along(client);
}

void clients_serve(struct clients *clients, int64_t deadline)
{
    struct pollfd polled[MOST_CLIENTS + 1];
    struct client *owners[MOST_CLIENTS], *vacant = NULL;
    int64_t now = clock_ns();
    size_t count = 0;
    for (struct client *client = clients->each; client < clients->each + MOST_CLIENTS; client++) {
        if (client->state && client->state != CLIENT_WAITING &&
            now - client->since > TRANSFER_PATIENCE)
            drop(client);
        if (!client->state) {
            vacant = client;
            continue;
        }
        owners[count] = client;
        polled[count++] =
            (struct pollfd){client->socket, client->state == CLIENT_READING ? POLLOUT : POLLIN, 0};
    }
    polled[count] = (struct pollfd){vacant ? clients->listener : -1, POLLIN, 0};

    int64_t wait = GREATER(deadline - now, 0);
    if (ppoll(polled, count + 1, &(struct timespec){wait / NS_PER_S, wait % NS_PER_S}, NULL) < 1)
        return;
    for (size_t i = 0; i < count; i++) {
        if (polled[i].revents)
            move_along(owners[i]);
    }
    int socket = vacant && polled[count].revents ? local_accept(clients->listener) : -1;
    if (socket >= 0)
        *vacant = (struct client){.state = CLIENT_ASKING, .socket = socket, .since = clock_ns()};
}
