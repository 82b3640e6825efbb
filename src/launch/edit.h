/* A launch line that is being rewritten to pass mpit's variables on, and what the descriptions of
 * launchers use to do their part of that. */
#ifndef MPIT_LAUNCH_EDIT_H
#define MPIT_LAUNCH_EDIT_H

#include "launch/options.h"
#include "model/report.h"
#include "util/base.h"
#include "util/buffer.h"
#include "util/text.h"

#define PRELOAD "LD_PRELOAD"

/* Gives the value that a file of settings has for a name, as a string of `text`, or NULL. */
typedef const char *setting_reader(struct report *text, const char *path, const char *name);

struct edit {
    struct launch_line line;
    struct buffer words; /* the new command, as char pointers */
    struct report text;
    const char *shim;
    setting_reader *read_setting;
    bool had_preload, had_home; /* the user's environment did */
    struct {
        const char **rows;
        size_t count;
    } names;               /* of the variables that must reach the ranks */
    const char *delimiter; /* of a list in the environment that has been given those, or NULL */
};

/* As the `delimiter` below, this stands for commas, which quotes can hide. */
extern const char edit_commas[];

void edit_add_word(struct edit *edit, const char *word);
/* Adds the option with this in place of its value. Always gives true. */
bool edit_add_option(struct edit *edit, const struct launch_option *option, const char *value);
/* A list for LD_PRELOAD with the shim: first, or in the place of any that the user has listed,
 * which may be gone or belong to another build. */
const char *edit_with_shim(struct edit *edit, const char *theirs);
/* The user's own LD_PRELOAD=... would replace ours, so it gets the shim. Any other word stays. */
const char *edit_pair_with_shim(struct edit *edit, const char *pair);

/* Whether a list has NAME or NAME=VALUE. */
bool edit_list_has(const char *list, const char *delimiter, const char *name);
/* The list with our variables. They go in by name, since their values may hold the delimiter. With
 * `shim_alone`, the user's LD_PRELOAD does not come along. */
const char *edit_extend_list(struct edit *edit, const char *theirs, const char *delimiter,
                             bool shim_alone);

/* Whether one of these options sets the variable, or passes it on. */
bool edit_user_gives(const struct edit *edit, char **options, const char *name);
/* Whether the line's options keep the variable from all of the job's programs. */
bool edit_user_keeps_back(const struct edit *edit, const char *name);
/* The value for the ranks: the user's LD_PRELOAD stays out of those that were to be without it. */
const char *edit_value(const struct edit *edit, const char *name);

#endif
