/* How Open MPI reads parameter and tune files (opal/util/keyval/keyval_lex.l). */
#include <ctype.h>
#include <strings.h>

#include "model/value.h"
#include "openmpi/rules-format.h"
#include "settings/dialect.h"

#define BLANKS " \t"

static void check_pair(struct check *check, const struct settings_file *file,
                       const struct file_setting *setting, const char *equals)
{
    const char *value = equals + 1 + strspn(equals + 1, BLANKS);
    size_t length = strlen(value);
    while (length && strchr(BLANKS, value[length - 1]))
        length--;
    bool quoted = *value == '"' || *value == '\'';
    if (length != strlen(setting->value))
        check_add(check, setting->line, quoted ? "quotes" : "comment",
                  "Open MPI takes the %s for part of the value, which becomes '%.*s'; %s",
                  quoted ? "quotes" : "comment", (int)LESSER(length, 200), value,
                  quoted ? "remove them" : "give it a line of its own");
    if (setting->forced)
        check_add(check, setting->line, "syntax", "only mpich.conf knows :force");
    if (file->form == FORM_TUNE && plugin_version_in(check->plugin, "5:") &&
        (strchr(BLANKS, equals[-1]) || value != equals + 1))
        check_add(check, setting->line, "syntax",
                  "Open MPI %s refuses blanks around the = in a tune file", check->plugin->version);
}

static void check_setting(struct check *check, const struct settings_file *file,
                          const struct file_setting *setting)
{
    const char *equals = setting->written == WRITTEN_AS_PAIR ? strchr(setting->text, '=') : NULL;
    if (equals)
        check_pair(check, file, setting, equals);
    else if (file->form == FORM_TUNE && same(setting->text, "-mca") &&
             plugin_version_in(check->plugin, "5:"))
        check_add(check, setting->line, "syntax",
                  "Open MPI %s refuses -mca in a tune file; write --mca", check->plugin->version);
}

static const char *refuses_repeats(const struct plugin *plugin, enum settings_form form)
{
    return form == FORM_TUNE && plugin_version_in(plugin, "5:")
               ? "which Open MPI refuses in a tune file"
               : NULL;
}

/* Open MPI reads numbers with strtoull and one letter for a unit, and its switches by exact words
 * (opal/mca/base/mca_base_var.c). Gives how it would misread a value that mpit understood. */
static const char *misreads(struct check *check, const struct variable *variable, const char *typed,
                            const char *value)
{
    char *end;
    struct choice choice;
    if (same(variable->type, "string") || same(variable->type, "double") || strchr(typed, ','))
        return NULL;
    uint64_t number = strtoull(typed, &end, 0);
    if (same(variable->type, "bool"))
        return !*end || text_in_list("true,false,yes,no,enabled,disabled", typed)
                   ? NULL
                   : "does not take it for a switch";
    if (*end && variable->choices) {
        for (const char *at = variable->choices; choice_next(&at, &choice);) {
            if (strcasecmp(choice.name, typed) == 0)
                return NULL;
        }
        return text_in_list("yes,no,enabled,disabled", typed) ? NULL : "does not take it";
    }
    static const char units[] = "kmg";
    const char *unit = *end && end != typed ? strchr(units, tolower((unsigned char)*end)) : NULL;
    number <<= unit ? 10 * (unit - units + 1) : 0;
    return number == strtoull(value, NULL, 10)
               ? NULL
               : report_printf(&check->text, "reads it as %s", text_number((int64_t)number).s);
}

/* Words that Open MPI takes for a switch, and mpit does not. */
static const char *respell(const struct variable *variable, const char *typed)
{
    if (!same(variable->type, "bool"))
        return typed;
    return text_in_list("t,y", typed) ? "1" : text_in_list("f,n", typed) ? "0" : typed;
}

const struct dialect openmpi_dialect = {
    .library = "Open MPI",
    .serves = is_open_mpi,
    .forms = {FORM_MCA, FORM_TUNE},
    .check_setting = check_setting,
    .refuses_repeats = refuses_repeats,
    .respell = respell,
    .misreads = misreads,
};
