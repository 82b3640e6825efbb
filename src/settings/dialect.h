/* How one family of libraries reads its own settings files. Each is in plugins/NAME/settings/, and
 * all are linked into the commands, since a user may have the file of a library that is not here.
 */
#ifndef MPIT_SETTINGS_DIALECT_H
#define MPIT_SETTINGS_DIALECT_H

#include "settings/check.h"

struct dialect {
    const char *library;
    bool (*serves)(const struct plugin *plugin);
    enum settings_form forms[2]; /* the first is that of a file which shows no form */

    /* These two add what the library's parser would get wrong, in a file of one of those forms. The
     * first gets the file's text, and may be NULL. */
    void (*check_text)(struct check *check, const char *text);
    void (*check_setting)(struct check *check, const struct settings_file *file,
                          const struct file_setting *setting);

    /* All that follows is optional. */
    bool takes_carriage_returns;
    /* Gives a remark on the whole file if this version does not read it. */
    const char *(*version_remark)(struct check *check);
    /* Finishes "NAME is also set on line N, ..." if the library refuses that. */
    const char *(*refuses_repeats)(const struct plugin *plugin, enum settings_form form);
    /* A value that the library understands, in a spelling that mpit does too. */
    const char *(*respell)(const struct variable *variable, const char *typed);
    /* How the library would misread what mpit took for `value`, or NULL. */
    const char *(*misreads)(struct check *check, const struct variable *variable, const char *typed,
                            const char *value);
};

extern const struct dialect *const dialects[]; /* ends with NULL; the last serves any library */

const struct dialect *dialect_of_library(const struct plugin *plugin);
/* NULL for a form that is no library's own. */
const struct dialect *dialect_of_form(enum settings_form form);

#endif
