#include "settings/job-script.h"

#include <fnmatch.h>

#include "launch/options.h"
#include "settings/assignments.h"
#include "settings/launcher-options.h"
#include "settings/library-names.h"
#include "settings/script-variables.h"
#include "util/base.h"
#include "util/text.h"

/* Jobs that have their settings from the same lines count as one. */
static void finish_launch(struct script *script, size_t first)
{
    struct settings_file *file = script->file;
    uint64_t sum = 1;
    for (size_t i = first; i < file->settings.count; i++) {
        struct file_setting *row = &file->settings.rows[i];
        row->branch = row->branch ? row->branch : script_innermost(script);
        sum += hash_text(hash_text(row->line, row->name), text_or(row->value, ""));
    }
    uint64_t *seen = &script->seen[sum % REMEMBERED_LAUNCHES];
    file->settings.count = *seen == sum ? first : file->settings.count;
    *seen = sum;
    script->launches++;
}

/* Assignments between `word` and the launcher are for this job only. */
static void launch(struct script *script, const struct shell_word *word,
                   const struct shell_word *launcher, const struct shell_word *end)
{
    struct launcher_options options = {
        .file = script->file, .command = launcher->text, .launch = launcher->line};
    size_t first = script->file->settings.count;
    launcher_options_read(&options, launcher + 1, end);
    script_add_environment(script, launcher->line, options.exported);
    for (; word < launcher; word++) {
        char name[ENV_NAME_ROOM];
        const char *value = shell_assignment(word->text, name);
        if (value)
            launcher_options_add(script->file,
                                 (struct file_setting){word->line, name, value,
                                                       WRITTEN_AS_ENVIRONMENT,
                                                       .launch = launcher->line},
                                 word->expands);
    }
    finish_launch(script, first);
}

/* A command that is given MPI's settings starts a job, whatever it is called. */
static void run_other(struct script *script, const struct shell_word *start,
                      const struct shell_word *command, const struct shell_word *end)
{
    char name[ENV_NAME_ROOM];
    const struct shell_word *launcher = command;
    bool given = false;
    const struct launcher *which;
    while (launcher < end &&
           !launcher_by_name(launcher->text, launcher + 1 < end ? launcher[1].text : NULL, &which))
        launcher++;
    while (command + 1 < end &&
           (same(command->text, "env") || shell_assignment(command->text, name)))
        command++;
    for (const struct shell_word *word = start; word < end; word++) {
        given |= word < command
                     ? shell_assignment(word->text, name) && assignments_name_is_mpi(name)
                     : text_in_list("--mca,-mca,-genv", word->text);
        bool is_quoted = word > launcher && *word->text == '-' && strchr(word->text, ' ');
        if ((launcher == end || is_quoted) && word > command && launch_options_within(word->text))
            settings_file_remark(script->file, word->line, REMARK_SKIPPED,
                                 "the launcher options within '%.60s' are not read", word->text);
    }
    if (launcher < end || given)
        launch(script, start, launcher < end ? launcher : command, end);
    else
        script->may_launch_later = true;
}

/* Slurm's own --export comes before everything that the script does. */
static void read_directive(struct script *script, const struct shell_word *word,
                           const struct shell_word *end)
{
    struct settings_file *file = script->file;
    size_t first = file->settings.count;
    launcher_options_read(&(struct launcher_options){.file = file}, word, end);
    for (size_t i = first; i < file->settings.count; i++)
        script_bind(script, file->settings.rows[i].name, file->settings.rows[i].value,
                    &(struct shell_word){.line = file->settings.rows[i].line}, true);
    file->settings.count = first;
}

