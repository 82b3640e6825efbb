#include "mpit/mpi_t/catalog.h"

#include <stdlib.h>
#include <unistd.h>

#include "model/value.h"
#include "mpit/mpi_t/pvar.h"
#include "util/base.h"
#include "vars/effect.h"
#include "vars/variable.h"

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

/* From 1 to 9. The constants are in order, but need not be consecutive. */
static int64_t level_of(int verbosity)
{
    static const int levels[] = {
        MPI_T_VERBOSITY_USER_BASIC,   MPI_T_VERBOSITY_USER_DETAIL,   MPI_T_VERBOSITY_USER_ALL,
        MPI_T_VERBOSITY_TUNER_BASIC,  MPI_T_VERBOSITY_TUNER_DETAIL,  MPI_T_VERBOSITY_TUNER_ALL,
        MPI_T_VERBOSITY_MPIDEV_BASIC, MPI_T_VERBOSITY_MPIDEV_DETAIL, MPI_T_VERBOSITY_MPIDEV_ALL};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        if (levels[i] == verbosity)
            return (int64_t)i + 1;
    }
    return UNKNOWN;
}

static const char *enumeration(struct report *report, MPI_T_enum handle, bool open_ended)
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
    if (open_ended && choices.size)
        buffer_item(&choices, ",", CHOICES_OPEN);
    const char *text = report_text(report, choices.data);
    buffer_free(&choices);
    return text;
}

