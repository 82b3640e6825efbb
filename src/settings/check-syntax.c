/* What people write that mpit understands, and the libraries' own parsers do not: Open MPI's
 * opal/util/keyval/keyval_lex.l, and MPICH's src/mpi_t/mpit_initthread.c. */
#include "settings/check.h"
#include "util/base.h"

#define BLANKS " \t"

static size_t line_at(const struct buffer *bytes, const char *at)
{
    size_t line = 1;
    for (const char *each = bytes->data; each < at; each++)
        line += *each == '\n';
    return line;
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line != '\0');
}

/* MPICH stops reading at the first line that is not KEY=VALUE, empty, or # in column 1. */
static void check_mpich_lines(struct check *check, const char *line)
{
    for (size_t number = 1; *line; number++, line = next_line(line)) {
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

static void check_pasted(struct check *check, const struct buffer *bytes)
{
    static const char *const marks[] = {"\u00a0", "\u200b", "\u2018", "\u2019", "\u201c", "\u201d"};
    size_t number = 1;
    for (const char *line = buffer_text(bytes); *line; number++, line = next_line(line)) {
        for (size_t i = 0; i < COUNT_OF(marks); i++) {
            if (!memmem(line, strcspn(line, "#\n"), marks[i], strlen(marks[i])))
                continue;
            check_add(check, number, "encoding",
                      "a typographic quote or space is taken literally; type a plain one");
            return;
        }
    }
}

void check_bytes(struct check *check, const struct settings_file *file, const struct buffer *bytes)
{
    const char *text = buffer_text(bytes), *carriage_return = strchr(text, '\r');
    if (file->form == FORM_MPIT || !file->settings.count)
        return;
    if (strlen(text) != bytes->size) {
        check_add(check, 0, "encoding", "is UTF-16, which only mpit reads; save it as UTF-8");
        return;
    }
    if (starts_with(text, "\ufeff"))
        check_add(check, 1, "encoding",
                  "the byte-order mark is taken for part of the line; save the file without one");
    if (file->form == FORM_MPICH)
        check_mpich_lines(check, text);
    else if (carriage_return)
        check_add(check, line_at(bytes, carriage_return), "encoding",
                  "the carriage return at the end of a line becomes part of its value; save the "
                  "file with Unix line ends");
    check_pasted(check, bytes);
}

static void check_open_mpi_pair(struct check *check, const struct settings_file *file,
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

static void check_mpich_pair(struct check *check, const struct file_setting *setting,
                             const char *equals)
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

void check_spelling(struct check *check, const struct settings_file *file,
                    const struct file_setting *setting)
{
    if (file->form == FORM_MPIT || file->form == FORM_SCRIPT)
        return;
    if (setting->written != WRITTEN_AS_PAIR) {
        if (file->form == FORM_MPICH)
            check_add(check, setting->line, "syntax", "MPICH stops reading at a launcher's option");
        else if (file->form == FORM_TUNE && same(setting->text, "-mca") &&
                 plugin_version_in(check->plugin, "5:"))
            check_add(check, setting->line, "syntax",
                      "Open MPI %s refuses -mca in a tune file; write --mca",
                      check->plugin->version);
        return;
    }
    const char *first = setting->text + strspn(setting->text, BLANKS);
    const char *equals = strchr(first, '=');
    if (!starts_with(first, setting->name))
        check_add(check, setting->line, "syntax", "'export' is for shells; %s skips this line",
                  check->plugin->library);
    else if (equals && file->form == FORM_MPICH)
        check_mpich_pair(check, setting, equals);
    else if (equals)
        check_open_mpi_pair(check, file, setting, equals);
}
