/* What mpit knows about launchers. Each has a description in a file of its own. To add one, write
 * that file and name it in EACH_LAUNCHER. Every list here is a string of items joined by commas. */
#ifndef MPIT_LAUNCH_LAUNCHER_H
#define MPIT_LAUNCH_LAUNCHER_H

#include <stdbool.h>
#include <stdint.h>

#include "util/error.h"

/* The first that fits is taken. One that is often started by another comes before that one, since
 * its ranks inherit the other's variables. */
/* clang-format off */
#define EACH_LAUNCHER(X) \
    X(openmpi4) \
    X(openmpi5) \
    X(intel) \
    X(hydra) \
    X(pals) \
    X(aprun) \
    X(jsrun) \
    X(flux) \
    X(srun)
/* clang-format on */

enum option_role {
    OPTION_UNKNOWN,
    /* These take no value, unless it is in the same word. */
    OPTION_FLAG,
    OPTION_ENV_NONE, /* passes no variable on */
    /* These take one. */
    OPTION_VALUE, /* any that has no other role */
    OPTION_RANKS,
    OPTION_HOST_COUNT,
    OPTION_HOST_LIST,
    OPTION_HOST_FILE,
    OPTION_BINDING,
    OPTION_SETTINGS_FILE,
    OPTION_ENV,      /* NAME=VALUE, or NAME to pass that variable on */
    OPTION_ENV_DROP, /* a pattern for variables that are not passed on */
    OPTION_ENV_LIST, /* the only variables that are passed on */
    OPTION_EXPORT,   /* the same, but an item may also be NAME=VALUE, ALL or NONE */
    /* These take two. */
    OPTION_ENV_PAIR, /* NAME VALUE, or one NAME=VALUE */
    OPTION_MCA,
    OPTION_TWO_VALUES,
    OPTION_ROLES,
};

/* What a launcher tells each rank in its environment. */
enum rank_variable {
    RANK_IN_JOB,
    RANKS_IN_JOB,
    RANK_ON_HOST,
    RANKS_ON_HOST,
    RANK_JOB_ID, /* only needed where neither PMIx nor PMI names the job */
    RANK_VARIABLES,
};

struct edit;
struct launch_line;
struct launch_option;
struct report;

struct launcher {
    /* A variant has its base's options as well as its own, and shares all from `family` on. */
    const struct launcher *base;

    const char *names;        /* commands that can only be this launcher */
    const char *real_name;    /* of the file that they link to, if that is none of them */
    const char *shared_names; /* commands that are this launcher if one of the next two fits */
    const char *beside;       /* a program in the same folder */
    const char *installed_in; /* a part of that folder's path */
    const char *subcommand;
    const char *says; /* what stands before the number in the output of --version */

    const char *options[OPTION_ROLES]; /* named without their dashes */
    const char *per_program; /* the options for variables that hold for one program of several */
    bool uses_getopt;        /* it takes -n4, -lN2 and abbreviations */
    bool one_program;        /* ":" does not start another */

    const char *variables[RANK_VARIABLES];
    const char *task_variable; /* has the process's number, where RANK_IN_JOB may be missing */
    bool has_name_server;      /* MPI_Publish_name is known to work */

    /* For the fixes of findings; see launch/remedy.h. A variant may have its own. */
    const char *library;       /* that it alone comes with, as its plugin names it */
    const char *cpu_options;   /* that say on which CPUs a rank runs */
    const char *cpu_variables; /* the same in the environment */
    /* Options, joined by spaces, for no binding, one core for each rank, and # cores. */
    const char *bind_none, *bind_one, *bind_cores;
    /* In place of the last two, where they depend on the old line. */
    const char *(*bind)(struct report *text, const struct launch_line *line, int64_t cores);
    const char *bind_spread; /* one core for each rank, taken from each socket in turn */
    const char *quick_end;   /* NAME=VALUE, with which it does not pause while it ends a job */

    const char *family;
    const char *env_option;      /* sets a variable for the ranks, where the environment may not */
    const char *protocol;        /* that its own library speaks, if it comes with one */
    const char *protocol_option; /* of a launcher that serves any library */
    bool needs_same_version;     /* as the library */

    /* How mpit's variables get to the ranks; see launch/edit.h. A launcher that passes on the whole
     * environment needs none of these. */
    const char *set_option; /* is given NAME=VALUE for each that the user's options keep back */
    /* Changes the environment. It runs for every command, since a script may run the launcher. */
    void (*prepare)(struct edit *edit, bool on_line);
    /* These add words before and after the options of one program. */
    void (*before_options)(struct edit *edit, char **options);
    void (*after_options)(struct edit *edit, char **options);
    /* Adds the option in a changed form, or gives false. */
    bool (*change_option)(struct edit *edit, const struct launch_option *option);
    /* For a job without mpit-run: if the launcher would keep LD_PRELOAD back, this says why and
     * gives the option that passes it on. Otherwise it gives NULL. */
    const char *(*keeps_preload_back)(bool on_line, struct mpit_error *why);
};

#define DECLARE_LAUNCHER(name) extern const struct launcher launcher_##name;
EACH_LAUNCHER(DECLARE_LAUNCHER)

/* Ends with NULL. */
extern const struct launcher *const launchers[];
/* The command that reads files of -genv and the like. */
extern const char launcher_with_option_files[];

static inline const struct launcher *launcher_base(const struct launcher *launcher)
{
    return launcher && launcher->base ? launcher->base : launcher;
}

/* Whether a word, followed by `next`, starts a job, by its name alone. It may be a shell variable.
 * *launcher becomes NULL if the name does not say which it is, as with mpirun. */
bool launcher_by_name(const char *word, const char *next, const struct launcher **launcher);
/* By the output of --version. *version points at the number in it. */
const struct launcher *launcher_by_version(const char *output, const char **version);
/* The one that comes with a library, as its plugin names it. */
const struct launcher *launcher_of_library(const char *library);

#endif
