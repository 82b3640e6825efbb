/* A private copy of a log and of its journal, which a reader may roll back. */
#ifndef MPIT_STORE_SPARE_H
#define MPIT_STORE_SPARE_H

#include <limits.h>

#include "util/error.h"

struct spare {
    char folder[PATH_MAX];
    char log[PATH_MAX + 16], journal[PATH_MAX + 16];
};

/* Fails too if a writer came back meanwhile; the log itself can then be read. */
int spare_make(struct spare *spare, const char *log, struct mpit_error *err);
void spare_remove(const struct spare *spare);

#endif
