#include "settings/as-script.h"

#include <ctype.h>
#include <strings.h>

#include "launch/launcher.h"
#include "util/base.h"
#include "util/text.h"

#define BLANKS " \t"

static const char *next_line(const char *at)
{
    at += strcspn(at, "\n");
    return at + (*at != '\0');
}

/* Takes the first word of a line, and the blanks after it. */
static void take_word(const char **at, char word[32])
{
    *at += strspn(*at, BLANKS);
    size_t length = strcspn(*at, BLANKS "\n");
    text_part_or_empty(word, 32, *at, length);
    *at += length + strspn(*at + length, BLANKS);
}

/* One word of Tcl, in double quotes: it may be in braces or quotes, and have variables. */
static void write_tcl_word(struct buffer *out, const char **at)
{
    const char *ends = **at == '{' ? "}\n" : **at == '"' ? "\"\n" : BLANKS ";}\n";
    bool is_literal = **at == '{';
    *at += **at == '{' || **at == '"';
    buffer_printf(out, "\"");
    for (bool in_name = false; **at && (!strchr(ends, **at) || (in_name && **at == '}')); ++*at) {
        in_name = **at == '{' ? !is_literal && (*at)[-1] == '$' : in_name && **at != '}';
        bool is_escaped = **at == '\\' && (*at)[1] && (*at)[1] != '\n' && !is_literal && ++*at;
        if (!is_literal && !is_escaped &&
            (**at == '[' || starts_with(*at, "$::") || starts_with(*at, "$env(")))
            buffer_printf(out, "$?");
        else
            buffer_printf(
                out, "%s%c",
                strchr("\"`\\", **at) || (**at == '$' && (is_literal || is_escaped)) ? "\\" : "",
                **at);
    }
    *at += **at && **at == *ends && !strchr(BLANKS, **at);
    *at += strspn(*at, BLANKS);
    buffer_printf(out, "\"");
}

static void write_tcl_command(struct buffer *out, const char **at)
{
    char word[32];
    const char *start = *at;
    take_word(at, word);
    bool adds = text_in_list("prepend-path,append-path", word);
    if (adds || text_in_list("setenv,pushenv,set", word)) {
        while (starts_with(*at, "--"))
            take_word(at, (char[32]){0});
        buffer_printf(out, same(word, "set") ? "local " : "export ");
        write_tcl_word(out, at);
        buffer_printf(out, adds ? "=$?" : "=");
        write_tcl_word(out, at);
    } else if (same(word, "unsetenv")) {
        buffer_printf(out, "unset ");
        write_tcl_word(out, at);
    } else if (same(word, "module") && starts_with(*at, "load")) {
        buffer_printf(out, "module load ...");
    } else {
        *at = start;
        return;
    }
    buffer_printf(out, " ; ");
}

/* Whatever is in braces is a block, be it a test, a body or a text. */
void script_from_tcl(struct buffer *out, const char *text)
{
    for (bool starts = true, in_quotes = false; *text; text += *text != '\0') {
        text += strspn(text, BLANKS);
        if (starts && *text == '#')
            text += strcspn(text, "\n");
        else if (starts && !in_quotes)
            write_tcl_command(out, &text);
        starts = strchr("\n;{", *text);
        if (*text == '\\' && text[1] && text[1] != '\n')
            text++;
        else if (*text == '"')
            in_quotes = !in_quotes;
        else if (*text == '\n' || (!in_quotes && (*text == '{' || *text == '}')))
            buffer_printf(out, *text == '\n' ? "\n" : *text == '{' ? "then ; " : "fi ; ");
    }
}

/* Copies an instruction to its end. Docker drops comments and empty lines within one, and blanks
 * after a backslash. A list in JSON becomes words. */
static const char *write_instruction(struct buffer *out, const char *at)
{
    bool is_list = *at == '[', in_quotes = false;
    for (;; at = next_line(at)) {
        const char *first = at + strspn(at, BLANKS), *end = at + strcspn(at, "\n");
        while (end > at && strchr(BLANKS, end[-1]))
            end--;
        bool is_empty = *first == '#' || *first == '\n', goes_on = end > at && end[-1] == '\\';
        for (const char *each = at; !is_empty && each < end - goes_on; each++) {
            in_quotes ^= *each == '"' && each[-1] != '\\';
            buffer_add(out, is_list && !in_quotes && strchr("[],", *each) ? " " : each, 1);
        }
        if (!*first || !(is_empty || goes_on))
            return at;
        buffer_printf(out, "\\\n");
    }
}

void script_from_dockerfile(struct buffer *out, const char *text)
{
    for (; *text; text = next_line(text)) {
        char word[32];
        const char *at = text;
        take_word(&at, word);
        size_t name = strcspn(at, BLANKS "=\n");
        bool is_env = strcasecmp(word, "ENV") == 0, is_run = strcasecmp(word, "RUN") == 0;
        bool is_start = strcasecmp(word, "CMD") == 0 || strcasecmp(word, "ENTRYPOINT") == 0;
        if (!*word || *word == '#' || !*at || *at == '\n') {
            buffer_printf(out, "\n");
        } else if (is_env && at[name] != '=' && *at != '\\') { /* ENV NAME the value */
            const char *value = at + name + strspn(at + name, BLANKS);
            const char *quote = strchr("\"'", *value) ? "" : "\"";
            buffer_printf(out, "export %.*s=%s", (int)name, at, quote);
            text = strchr("\n", *value) ? value : write_instruction(out, value);
            buffer_printf(out, "%s\n", quote);
        } else {
            buffer_printf(out, is_env                         ? "export "
                               : strcasecmp(word, "ARG") == 0 ? "local "
                               : is_run                       ? "( "
                               : is_start                     ? ""
                                                              : "test ");
            text = write_instruction(out, at);
            buffer_printf(out, is_run ? " )\n" : "\n");
        }
    }
}

void script_from_options(struct buffer *out, const char *text)
{
    buffer_printf(out, "%s ", launcher_with_option_files);
    for (; *text; text = next_line(text)) {
        size_t length = strcspn(text, "\n"), comment = strcspn(text, "#\n");
        length =
            comment < length && (!comment || strchr(BLANKS, text[comment - 1])) ? comment : length;
        length -= length && text[length - 1] == '\\';
        /* A line that names a program ends that one's options. */
        bool has_program = memmem(text, length, "-n ", 3) || memmem(text, length, "-np ", 4);
        buffer_printf(out, "%.*s %s\\\n", (int)length, text,
                      has_program && strstr(next_line(text), "-n") ? ": " : "");
    }
}
