#include "settings/job-script.h"

#include <ctype.h>
#include <fnmatch.h>

#include "launch/options.h"
#include "settings/assignments.h"
#include "settings/constants.h"
#include "settings/launcher-options.h"
#include "settings/library-names.h"
#include "util/base.h"
#include "util/text.h"
#include "vars/source.h"

#define SHELL_NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum { DEEPEST = 64, REMEMBERED_LAUNCHES = 1024 };

/* One assignment to, or removal of, a variable that is a setting. */
struct binding {
    const char *name, *value; /* NULL for a removal */
    uint64_t hash;
    size_t line, replaced_at;
    size_t block; /* the branch, loop or function that it is in; 0 for none */
    bool expands, exported, used, is_alternative;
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
    bool may_launch_later; /* a command that is not known came after the last export */
    struct constants constants;
    size_t launches;
    uint64_t seen[REMEMBERED_LAUNCHES]; /* hashes of their settings, as a direct-mapped cache */
};

static void open_block(struct script *script, bool condition, bool subshell)
{
    settings_file_limit(script->file, script->depth == DEEPEST, "blocks more than 64 deep");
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

static size_t innermost(const struct script *script)
{
    return script->depth ? script->open[script->depth - 1].id : 0;
}

static const char *look_up(void *context, const char *name)
{
    struct script *script = context;
    struct constant *constant = constants_find(&script->constants, name);
    if (!constant || !constant->value || !is_open(script, constant->block) ||
        (constant->expands && !launch_options_within(constant->value)))
        return NULL;
    constant->is_used = true;
    return constant->value;
}

/* Options in a variable that no launch was seen to use are checked, and not taken. */
static void add_unused_options(struct script *script, const struct constant *constant)
{
    struct settings_file *file = script->file;
    size_t first = file->settings.count;
    struct buffer line = {0};
    if (!constant || !constant->value || constant->is_used)
        return;
    for (const char *at = constant->value; *at; at++)
        buffer_add(&line, strchr(SHELL_BETWEEN_WORDS "\n", *at) ? " " : at, 1);
    struct shell shell = {.at = buffer_text(&line), .line = constant->line};
    if (launch_options_within(shell.at) && shell_next(&shell) && shell.count)
        launcher_options_read(&(struct launcher_options){.file = file}, shell.rows,
                              shell.rows + shell.count);
    for (size_t i = first; i < file->settings.count; i++) {
        file->settings.rows[i].conditional = true;
        file->settings.rows[i].branch = constant->block;
    }
    shell_free(&shell);
    buffer_free(&line);
}

static void remember(struct script *script, const char *name, const char *value,
                     const struct shell_word *word)
{
    struct constant *old = constants_find(&script->constants, name);
    add_unused_options(script, old);
    constants_put(&script->constants, (struct constant){name, value, word->line, innermost(script),
                                                        word->expands, false});
}

static struct binding *current(const struct script *script, const char *name)
{
    uint64_t hash = hash_text(0, name);
    FOR_EACH (binding, *script) {
        if (binding->hash == hash && !binding->replaced_at && same(binding->name, name))
            return binding;
    }
    return NULL;
}

static void bind(struct script *script, const char *name, const char *value,
                 const struct shell_word *word, bool exported)
{
    struct settings_file *file = script->file;
    bool holds_options = value && launch_options_within(value);
    remember(script, name, value, word);
    if (!assignments_name_is_mpi(name) && (holds_options || !settings_name_counts(name))) {
        if (value && exported && !holds_options)
            settings_file_add_other(file, name);
        return;
    }
    struct binding *old = current(script, name);
    script->may_launch_later = false;
    if (old)
        old->replaced_at = word->line;
    struct binding binding = {
        .name = report_text(&file->text, name),
        .value = report_text(&file->text, value),
        .hash = hash_text(0, name),
        .line = word->line,
        .block = innermost(script),
        .expands = word->expands,
        .exported = value && (exported || script->exports_all || (old && old->exported)),
    };
    /* One in a branch is an alternative to the old one, and so no slip. */
    if (old && (old->block != binding.block || !value))
        old->is_alternative = true;
    file->given_up |= file->text.failed;
    settings_file_limit(file, script->count == MOST_SETTINGS, "more than 4096 settings");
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
    if (value && value[-2] == '+') {
        const char *before = look_up(script, name);
        word.expands |= !before;
        bind(script, name,
             text_or(report_printf(
                         &script->file->text, "%.8192s%s%s", text_or(before, ""),
                         before && strstr(value, SHELL_BETWEEN_WORDS) ? SHELL_BETWEEN_WORDS : "",
                         value),
                     ""),
             &word, exported);
    } else if (value) {
        bind(script, name, value, &word, exported);
    } else if (old && old->value && exported && !old->exported) {
        old->exported = true;
        old->block = script->depth ? script->open[script->depth - 1].id : old->block;
    }
}

static void add_binding(struct script *script, struct binding *binding, size_t launch,
                        const char *idle)
{
    bool is_replaced = binding->replaced_at && !binding->is_alternative;
    struct file_setting setting = {
        binding->line,
        binding->name,
        binding->value,
        WRITTEN_AS_ENVIRONMENT,
        .launch = launch,
        .branch = binding->block,
        .expands = binding->expands,
        .conditional =
            !idle && !is_replaced && (binding->is_alternative || !is_open(script, binding->block)),
        .idle = idle,
        .shadowed_by = is_replaced ? binding->replaced_at : 0};
    binding->used = true;
    if (binding->value)
        settings_file_add(script->file, setting);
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

/* Jobs that have their settings from the same lines count as one. */
static void finish_launch(struct script *script, size_t first)
{
    struct settings_file *file = script->file;
    uint64_t sum = 1;
    for (size_t i = first; i < file->settings.count; i++) {
        struct file_setting *row = &file->settings.rows[i];
        row->branch = row->branch ? row->branch : innermost(script);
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
    while (command + 1 < end && (same(command->text, "env") || split(command->text, name)))
        command++;
    for (const struct shell_word *word = start; word < end; word++) {
        given |= word < command ? split(word->text, name) && assignments_name_is_mpi(name)
                                : text_in_list("--mca,-mca,-genv", word->text);
        if (launcher == end && word > command && launch_options_within(word->text))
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
    } else if (text_in_list("read,getopts", command)) {
        while (++word < end)
            remember(script, word->text, NULL, word);
    } else if (same(command, "set") && word + 3 < end && same(word[2].text, "=")) { /* csh */
        remember(script, first, word[3].text, word + 3);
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
    if (word + 1 < end)
        remember(script, word[1].text, NULL, word);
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
    struct shell shell = {text, 1, look_up, &script, .failed = !script.rows};
    while (script.rows && !file->given_up && shell_next(&shell)) {
        const char *document = shell.document.text;
        /* csh's "if (...) COMMAND" has no keyword after its test. */
        bool guarded = shell.count == 1 && same(shell.rows->text, "if") && shell.end == SHELL_OPEN;
        if (shell.count) {
            read_echo(&script, &shell);
            run(&script, shell.rows, shell.rows + shell.count);
        }
        if (guarded)
            open_block(&script, true, false);
        follow_end(&script, &shell);
        if (document && has_settings(document))
            settings_file_remark(file, shell.document.line, REMARK_SKIPPED,
                                 "the settings in this here-document are not read");
    }
    if (!script.launches || file->form > FORM_OPTIONS) /* a module or an image is for later jobs */
        add_environment(&script, script.launches ? shell.line + 1 : 0, NULL);
    for (size_t i = 0; script.constants.table && i < CONSTANTS_ROOM; i++)
        add_unused_options(&script, &script.constants.table[i]);
    FOR_EACH (binding, script) {
        /* Scripts have variables of their own with names such as MPI_RANKS. */
        const struct constant *constant = constants_find(&script.constants, binding->name);
        bool is_copied = !binding->exported && constant && constant->is_used;
        if (binding->value && !binding->used && !is_copied &&
            (assignments_name_is_mpi(binding->name) || source_of_name(binding->name) ||
             binding->exported))
            add_binding(&script, binding, 0,
                        binding->replaced_at                           ? NULL
                        : binding->exported && script.may_launch_later ? NULL
                        : binding->exported ? "is set after the last job has started"
                                            : "is not exported when the job starts");
    }
    free(script.rows);
    constants_free(&script.constants);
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
