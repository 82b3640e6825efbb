/* Lmod's module files. Only calls with constant strings, constants and blocks are followed. */
#include <ctype.h>

#include "settings/as-script.h"
#include "util/base.h"
#include "util/text.h"

struct lua {
    const char *at;
    struct buffer *out;
    size_t lines; /* that have been read, and not yet written */
};

struct token {
    enum { TOKEN_END, TOKEN_WORD, TOKEN_TEXT, TOKEN_SIGN } kind;
    const char *start;
    size_t length;
};

static void pass(struct lua *lua, const char *end)
{
    for (; lua->at < end; lua->at++)
        lua->lines += *lua->at == '\n';
}

/* The length of [[ or [==[, or 0. */
static size_t long_bracket(const char *at)
{
    size_t equals = *at == '[' ? strspn(at + 1, "=") : 0;
    return *at == '[' && at[1 + equals] == '[' ? equals + 2 : 0;
}

static struct token take_long(struct lua *lua)
{
    size_t mark = long_bracket(lua->at);
    const char *start = lua->at + mark, *end = start;
    while (*end && !(*end == ']' && strspn(end + 1, "=") == mark - 2 && end[mark - 1] == ']'))
        end++;
    pass(lua, *end ? end + mark : end);
    return (struct token){TOKEN_TEXT, start, (size_t)(end - start)};
}

static void skip_space(struct lua *lua)
{
    for (;;) {
        pass(lua, lua->at + strspn(lua->at, " \t\n"));
        if (!starts_with(lua->at, "--"))
            return;
        lua->at += 2;
        if (long_bracket(lua->at))
            take_long(lua);
        else
            lua->at += strcspn(lua->at, "\n");
    }
}

static struct token next(struct lua *lua)
{
    skip_space(lua);
    const char *start = lua->at, *end = start;
    if (long_bracket(start))
        return take_long(lua);
    if (*start == '"' || *start == '\'') {
        for (end++; *end && *end != *start && *end != '\n'; end += *end == '\\' && end[1] ? 2 : 1)
            ;
        pass(lua, end + (*end == *start));
        return (struct token){TOKEN_TEXT, start + 1, (size_t)(end - start - 1)};
    }
    while (isalnum((unsigned char)*end) || *end == '_' ||
           (*end == '.' && isdigit((unsigned char)*start)))
        end++;
    bool is_word = end > start;
    end += is_word || !*start ? 0 : starts_with(start, "..") || starts_with(start, "==") ? 2 : 1;
    lua->at = end;
    return (struct token){is_word  ? TOKEN_WORD
                          : *start ? TOKEN_SIGN
                                   : TOKEN_END,
                          start, (size_t)(end - start)};
}

static bool is(struct token token, const char *words)
{
    char word[24];
    text_part_or_empty(word, sizeof word, token.start, token.length);
    return token.kind != TOKEN_TEXT && *word && (same(word, words) || text_in_list(words, word));
}

static bool accept(struct lua *lua, const char *sign)
{
    struct lua ahead = *lua;
    bool found = is(next(&ahead), sign);
    *lua = found ? ahead : *lua;
    return found;
}

/* Strings, numbers and names, joined by "..". What follows that is not the end makes it unknown. */
static void write_value(struct lua *lua)
{
    do {
        struct token token = next(lua);
        bool is_name = token.kind == TOKEN_WORD && !isdigit((unsigned char)*token.start);
        if (is_name || token.kind == TOKEN_SIGN) {
            buffer_printf(lua->out, "\"${%.*s}\"", is_name ? (int)token.length : 1,
                          is_name ? token.start : "?");
            continue;
        }
        buffer_printf(lua->out, "'");
        for (const char *at = token.start; at < token.start + token.length; at++) {
            at += *at == '\\' && strchr("\\\"'", at[1]);
            buffer_printf(lua->out, *at == '\'' ? "'\\''" : "%c", *at == '\n' ? ' ' : *at);
        }
        buffer_printf(lua->out, "'");
    } while (accept(lua, ".."));
    struct lua ahead = *lua;
    struct token after = next(&ahead);
    if (after.kind == TOKEN_SIGN ? !is(after, ",") && !is(after, "),},;") : is(after, "or,and"))
        buffer_printf(lua->out, "$?");
}

static void write_setting(struct lua *lua, struct token call)
{
    struct token name = accept(lua, "(,{") ? next(lua) : (struct token){0};
    if (name.kind != TOKEN_TEXT || memchr(name.start, '\'', name.length) ||
        memchr(name.start, '\n', name.length))
        return;
    buffer_printf(lua->out, "%s '%.*s'", is(call, "unsetenv") ? "unset" : "export",
                  (int)name.length, name.start);
    if (!is(call, "unsetenv") && accept(lua, ",")) {
        buffer_printf(lua->out, is(call, "setenv,pushenv") ? "=" : "=$?");
        write_value(lua);
    }
}

void script_from_lua(struct buffer *out, const char *text)
{
    struct lua lua = {text, out, 0};
    for (struct token token; (token = next(&lua)).kind != TOKEN_END;) {
        for (; lua.lines; lua.lines--)
            buffer_printf(out, "\n");
        if (token.kind != TOKEN_WORD)
            continue;
        if (is(token, "setenv,pushenv,unsetenv,prepend_path,append_path")) {
            write_setting(&lua, token);
        } else if (is(token, "then,do,function,repeat")) {
            buffer_printf(out, "then");
        } else if (is(token, "else,elseif,end,until")) {
            buffer_printf(out, is(token, "else") ? "else" : "fi");
        } else if (is(token, "load,depends_on,always_load,try_load,source_sh")) {
            buffer_printf(out, "module load ...");
        } else if (accept(&lua, "=")) {
            buffer_printf(out, "%.*s=", (int)token.length, token.start);
            write_value(&lua);
        } else {
            continue;
        }
        buffer_printf(out, " ; ");
    }
}
