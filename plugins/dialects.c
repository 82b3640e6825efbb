/* The list of src/settings/dialect.h. */
#include "settings/dialect.h"

extern const struct dialect openmpi_dialect, mpich_dialect;

const struct dialect *const dialects[] = {&openmpi_dialect, &mpich_dialect, NULL};
