/* The recorded variables of a rank's environment, and who asked for each. The front keeps it from
 * before the program's constructors; once the rank is watched, it is a part of the page. */
#ifndef MPIT_NET_ENV_LOG_H
#define MPIT_NET_ENV_LOG_H

#include <stdatomic.h>
#include <stdint.h>

#include "vars/plugin.h"

enum {
    ENV_ENTRIES = 512,
    ENV_LONGEST_VALUE = 4096,
    ENV_READERS = 3,
    ENV_IMPORTS = 48,
    OBJECT_NAME_ROOM = 48,
};

enum env_mark {
    ENV_READ = 1 << 0,
    ENV_READ_FOR_MPIT = 1 << 1, /* by the library, while mpit was opening MPI_T */
    ENV_CHANGED = 1 << 2,       /* it was asked for when it no longer had this value */
    ENV_PREFIX_ASKED = 1 << 3,  /* some name with the same prefix was asked for */
    ENV_SET_BY_MPIT = 1 << 4,
    ENV_REMOVED = 1 << 5, /* by mpit */
    ENV_FOR_LAUNCHER = 1 << 6,
    ENV_MAYBE_FOR_LAUNCHER = 1 << 7,
};

struct env_entry {
    uint16_t name, value; /* places in the log's text */
    uint8_t length, prefix_length;
    _Atomic uint32_t marks, reader_count;
    _Atomic uint32_t nearness; /* of `nearest`; 0 if there is none */
    _Atomic uintptr_t last_caller;
    char readers[ENV_READERS][OBJECT_NAME_ROOM];
    char nearest[ENV_NAME_ROOM];
};

struct env_log {
    _Atomic uint32_t count, import_count;
    uint32_t text_size;
    uint8_t has_secrets, has_too_much; /* variables that were left out */
    uint8_t misses_reads;              /* some calls of getenv go past the shim */
    uint8_t is_followed;               /* this copy is the one in which reads are noted */
    /* The objects that refer to a symbol of launch/env-readers.h. */
    struct env_import {
        char object[OBJECT_NAME_ROOM];
        uint32_t symbol;
    } imports[ENV_IMPORTS];
    struct env_entry entries[ENV_ENTRIES];
    char text[UINT16_MAX + 1];
    char end_of_text[ENV_NAME_ROOM + 1]; /* stays zero */
};

/* Adds "NAME=VALUE" if it is one to record, and gives its entry or NULL. It does not allocate. */
struct env_entry *env_log_add(struct env_log *log, const char *assignment);
/* The name may go on with "=VALUE". NULL if it has no entry. */
struct env_entry *env_log_find(struct env_log *log, const char *name);
/* Touches only as much memory as is in use. */
void env_log_copy(struct env_log *to, const struct env_log *from);

static inline uint32_t env_log_count(const struct env_log *log)
{
    uint32_t count = log->count;
    return count < ENV_ENTRIES ? count : ENV_ENTRIES;
}

#endif
