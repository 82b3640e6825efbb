/* The names by which the libraries' settings and files are known. A file is read before its library
 * is, so they cannot come from a loaded plugin: they are in plugins/names.c. */
#ifndef MPIT_SETTINGS_LIBRARY_NAMES_H
#define MPIT_SETTINGS_LIBRARY_NAMES_H

#include "settings/file.h"

/* Of two names for one variable, the library obeys the one whose prefix has the higher rank. */
struct library_prefix {
    const char *text;
    int rank;               /* 0 if the variable has no other name */
    bool only_for_settings; /* no build tool or module file uses it */
    int family;             /* from 1; the first row's is also that of --mca */
};

enum { LIBRARY_FAMILIES = 5 };

struct library_form {
    enum settings_form form;
    const char *name, *file_pattern;
};

/* These two end with a zeroed row. */
extern const struct library_prefix library_prefixes[];
extern const struct library_form library_forms[];
/* The next two are joined by commas: what follows a prefix in the names that are no settings, and
 * the libraries' commands that start no job. */
extern const char library_tool_names[], library_info_commands[];

#endif
