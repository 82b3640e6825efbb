/* Reading a launcher's options by its description, up to where the program starts. */
#ifndef MPIT_LAUNCH_OPTIONS_H
#define MPIT_LAUNCH_OPTIONS_H

#include <limits.h>

#include "launch/launcher.h"

struct launch_line {
    /* If this is NULL, options are read as the launchers that have them agree. */
    const struct launcher *launcher;
    char **options; /* the word after the launcher, or NULL if the command has no launcher */
    /* The word after an unknown option is its value, unless this finds it to be a program. */
    bool (*find_program)(char path[PATH_MAX], const char *word);
    char folder[PATH_MAX]; /* that the launcher really is in */
};

struct launch_option {
    enum option_role role;
    char name[40];
    char **word, **end;
    const char *key;   /* the first of two values */
    const char *value; /* the last, which is all or the end of the last word; NULL if it lacks */
    bool per_program;
};

/* Reads the option at `option->end`. False if none is there: the program starts, and what looks
 * like an option from then on is the program's own. */
bool launch_next_option(const struct launch_line *line, struct launch_option *option);
/* The options of the program that follows the one at `word`, or NULL. */
char **launch_next_program(const struct launch_line *line, char **word);
/* Whether some text looks as if it had an option in it that carries a setting. */
bool launch_options_within(const char *text);

/* NOLINTBEGIN(bugprone-macro-parentheses): `option` is being declared */
#define FOR_EACH_OPTION(option, line, first)                                                       \
    for (struct launch_option option = {.end = (first)}; launch_next_option(line, &option);)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
