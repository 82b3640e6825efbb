/* Which environment variables mpit records for a job, and passes on. The shim asks before the
 * program's constructors have run, so nothing here allocates, locks or depends on the locale. */
#ifndef MPIT_LAUNCH_RECORDED_H
#define MPIT_LAUNCH_RECORDED_H

#include <stdbool.h>

/* A name ends at its first '=', so an entry of the environment will do for one. */

/* Whether it has a known prefix, or one from $MPIT_RECORD; is not a launcher's word to one rank,
 * such as its number or its server's address; and is not named like a key or a token. */
bool recorded_name(const char *name);
/* The same, but for the last condition. */
bool recorded_unless_secret(const char *name);
bool recorded_has_known_prefix(const char *name);
/* Whether the name, or the value if that is not NULL, looks like a key or a token. */
bool recorded_is_secret(const char *name, const char *value);
/* Whether launchers set it by themselves. */
bool recorded_made_by_launcher(const char *name);
/* Whether the launcher that started this process is the one that acts on it. */
bool recorded_is_for_our_launcher(const char *name);
bool recorded_may_be_for_our_launcher(const char *name);
/* Whether it is a list of variables to pass on, to which mpit-run or the site module has added. */
bool recorded_is_edited_by_mpit(const char *name, const char *value);
/* The same for any launcher. */
bool recorded_is_for_a_launcher(const char *name);
/* Whether it is for threads or the like, which sites set for all jobs though few have them. */
bool recorded_is_for_optional_part(const char *name);
/* Whether it describes a device, CPUs or a file, which each rank may well have its own of. */
bool recorded_names_a_place(const char *name);
/* Whether module files and build tools use such a name, as they do UCX_HOME. */
bool recorded_is_for_tools(const char *name);

/* Patterns are joined by commas, and * stands for any text. */
bool name_fits(const char *name, const char *patterns);

#endif