/* The name of each variable's category, by index. The caller frees the array. */
static const char **categories_by_index(struct report *report, int variables, bool of_pvars)
{
    const char **names = calloc((size_t)variables + 1, sizeof *names);
    int *members = calloc((size_t)variables + 1, sizeof *members);
    int categories = 0;
    PMPI_T_category_get_num(&categories);
    for (int category = 0; names && members && category < categories; category++) {
        char name[NAME_ROOM];
        int length = sizeof name, no_description = 0, cvars, pvars, children;
        if (PMPI_T_category_get_info(category, name, &length, NULL, &no_description, &cvars, &pvars,
                                     &children) != MPI_SUCCESS)
            continue;
        int count = of_pvars ? pvars : cvars;
        if (count < 1 || count > variables ||
            (of_pvars ? PMPI_T_category_get_pvars(category, count, members)
                      : PMPI_T_category_get_cvars(category, count, members)) != MPI_SUCCESS)
            continue;
        const char *kept = report_text(report, name);
        for (int i = 0; i < count; i++) {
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

static const char *name_at(struct report *report, int index)
{
    char name[NAME_ROOM];
    int length = sizeof name, no_description = 0, verbosity, binding, scope;
    MPI_Datatype datatype;
    MPI_T_enum choices;
    return PMPI_T_cvar_get_info(index, name, &length, &verbosity, &datatype, &choices, NULL,
                                &no_description, &binding, &scope) == MPI_SUCCESS
               ? report_text(report, name)
               : NULL;
}

static void ask_origin(struct report *report, struct variable *row, const struct plugin *plugin,
                       int index)
{
    struct mpit_origin origin = {.synonym_of = -1};
    if (!plugin->ops->origin(index, &origin))
        return;
    row->source = origin.file ? report_printf(report, "%s %s", origin.source, origin.file)
                              : report_text(report, origin.source);
    if (origin.synonym_of >= 0 && (row->synonym_of = name_at(report, origin.synonym_of)))
        row->description = NULL; /* a copy of the other's, and logs should be small */
    if (origin.fixed || origin.locked) {
        row->effect = effect_name(origin.fixed ? MPIT_CONSTANT : MPIT_BEFORE_INIT);
        row->evidence = "mpi_t";
    }
}

/* Gives the source, if the plugin knows how the environment sets the variable. */
static const char *look_in_environment(struct report *report, struct variable *row,
                                       const struct plugin *plugin)
{
    char env[ENV_NAME_ROOM];
    int nth = 0;
    for (; plugin_env_name(plugin, row, nth, env); nth++) {
        const char *value = getenv(env);
        if (value && plugin->ops->strings_are_copies && same(row->type, "string")) {
            row->default_value = row->value;
            row->value = report_text(report, value);
        }
        if (value)
            return "environment";
    }
    return nth ? "default" : NULL;
}

/* NULL for an index that the library has withdrawn, as Open MPI does on closing a component. */
static struct variable *add_variable(struct report *report, const struct plugin *plugin, int index,
                                     bool described, bool readable)
{
    char name[NAME_ROOM], description[4096] = "";
    int name_length = sizeof name, description_length = sizeof description;
    int verbosity, binding, scope;
    MPI_Datatype datatype;
    MPI_T_enum choices = MPI_T_ENUM_NULL;
    if (PMPI_T_cvar_get_info(index, name, &name_length, &verbosity, &datatype, &choices,
                             description, &description_length, &binding, &scope) != MPI_SUCCESS)
        return NULL;

    struct cvar_type type;
    struct variable *row = REPORT_ADD(report, variables);
    row->name = report_text(report, name);
    if (report->failed)
        return NULL;
    row->type = cvar_type_of(datatype, &type) ? type.name : NULL;
    row->description = description;
    if (readable)
        read_value(report, row, plugin, index);
    if (!plugin->ops->origin && (described || datatype == MPI_CHAR))
        row->source = look_in_environment(report, row, plugin);
    if (!described) {
        row->type = row->description = row->source = row->default_value = NULL;
        return row;
    }

    char listed[2048];
    row->scope = word_for(scope, scopes);
    row->binding = word_for(binding, bindings);
    row->verbosity = level_of(verbosity);
    if (choices != MPI_T_ENUM_NULL)
        row->choices =
            enumeration(report, choices, plugin_set_has(plugin, plugin->ops->open_ended, name));
    else if (datatype == MPI_INT && plugin->ops->choices &&
             plugin->ops->choices(name, description, listed, sizeof listed))
        row->choices = report_text(report, listed);
    if (plugin->ops->origin)
        ask_origin(report, row, plugin, index);
    row->description = *description ? report_text(report, row->description) : NULL;
    if (same(row->source, "default"))
        row->default_value = row->value;
    return row;
}

/* Open MPI forgets where a value came from when several components share the variable. */
static void correct_sources(struct report *report, const struct plugin *plugin)
{
    char name[ENV_NAME_ROOM];
    for (char **entry = environ; entry && *entry; entry++) {
        size_t length = strcspn(*entry, "=");
        text_part_or_empty(name, sizeof name, *entry, length);
        const char *bare = plugin_without_prefix(plugin, name);
        const struct variable *set =
            bare != name && (*entry)[length] ? variable_find(report, bare) : NULL;
        if (set && set->synonym_of)
            set = variable_find(report, set->synonym_of);
        char value[VALUE_ROOM];
        if (!set || !set->type || !same(set->source, "default") ||
            same(set->effect, effect_name(MPIT_CONSTANT)) ||
            value_parse(set, *entry + length + 1, value, NULL) < 0 || !same(value, set->value))
            continue;
        FOR_EACH (row, report->variables) {
            if (row == set || same(row->synonym_of, set->name)) {
                row->source = "environment";
                row->default_value = NULL;
            }
        }
    }
}

void catalog_list_except(struct report *report, const struct plugin *plugin, bool described,
                         const enum hazard *hazards)
{
    int count = 0;
    if (PMPI_T_cvar_get_num(&count) != MPI_SUCCESS)
        return;
    const char **categories = described ? categories_by_index(report, count, false) : NULL;
    for (int index = 0; index < count; index++) {
        enum hazard hazard = hazards ? hazards[index] : HAZARD_NONE;
        struct variable *row =
            hazard == HAZARD_INFO ? NULL : add_variable(report, plugin, index, described, !hazard);
        if (row && categories)
            row->category = categories[index];
    }
    free(categories);
    if (described && plugin->ops->origin)
        correct_sources(report, plugin);
}

void catalog_list(struct report *report, const struct plugin *plugin, bool described)
{
    catalog_list_except(report, plugin, described, NULL);
    if (described)
        catalog_list_pvars(report, plugin, NULL);
}

static struct pvar *add_pvar(struct report *report, int index)
{
    char name[NAME_ROOM], description[4096] = "";
    int name_length = sizeof name, description_length = sizeof description;
    int verbosity, class, binding, read_only, continuous, atomic;
    MPI_Datatype datatype;
    MPI_T_enum choices;
    if (PMPI_T_pvar_get_info(index, name, &name_length, &verbosity, &class, &datatype, &choices,
                             description, &description_length, &binding, &read_only, &continuous,
                             &atomic) != MPI_SUCCESS)
        return NULL;
    struct cvar_type type;
    struct pvar *row = REPORT_ADD(report, pvars);
    *row = (struct pvar){
        .name = report_text(report, name),
        .class = pvar_class_name(class),
        .type = cvar_type_of(datatype, &type) ? type.name : NULL,
        .binding = word_for(binding, bindings),
        .verbosity = level_of(verbosity),
        .continuous = continuous != 0,
        .read_only = read_only != 0,
        .description = *description ? report_text(report, description) : NULL,
    };
    return row;
}

void catalog_list_pvars(struct report *report, const struct plugin *plugin,
                        const enum hazard *hazards)
{
    int count = 0;
    if (PMPI_T_pvar_get_num(&count) != MPI_SUCCESS || count < 1)
        return;
    const char **categories = categories_by_index(report, count, true);
    for (int index = 0; index < count; index++) {
        enum hazard hazard = hazards ? hazards[index] : HAZARD_NONE;
        struct pvar *row = hazard == HAZARD_INFO ? NULL : add_pvar(report, index);
        if (!row || report->failed)
            continue;
        row->category = categories ? categories[index] : NULL;
        if (hazard || plugin_set_has(plugin, plugin->ops->untouchable_pvars, row->name))
            row->unusable = "using it can crash the process";
    }
    free(categories);
}
