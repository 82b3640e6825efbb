/* A growing run of bytes. Start it zeroed. Running out of memory sets `failed` and makes later
 * additions do nothing, so callers check once, at the end. */
#ifndef MPIT_UTIL_BUFFER_H
#define MPIT_UTIL_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

#include "util/error.h"

struct buffer {
    char *data; /* when not NULL, a NUL follows the last byte */
    size_t size, room;
    bool failed;
};

void buffer_add(struct buffer *buffer, const void *data, size_t size);
PRINTF_LIKE(2, 3) void buffer_printf(struct buffer *buffer, const char *format, ...);
/* Adds one item of a list: the separator goes first unless the buffer is empty. */
void buffer_item(struct buffer *buffer, const char *separator, const char *item);
/* Adds a word that a POSIX shell reads back unchanged, after a space unless the buffer is empty. */
void buffer_shell_word(struct buffer *buffer, const char *word);
/* Adds a whole file. Fails with errno set, to EFBIG once the buffer would pass limit. */
int buffer_read_file(struct buffer *buffer, const char *path, size_t limit);
/* Never NULL. */
const char *buffer_text(const struct buffer *buffer);
void buffer_free(struct buffer *buffer);

#endif
