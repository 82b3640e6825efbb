#include "settings/job-script.h"

#include <ctype.h>

#include "launch/options.h"
#include "settings/assignments.h"
#include "settings/launcher-options.h"
#include "settings/library-names.h"
#include "util/base.h"
#include "util/text.h"
#include "vars/source.h"

#define SHELL_NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum { DEEPEST = 64, MOST_LAUNCHES = 256 };

/* One assignment to, or removal of, a variable that is a setting. */
struct binding {
    const char *name, *value; /* NULL for a removal */
    size_t line, replaced_at;
    size_t block; /* the branch, loop or function that it is in; 0 for none */
    bool expands, exported, used;
};

struct script {
    struct settings_file *file;
    struct binding *rows;
    size_t count;
    /* The blocks that are open. A `condition` one is what follows && or ||. */
    struct {
        size_t id;
        bool condition, subshell;
    } open[DEEPEST];
    size_t depth, blocks;
    bool exports_all;
    size_t launches, first_launch;
    uint64_t last_settings, last_exports;
};

static void open_block(struct script *script, bool condition, bool subshell)
{
    script->file->given_up |= script->depth == DEEPEST;
    if (script->depth < DEEPEST)
        script->open[script->depth++] =
            (__typeof__(*script->open)){++script->blocks, condition, subshell};
}

static void close_conditions(struct script *script)
{
    while (script->depth && script->open[script->depth - 1].condition)
        script->depth--;
}

static void close_block(struct script *script)
{
    close_conditions(script);
    script->depth -= script->depth > 0;
}

/* Whether whatever runs here has surely been through that block. */
static bool is_open(const struct script *script, size_t block)
{
    for (size_t i = 0; i < script->depth; i++) {
        if (script->open[i].id == block)
            return true;
    }
    return !block;
}

static struct binding *current(const struct script *script, const char *name)
{
    FOR_EACH (binding, *script) {
        if (!binding->replaced_at && same(binding->name, name))
            return binding;
    }
    return NULL;
}

static void bind(struct script *script, const char *name, const char *value,
                 const struct shell_word *word, bool exported)
{
    struct settings_file *file = script->file;
    bool holds_options = value && launch_options_within(value);
    if (!assignments_name_is_mpi(name) && (holds_options || !settings_name_counts(name))) {
        if (holds_options)
            settings_file_remark(file, word->line, REMARK_UNKNOWN,
                                 "%.100s holds launcher options; put them on the launcher's line",
                                 name);
        else if (value && exported)
            settings_file_add_other(file, name);
        return;
    }
    struct binding *old = current(script, name);
    if (old)
        old->replaced_at = word->line;
    struct binding binding = {
        .name = report_text(&file->text, name),
        .value = report_text(&file->text, value),
        .line = word->line,
        .block = script->depth ? script->open[script->depth - 1].id : 0,
        .expands = word->expands,
        .exported = value && (exported || script->exports_all || (old && old->exported)),
    };
    /* One in a branch is an alternative to the old one, and so no slip. */
    if (old && (old->block != binding.block || !value))
        old->used = true;
    file->given_up |= script->count == MOST_SETTINGS || file->text.failed;
    if (!file->given_up && (value || old))
        script->rows[script->count++] = binding;
}

/* Copies the name of NAME=VALUE and gives the value, or NULL if the word is no assignment. */
static const char *split(const char *word, char name[ENV_NAME_ROOM])
{
    size_t length = strspn(word, SHELL_NAME_LETTERS);
    *name = '\0';
    strncat(name, word, LESSER(length, ENV_NAME_ROOM - 1));
    length += starts_with(word + length, "+=");
    return *name && !isdigit((unsigned char)*word) && word[length] == '=' ? word + length + 1
                                                                          : NULL;
}

static void assign(struct script *script, struct shell_word word, bool exported)
{
    char name[ENV_NAME_ROOM];
    const char *value = split(word.text, name);
    struct binding *old = value ? NULL : current(script, name);
    if (value) {
        word.expands |= value[-2] == '+';
        bind(script, name, value, &word, exported);
    } else if (old && old->value && exported && !old->exported) {
        old->exported = true;
        old->block = script->depth ? script->open[script->depth - 1].id : old->block;
    }
}