static bool run_builtin(struct script *script, const struct shell_word *word,
                        const struct shell_word *end)
{
    const char *command = word->text, *first = word + 1 < end ? word[1].text : "";
    bool exports = same(command, "export") || (*first == '-' && strchr(first, 'x'));
    if (text_in_list("unset,unsetenv", command) || (same(command, "export") && same(first, "-n"))) {
        while (++word < end)
            script_bind(script, word->text, NULL, word, false);
    } else if (text_in_list("export,declare,typeset,local,readonly", command)) {
        while (++word < end) {
            if (word + 1 < end && *word[1].text == '=')
                settings_file_remark(
                    script->file, word->line, REMARK_WRONG,
                    "a shell allows no blank between %.100s and its =", word->text);
            script_assign(script, *word, exports);
        }
    } else if (same(command, "setenv") && *first) {
        if (strchr(first, '='))
            settings_file_remark(script->file, word->line, REMARK_WRONG,
                                 "setenv takes a name and a value, with no = between them");
        else
            script_bind(script, first, word + 2 < end ? word[2].text : "",
                        LESSER(word + 2, end - 1), true);
    } else if (text_in_list("read,getopts", command)) {
        while (++word < end)
            script_remember(script, word->text, NULL, word);
    } else if (same(command, "set") && word + 3 < end && same(word[2].text, "=")) { /* csh */
        script_remember(script, first, word[3].text, word + 3);
    } else if (same(command, "set")) {
        if (*first && strchr("-+", *first) && strchr(first, 'a'))
            script->exports_all = *first == '-';
    } else if (text_in_list("source,.,module,ml,eval", command)) {
        if (!text_in_list("list,purge,avail", first))
            settings_file_remark(script->file, word->line, REMARK_SKIPPED,
                                 "what '%s %.80s%s' sets is not known", command, first,
                                 word + 2 < end ? " ..." : "");
    } else if (same(command, "#SBATCH")) {
        read_directive(script, word + 1, end);
    } else if (*first == '=' && assignments_name_is_mpi(command)) {
        settings_file_remark(script->file, word->line, REMARK_WRONG,
                             "a shell allows no blank between %.100s and its =", command);
    } else {
        return text_in_list("echo,printf,which,type,test,[,[[,ls,ldd,grep,cat", command) ||
               text_in_list(library_info_commands, command);
    }
    return true;
}

/* Gives the first word that is not one of the shell's own. */
static const struct shell_word *take_keywords(struct script *script, const struct shell_word *word,
                                              const struct shell_word *end)
{
    for (; word < end; word++) {
        if (text_in_list("fi,done,esac,},endif,end,endsw,else,elif", word->text))
            script_close_block(script);
        else if (text_in_list("for,foreach,select", word->text))
            break;
        else if (!text_in_list("then,do,{,case,switch,if,while,until,!", word->text))
            return word;
        if (text_in_list("then,do,{,case,switch,else", word->text))
            script_open_block(script, same(word->text, "do")  ? BLOCK_LOOP
                                      : same(word->text, "{") ? BLOCK_BRACES
                                                              : BLOCK_BRANCH);
        /* csh's "else if (...) then" opens its block at the "then". */
        if (same(word->text, "else") && word + 2 == end && same(word[1].text, "if"))
            script_close_block(script);
    }
    if (word + 1 < end)
        script_remember(script, word[1].text, NULL, word);
    if (word < end && same(word->text, "foreach"))
        script_open_block(script, BLOCK_LOOP);
    return end;
}

static void run(struct script *script, const struct shell_word *word, const struct shell_word *end)
{
    char name[ENV_NAME_ROOM];
    if (end - word > 2 && same(word->text, "function"))
        word += 2;
    const struct shell_word *start = take_keywords(script, word, end), *command = start;
    while (command < end && shell_assignment(command->text, name))
        command++;
    if (command == end) {
        for (word = start; word < end; word++)
            script_assign(script, *word, false);
    } else if (fnmatch("+([[:alnum:]_])\\[*\\]?(+)=*", command->text, FNM_EXTMATCH) == 0) {
        text_part_or_empty(name, sizeof name, command->text, strcspn(command->text, "["));
        script_remember(script, name, NULL, command); /* one element of an array */
    } else if (!run_builtin(script, command, end)) {
        run_other(script, start, command, end);
    }
}

