#include "util/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

void error_set(struct mpit_error *err, const char *format, ...)
{
    if (!err)
        return;
    int saved = errno;
    struct mpit_error made;
    va_list args;
    va_start(args, format);
    vsnprintf(made.text, sizeof made.text, format, args);
    va_end(args);
    *err = made;
    errno = saved;
}
