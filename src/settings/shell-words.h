/* Splitting shell text into commands and words. Nothing is run, and only the variables that the
 * caller knows are expanded. */
#ifndef MPIT_SETTINGS_SHELL_WORDS_H
#define MPIT_SETTINGS_SHELL_WORDS_H

#include "model/report.h"

struct shell_word {
    const char *text; /* without its quotes */
    size_t line;
    bool expands; /* it has a $, ` or ~ that a shell would replace */
};

#define SHELL_BETWEEN_WORDS "\x1f"

enum shell_end {
    SHELL_END,       /* a line break, ; or & */
    SHELL_PIPE,      /* | */
    SHELL_CONDITION, /* && or || */
    SHELL_OPEN,      /* ( */
    SHELL_CLOSE,     /* ) */
    SHELL_CASE_END,  /* ;; */
};

/* Start it zeroed but for `at` and `line`. */
struct shell {
    const char *at;
    size_t line;
    /* If not NULL, it gives a variable's value, or NULL. The words of an array are joined by
     * SHELL_BETWEEN_WORDS, both in such a value and in its assignment. */
    const char *(*look_up)(void *context, const char *name, bool takes_array);
    void *context;

    /* The last command, less its redirections. These last until the next one is read. */
    struct shell_word *rows;
    size_t count, room;
    enum shell_end end;
    const char *output;         /* the file that it writes to, if any */
    struct shell_word document; /* the body of a here-document that followed it, if any */

    size_t unclosed; /* the line of a quote or bracket that is never closed, or 0 */
    size_t expanded; /* bytes, from variables */
    char delimiter[1024];
    struct report text;
    bool failed;
};

/* Reads one command, which may have no words. False at the end of the text, or if `unclosed`. */
bool shell_next(struct shell *shell);
void shell_free(struct shell *shell);

#endif
