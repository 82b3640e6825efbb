/* What MPICH has in common with the libraries that are built from it. */
#ifndef MPIT_PLUGINS_MPICH_FAMILY_H
#define MPIT_PLUGINS_MPICH_FAMILY_H

#include "mpit-plugin.h"

extern const struct mpit_algorithm mpich_algorithms[];
extern const struct mpit_parameter mpich_parameters[];
extern const struct mpit_restriction mpich_restrictions[];

bool mpich_choices(const char *name, const char *description, char *choices, size_t room);
void *mpich_storage(int index, const void *handle);

#endif
