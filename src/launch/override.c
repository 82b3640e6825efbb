#include "launch/override.h"

#include "launch/forward.h"
#include "launch/line.h"

struct override {
    struct report *text;
    const char *name, *value;
};

static bool assigns(const struct override *override, const char *pair)
{
    return starts_with(pair, override->name) && pair[strlen(override->name)] == '=';
}

/* `from` points into the word. */
static void replace_end(const struct override *override, char **word, const char *from,
                        const char *with)
{
    *word = (char *)report_printf(override->text, "%.*s%s", (int)(from - *word), *word, with);
}

static void override_wrappers(const struct override *override, char **word)
{
    for (char **program = launch_skip_wrappers(word); word < program; word++) {
        if (assigns(override, *word))
            replace_end(override, word, strchr(*word, '=') + 1, override->value);
    }
}

/* The name alone stays, since the new value may have the delimiter in it. */
static const char *list_without_value(const struct override *override, const char *list,
                                      char delimiter)
{
    struct buffer kept = {0};
    for (const char *end; *list; list = end + (*end == delimiter)) {
        bool quoted = false;
        for (end = list; *end && (quoted || *end != delimiter); end++)
            quoted ^= *end == '"' || *end == '\'';
        bool is_it = assigns(override, list + strspn(list, "'\""));
        buffer_add(&kept, &delimiter, kept.size > 0);
        buffer_printf(&kept, "%.*s", is_it ? (int)strlen(override->name) : (int)(end - list),
                      is_it ? override->name : list);
    }
    const char *made = report_printf(override->text, "%s", buffer_text(&kept));
    buffer_free(&kept);
    return made;
}

static void override_option(const struct override *override, const struct launch_option *option)
{
    const char *value = option->value, *bare = strstr(override->name, "_MCA_");
    bool is_env = option->role == OPTION_ENV || option->role == OPTION_ENV_PAIR;
    bool is_mca = option->role == OPTION_MCA || strstr(option->name, "mca");
    if (option->key && (is_env ? same(option->key, override->name)
                               : is_mca && bare && same(option->key, bare + strlen("_MCA_"))))
        replace_end(override, option->end - 1, value, override->value);
    else if (is_env && !option->key && assigns(override, value))
        replace_end(override, option->end - 1, strchr(value, '=') + 1, override->value);
    else if (option->role == OPTION_EXPORT)
        replace_end(override, option->end - 1, value, list_without_value(override, value, ','));
    else if (is_mca && same(option->key, "mca_base_env_list"))
        replace_end(override, option->end - 1, value, list_without_value(override, value, ';'));
}

void launch_override(struct report *text, char **command, const char *name, const char *value)
{
    const struct override override = {text, name, value};
    setenv(name, value, 1);
    launcher_forward(name);
    override_wrappers(&override, command);
    struct launch_line line = launch_line_of(command);
    for (char **options = line.options; options; options = launch_next_program(&line, options)) {
        FOR_EACH_OPTION (option, &line, options) {
            if (option.value)
                override_option(&override, &option);
            options = option.end;
        }
        options += same(*options, "--");
        override_wrappers(&override, options);
    }
}
