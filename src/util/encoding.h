/* Text files as editors on any system save them. */
#ifndef MPIT_UTIL_ENCODING_H
#define MPIT_UTIL_ENCODING_H

#include "util/buffer.h"

/* Adds the text as UTF-8 with '\n' for every kind of line end. It takes UTF-8 and UTF-16, with or
 * without a byte order mark, and other encodings as plain bytes. The no-break spaces and curly
 * quotes of text pasted from a document become plain ones. False if it is not text. */
bool encoding_to_lines(struct buffer *out, const char *data, size_t size);

#endif
