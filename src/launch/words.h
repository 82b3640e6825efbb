/* Telling the parts of a command that starts a job apart. */
#ifndef MPIT_LAUNCH_WORDS_H
#define MPIT_LAUNCH_WORDS_H

#include <limits.h>
#include <stdbool.h>

struct launcher {
    enum { LAUNCHER_OTHER, LAUNCHER_OPEN_MPI, LAUNCHER_HYDRA, LAUNCHER_SRUN } kind;
    bool is_orte; /* Open MPI before version 5 */
    char **word;  /* its place in the command, which may be after `timeout 60` or the like */
    char folder[PATH_MAX]; /* that it really is in */
};

struct launcher launcher_find(char **command);
/* The word after the launcher's option at `word` and its values. NULL if no option is there: the
 * program starts, and what looks like an option from then on is the program's own. */
char **launcher_after_option(char **word);
/* Whether the word is one of these options, named without dashes and joined by commas. */
bool launcher_option_is(const char *word, const char *names);

#endif
