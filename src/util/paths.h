/* Where things are. The tree is found from the running code, so it can be moved as a whole. */
#ifndef MPIT_UTIL_PATHS_H
#define MPIT_UTIL_PATHS_H

#include <glob.h>
#include <limits.h>
#include <stdbool.h>

#include "util/error.h"

/* A path below the folder that holds bin/ and lib/, such as "lib/mpit/plugins". */
int path_in_tree(char path[PATH_MAX], const char *relative, struct mpit_error *err);
/* With NULL, $MPIT_HOME or its default, made absolute. Otherwise `relative` in this user's part of
 * it, which is all of it unless it is shared. */
int path_in_home(char path[PATH_MAX], const char *relative, struct mpit_error *err);
/* The home without following links, so that it never waits for the file system. */
int path_in_home_as_given(char path[PATH_MAX], struct mpit_error *err);
/* Makes a directory and its missing parents, for their owner alone. */
int path_make_directory(const char *path, struct mpit_error *err);
/* Removes what it can of a directory and all in it. It follows no link. */
void path_remove_tree(const char *path);
/* What matches a glob, which may have {a,b}, below a folder whose name is taken as it is. False if
 * nothing does. The caller calls globfree() in any case. */
bool path_glob(glob_t *files, const char *folder, const char *pattern);

#endif
