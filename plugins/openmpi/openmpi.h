/* The tables that this plugin's files share. */
#ifndef MPIT_PLUGINS_OPENMPI_H
#define MPIT_PLUGINS_OPENMPI_H

#include "mpit-plugin.h"

extern const struct mpit_algorithm openmpi_algorithms[];
extern const struct mpit_parameter openmpi_parameters[];
extern const struct mpit_restriction openmpi_restrictions[];

#endif
