/* Sources of variables that MPI_T does not show: the libraries below MPI, and a launcher. Each is
 * described in plugins/NAME/vars/, needs no header of its own to build, and is only ever loaded
 * into lib/mpit/inspect. */
#ifndef MPIT_VARS_SOURCE_H
#define MPIT_VARS_SOURCE_H

#include "model/report.h"
#include "vars/plugin.h"

struct variable_source {
    const char *name;   /* "UCX" */
    const char *role;   /* of its `software` row */
    const char *prefix; /* of its variables */
    /* One of these: the library that an MPI loads, or a program in the bin/ beside an MPI's lib/.
     * A program gives only names, to check settings by. */
    const char *soname, *program;

    /* The variables that say where its parts are, joined by commas. No others are set while it is
     * loaded, since some would make it write files. */
    const char *locations;
    /* Globs for the names of parts that a build may lack, or lists only beside their devices. */
    const char *optional_parts;

    /* These run in the throw-away process. The first gives the version. */
    int (*open)(const char *path, char version[24], struct mpit_error *err);
    /* Adds `variables` rows, with the values that the environment gives them. */
    void (*list)(struct report *listing);
    /* Fails, with a clause that says what is expected, for a value that the library would not take
     * as it was meant. It may be NULL. */
    int (*check)(const struct variable *variable, const char *value, struct mpit_error *err);
    /* A variable whose value lists transports, and the names of all that any build may have. The
     * library takes any name, so only one that is a slip away from these is reported. */
    const char *selector, *transports;
};

extern const struct variable_source *const variable_sources[]; /* ends with NULL */

/* The source whose prefix the name has, in any case, or NULL. */
const struct variable_source *source_of_name(const char *name);
/* Whether it is one of some source's `locations`. */
bool source_is_location(const char *name);
/* Its row among the `software` of a job, or of what inspect_library() found. NULL if it has none.
 */
const struct software *source_copy(const struct variable_source *source, const struct report *of);

/* Fills an empty report with a job row for that copy's name, version and path, and its `variables`.
 * Their values are those of `job`, by its `environment` rows, or with NULL those of this process.
 * Each of the `settings` of `to_check`, which may be NULL, whose value is wrong comes back as a
 * `settings` row, with the reason in `previous`. */
int source_list(struct report *listing, const struct variable_source *source,
                const struct software *copy, const struct report *job,
                const struct report *to_check, struct mpit_error *err);

enum source_verdict {
    SOURCE_GOOD,
    SOURCE_UNCHECKED, /* it may be right on other hosts, or for another build */
    SOURCE_UNKNOWN,   /* no such name, and none like it */
    SOURCE_MISSPELT,
    SOURCE_BAD_VALUE,
};

/* Checks settings against the copies that one MPI library loads. Start it zeroed but for the first
 * two fields. */
struct source_checker {
    const struct report *library; /* from inspect_library() */
    const char *library_name;
    struct report asked; /* `settings` rows, all added before the first verdict */
    struct source_answer {
        bool tried;
        struct report listing;
        struct mpit_error problem;
    } answers[4];
};

/* For a name that has a source, and one of `asked`; with a NULL value, only the name is judged.
 * Unless the setting is good, `why` gets a sentence. */
enum source_verdict source_judge(struct source_checker *checker, const char *name,
                                 const char *value, struct mpit_error *why);
/* The verdict on a name that the listing lacks. */
enum source_verdict source_judge_unlisted(const struct variable_source *source,
                                          const struct report *listing, const char *name,
                                          struct mpit_error *why);
void source_checker_free(struct source_checker *checker);

#endif