static void add_binding(struct script *script, struct binding *binding, size_t launch,
                        const char *idle)
{
    struct file_setting setting = {binding->line,
                                   binding->name,
                                   binding->value,
                                   WRITTEN_AS_ENVIRONMENT,
                                   .launch = launch,
                                   .idle = idle,
                                   .shadowed_by = binding->replaced_at};
    binding->used = true;
    setting.expands = binding->expands;
    bool counts = !idle && !binding->replaced_at;
    setting.conditional = counts && !is_open(script, binding->block);
    if (setting.conditional)
        settings_file_remark(script->file, binding->line,
                             assignments_name_is_mpi(binding->name) ? REMARK_UNKNOWN
                                                                    : REMARK_SKIPPED,
                             "whether %s is %s depends on a branch, a loop or a function",
                             binding->name, binding->value ? "set" : "unset");
    if (!counts)
        settings_file_add(script->file, setting);
    else if (binding->value)
        launcher_options_add(script->file, setting, binding->expands);
}

/* `only` is NULL, or lists the variables that the launcher passes on. */
static void add_environment(struct script *script, size_t launch, const char *only)
{
    FOR_EACH (binding, *script) {
        if (binding->replaced_at || (binding->value && !binding->exported))
            continue;
        bool passed = !only || text_in_list(only, binding->name);
        if (passed || binding->value)
            add_binding(script, binding, launch,
                        passed ? NULL : "is not in the launcher's --export");
    }
}

/* Jobs that start with the same settings count as one. */
static void compare_launch(struct script *script, size_t first, size_t line)
{
    struct settings_file *file = script->file;
    uint64_t sum = 0, exports = 0;
    for (size_t i = first; i < file->settings.count; i++) {
        const struct file_setting *row = &file->settings.rows[i];
        *(assignments_name_is_exported(row->name) ? &exports : &sum) +=
            hash_text(hash_text(0, row->name), text_or(row->value, ""));
    }
    if (!script->launches++) {
        script->first_launch = line;
    } else if (sum != script->last_settings) {
        settings_file_remark(file, line, REMARK_VARIES,
                             "this starts a job with other settings than line %zu does; keep one "
                             "of them in the file",
                             script->first_launch);
    } else if (exports == script->last_exports) {
        file->settings.count = first;
    } else if (!file->exports_vary) {
        file->exports_vary = true;
        settings_file_remark(file, line, REMARK_SKIPPED,
                             "this job and that of line %zu differ in settings that are not MPI's, "
                             "so mpit-run leaves all of those out",
                             script->first_launch);
    }
    script->last_settings = sum;
    script->last_exports = exports;
    file->given_up |= script->launches == MOST_LAUNCHES;
}

/* Assignments between `word` and the launcher are for this job only. */
static void launch(struct script *script, const struct shell_word *word,
                   const struct shell_word *launcher, const struct shell_word *end)
{
    struct launcher_options options = {
        .file = script->file, .command = launcher->text, .launch = launcher->line};
    size_t first = script->file->settings.count;
    launcher_options_read(&options, launcher + 1, end);
    add_environment(script, launcher->line, options.exported);
    for (; word < launcher; word++) {
        char name[ENV_NAME_ROOM];
        const char *value = split(word->text, name);
        if (value)
            launcher_options_add(script->file,
                                 (struct file_setting){word->line, name, value,
                                                       WRITTEN_AS_ENVIRONMENT,
                                                       .launch = launcher->line},
                                 word->expands);
    }
    compare_launch(script, first, launcher->line);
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
    while (command + 1 < end && (same(command->text, "env") || split(command->text, name)))
        command++;
    for (const struct shell_word *word = start; word < end; word++) {
        given |= word < command ? split(word->text, name) && assignments_name_is_mpi(name)
                                : text_in_list("--mca,-mca,-genv", word->text);
        if (launcher == end && word > command && launch_options_within(word->text))
            settings_file_remark(script->file, word->line, REMARK_UNKNOWN,
                                 "the launcher options within '%.60s' are not read", word->text);
    }
    if (launcher < end || given)
        launch(script, start, launcher < end ? launcher : command, end);
}

