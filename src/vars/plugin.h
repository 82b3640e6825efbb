/* Loading the plugin for a library, and asking its tables. */
#ifndef MPIT_VARS_PLUGIN_H
#define MPIT_VARS_PLUGIN_H

#include "model/collective.h"
#include "model/rows.h"
#include "mpit-plugin.h"
#include "util/error.h"

enum { NAME_ROOM = 96 }; /* for a variable's name; the longest known has 67 characters */
enum { ENV_NAME_ROOM = NAME_ROOM + 32 };

struct plugin {
    const struct mpit_plugin *ops; /* never NULL: a library with no plugin gets empty tables */
    char library[48];
    char version[24];
    char base[24]; /* the version that the tables go by, if that is another */
};

/* Looks in the folders of $MPIT_PLUGIN_PATH, then in the tree. What it loads stays loaded. */
struct plugin plugin_find(const char *library_text);
/* Whether one is for this text's library by name. It leaves none loaded. */
bool plugin_serves(const char *library_text);
/* Offers each plugin in turn, and gives the first that is wanted. The others are unloaded. */
typedef bool plugin_test(const struct mpit_plugin *ops, void *context);
const struct mpit_plugin *plugin_first(plugin_test *wanted, void *context);

/* Whether a table's row is about this variable in this version. If so, and `collective` is not
 * NULL, it gets the collective in the variable's name, or COLLECTIVE_NONE. */
bool plugin_row_fits(const struct plugin *plugin, const char *pattern, const char *versions,
                     const char *name, enum collective *collective);
/* Fills in a name's %, in the case of the rest of it. */
void plugin_expand(char name[NAME_ROOM], const char *pattern, enum collective collective);

/* Each gives NULL when the variable is not of that kind. */
const struct mpit_algorithm *plugin_algorithm(const struct plugin *plugin, const char *name,
                                              enum collective *collective);
const struct mpit_parameter *plugin_parameter(const struct plugin *plugin, const char *name,
                                              enum collective *collective);
const struct mpit_restriction *plugin_restriction(const struct plugin *plugin, const char *name,
                                                  const char *algorithm);
bool plugin_set_has(const struct plugin *plugin, const struct mpit_variable_set *set,
                    const char *name);

/* The first row of any of a plugin's tables that fits this variable, or NULL. */
#define PLUGIN_ROW(plugin, table, variable_name)                                                   \
    ((__typeof__((plugin)->ops->table))plugin_row(plugin, (plugin)->ops->table,                    \
                                                  sizeof *(plugin)->ops->table, variable_name))
const void *plugin_row(const struct plugin *plugin, const void *table, size_t row_size,
                       const char *name);
bool plugin_version_in(const struct plugin *plugin, const char *versions);
/* Whether this variable is a collective's algorithm or parameter, and the plugin lists swept
 * versions but none of this one's series. If so, `notice` gets a clause for the user. */
bool plugin_unswept(const struct plugin *plugin, const char *name, struct mpit_error *notice);
/* The name after any of the library's environment prefixes, in any case. */
const char *plugin_without_prefix(const struct plugin *plugin, const char *name);
/* The nth name, from 0, that sets a variable in the environment. The first wins over the rest. */
bool plugin_env_name(const struct plugin *plugin, const struct variable *variable, int nth,
                     char env[ENV_NAME_ROOM]);
/* Whether that name is read before any rank starts, so that a launch setting would be too late. */
bool plugin_read_outside_ranks(const struct plugin *plugin, const char *env);

#define SIZE_CONDITIONS (MPIT_TWO_RANKS | MPIT_POWER_OF_TWO_RANKS | MPIT_EVEN_RANKS)
/* The first of these conditions that a communicator of this size does not meet, or 0. */
unsigned condition_unmet_by_size(unsigned conditions, int64_t size);
/* The same for the `layouts` of a whole job. */
unsigned condition_unmet_by_layout(unsigned conditions, int64_t ranks, int64_t hosts);
/* "exactly 2 ranks" */
const char *condition_describe(enum mpit_condition condition);

#endif
