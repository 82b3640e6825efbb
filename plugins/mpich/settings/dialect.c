/* How MPICH reads mpich.conf (src/mpi_t/mpit_initthread.c). */
#include "settings/dialect.h"
#include "util/base.h"

#define BLANKS " \t"

/* MPICH stops reading at the first line that is not KEY=VALUE, empty, or # in column 1. */
static void check_text(struct check *check, const char *line)
{
    for (size_t number = 1; *line; number++, line = check_next_line(line)) {
        const char *first = line + strspn(line, BLANKS "\r");
        if (*line == '\n' || *line == '#' || !strchr("#/\n", *first))
            continue;
        check_add(check, number, "syntax", "MPICH %s",
                  *first == '#' || *first == '/'
                      ? "takes only a # in column 1 for a comment, and may stop reading here"
                      : "stops reading at a line of blanks");
        return;
    }
}

static void check_pair(struct check *check, const struct file_setting *setting, const char *equals)
{
    enum { LONGEST_VALUE = 511 };
    const char *value = equals + 1 + strspn(equals + 1, BLANKS);
    size_t length = strcspn(value, BLANKS);
    if (strcspn(setting->text, BLANKS) < (size_t)(equals - setting->text))
        check_add(check, setting->line, "syntax",
                  "MPICH takes a blank before the = for part of the name, so this sets nothing");
    else if (!length)
        check_add(check, setting->line, "syntax", "MPICH stops reading at a line with no value");
    else if (length != strlen(setting->value) || length > LONGEST_VALUE)
        check_add(check, setting->line, *value == '"' || *value == '\'' ? "quotes" : "syntax",
                  "MPICH keeps quotes and ends a value at a blank, so this one becomes '%.*s'",
                  (int)LESSER(length, 200), value);
}

static void check_setting(struct check *check, const struct settings_file *file,
                          const struct file_setting *setting)
{
    (void)file;
    const char *equals = setting->written == WRITTEN_AS_PAIR ? strchr(setting->text, '=') : NULL;
    if (setting->written != WRITTEN_AS_PAIR)
        check_add(check, setting->line, "syntax", "MPICH stops reading at a launcher's option");
    else if (equals)
        check_pair(check, setting, equals);
}

static const char *version_remark(struct check *check)
{
    const struct plugin *plugin = check->plugin;
    if (!same(plugin->library, "MPICH") || !plugin_version_in(plugin, ":4.2"))
        return NULL;
    return report_printf(
        &check->text, "is checked as an mpich.conf, which MPICH reads only from 4.2 on, not in %s",
        plugin->version);
}

const struct dialect mpich_dialect = {
    .library = "MPICH",
    .forms = {FORM_CONF},
    .check_text = check_text,
    .check_setting = check_setting,
    .takes_carriage_returns = true,
    .version_remark = version_remark,
};
