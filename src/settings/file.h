/* Reading the files in which people keep MPI settings: mpit's own, Open MPI's parameter and tune
 * files, mpich.conf and job scripts. It gives what the author meant, and keeps enough of how that
 * was written for mpit-check to tell what a library would make of it. */
#ifndef MPIT_SETTINGS_FILE_H
#define MPIT_SETTINGS_FILE_H

#include "model/report.h"
#include "util/buffer.h"

enum { LARGEST_SETTINGS_FILE = 16 << 20, MOST_SETTINGS = 4096, MOST_COMPLAINTS = 20 };

#define SETTING_NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

enum settings_form {
    FORM_UNTOLD, /* NAME=VALUE lines, with nothing to say whose */
    FORM_MPIT,
    FORM_MCA,
    FORM_TUNE,
    FORM_CONF,
    FORM_SCRIPT,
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

    /* It counts only if it has none of these. A remark explains the first two. */
    bool expands;     /* a shell would replace part of it */
    bool conditional; /* it is in a branch */
    const char *idle; /* finishes "NAME ...": "is never exported" */
    size_t shadowed_by;
};

struct file_remark {
    size_t line; /* 0 for the whole file */
    enum remark_kind {
        REMARK_WRONG,   /* not a setting, or at odds with another */
        REMARK_UNKNOWN, /* a setting that cannot be told from the text */
        REMARK_VARIES,  /* a script starts jobs with different settings */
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
        struct file_remark rows[2 * MOST_COMPLAINTS + 1];
        size_t count;
    } remarks;
    struct buffer others; /* variables of the environment that are no settings, joined by commas */
    size_t complaints, launcher_options;
    bool exports_vary; /* a script's jobs differ in the settings that are not MPI's */
    bool given_up;
    struct report text; /* owns the strings; `failed` if memory ran out */
};

/* Adds the file's bytes. The error names the file. */
int settings_file_load(struct buffer *bytes, const char *path, struct mpit_error *err);
void settings_file_parse(struct settings_file *file, const char *bytes, size_t size);
void settings_file_free(struct settings_file *file);

/* The value that a file gives to a name, as a string of `text`, or NULL. */
const char *settings_file_value(struct report *text, const char *path, const char *name);
/* Whether a name in a script's environment is a setting: MPI's, or another that mpit passes on. */
bool settings_name_counts(const char *name);

/* For the readers of each form. The first copies the setting's strings. */
void settings_file_add(struct settings_file *file, struct file_setting setting);
void settings_file_add_other(struct settings_file *file, const char *name);
PRINTF_LIKE(4, 5)
void settings_file_remark(struct settings_file *file, size_t line, enum remark_kind kind,
                          const char *format, ...);

#endif
