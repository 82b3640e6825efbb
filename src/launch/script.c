#include "launch/script.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "launch/recorded.h"
#include "util/base.h"
#include "util/buffer.h"
#include "util/text.h"

#define GIVEN "MPIT_GIVEN" /* "-", and a hash of each recorded variable with its value */

static struct phrase mark_of(const char *name, const char *value)
{
    struct phrase mark;
    snprintf(mark.s, sizeof mark.s, "%" PRIx32, (uint32_t)hash_text(hash_text(0, name), value));
    return mark;
}

void script_note_given(bool may_be_script)
{
    struct buffer marks = {0}, name = {0};
    unsetenv(GIVEN);
    if (!may_be_script)
        return;
    buffer_printf(&marks, "-");
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (!equals || !recorded_name(*entry) || recorded_is_secret(*entry, equals + 1))
            continue;
        name.size = 0;
        buffer_printf(&name, "%.*s", (int)(equals - *entry), *entry);
        buffer_item(&marks, ",", mark_of(buffer_text(&name), equals + 1).s);
    }
    if (!marks.failed)
        setenv(GIVEN, marks.data, 1);
    buffer_free(&marks);
    buffer_free(&name);
}

bool script_has_set(const char *name, const char *value)
{
    const char *marks = getenv(GIVEN);
    return marks && name && value && !text_in_list(marks, mark_of(name, value).s);
}
