/* Splitting shell text into commands and words. Nothing is expanded, and nothing is run. */
#ifndef MPIT_SETTINGS_SHELL_WORDS_H
#define MPIT_SETTINGS_SHELL_WORDS_H

#include "model/report.h"

struct shell_word {
    const char *text; /* without its quotes */
    size_t line;
    bool expands; /* it has a $, ` or ~ that a shell would replace */
};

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

    /* The last command, less its redirections. These last until the next one is read. */
    struct shell_word *rows;
    size_t count, room;
    enum shell_end end;
    struct shell_word document; /* the body of a here-document that followed it, if any */

    size_t unclosed; /* the line of a quote or bracket that is never closed, or 0 */
    char delimiter[1024];
    struct report text;
    bool failed;
};

/* Reads one command, which may have no words. False at the end of the text, or if `unclosed`. */
bool shell_next(struct shell *shell);
void shell_free(struct shell *shell);

#endif
