/* The parts of mpit-check. Each adds what a library would get wrong in one file. */
#ifndef MPIT_SETTINGS_CHECK_H
#define MPIT_SETTINGS_CHECK_H

#include "model/report.h"
#include "settings/file.h"
#include "vars/plugin.h"

/* The kind of a finding that is none: it says what could not be checked. */
#define CHECK_UNCHECKED "unchecked"
/* In the text of a finding in a rules file, if it costs all of that file. */
#define CHECK_DROPPED "drops the whole file"
#define UNKNOWN_VALUE "the value of %.200s is not checked: it is known only when a shell runs it"

struct check {
    const struct report *library; /* its variables, before the file is read */
    const struct plugin *plugin;
    const char *library_path; /* NULL if the library is not to be tried */

    struct problem {
        const char *path;
        size_t line; /* 0 for the whole file */
        const char *kind, *text;
    } * rows;
    size_t count, room;
    const char *path; /* of the file at hand */
    struct standing {
        uint64_t key;
        enum { STANDS_FINE, STANDS_UNCHECKED, STANDS_FOUND } worst;
        bool has_line;
    } * standings, *subject; /* of that file's settings, as a hash table; and of the one at hand */
    size_t counts[3];        /* of all files' settings, by `worst` */
    struct report text;
};

/* Keeps a file's findings in the order of its lines, and each only once. */
PRINTF_LIKE(4, 5)
void check_add(struct check *check, size_t line, const char *kind, const char *format, ...);
/* What is added from now on counts against this setting, or with a NULL name, against none. Each
 * setting is counted once, however often this is called for it. */
void check_turn_to(struct check *check, size_t line, const char *name);
void check_free(struct check *check);

/* The bytes end with a NUL. */
void check_settings(struct check *check, enum settings_form form, const struct buffer *bytes);
/* Settings that are not the MPI library's, and go through the environment. */
bool check_is_export(const struct check *check, const struct settings_file *file,
                     const struct file_setting *setting);
void check_exports(struct check *check, const struct settings_file *file);
/* Rules files, which choose algorithms by size; see plugins/openmpi/settings/. */
bool check_looks_like_rules(const char *text);
void check_rules(struct check *check, const struct buffer *bytes);

const char *check_next_line(const char *line);
/* How the library's own parser would misread the file's bytes, or one setting's text. */
void check_bytes(struct check *check, const struct settings_file *file, const struct buffer *bytes);
void check_spelling(struct check *check, const struct settings_file *file,
                    const struct file_setting *setting);

#endif