/* Slurm's own --export comes before everything that the script does. */
static void read_directive(struct script *script, const struct shell_word *word,
                           const struct shell_word *end)
{
    struct settings_file *file = script->file;
    size_t first = file->settings.count;
    launcher_options_read(&(struct launcher_options){.file = file}, word, end);
    for (size_t i = first; i < file->settings.count; i++)
        bind(script, file->settings.rows[i].name, file->settings.rows[i].value,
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
            bind(script, word->text, NULL, word, false);
    } else if (text_in_list("export,declare,typeset,local,readonly", command)) {
        while (++word < end) {
            if (word + 1 < end && *word[1].text == '=')
                settings_file_remark(
                    script->file, word->line, REMARK_WRONG,
                    "a shell allows no blank between %.100s and its =", word->text);
            assign(script, *word, exports);
        }
    } else if (same(command, "setenv") && *first) {
        if (strchr(first, '='))
            settings_file_remark(script->file, word->line, REMARK_WRONG,
                                 "setenv takes a name and a value, with no = between them");
        else
            bind(script, first, word + 2 < end ? word[2].text : "", LESSER(word + 2, end - 1),
                 true);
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
            close_block(script);
        else if (text_in_list("for,foreach,select", word->text))
            break;
        else if (!text_in_list("then,do,{,case,switch,if,while,until,!", word->text))
            return word;
        if (text_in_list("then,do,{,case,switch,else", word->text))
            open_block(script, false, false);
        /* csh's "else if (...) then" opens its block at the "then". */
        if (same(word->text, "else") && word + 2 == end && same(word[1].text, "if"))
            close_block(script);
    }
    if (word < end && same(word->text, "foreach"))
        open_block(script, false, false);
    return end;
}

static void run(struct script *script, const struct shell_word *word, const struct shell_word *end)
{
    char name[ENV_NAME_ROOM];
    if (end - word > 2 && same(word->text, "function"))
        word += 2;
    const struct shell_word *start = take_keywords(script, word, end), *command = start;
    while (command < end && split(command->text, name))
        command++;
    if (command == end) {
        for (word = start; word < end; word++)
            assign(script, *word, false);
    } else if (!run_builtin(script, command, end)) {
        run_other(script, start, command, end);
    }
}

static void follow_end(struct script *script, const struct shell *shell)
{
    if (shell->end == SHELL_CONDITION || shell->end == SHELL_OPEN)
        open_block(script, shell->end == SHELL_CONDITION, shell->end == SHELL_OPEN);
    else if (shell->end != SHELL_PIPE && (shell->count || shell->end != SHELL_END))
        close_conditions(script);
    bool in_subshell = script->depth && script->open[script->depth - 1].subshell;
    if (shell->end == SHELL_CLOSE && in_subshell)
        close_block(script);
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
    struct shell shell = {.at = text, .line = 1, .failed = !script.rows};
    while (script.rows && !file->given_up && shell_next(&shell)) {
        const char *document = shell.document.text;
        /* csh's "if (...) COMMAND" has no keyword after its test. */
        bool guarded = shell.count == 1 && same(shell.rows->text, "if") && shell.end == SHELL_OPEN;
        if (shell.count)
            run(&script, shell.rows, shell.rows + shell.count);
        if (guarded)
            open_block(&script, true, false);
        follow_end(&script, &shell);
        if (document && has_settings(document))
            settings_file_remark(file, shell.document.line, REMARK_SKIPPED,
                                 "the settings in this here-document are not read");
    }
    if (!script.launches)
        add_environment(&script, 0, NULL);
    FOR_EACH (binding, script) {
        /* Scripts have variables of their own with names such as MPI_RANKS. */
        if (binding->value && !binding->used &&
            (assignments_name_is_mpi(binding->name) || source_of_name(binding->name)))
            add_binding(&script, binding, 0,
                        binding->replaced_at ? NULL
                        : binding->exported  ? "is set after the last job has started"
                                             : "is not exported when the job starts");
    }
    free(script.rows);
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
