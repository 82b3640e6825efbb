/* caller ID HOW: calls on the head of a test's own job, as no command of ours would, and prints
 * whether an empty message is echoed afterwards.
 *
 *   plain      with no key          oversized  with the right key, and a request past the limit
 *   wrong-key  with a new key       malformed  with the right key, and bytes that are no request
 *   proper     with the right key */
#include <stdio.h>
#include <zmq.h>

#include "net/contact.h"
#include "net/control.h"
#include "util/base.h"

int main(int argc, char **argv)
{
    static char filler[REQUEST_LIMIT + 1];
    struct contact contact;
    if (argc != 3 || !contact_read(argv[1], &contact))
        return 2;
    const char *how = argv[2];
    void *context = zmq_ctx_new(), *socket = zmq_socket(context, ZMQ_DEALER);
    if (same(how, "wrong-key"))
        zmq_curve_keypair(contact.keys.public_key, contact.keys.secret);
    if (!same(how, "plain")) {
        zmq_setsockopt(socket, ZMQ_CURVE_SERVERKEY, contact.endpoint.key, KEY_ROOM);
        zmq_setsockopt(socket, ZMQ_CURVE_PUBLICKEY, contact.keys.public_key, KEY_ROOM);
        zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, contact.keys.secret, KEY_ROOM);
    }
    char endpoint[80];
    snprintf(endpoint, sizeof endpoint, "tcp://%s:%u", contact.endpoint.addresses[0],
             contact.endpoint.port);
    zmq_socket_monitor(socket, "inproc://events", ZMQ_EVENT_DISCONNECTED);
    void *events = zmq_socket(context, ZMQ_PAIR);
    zmq_connect(events, "inproc://events");
    zmq_connect(socket, endpoint);

    memset(filler, 'x', sizeof filler);
    if (same(how, "oversized") || same(how, "malformed"))
        zmq_send(socket, filler, same(how, "oversized") ? sizeof filler : 100, 0);
    zmq_send(socket, "", 0, 0);
    zmq_pollitem_t items[] = {{socket, 0, ZMQ_POLLIN, 0}, {events, 0, ZMQ_POLLIN, 0}};
    zmq_poll(items, COUNT_OF(items), 30000);
    puts(items[0].revents ? "echoed" : items[1].revents ? "cut off" : "no answer");
    return 0;
}
