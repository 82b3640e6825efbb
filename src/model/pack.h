/* A report as bytes, for pages, sockets and pipes.
 *
 * Every string ends with a NUL. A row is its table's name, one "field=value" for each known
 * field, and an empty string. A reader skips the tables and fields that it does not know, so a
 * command can talk to the daemon of an older or newer mpit. */
#ifndef MPIT_MODEL_PACK_H
#define MPIT_MODEL_PACK_H

#include "model/request.h"
#include "util/buffer.h"

void pack_report(struct buffer *out, const struct report *report, unsigned parts);
/* Adds the rows in data, which may be any bytes at all, to the report. */
int unpack_report(struct report *report, const char *data, size_t size, struct mpit_error *err);

/* The same for memory that another process may change meanwhile, or may have given a wrong size. */
int unpack_shared(struct report *report, const char *data, size_t size, size_t room);

void pack_request(struct buffer *out, const struct request *request);
/* The empty report `owner` gets the text and the rows that the request borrows. */
int unpack_request(struct request *request, struct report *owner, const char *data, size_t size);

#endif
