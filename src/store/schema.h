/* The log's format. */
#ifndef MPIT_STORE_SCHEMA_H
#define MPIT_STORE_SCHEMA_H

enum {
    SCHEMA_APPLICATION_ID = 0x6d706974, /* "mpit" */
    SCHEMA_VERSION = 1,                 /* PRAGMA user_version */
};

/* A table and its columns have the names of a report's table and its fields (model/rows.h). */
extern const char schema_sql[];

#endif
