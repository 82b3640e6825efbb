#include "launch/forward.h"

#include <errno.h>
#include <unistd.h>

#include "launch/line.h"
#include "launch/script.h"
#include "util/command.h"
#include "util/paths.h"

#define FORWARD "MPIT_FORWARD"

/* Copies a command up to `end`. Its arguments are its own, but not those of env and the like. */
static void add_command(struct edit *edit, char **word, char **end)
{
    for (char **program = launch_skip_wrappers(word); *word && word != end; word++)
        edit_add_word(edit, word < program ? edit_pair_with_shim(edit, *word) : *word);
}

static void add_option(struct edit *edit, const struct launch_option *option)
{
    const char *value = option->value;
    if (value && (option->role == OPTION_ENV || option->role == OPTION_ENV_PAIR))
        value = !option->key                 ? edit_pair_with_shim(edit, value)
                : same(option->key, PRELOAD) ? edit_with_shim(edit, value)
                                             : value;
    edit_add_option(edit, option, value);
}

static void add_program(struct edit *edit, char **options)
{
    const struct launcher *launcher = launcher_base(edit->line.launcher);
    char **program = options;
    if (launcher->before_options)
        launcher->before_options(edit, options);
    FOR_EACH_OPTION (option, &edit->line, options) {
        if (!launcher->change_option || !launcher->change_option(edit, &option))
            add_option(edit, &option);
        program = option.end;
    }
    if (launcher->after_options)
        launcher->after_options(edit, options);
    FOR_EACH (name, edit->names) {
        if (launcher->set_option && edit_user_keeps_back(edit, *name) &&
            !edit_user_gives(edit, options, *name)) {
            edit_add_word(edit, launcher->set_option);
            edit_add_word(edit,
                          report_printf(&edit->text, "%s=%s", *name, edit_value(edit, *name)));
        }
    }
    if (same(*program, "--"))
        edit_add_word(edit, *program++);
    add_command(edit, program, launch_next_program(&edit->line, program));
}

void launcher_forward(const char *name)
{
    struct buffer list = {0};
    buffer_printf(&list, "%s", text_or(getenv(FORWARD), ""));
    if (!text_in_list(buffer_text(&list), name))
        buffer_item(&list, ",", name);
    setenv(FORWARD, buffer_text(&list), 1);
    buffer_free(&list);
}

static void list_names_to_forward(struct edit *edit)
{
    struct buffer names = {0};
    for (char **entry = environ; *entry; entry++) {
        const char *name = report_printf(&edit->text, "%.*s", (int)strcspn(*entry, "="), *entry);
        if (starts_with(name, "MPIT_") ? !same(name, FORWARD)
                                       : same(name, PRELOAD) || text_in_list(getenv(FORWARD), name))
            buffer_add(&names, &name, sizeof name);
    }
    edit->names.rows = (const char **)names.data;
    edit->names.count = names.size / sizeof *edit->names.rows;
    edit->text.failed |= names.failed;
}

static void build(struct edit *edit, char **command)
{
    const struct launch_line *line = &edit->line;
    char **options = line->launcher ? line->options : NULL;
    list_names_to_forward(edit);
    for (const struct launcher *const *each = launchers; *each; each++) {
        if ((*each)->prepare)
            (*each)->prepare(edit, *each == launcher_base(line->launcher));
    }
    add_command(edit, command, options);
    for (; options; options = launch_next_program(line, options))
        add_program(edit, options);
    edit_add_word(edit, NULL);
}

/* For the log, as the user gave it and before our additions. */
static void note_command(char **command)
{
    enum { LONGEST = 100000 }; /* Linux allows 128 KiB for one entry of the environment */
    struct buffer quoted = {0};
    for (; *command; command++)
        buffer_shell_word(&quoted, *command);
    if (quoted.size < LONGEST)
        setenv("MPIT_LAUNCHER", buffer_text(&quoted), 1);
    buffer_free(&quoted);
}

/* A launcher's name after a command that is not known may be that command's own argument. */
static void note_launcher_left_alone(char **command)
{
    char **program = launch_skip_wrappers(command);
    for (char **word = program; *word && word[1]; word++) {
        if (**word == '-' || !launcher_at(word[1]))
            continue;
        command_fail("the options of %s are left alone, because it is an argument of %s; if ranks "
                     "lack the shim, put mpit-run directly before %s",
                     word[1], *program, word[1]);
        return;
    }
}

/* Returns only if it cannot, with the status that a shell gives. */
static int execute(char **command, setting_reader *read_setting, struct mpit_error *err)
{
    char shim[PATH_MAX], home[PATH_MAX];
    const char *program = text_or(*command, "");
    if (path_in_tree(shim, "lib/libmpit-shim.so", err) < 0)
        return 126;
    if (strpbrk(shim, " :")) {
        error_set(err, "LD_PRELOAD cannot hold %s, because of a space or colon; move mpit", shim);
        return 126;
    }
    struct edit edit = {.line = launch_line_of(command),
                        .shim = shim,
                        .read_setting = read_setting,
                        .had_preload = getenv(PRELOAD) != NULL,
                        .had_home = getenv("MPIT_HOME") != NULL};
    setenv(PRELOAD, edit_with_shim(&edit, getenv(PRELOAD)), 1);
    /* It is made absolute, since ranks may start elsewhere. */
    if (path_in_home_as_given(home, NULL) == 0)
        setenv("MPIT_HOME", home, 1);
    note_command(command);
    script_note_given(!edit.line.options);
    if (!edit.line.options)
        note_launcher_left_alone(command);
    build(&edit, command);

    errno = ENOMEM;
    if (!edit.words.failed && !edit.text.failed)
        execvp(program, (char **)edit.words.data);
    int status = errno == ENOENT ? 127 : 126;
    error_set(err, "cannot run %s: %s", program, strerror(errno));
    buffer_free(&edit.words);
    free(edit.names.rows);
    report_free(&edit.text);
    return status;
}

int launcher_become(char **command, setting_reader *read_setting)
{
    struct mpit_error err;
    int status = execute(command, read_setting, &err);
    command_fail("%s", err.text);
    return status;
}
