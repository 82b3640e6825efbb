/* Encodings of text. This uses iconv, so it neither depends on the locale nor changes it. */
#ifndef MPIT_UTIL_ENCODING_H
#define MPIT_UTIL_ENCODING_H

#include "util/buffer.h"

/* Adds the data in another encoding, by iconv's names. False if not all of it is valid. */
bool encoding_convert(struct buffer *out, const char *to, const char *from, const void *data,
                      size_t size);
/* Adds a file's text with '\n' for every kind of line end. A file with the byte-order mark of
 * UTF-16 is converted to UTF-8, and any other is taken as it is. The no-break spaces and curly
 * quotes of text pasted from a document become plain ones. False if it is not text. */
bool encoding_to_lines(struct buffer *out, const char *data, size_t size);

#endif
