/* A job's settings in the forms of Open MPI's own files. */
#include "log/export-state.h"
#include "settings/dialect.h"
#include "util/base.h"

extern const struct dialect openmpi_dialect;

static const char *mca_line(struct buffer *out, struct final_state *state,
                            const struct final_setting *setting)
{
    const char *value = final_spelling(state, setting);
    if (strpbrk(value, "\r\n") ||
        (*value && (strchr(" \t", *value) || strchr(" \t", value[strlen(value) - 1]))))
        return "a parameter file cannot hold a line break, or a blank at either end of a value";
    buffer_printf(out, "%s =%s%s\n", setting->variable->name, *value ? " " : "", value);
    return NULL;
}

/* Versions 4 and 5 read these files differently; this much means the same to both. */
static const char *tune_line(struct buffer *out, struct final_state *state,
                             const struct final_setting *setting)
{
    const char *value = final_spelling(state, setting);
    if (!*value || strpbrk(value, " \t\r\n\"'"))
        return "a tune file cannot hold an empty value, or one with blanks or quotes";
    buffer_printf(out, "--mca %s %s\n", setting->variable->name, value);
    return NULL;
}

const struct export_form export_library_forms[] = {
    {"mca", mca_line, "Parameter file (install it as ~/.openmpi/mca-params.conf)", &openmpi_dialect,
     NULL},
    {"tune", tune_line, "Tune file (mpirun --tune FILE)", &openmpi_dialect, NULL},
    {"rules", NULL, "Rules file for coll_tuned", &openmpi_dialect, NULL},
    {0},
};
