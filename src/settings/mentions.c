#include "settings/mentions.h"

#include "settings/assignments.h"
#include "settings/library-names.h"
#include "util/base.h"
#include "util/text.h"
#include "vars/plugin.h"

#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* The first such name before `end` that is not just being read; it ends at *after. */
static bool find_name(const char *at, const char *end, char name[ENV_NAME_ROOM], const char **after)
{
    for (char before = ' '; at < end; before = *at++) {
        size_t length = strspn(at, WORD_LETTERS);
        if (!length)
            continue;
        text_part_or_empty(name, ENV_NAME_ROOM, at, length);
        *after = at + length;
        if (before != '$' && before != '{' && assignments_name_is_mpi(name))
            return true;
        at += length - 1;
    }
    return false;
}

bool mentions_any(const char *text)
{
    char name[ENV_NAME_ROOM];
    return find_name(text, text + strlen(text), name, &text) || strstr(text, "mca ");
}

void mentions_remark(struct settings_file *file, const char *text)
{
    size_t lines = 2;
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        lines++;
    bool *is_read = calloc(lines, sizeof *is_read);
    file->text.failed |= !is_read;
    if (!is_read)
        return;
    FOR_EACH (setting, file->settings)
        is_read[setting->line % lines] = true;
    FOR_EACH (remark, file->remarks)
        is_read[remark->line % lines] = true;
    for (size_t line = 1; *text && !file->given_up; line++) {
        char name[ENV_NAME_ROOM];
        const char *first = text + strspn(text, " \t"), *end = first + strcspn(first, "#\n"),
                   *after;
        bool is_left = !is_read[line] && !starts_with(first, "--") && !starts_with(first, "echo ");
        for (after = first; is_left && find_name(after, end, name, &after);) {
            if (*after == '=' || starts_with(after, "\","))
                settings_file_remark(file, line, REMARK_SKIPPED,
                                     "%s is named here, in a way that mpit does not follow", name);
        }
        text = end + strcspn(end, "\n");
        text += *text != '\0';
    }
    free(is_read);
}
