/* The rules files of Open MPI's tuned component (ompi/mca/coll/tuned/coll_tuned_dynamic_file.c).
 * They number the collectives as model/collective.h does. */
#ifndef MPIT_PLUGINS_OPENMPI_RULES_FORMAT_H
#define MPIT_PLUGINS_OPENMPI_RULES_FORMAT_H

#include "util/base.h"
#include "vars/plugin.h"

#define RULES_GATE "coll_tuned_use_dynamic_rules"
#define RULES_FILE "coll_tuned_dynamic_rules_filename"
#define RULES_ALGORITHM "coll_tuned_%_algorithm"
#define RULES_HEADER "rule-file-version-"

/* Whether it reads these files, and parameter and tune files too. */
static inline bool is_open_mpi(const struct plugin *plugin)
{
    return plugin->ops->env_prefixes && same(*plugin->ops->env_prefixes, "OMPI_MCA_");
}

/* Whether it knows the header, and a fifth column for the most requests. */
static inline bool rules_has_version_2(const struct plugin *plugin)
{
    return plugin_version_in(plugin, "4.1.8:5") || plugin_version_in(plugin, "5.0.7:");
}

#endif
