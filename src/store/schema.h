/* The log's format. */
#ifndef MPIT_STORE_SCHEMA_H
#define MPIT_STORE_SCHEMA_H

#include "util/buffer.h"

enum {
    SCHEMA_APPLICATION_ID = 0x6d706974, /* "mpit" */
    SCHEMA_VERSION = 2,                 /* PRAGMA user_version */
};

/* Adds the SQL that makes an empty log. Its tables and columns are a report's tables and their
 * fields (model/report.c). */
void schema_sql(struct buffer *sql);

#endif
