/* The lists of src/settings/library-names.h. */
#include "settings/library-names.h"

const struct library_prefix library_prefixes[] = {
    {"OMPI_MCA_", 1, true}, {"MPIR_CVAR_", 4, true}, {"MVP_", 3, false}, {"MPIR_PARAM_", 2, false},
    {"MPICH_", 1, false},   {"I_MPI_", 0, false},    {"MV2_", 0, false}, {0},
};

const struct library_form library_forms[] = {
    {FORM_MCA, "mca", "*mca-params*.conf"},
    {FORM_TUNE, "tune", "*.tune"},
    {FORM_CONF, "mpich", "mpich.conf"},
    {0},
};

const char library_tool_names[] = "CC,CXX,FC,F77,F90,DIR,HOME,ROOT,PATH,VERSION,PMI_LIBRARY";
const char library_info_commands[] = "ompi_info";
