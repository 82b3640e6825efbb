/* A job script's variables and open blocks, as job-script.c goes through its commands. */
#ifndef MPIT_SETTINGS_SCRIPT_VARIABLES_H
#define MPIT_SETTINGS_SCRIPT_VARIABLES_H

#include "settings/constants.h"
#include "settings/file.h"
#include "settings/shell-words.h"
#include "vars/plugin.h"

enum { DEEPEST = 64, REMEMBERED_LAUNCHES = 1024 };

/* One assignment to, or removal of, a variable that is a setting. */
struct binding {
    const char *name, *value; /* NULL for a removal */
    uint64_t hash;
    size_t line, replaced_at;
    size_t block; /* the branch, loop or function that it is in; 0 for none */
    bool expands, exported, used, is_alternative;
};

enum block_kind {
    BLOCK_BRANCH,
    BLOCK_CONDITION, /* what follows && or || */
    BLOCK_SUBSHELL,
    BLOCK_LOOP,
    BLOCK_BRACES, /* as a rule, a function's */
};

struct script {
    struct settings_file *file;
    struct binding *rows;
    size_t count;
    /* The blocks that are open. */
    struct {
        size_t id;
        enum block_kind kind;
    } open[DEEPEST];
    size_t depth, blocks;
    bool exports_all;
    bool may_launch_later; /* a command that is not known came after the last export */
    struct constants constants;
    size_t launches;
    uint64_t seen[REMEMBERED_LAUNCHES]; /* hashes of their settings, as a direct-mapped cache */
};

void script_open_block(struct script *script, enum block_kind kind);
void script_close_conditions(struct script *script);
void script_close_block(struct script *script);
size_t script_innermost(const struct script *script);

/* For struct shell, with a script as its context. */
const char *script_look_up(void *context, const char *name, bool takes_array);
/* Notes a shell variable's value, which is NULL if it is not known. */
void script_remember(struct script *script, const char *name, const char *value,
                     const struct shell_word *word);
/* The same for one that may be a setting. NULL removes it. */
void script_bind(struct script *script, const char *name, const char *value,
                 const struct shell_word *word, bool exported);
/* Copies the name of NAME=VALUE and gives the value, or NULL if the word is no assignment. */
const char *shell_assignment(const char *word, char name[ENV_NAME_ROOM]);
/* Takes NAME=VALUE, NAME+=VALUE, or a NAME that is exported. */
void script_assign(struct script *script, struct shell_word word, bool exported);

/* Adds the exported settings to the file. `only` is NULL, or lists those that the launcher passes
 * on. */
void script_add_environment(struct script *script, size_t launch, const char *only);
/* Adds what no launch has used, and frees the script. */
void script_finish(struct script *script);

#endif
