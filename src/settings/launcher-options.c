#include "settings/launcher-options.h"

#include "launch/options.h"
#include "settings/assignments.h"
#include "util/base.h"
#include "util/text.h"

/* In one file. Each is looked up in every description, which would be slow for millions. */
enum { MOST_OPTIONS = 8 * MOST_ROWS };

void launcher_options_add(struct settings_file *file, struct file_setting setting, bool expands)
{
    if (setting.written != WRITTEN_AS_MCA_OPTION && !settings_name_counts(setting.name)) {
        settings_file_add_other(file, setting.name);
        return;
    }
    bool is_name = *setting.name && !setting.name[strspn(setting.name, SETTING_NAME_LETTERS)];
    setting.expands = expands;
    if (!is_name)
        settings_file_remark(file, setting.line, expands ? REMARK_SKIPPED : REMARK_WRONG,
                             expands ? "the name %.100s is known only when a shell runs it"
                                     : "'%.100s' is not a name",
                             setting.name);
    if (is_name)
        settings_file_add(file, setting);
}

/* NAME=VALUE, in the first `length` bytes. A name alone only passes on what is set already. */
static void add_pair(struct launcher_options *options, const struct shell_word *word,
                     const char *pair, size_t length)
{
    struct buffer copy = {0};
    buffer_add(&copy, pair, length);
    char *equals = copy.data ? strchr(copy.data, '=') : NULL;
    if (equals) {
        bool expands = word->expands && strpbrk(copy.data, "$`~");
        *equals = '\0';
        launcher_options_add(options->file,
                             (struct file_setting){word->line, copy.data, equals + 1,
                                                   WRITTEN_AS_ENV_OPTION,
                                                   .launch = options->launch},
                             expands);
    }
    options->file->text.failed |= copy.failed;
    buffer_free(&copy);
}

static void add_exports(struct launcher_options *options, const struct shell_word *word,
                        const char *list)
{
    options->exported = text_in_list(list, "ALL") ? NULL : list;
    for (size_t length; *list && !options->file->given_up; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        add_pair(options, word, list, length);
    }
}

/* `word` is the option's first. Gives how many words it has, or 0 if it carries no setting. */
static size_t take_option(struct launcher_options *options, const struct launch_option *option,
                          const struct shell_word *word)
{
    size_t count = (size_t)(option->end - option->word);
    const struct shell_word *last = word + count - 1;
    bool is_mca = option->role == OPTION_MCA, has_key = is_mca || option->key;
    if (!is_mca && option->role != OPTION_ENV && option->role != OPTION_ENV_PAIR &&
        option->role != OPTION_EXPORT && option->role != OPTION_SETTINGS_FILE)
        return 0;
    if (!option->value || (is_mca && starts_with(option->value, "--"))) {
        settings_file_remark(
            options->file, word->line, word[count > 1].expands ? REMARK_SKIPPED : REMARK_WRONG,
            "%.20s needs %s", word->text, has_key ? "a name and a value" : "a word after it");
        return LESSER(count, 2);
    }
    if (has_key)
        launcher_options_add(
            options->file,
            (struct file_setting){last[-1].line, option->key, option->value,
                                  is_mca ? WRITTEN_AS_MCA_OPTION : WRITTEN_AS_ENV_OPTION,
                                  word->text, .launch = options->launch},
            last[-1].expands || last->expands);
    else if (option->role == OPTION_EXPORT)
        add_exports(options, last, option->value);
    else if (option->role == OPTION_SETTINGS_FILE)
        settings_file_remark(options->file, word->line, REMARK_SKIPPED,
                             "%.200s is not read; give that file too", option->value);
    else
        add_pair(options, last, option->value, strlen(option->value));
    return count;
}

/* As $HOME/app does, but not $OPTIONS or ${OPTIONS/a/b}. */
static bool names_a_file(const char *word)
{
    const char *slash = strrchr(word, '/');
    return slash && !strpbrk(slash, "})$");
}

/* After a shell variable, which may hold options, or a command that is not known to be a launcher,
 * only a word that starts with ./ is sure to be the program. */
static void read_words(struct launcher_options *options, const struct shell_word *word, char **text)
{
    struct settings_file *file = options->file;
    struct launch_line line = {0};
    bool known = options->command && *options->command != '$' &&
                 launcher_by_name(options->command, *text, &line.launcher);
    bool several = launch_next_program(&line, text), in_program = false, is_local = false;
    for (size_t step; *text && !file->given_up; word += step, text += step) {
        struct launch_option option = {.end = text};
        size_t before = file->settings.count;
        bool is_option = !in_program && launch_next_option(&line, &option);
        settings_file_limit(file, is_option && ++file->launcher_options > MOST_OPTIONS,
                            "more than 262144 launcher options");
        step = is_option ? take_option(options, &option, word) : 0;
        if (several && option.per_program && file->settings.count > before)
            file->settings.rows[before].one_program = true;
        if (is_option && !step && option.role == OPTION_TWO_VALUES && strstr(option.name, "mca"))
            settings_file_remark(file, word->line, REMARK_SKIPPED, "%.20s %.100s is not read",
                                 *text, text_or(option.key, ""));
        if (step)
            continue;
        if (options->only_them) {
            settings_file_remark(file, word->line, REMARK_WRONG,
                                 "'%.80s' is neither --mca NAME VALUE nor -x NAME=VALUE", *text);
            return;
        }
        const struct launcher *inner;
        step = 1;
        if (is_option) {
            step = (size_t)(option.end - text);
        } else if (strcmp(*text, ":") == 0) {
            in_program = is_local = false;
        } else if (!is_local && launcher_by_name(*text, text[1], &inner)) {
            line.launcher = inner; /* as in: srun -N 1 mpirun ... */
            in_program = false;
        } else if (**text == '$' && !in_program && text[1] && !names_a_file(*text)) {
            settings_file_remark(file, word->line, REMARK_SKIPPED,
                                 "any options in %.80s are not known", *text);
            known = false;
        } else if (!line.launcher || !same(*text, line.launcher->subcommand)) {
            is_local |= starts_with(*text, "./");
            in_program |= known || is_local;
        }
    }
}

void launcher_options_read(struct launcher_options *options, const struct shell_word *word,
                           const struct shell_word *end)
{
    char **text = calloc((size_t)(end - word) + 1, sizeof *text);
    options->file->text.failed |= !text;
    if (!text)
        return;
    for (ptrdiff_t i = 0; i < end - word; i++)
        text[i] = (char *)word[i].text;
    read_words(options, word, text);
    free(text);
}
