#include "mpit/backend/rank.h"

#include <stdarg.h>
#include <stdio.h>

struct self self;
any_function real[CALL_COUNT];

void rank_warn(const char *format, ...)
{
    char text[1200];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    fprintf(stderr, "mpit: %s\n", text);
}
