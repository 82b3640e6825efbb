/* Reading the files in which people keep MPI settings: mpit's own, the libraries' own,
 * job scripts, module files and Dockerfiles. It gives what the author meant, and keeps enough of
 * how that was written for mpit-check to tell what a library would make of it. */
#ifndef MPIT_SETTINGS_FILE_H
#define MPIT_SETTINGS_FILE_H

#include "model/report.h"
#include "util/buffer.h"

enum { LARGEST_SETTINGS_FILE = 16 << 20, MOST_SETTINGS = 4096, MOST_COMPLAINTS = 20 };
enum {
    MOST_ROWS = 8 * MOST_SETTINGS
}; /* in a script, a setting has one for each job that differs */

#define SETTING_NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

enum settings_form {
    FORM_UNTOLD, /* NAME=VALUE lines, with nothing to say whose */
    FORM_MPIT,
    FORM_MCA,
    FORM_TUNE,
    FORM_CONF,
    FORM_HINTS,
    FORM_OTHER,  /* one that mpit does not read */
    FORM_SCRIPT, /* the rest are read as one; see as-script.h */
    FORM_OPTIONS,
    FORM_LUA,
    FORM_TCL,
    FORM_DOCKER,
};

struct file_setting {
    size_t line;
    const char *name, *value;
    enum {
        WRITTEN_AS_PAIR,
        WRITTEN_AS_ENVIRONMENT, /* export, setenv, or before a command */
        WRITTEN_AS_ENV_OPTION,  /* -x, -genv, --export */
        WRITTEN_AS_MCA_OPTION,
    } written;
    const char *text; /* a pair's whole line, or an option's own word */
    bool forced;      /* NAME:force=VALUE */
    size_t launch;    /* in a script, the line that starts the job, if any does */

    size_t branch; /* a number for the block that it, or else its launch, is in; 0 for none */

    /* It is sure to count only if it has none of these. */
    bool expands;     /* a shell would replace part of it */
    bool conditional; /* it is in a branch that its launch is not in */
    bool one_program; /* of a job that has several */
    const char *idle; /* finishes "NAME ...": "is never exported" */
    size_t shadowed_by;
};

struct file_remark {
    size_t line; /* 0 for the whole file */
    enum remark_kind {
        REMARK_WRONG,   /* not a setting, or at odds with another */
        REMARK_SKIPPED, /* something else, which the reader passed over */
    } kind;
    const char *text;
};

/* Start it zeroed but for `path` and, to overrule what the name and text suggest, `form`. */
struct settings_file {
    const char *path;
    enum settings_form form;
    struct {
        struct file_setting *rows;
        size_t count;
    } settings;
    struct {
        struct file_remark rows[2 * MOST_COMPLAINTS + 2];
        size_t count;
    } remarks;
    struct buffer others; /* variables of the environment that are no settings, joined by commas */
    size_t complaints, launcher_options;
    size_t unshown; /* remarks for which there was no room */
    bool given_up;
    const char *limit;  /* that made it give up, as in "more than 4096 settings" */
    struct report text; /* owns the strings; `failed` if memory ran out */
};

/* Adds the file's bytes. The error names the file. */
int settings_file_load(struct buffer *bytes, const char *path, struct mpit_error *err);
void settings_file_parse(struct settings_file *file, const char *bytes, size_t size);
void settings_file_free(struct settings_file *file);

/* The value that a file gives to a name, as a string of `text`, or NULL. */
const char *settings_file_value(struct report *text, const char *path, const char *name);
/* What two names for one variable have in common. */
const char *settings_file_key(const struct file_setting *setting);
/* Whether a name in a script's environment is a setting: MPI's, or another that mpit passes on. */
bool settings_name_counts(const char *name);

/* For the readers of each form. The first copies the setting's strings. */
void settings_file_add(struct settings_file *file, struct file_setting setting);
void settings_file_limit(struct settings_file *file, bool is_passed, const char *limit);
void settings_file_add_other(struct settings_file *file, const char *name);
PRINTF_LIKE(4, 5)
void settings_file_remark(struct settings_file *file, size_t line, enum remark_kind kind,
                          const char *format, ...);

#endif
