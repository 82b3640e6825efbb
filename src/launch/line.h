/* Finding the launcher in a command that is about to run here, and what it says of the job. */
#ifndef MPIT_LAUNCH_LINE_H
#define MPIT_LAUNCH_LINE_H

#include <stdint.h>

#include "launch/options.h"
#include "util/buffer.h"

/* The launcher may come after `timeout 60` or the like. */
struct launch_line launch_line_of(char **command);
/* The same for a job that may have run elsewhere, or with another PATH, so it goes by names and by
 * the job's library. It has a launcher even if the command has none. */
struct launch_line launch_line_of_job(const struct report *job, char **command);
/* The first word that does not belong to such a command. */
char **launch_skip_wrappers(char **command);
/* The same for one such command. It gives `command` if that is none. */
char **launch_skip_wrapper(char **command);
/* Whether the one that has these words limits the CPUs of what it runs. */
bool launch_wrapper_binds(char **word, char **end);
/* Reads back what buffer_shell_word() wrote, and expands nothing. The caller frees the array, which
 * ends with NULL, and is NULL without memory. */
char **launch_words(struct report *keep, const char *line);
/* Or RANKS_NOT_YET_KNOWN. */
int64_t launch_line_ranks(const struct launch_line *line);
/* 0 if neither the options nor the batch system say. */
int64_t launch_line_hosts(const struct launch_line *line);
/* Adds the words by which the command places ranks: the launcher's options for that, and any
 * taskset or numactl with its own. */
void launch_binding_words(struct buffer *out, char **command);
/* The description of a launcher's file, or NULL. */
const struct launcher *launcher_at(const char *program);

#endif
