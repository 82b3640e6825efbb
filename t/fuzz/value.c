/* A byte that picks a type, then what a user typed, a NUL, and the names of the values. */
#include "model/value.h"

#include <stdlib.h>

#include "util/base.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    static const char *const types[] = {"int",  "unsigned", "long",  "unsigned long",
                                        "bool", "double",   "string"};
    char *text = calloc(size + 3, 1), value[VALUE_ROOM];
    if (!text)
        return 0;
    memcpy(text, data, size);
    unsigned pick = (unsigned char)*text;
    const char *typed = text + 1, *choices = typed + strlen(typed) + 1;
    struct variable variable = {.name = "fuzzed",
                                .type = types[pick % COUNT_OF(types)],
                                .count = 1 + pick / 64,
                                .choices = *choices ? choices : NULL};
    struct mpit_error err;
    struct buffer out = {0};
    if (value_parse(&variable, typed, value, &err) == 0)
        value_for_environment(&out, &variable, value);
    value_describe(&variable, typed);
    buffer_free(&out);
    free(text);
    return 0;
}
