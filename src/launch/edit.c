#include "launch/edit.h"

#include <fnmatch.h>

const char edit_commas[] = ",";

void edit_add_word(struct edit *edit, const char *word)
{
    buffer_add(&edit->words, &word, sizeof word);
}

bool edit_add_option(struct edit *edit, const struct launch_option *option, const char *value)
{
    const char *last = option->end[-1];
    for (char **word = option->word; word < option->end - 1; word++)
        edit_add_word(edit, *word);
    edit_add_word(edit, option->value ? report_printf(&edit->text, "%.*s%s",
                                                      (int)(option->value - last), last, value)
                                      : last);
    return true;
}

const char *edit_with_shim(struct edit *edit, const char *theirs)
{
    static const char file[] = "libmpit-shim.so";
    for (const char *at = theirs; at && (at = strstr(at, file)); at++) {
        const char *start = at, *rest = at + strlen(file);
        while (start > theirs && !strchr(": ", start[-1]))
            start--;
        if ((at == start || at[-1] == '/') && strchr(": '\"", *rest))
            return report_printf(&edit->text, "%.*s%s%s", (int)(start - theirs), theirs, edit->shim,
                                 rest);
    }
    return report_printf(&edit->text, "%s%s%s", edit->shim, theirs && *theirs ? ":" : "",
                         text_or(theirs, ""));
}

const char *edit_pair_with_shim(struct edit *edit, const char *pair)
{
    if (!starts_with(pair, PRELOAD "="))
        return pair;
    return report_printf(&edit->text, PRELOAD "=%s", edit_with_shim(edit, strchr(pair, '=') + 1));
}

/* Moves *item from one item to the next, and gives its length; 0 after the last. */
static size_t next_item(const char **item, size_t length, const char *delimiter)
{
    const char *end = *item += length + strspn(*item + length, delimiter);
    for (char quote = '\0'; *end && (quote || *end != *delimiter); end++) {
        if (*end == quote)
            quote = '\0';
        else if (!quote && delimiter == edit_commas && strchr("'\"", *end))
            quote = *end;
    }
    return (size_t)(end - *item);
}

bool edit_list_has(const char *list, const char *delimiter, const char *name)
{
    for (size_t length = 0; (length = next_item(&list, length, delimiter));) {
        size_t quotes = strspn(list, "'\""), end = quotes + strlen(name);
        if (starts_with(list + quotes, name) && (end == length || list[end] == '='))
            return true;
    }
    return false;
}

static const char *joined(struct edit *edit, const char *list, const char *delimiter,
                          const char *item)
{
    return report_printf(&edit->text, "%s%s%s", list, *list ? delimiter : "", item);
}

const char *edit_extend_list(struct edit *edit, const char *theirs, const char *delimiter,
                             bool shim_alone)
{
    const char *list = "", *at = theirs;
    for (size_t length = 0; (length = next_item(&at, length, delimiter));) {
        int quotes = (int)LESSER(strspn(at, "'\""), length);
        const char *item = report_printf(&edit->text, "%.*s", (int)length - quotes, at + quotes);
        item = report_printf(&edit->text, "%.*s%s", quotes, at, edit_pair_with_shim(edit, item));
        list = joined(edit, list, delimiter, item);
    }
    FOR_EACH (name, edit->names) {
        /* Open MPI's lists garble such a value, so it travels under another name. */
        bool garbled = delimiter != edit_commas && strchr(text_or(getenv(*name), ""), '=');
        bool replaced = shim_alone && edit->had_preload && strcmp(*name, PRELOAD) == 0;
        if (!garbled && !edit_list_has(theirs, delimiter, *name))
            list = joined(edit, list, delimiter,
                          replaced ? edit_pair_with_shim(edit, PRELOAD "=") : *name);
    }
    return list;
}

bool edit_user_gives(const struct edit *edit, char **options, const char *name)
{
    FOR_EACH_OPTION (option, &edit->line, options) {
        const char *item = text_or(option.key, text_or(option.value, ""));
        if ((option.role == OPTION_ENV || option.role == OPTION_ENV_PAIR) &&
            starts_with(item, name) && strcspn(item, "=") == strlen(name))
            return true;
    }
    return false;
}

bool edit_user_keeps_back(const struct edit *edit, const char *name)
{
    bool several = launch_next_program(&edit->line, edit->line.options);
    FOR_EACH_OPTION (option, &edit->line, edit->line.options) {
        const char *value = text_or(option.value, "");
        if (several && option.per_program)
            continue;
        if (option.role == OPTION_ENV_NONE ||
            (option.role == OPTION_ENV_LIST && !text_in_list(value, name)) ||
            (option.role == OPTION_ENV_DROP && fnmatch(value, name, 0) == 0) ||
            (option.role == OPTION_ENV && *value == '-' && fnmatch(value + 1, name, 0) == 0))
            return true;
    }
    return false;
}

const char *edit_value(const struct edit *edit, const char *name)
{
    return same(name, PRELOAD) && edit_user_keeps_back(edit, name) ? edit->shim
                                                                   : text_or(getenv(name), "");
}
