#include "mpit/mpi_t/catalog.h"

#include <stdlib.h>

#include "core/base.h"
#include "mpit/mpi_t/cvar.h"

struct word {
    int constant;
    const char *text;
};

static const char *word_for(int constant, const struct word *words)
{
    while (words->text && words->constant != constant)
        words++;
    return words->text;
}

static const struct word scopes[] = {
    {MPI_T_SCOPE_CONSTANT, "constant"}, {MPI_T_SCOPE_READONLY, "readonly"},
    {MPI_T_SCOPE_LOCAL, "local"},       {MPI_T_SCOPE_GROUP, "group"},
    {MPI_T_SCOPE_GROUP_EQ, "group_eq"}, {MPI_T_SCOPE_ALL, "all"},
    {MPI_T_SCOPE_ALL_EQ, "all_eq"},     {0},
};

static const struct word bindings[] = {
    {MPI_T_BIND_NO_OBJECT, "none"},
    {MPI_T_BIND_MPI_COMM, "comm"},
    {MPI_T_BIND_MPI_DATATYPE, "datatype"},
    {MPI_T_BIND_MPI_ERRHANDLER, "errhandler"},
    {MPI_T_BIND_MPI_FILE, "file"},
    {MPI_T_BIND_MPI_GROUP, "group"},
    {MPI_T_BIND_MPI_OP, "op"},
    {MPI_T_BIND_MPI_REQUEST, "request"},
    {MPI_T_BIND_MPI_WIN, "win"},
    {MPI_T_BIND_MPI_MESSAGE, "message"},
    {MPI_T_BIND_MPI_INFO, "info"},
    {0},
};

static const char *enumeration(struct report *report, MPI_T_enum handle)
{
    struct buffer choices = {0};
    char name[NAME_ROOM];
    int count = 0, length = sizeof name;
    if (PMPI_T_enum_get_info(handle, &count, name, &length) != MPI_SUCCESS)
        return NULL;
    for (int i = 0; i < count; i++) {
        int value;
        length = sizeof name;
        if (PMPI_T_enum_get_item(handle, i, &value, name, &length) == MPI_SUCCESS)
            buffer_printf(&choices, "%s%d=%s", choices.size ? "," : "", value, name);
    }
    const char *text = report_text(report, choices.data);
    buffer_free(&choices);
    return text;
}

/* The name of each variable's category, by index. The caller frees the array. */
static const char **categories_by_index(struct report *report, int variables)
{
    const char **names = calloc((size_t)variables + 1, sizeof *names);
    int *members = calloc((size_t)variables + 1, sizeof *members);
    int categories = 0;
    PMPI_T_category_get_num(&categories);
    for (int category = 0; names && members && category < categories; category++) {
        char name[NAME_ROOM];
        int length = sizeof name, no_description = 0, cvars, pvars, children;
        if (PMPI_T_category_get_info(category, name, &length, NULL, &no_description, &cvars, &pvars,
                                     &children) != MPI_SUCCESS ||
            cvars < 1 || cvars > variables ||
            PMPI_T_category_get_cvars(category, cvars, members) != MPI_SUCCESS)
            continue;
        const char *kept = report_text(report, name);
        for (int i = 0; i < cvars; i++) {
            if (members[i] >= 0 && members[i] < variables)
                names[members[i]] = kept;
        }
    }
    free(members);
    return names;
}

static void read_value(struct report *report, struct variable *row, const struct plugin *plugin,
                       int index)
{
    struct cvar cvar;
    struct buffer value = {0};
    if (cvar_open(&cvar, plugin, index) < 0)
        return;
    row->count = cvar.count;
    if (cvar_read(&cvar, &value) == 0)
        row->value = report_text(report, buffer_text(&value));
    buffer_free(&value);
    cvar_close(&cvar);
}

/* NULL for an index that the library has withdrawn, as Open MPI does on closing a component. */
static struct variable *add_variable(struct report *report, const struct plugin *plugin, int index,
                                     bool described)
{
    char name[NAME_ROOM], description[4096] = "";
    int name_length = sizeof name, description_length = sizeof description;
    int verbosity, binding, scope;
    MPI_Datatype datatype;
    MPI_T_enum choices = MPI_T_ENUM_NULL;
    if (PMPI_T_cvar_get_info(index, name, &name_length, &verbosity, &datatype, &choices,
                             description, &description_length, &binding, &scope) != MPI_SUCCESS)
        return NULL;

    struct variable *row = REPORT_ADD(report, variables);
    row->name = report_text(report, name);
    read_value(report, row, plugin, index);
    if (!described)
        return row;

    struct cvar_type type;
    char listed[2048];
    row->type = cvar_type_of(datatype, &type) ? type.name : NULL;
    row->scope = word_for(scope, scopes);
    row->binding = word_for(binding, bindings);
    row->verbosity = verbosity - MPI_T_VERBOSITY_USER_BASIC + 1;
    row->description = *description ? report_text(report, description) : NULL;
    if (choices != MPI_T_ENUM_NULL)
        row->choices = enumeration(report, choices);
    else if (datatype == MPI_INT && plugin->ops->choices &&
             plugin->ops->choices(name, description, listed, sizeof listed))
        row->choices = report_text(report, listed);
    return row;
}

void catalog_list(struct report *report, const struct plugin *plugin, bool described)
{
    int count = 0;
    if (PMPI_T_cvar_get_num(&count) != MPI_SUCCESS)
        return;
    const char **categories = described ? categories_by_index(report, count) : NULL;
    for (int index = 0; index < count; index++) {
        struct variable *row = add_variable(report, plugin, index, described);
        if (row && categories)
            row->category = categories[index];
    }
    free(categories);
}
