#include "client/warn.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/base.h"
#include "util/text.h"

bool client_is_interactive;

void client_warn(const char *format, ...)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct buffer said;
    struct mpit_error warning;
    struct buffer line = {0};
    va_list args;
    va_start(args, format);
    vsnprintf(warning.text, sizeof warning.text, format, args);
    va_end(args);
    text_printable(&line, warning.text);
    buffer_add(&line, "\n", 1);
    pthread_mutex_lock(&lock);
    if (!client_is_interactive && !strstr(buffer_text(&said), buffer_text(&line))) {
        fprintf(stderr, "%s: %s", program_invocation_short_name, buffer_text(&line));
        buffer_add(&said, buffer_text(&line), line.size);
    }
    pthread_mutex_unlock(&lock);
    buffer_free(&line);
}
