/* A job's control socket. A command sends one request and gets one report back;
 * each is its length in 4 bytes, then its packed rows. Hanging up withdraws the request.
 *
 * From another host the rows are a message of the overlay. An empty message says that the command
 * is still there: it sends one first, and more as long as it waits. Each is echoed with the head's
 * clock_ns(), and the request starts with the first of those, so that a late one is known. */
#ifndef MPIT_NET_CONTROL_H
#define MPIT_NET_CONTROL_H

#include <stdint.h>

#include "util/buffer.h"

enum { REQUEST_LIMIT = 256 << 10, REPLY_LIMIT = 1 << 30 };

#define STILL_THERE_INTERVAL (NS_PER_S / 4)
#define REQUEST_LIFETIME (5 * NS_PER_S)
#define STILL_THERE_LIFETIME (3 * NS_PER_S)

/* The socket's name, for local.h. It includes the path of $MPIT_HOME, so a command sees the same
 * jobs running that it will later find logs of. A head listens under that path as it was given,
 * which needs no file system, and under the real path if that differs. With an empty id this is the
 * prefix of all the names. */
void control_name(char name[64], const char *home, const char *id);

/* A second socket sends one of these bytes to whoever connects. It tells a head that is busy, and
 * worth waiting for, from one that is stopped. */
enum { STATUS_RUNNING = 'r', STATUS_ENDED = 'e' };
void control_status_name(char name[64], const char *id);

/* A message on its way through a nonblocking socket. Start it zeroed. */
struct transfer {
    struct buffer bytes;
    size_t sent;
    const char *message; /* once it has been received */
    uint32_t size;
};

/* Gives the buffer that the message is to be packed into, before transfer_send(). */
struct buffer *transfer_begin(struct transfer *transfer);
/* Both give 1 when the message is through, 0 to be called again after poll(), or -1. */
int transfer_send(struct transfer *transfer, int socket);
int transfer_receive(struct transfer *transfer, int socket, size_t limit);

#endif
