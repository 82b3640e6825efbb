#include "settings/launcher-options.h"

#include "util/base.h"
#include "util/text.h"

bool launcher_options_within(const char *text)
{
    static const char *const signs[] = {"-mca ", "-gmca ", "-genv ", "-x OMPI_MCA_", "-env MPI"};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strstr(text, signs[i]))
            return true;
    }
    return false;
}

void launcher_options_add(struct settings_file *file, struct file_setting setting, bool expands)
{
    if (setting.written != WRITTEN_AS_MCA_OPTION && !settings_name_is_mpi(setting.name)) {
        settings_file_add_other(file, setting.name);
        return;
    }
    bool is_name = *setting.name && !setting.name[strspn(setting.name, SETTING_NAME_LETTERS)];
    setting.expands = expands;
    if (expands)
        settings_file_remark(file, setting.line, REMARK_UNKNOWN,
                             "%.100s=%.100s is known only when a shell runs it; write it out",
                             setting.name, setting.value);
    else if (!is_name)
        settings_file_remark(file, setting.line, REMARK_WRONG, "'%.100s' is not a name",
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

static bool has_second_program(const struct shell_word *word, const struct shell_word *end)
{
    while (word < end && strcmp(word->text, ":") != 0)
        word++;
    return word < end;
}

/* Gives how many words the option has, or 0 if it carries no setting. */
static size_t take_option(struct launcher_options *options, const struct shell_word *word,
                          size_t left)
{
    const char *name = word->text + strspn(word->text, "-");
    bool is_mca = text_in_list("mca,gmca,omca,gomca", name),
         is_env = text_in_list("genv,env", name);
    if (starts_with(name, "export=")) {
        add_exports(options, word, name + strlen("export="));
        return 1;
    }
    if (!is_mca && !is_env && !text_in_list("x,export,tune,am", name))
        return 0;
    size_t wanted = is_mca || (is_env && left > 1 && !strchr(word[1].text, '=')) ? 3 : 2;
    if (left < wanted || (is_mca && starts_with(word[2].text, "--"))) {
        settings_file_remark(options->file, word->line, REMARK_WRONG, "%.20s needs %s", word->text,
                             wanted == 3 ? "a name and a value" : "a word after it");
        return LESSER(left, 2);
    }
    if (wanted == 3)
        launcher_options_add(
            options->file,
            (struct file_setting){word[1].line, word[1].text, word[2].text,
                                  is_mca ? WRITTEN_AS_MCA_OPTION : WRITTEN_AS_ENV_OPTION,
                                  word->text, .launch = options->launch},
            word[1].expands || word[2].expands);
    else if (same(name, "export"))
        add_exports(options, word + 1, word[1].text);
    else if (is_env || same(name, "x"))
        add_pair(options, word + 1, word[1].text, strlen(word[1].text));
    else
        settings_file_remark(options->file, word->line, REMARK_SKIPPED,
                             "%.200s is not read; give that file too", word[1].text);
    return wanted;
}

void launcher_options_read(struct launcher_options *options, const struct shell_word *word,
                           const struct shell_word *end)
{
    struct settings_file *file = options->file;
    bool several = has_second_program(word, end), after_option = false, in_program = false;
    while (word < end && !file->given_up) {
        size_t before = file->settings.count, taken = 0;
        in_program &= strcmp(word->text, ":") != 0;
        if (*word->text == '-' && !in_program)
            taken = take_option(options, word, (size_t)(end - word));
        if (several && file->settings.count > before && text_in_list("-env,-x", word->text))
            settings_file_remark(file, word->line, REMARK_UNKNOWN,
                                 "%s is for only one of the job's programs", word->text);
        if (!taken && options->only_them) {
            settings_file_remark(file, word->line, REMARK_WRONG,
                                 "'%.80s' is neither --mca NAME VALUE nor -x NAME=VALUE",
                                 word->text);
            return;
        }
        if (!taken && !after_option && !in_program && *word->text == '$' && word + 1 < end)
            settings_file_remark(file, word->line, REMARK_SKIPPED,
                                 "any options in %.80s are not known", word->text);
        /* After a long option it is most likely a file that the option takes. */
        in_program |= starts_with(word->text, "./") && !after_option;
        after_option = !taken && *word->text == '-' && !strchr(word->text, '=');
        word += taken ? taken : 1;
    }
}
