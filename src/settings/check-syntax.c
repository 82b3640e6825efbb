/* What people write that mpit understands, and that no library's own parser does. */
#include "settings/dialect.h"
#include "util/base.h"

const struct dialect *dialect_of_library(const struct plugin *plugin)
{
    const struct dialect *const *each = dialects;
    while (each[1] && !(*each)->serves(plugin))
        each++;
    return *each;
}

const struct dialect *dialect_of_form(enum settings_form form)
{
    const struct dialect *const *each = dialects;
    while (*each && (!form || ((*each)->forms[0] != form && (*each)->forms[1] != form)))
        each++;
    return *each;
}

const char *check_next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line != '\0');
}

static size_t line_at(const struct buffer *bytes, const char *at)
{
    size_t line = 1;
    for (const char *each = bytes->data; each < at; each++)
        line += *each == '\n';
    return line;
}

static void check_pasted(struct check *check, const struct buffer *bytes)
{
    static const char *const marks[] = {"\u00a0", "\u200b", "\u2018", "\u2019", "\u201c", "\u201d"};
    size_t number = 1;
    for (const char *line = buffer_text(bytes); *line; number++, line = check_next_line(line)) {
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
    const struct dialect *dialect = dialect_of_form(file->form);
    if (dialect && dialect->check_text)
        dialect->check_text(check, text);
    if (carriage_return && file->form <= FORM_SCRIPT &&
        !(dialect && dialect->takes_carriage_returns))
        check_add(check, line_at(bytes, carriage_return), "encoding",
                  "the carriage return at the end of a line becomes part of its value; save the "
                  "file with Unix line ends");
    check_pasted(check, bytes);
}

void check_spelling(struct check *check, const struct settings_file *file,
                    const struct file_setting *setting)
{
    const struct dialect *dialect = dialect_of_form(file->form);
    if (dialect && setting->written == WRITTEN_AS_PAIR &&
        !starts_with(setting->text + strspn(setting->text, " \t"), setting->name))
        check_add(check, setting->line, "syntax", "'export' is for shells; %s skips this line",
                  check->plugin->library);
    else if (dialect)
        dialect->check_setting(check, file, setting);
}
