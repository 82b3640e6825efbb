#include "util/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/base.h"

static bool reserve(struct buffer *buffer, size_t more)
{
    if (buffer->failed)
        return false;
    if (buffer->data && more < buffer->room - buffer->size)
        return true;
    size_t room = GREATER(2 * buffer->room, buffer->size + more + 64);
    char *data = realloc(buffer->data, room);
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->room = room;
    return true;
}

void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
    if (!reserve(buffer, size))
        return;
    if (size)
        memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    if (length < 0 || !reserve(buffer, (size_t)length))
        return;
    va_start(args, format);
    vsnprintf(buffer->data + buffer->size, (size_t)length + 1, format, args);
    va_end(args);
    buffer->size += (size_t)length;
}

void buffer_item(struct buffer *buffer, const char *separator, const char *item)
{
    buffer_printf(buffer, "%s%s", buffer->size ? separator : "", item);
}

void buffer_shell_word(struct buffer *buffer, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
    if (*word && !word[strspn(word, plain)]) {
        buffer_item(buffer, " ", word);
        return;
    }
    buffer_item(buffer, " ", "'");
    for (; *word; word++) {
        if (*word == '\'')
            buffer_add(buffer, "'\\''", 4);
        else
            buffer_add(buffer, word, 1);
    }
    buffer_add(buffer, "'", 1);
}

int buffer_read_file(struct buffer *buffer, const char *path, size_t limit)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    char block[4096];
    int failure = 0;
    for (ssize_t got = 1; got && !failure;) {
        got = read(fd, block, sizeof block);
        if (got < 0)
            failure = errno == EINTR ? 0 : errno;
        else if (buffer->size + (size_t)got > limit)
            failure = EFBIG;
        else
            buffer_add(buffer, block, (size_t)got);
    }
    close(fd);
    errno = buffer->failed ? ENOMEM : failure;
    return errno ? -1 : 0;
}

const char *buffer_text(const struct buffer *buffer)
{
    return text_or(buffer->data, "");
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