/* echo "NAME = VALUE" >>mca-params.conf */
static void read_echo(struct script *script, const struct shell *shell)
{
    const struct shell_word *word = shell->rows;
    struct buffer line = {0};
    char name[ENV_NAME_ROOM];
    if (!shell->output || !same(word->text, "echo") ||
        fnmatch(library_forms->file_pattern, basename(shell->output), 0) != 0)
        return;
    bool expands = false;
    while (++word < shell->rows + shell->count) {
        buffer_item(&line, " ", line.size || *word->text != '-' ? word->text : "");
        expands |= word->expands;
    }
    const char *text = buffer_text(&line), *equals = strchr(text, '=');
    text_part_or_empty(name, sizeof name, text, strcspn(text, " ="));
    if (equals && *text != '#' && !strstr(text, "\\n"))
        launcher_options_add(script->file,
                             (struct file_setting){shell->rows->line, name,
                                                   equals + 1 + strspn(equals + 1, " "),
                                                   WRITTEN_AS_MCA_OPTION, .conditional = true},
                             expands);
    else if (*text != '#')
        settings_file_remark(script->file, shell->rows->line, REMARK_SKIPPED,
                             "what this writes to %.100s is not read", shell->output);
    buffer_free(&line);
}

static void follow_end(struct script *script, const struct shell *shell)
{
    if (shell->end == SHELL_CONDITION || shell->end == SHELL_OPEN)
        script_open_block(script, shell->end == SHELL_OPEN ? BLOCK_SUBSHELL : BLOCK_CONDITION);
    else if (shell->end != SHELL_PIPE && (shell->count || shell->end != SHELL_END))
        script_close_conditions(script);
    bool in_subshell = script->depth && script->open[script->depth - 1].kind == BLOCK_SUBSHELL;
    if (shell->end == SHELL_CLOSE && in_subshell)
        script_close_block(script);
    else if (shell->end == SHELL_CASE_END && script->depth)
        script->open[script->depth - 1].id = ++script->blocks;
}

static void finish(struct settings_file *file, struct shell *shell)
{
    if (shell->unclosed)
        settings_file_remark(file, shell->unclosed, REMARK_WRONG,
                             "a quote or bracket that opens here is never closed");
    file->text.failed |= shell->failed;
    shell_free(shell);
}

static bool has_settings(const char *text)
{
    for (const struct library_prefix *prefix = library_prefixes; prefix->text; prefix++) {
        if (prefix->only_for_settings && strstr(text, prefix->text))
            return true;
    }
    return launch_options_within(text);
}

void job_script_read(struct settings_file *file, const char *text)
{
    struct script script = {.file = file, .rows = calloc(MOST_SETTINGS, sizeof *script.rows)};
    struct shell shell = {text, 1, script_look_up, &script, .failed = !script.rows};
    while (script.rows && !file->given_up && shell_next(&shell)) {
        const char *document = shell.document.text;
        /* csh's "if (...) COMMAND" has no keyword after its test. */
        bool guarded = shell.count == 1 && same(shell.rows->text, "if") && shell.end == SHELL_OPEN;
        if (shell.count) {
            read_echo(&script, &shell);
            run(&script, shell.rows, shell.rows + shell.count);
        }
        if (guarded)
            script_open_block(&script, BLOCK_CONDITION);
        follow_end(&script, &shell);
        if (document && has_settings(document))
            settings_file_remark(file, shell.document.line, REMARK_SKIPPED,
                                 "the settings in this here-document are not read");
    }
    if (!script.launches || file->form > FORM_OPTIONS) /* a module or an image is for later jobs */
        script_add_environment(&script, script.launches ? shell.line + 1 : 0, NULL);
    script_finish(&script);
    finish(file, &shell);
}

void job_script_read_options(struct settings_file *file, const char **at, size_t *line)
{
    struct shell shell = {.at = *at, .line = *line};
    if (shell_next(&shell) && shell.count)
        launcher_options_read(&(struct launcher_options){.file = file, .only_them = true},
                              shell.rows, shell.rows + shell.count);
    file->given_up |= shell.failed;
    *at = shell.at;
    *line = shell.line;
    finish(file, &shell);
}
