#include "net/control.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>

#include "util/base.h"

void control_name(char name[64], const char *home, const char *id)
{
    snprintf(name, 64, "job/%016" PRIx64 "/%s", *home ? hash_text(0, home) : 0, id);
}

void control_status_name(char name[64], const char *id)
{
    snprintf(name, 64, "%s/status", id);
}

struct buffer *transfer_begin(struct transfer *transfer)
{
    buffer_free(&transfer->bytes);
    *transfer = (struct transfer){0};
    buffer_add(&transfer->bytes, &transfer->size, sizeof transfer->size);
    return &transfer->bytes;
}

static int again_or_failed(void)
{
    return errno == EAGAIN || errno == EINTR ? 0 : -1;
}

int transfer_send(struct transfer *transfer, int socket)
{
    if (transfer->bytes.failed)
        return -1;
    transfer->size = (uint32_t)(transfer->bytes.size - sizeof transfer->size);
    memcpy(transfer->bytes.data, &transfer->size, sizeof transfer->size);
    while (transfer->sent < transfer->bytes.size) {
        ssize_t sent = send(socket, transfer->bytes.data + transfer->sent,
                            transfer->bytes.size - transfer->sent, MSG_NOSIGNAL);
        if (sent < 0)
            return again_or_failed();
        transfer->sent += (size_t)sent;
    }
    return 1;
}

int transfer_receive(struct transfer *transfer, int socket, size_t limit)
{
    struct buffer *bytes = &transfer->bytes;
    for (;;) {
        uint32_t length = 0;
        if (bytes->size >= sizeof length)
            memcpy(&length, bytes->data, sizeof length);
        if (length > limit || bytes->failed)
            return -1;
        if (bytes->size >= sizeof length + length) {
            transfer->message = bytes->data + sizeof length;
            transfer->size = length;
            return 1;
        }
        char block[16384];
        ssize_t got = recv(socket, block, sizeof block, 0);
        if (got <= 0)
            return got ? again_or_failed() : -1;
        buffer_add(bytes, block, (size_t)got);
    }
}
