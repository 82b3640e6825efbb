#include "settings/script-variables.h"

#include <ctype.h>

#include "launch/options.h"
#include "settings/assignments.h"
#include "settings/launcher-options.h"
#include "util/base.h"
#include "util/text.h"
#include "vars/source.h"

#define SHELL_NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

void script_open_block(struct script *script, enum block_kind kind)
{
    settings_file_limit(script->file, script->depth == DEEPEST, "blocks more than 64 deep");
    if (script->depth < DEEPEST)
        script->open[script->depth++] = (__typeof__(*script->open)){++script->blocks, kind};
}

void script_close_conditions(struct script *script)
{
    while (script->depth && script->open[script->depth - 1].kind == BLOCK_CONDITION)
        script->depth--;
}

void script_close_block(struct script *script)
{
    script_close_conditions(script);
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

size_t script_innermost(const struct script *script)
{
    return script->depth ? script->open[script->depth - 1].id : 0;
}

/* A loop or function that began after the assignment may read the variable again, later. */
static void note_reading(const struct script *script, struct constant *constant)
{
    for (size_t i = 0; constant && !constant->is_read_again && i < script->depth; i++) {
        if (script->open[i].id <= constant->block || script->open[i].kind < BLOCK_LOOP)
            continue;
        constant->is_read_again = true;
        constant->loop = script->open[i].kind == BLOCK_LOOP ? script->open[i].id : 0;
        constant->first_row = script->file->settings.count;
    }
}

/* The settings that such a loop or function took from the old value are no longer certain. */
static void doubt_readings(struct script *script, const struct constant *old, const char *value)
{
    if (!old->is_read_again || !is_open(script, old->loop) || !*text_or(old->value, "") ||
        same(value, old->value) ||
        (value && starts_with(value, old->value) && launch_options_within(old->value)))
        return;
    for (size_t i = old->first_row; i < script->file->settings.count; i++) {
        struct file_setting *row = &script->file->settings.rows[i];
        row->conditional |= same(row->name, old->name) || strstr(old->value, row->name) ||
                            (old->is_used && strstr(text_or(row->value, ""), old->value));
    }
}

const char *script_look_up(void *context, const char *name, bool takes_array)
{
    struct script *script = context;
    struct constant *constant = constants_find(&script->constants, name);
    /* Shells differ in what an array's bare name gives. */
    if (!constant || (!takes_array && strstr(text_or(constant->value, ""), SHELL_BETWEEN_WORDS)))
        return NULL;
    note_reading(script, constant);
    if (constant->start && !is_open(script, constant->block) &&
        is_open(script, constant->start_block)) {
        constant->start_is_used = true;
        return constant->start;
    }
    if (!constant->value || !is_open(script, constant->block) ||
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
    size_t used = constant->start_is_used ? strlen(constant->start) : 0;
    for (const char *at = constant->value + used; *at; at++)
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

/* Options that a variable had before a branch added others hold after the branch too. */
static void keep_start(const struct script *script, const struct constant *old,
                       struct constant *fresh)
{
    bool is_outer = old->block != fresh->block && is_open(script, old->block);
    const char *start = is_outer ? old->value : old->start;
    if (!start || !fresh->value || !starts_with(fresh->value, start) ||
        !launch_options_within(start))
        return;
    const char *rest = fresh->value + strlen(start);
    if (strchr(" \t\n" SHELL_BETWEEN_WORDS, *rest) || rest[-1] == ' ') {
        fresh->start = start;
        fresh->start_block = is_outer ? old->block : old->start_block;
    }
}

void script_remember(struct script *script, const char *name, const char *value,
                     const struct shell_word *word)
{
    struct constant *old = constants_find(&script->constants, name);
    if (old)
        doubt_readings(script, old, value);
    add_unused_options(script, old);
    struct constant fresh = {name, value, word->line, script_innermost(script),
                             .expands = word->expands};
    if (old)
        keep_start(script, old, &fresh);
    constants_put(&script->constants, fresh);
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

void script_bind(struct script *script, const char *name, const char *value,
                 const struct shell_word *word, bool exported)
{
    struct settings_file *file = script->file;
    bool holds_options = value && launch_options_within(value);
    script_remember(script, name, value, word);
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
        .block = script_innermost(script),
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

const char *shell_assignment(const char *word, char name[ENV_NAME_ROOM])
{
    size_t length = strspn(word, SHELL_NAME_LETTERS);
    *name = '\0';
    strncat(name, word, LESSER(length, ENV_NAME_ROOM - 1));
    length += starts_with(word + length, "+=");
    return *name && !isdigit((unsigned char)*word) && word[length] == '=' ? word + length + 1
                                                                          : NULL;
}

void script_assign(struct script *script, struct shell_word word, bool exported)
{
    char name[ENV_NAME_ROOM];
    const char *value = shell_assignment(word.text, name);
    struct binding *old = value ? NULL : current(script, name);
    if (value && value[-2] == '+') {
        const char *before = script_look_up(script, name, true);
        word.expands |= !before;
        script_bind(
            script, name,
            text_or(report_printf(&script->file->text, "%.8192s%s%s", text_or(before, ""),
                                  before && strstr(value, SHELL_BETWEEN_WORDS) ? SHELL_BETWEEN_WORDS
                                                                               : "",
                                  value),
                    ""),
            &word, exported);
    } else if (value) {
        script_bind(script, name, value, &word, exported);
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

void script_add_environment(struct script *script, size_t launch, const char *only)
{
    FOR_EACH (binding, *script) {
        if (binding->replaced_at || (binding->value && !binding->exported))
            continue;
        if (script->depth)
            note_reading(script, constants_find(&script->constants, binding->name));
        bool passed = !only || text_in_list(only, binding->name);
        if (passed || binding->value)
            add_binding(script, binding, launch,
                        passed ? NULL : "is not in the launcher's --export");
    }
}

void script_finish(struct script *script)
{
    for (size_t i = 0; script->constants.table && i < CONSTANTS_ROOM; i++)
        add_unused_options(script, &script->constants.table[i]);
    FOR_EACH (binding, *script) {
        /* Scripts have variables of their own with names such as MPI_RANKS. */
        const struct constant *constant = constants_find(&script->constants, binding->name);
        bool is_copied = !binding->exported && constant && constant->is_used;
        if (binding->value && !binding->used && !is_copied &&
            (assignments_name_is_mpi(binding->name) || source_of_name(binding->name) ||
             binding->exported))
            add_binding(script, binding, 0,
                        binding->replaced_at                            ? NULL
                        : binding->exported && script->may_launch_later ? NULL
                        : binding->exported ? "is set after the last job has started"
                                            : "is not exported when the job starts");
    }
    free(script->rows);
    constants_free(&script->constants);
}
