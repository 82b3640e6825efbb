/* The settings among a launcher's options in a script. launch/ says what each option is. */
#ifndef MPIT_SETTINGS_LAUNCHER_OPTIONS_H
#define MPIT_SETTINGS_LAUNCHER_OPTIONS_H

#include "settings/file.h"
#include "settings/shell-words.h"

struct launcher_options {
    struct settings_file *file;
    const char *command; /* the word before the options, if any */
    size_t launch;       /* for the settings' field of that name */
    bool only_them;      /* any other word is wrong, as in a tune file */
    /* Set to the list of an --export that does not pass on the whole environment. */
    const char *exported;
};

/* Adds the settings among these words to the file's. */
void launcher_options_read(struct launcher_options *options, const struct shell_word *word,
                           const struct shell_word *end);
/* Adds a setting whose value is in this word, or a remark if the text cannot tell the value. */
void launcher_options_add(struct settings_file *file, struct file_setting setting, bool expands);

#endif
