/* What every command shares: its options, its help, and how it reports failure. */
#ifndef MPIT_UTIL_COMMAND_H
#define MPIT_UTIL_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

#include "util/error.h"

enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_UNSETTLED };

/* The arguments of an option that may be repeated. They last as long as the process. */
struct words {
    const char **rows;
    size_t count;
};

/* Completion is made from these too. It goes by an argument's name (complete/complete.c lists
 * those it knows), and otherwise offers the words of a help that has "a, b or c". */
struct flag {
    const char *name;
    char letter;
    const char *argument; /* its name in the help; NULL if the option takes none */
    const char *help;
    /* One of these receives it. */
    bool *given;
    const char **value;
    struct words *values;
};

struct command {
    const char *name;
    const char *usage; /* what follows the name; one form on each line */
    const char *summary;
    const struct flag *flags; /* ends with a zeroed one; --help and --version are added */
    const char *examples;
    bool runs_another; /* options end at the first other word */
};

/* Cuts argv at "--", and gives the words after it, or NULL. It comes before command_parse(). */
char **command_split(int *argc, char **argv);
/* Moves the other words to the end of argv and returns where they start. It exits by itself for
 * --help, --version, a wrong option and a shell's `--complete WORD...`, and makes a failure to
 * write stdout the exit status. */
int command_parse(const struct command *command, int argc, char **argv);

/* Says what is wrong, points to --help, and exits with EXIT_USAGE. */
PRINTF_LIKE(1, 2) _Noreturn void command_misused(const char *format, ...);
/* Prints "name: message" on stderr, safe for a terminal. Returns EXIT_FAILED. */
PRINTF_LIKE(1, 2) int command_fail(const char *format, ...);
/* An option's argument as a number within bounds, or a usage error. */
double command_number(const char *option, const char *typed, double least, double most);

#endif
