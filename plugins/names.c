/* The lists of src/settings/library-names.h. */
#include "settings/library-names.h"

const struct library_prefix library_prefixes[] = {
    {"OMPI_MCA_", 1, true, 1}, {"MPIR_CVAR_", 4, true, 2},
    {"MVP_", 3, false, 3},     {"MPIR_PARAM_", 2, false, 2},
    {"MPICH_", 1, false, 2},   {"I_MPI_", 0, false, 4},
    {"MV2_", 0, false, 3},     {0},
};

const struct library_form library_forms[] = {
    {FORM_MCA, "mca", "*mca-params*.conf"},
    {FORM_TUNE, "tune", "*.tune"},
    {FORM_CONF, "mpich", "mpich.conf"},
    {0},
};

const char library_tool_names[] = "CC,CXX,FC,F77,F90,DIR,HOME,ROOT,PATH,VERSION,PMI_LIBRARY,PREFIX,"
                                  "BASEDIR,LIB,LIBS,INC,INCLUDE,CFLAGS,CXXFLAGS,FFLAGS,LDFLAGS";
const char library_info_commands[] = "ompi_info";
