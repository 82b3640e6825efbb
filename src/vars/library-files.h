/* The files that mpit keeps about one build of a library, under $MPIT_HOME/libraries. */
#ifndef MPIT_VARS_LIBRARY_FILES_H
#define MPIT_VARS_LIBRARY_FILES_H

#include "util/paths.h"
#include "util/text.h"
#include "vars/plugin.h"

/* "openmpi-4.1.4" */
struct phrase library_label(const struct plugin *plugin);
/* The name changes when the job's library is rebuilt or replaced. Fails if that is gone. */
int library_file_path(char path[PATH_MAX], const struct plugin *plugin, const struct job *job,
                      const char *extension, struct mpit_error *err);
/* Makes the folder, and replaces the file in one step. */
int library_file_write(const char *path, const struct buffer *content, struct mpit_error *err);

#endif
