#include "model/sites.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/base.h"
#include "util/text.h"

struct site_text site_place(const struct site *site)
{
    struct site_text made = {"other places"};
    if (site->file && site->line > 0)
        snprintf(made.s, sizeof made.s, "%.170s:%" PRId64, basename(site->file), site->line);
    else if (site->object && site->offset >= 0)
        snprintf(made.s, sizeof made.s, "%.170s+0x%" PRIx64, basename(site->object), site->offset);
    return made;
}

struct site_text symbol_short(const char *symbol)
{
    static const char anonymous[] = "(anonymous namespace)::";
    struct site_text made = {"-"};
    size_t length = 0, depth = 0;
    for (const char *at = text_or(symbol, ""); *at && length + 3 < sizeof made.s; at++) {
        if (starts_with(at, anonymous)) {
            at += strlen(anonymous) - 1;
        } else if (!depth && starts_with(at, "operator") && (at == symbol || at[-1] == ':')) {
            size_t name = strlen("operator") + (starts_with(at, "operator()") ? 2 : 0);
            name += strcspn(at + name, "(");
            snprintf(made.s + length, sizeof made.s - length, "%.*s", (int)name, at);
            return made;
        } else if (!depth && starts_with(at, " const")) {
            at += strlen(" const") - 1;
        } else if (*at == '<' || *at == '(') {
            if (!depth++ && *at == '<')
                made.s[length++] = '<';
        } else if (depth && (*at == '>' || *at == ')')) {
            if (!--depth && *at == '>')
                made.s[length++] = '>';
        } else if (!depth && *at == ' ' && at[1] != '&') {
            length = 0; /* that was the result's type */
        } else if (!depth) {
            made.s[length++] = *at;
        }
    }
    if (length)
        made.s[length] = '\0';
    else if (symbol)
        text_shorten(made.s, sizeof made.s, symbol);
    return made;
}
