/* The folder of logs, $MPIT_HOME/jobs. A file is named START-ID.db, with START in UTC, so jobs
 * can be found and put in order without opening one, and no lock is shared between them. */
#ifndef MPIT_STORE_LOGS_H
#define MPIT_STORE_LOGS_H

#include <stddef.h>

#include "util/paths.h"

enum { JOB_ID_LENGTH = 12 };

struct log_entry {
    char file[48];
    char id[JOB_ID_LENGTH + 1];
};

/* Names a new job's log, without touching the file system. */
struct log_entry logs_name(const char *id, double started);
/* Creates it empty, with its folder and for its owner alone, unless it is there. */
int logs_create(const char *path, struct mpit_error *err);
/* Tries whether a file can be written beside it, and leaves none. */
int logs_try_writing(const char *path, struct mpit_error *err);
bool logs_is_empty(const char *path);
/* Newest first. A folder that does not exist has none. The caller frees *entries. */
int logs_list(struct log_entry **entries, size_t *count, struct mpit_error *err);
int logs_path(char path[PATH_MAX], const struct log_entry *entry, struct mpit_error *err);
/* When the job started, to the second, or NAN if the name does not say. */
double logs_started(const struct log_entry *entry);
/* Both take a log together with its journal, if it has one. */
double logs_size(const char *path);
int logs_remove(const char *path, struct mpit_error *err);

#endif
