/* Keeps the log of net/env-log.h. Nothing here allocates, locks or makes a system call. */
#ifndef MPIT_FRONT_ENV_READS_H
#define MPIT_FRONT_ENV_READS_H

#include "mpit/front/front.h"
#include "mpit/front/objects.h"

#pragma GCC visibility push(hidden)

extern struct env_log *_Atomic env_reads_log;

/* Copies the variables to record, before any code of the program or its libraries can edit them. */
void env_reads_start(void);
/* For each new object, and each symbol that it refers to. The loader's lock is held. */
void env_reads_note_object(const struct object *object);
void env_reads_note_reference(const struct object *object, const char *symbol);

/* A call of getenv, with its result and its return address. */
void env_reads_note(const char *name, const char *value, const void *caller);
/* The same for one that found this "NAME=VALUE". */
void env_reads_note_assignment(const char *assignment, const void *caller);
/* While this is on, what the calling thread reads is read only because mpit asked. */
void env_reads_for_mpit(bool on);

#pragma GCC visibility pop

#endif
