#include "settings/shell-words.h"

#include <ctype.h>

#include "util/base.h"
#include "util/buffer.h"
#include "util/text.h"

#define BLANKS " \t"

enum { LONGEST_EXPANDED = 1 << 16, MOST_EXPANDED = 16 << 20 }; /* bytes of a word, and of all */

static void take(struct shell *shell, struct buffer *word)
{
    shell->line += *shell->at == '\n';
    buffer_add(word, shell->at++, 1);
}

static bool skip_continuation(struct shell *shell)
{
    if (!starts_with(shell->at, "\\\n"))
        return false;
    shell->at += 2;
    shell->line++;
    return true;
}

/* From an opening bracket or ` to its partner, as it stands. */
static bool take_nested(struct shell *shell, struct buffer *word)
{
    int open = (unsigned char)*shell->at, close = open == '(' ? ')' : open == '{' ? '}' : open;
    int quote = 0;
    take(shell, word);
    for (size_t depth = 1; depth; take(shell, word)) {
        int now = (unsigned char)*shell->at;
        if (!now)
            return false;
        if (now == '\\' && quote != '\'' && shell->at[1])
            take(shell, word);
        else if (quote)
            quote = now == quote ? 0 : quote;
        else if (now == close)
            depth--;
        else if (now == open)
            depth++;
        else if (now == '"' || now == '\'')
            quote = now;
    }
    return true;
}

static bool starts_expansion(const char *at)
{
    return *at == '`' ||
           (*at == '$' && at[1] && (isalnum((unsigned char)at[1]) || strchr("_{(@*#?!$-", at[1])));
}

/* $NAME, ${NAME}, ${NAME[@]} or ${NAME:-other}, if its value is known. */
static bool take_known(struct shell *shell, struct buffer *word, bool splits)
{
    char name[128];
    const char *start = shell->at + 1 + (shell->at[1] == '{'), *end = start;
    if (!shell->look_up || *shell->at != '$')
        return false;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    text_part_or_empty(name, sizeof name, start, (size_t)(end - start));
    bool takes_array = start[-1] == '{' && (starts_with(end, "[@]") || starts_with(end, "[*]"));
    if (start[-1] == '{') {
        end += takes_array ? 3 : 0;
        end += starts_with(end, ":-") || starts_with(end, ":=") ? strcspn(end, "{}\n") : 0;
        if (*end++ != '}')
            return false;
    }
    const char *value = *name ? shell->look_up(shell->context, name, takes_array) : NULL;
    if (!value || word->size > LONGEST_EXPANDED ||
        (shell->expanded += strlen(value)) > MOST_EXPANDED)
        return false;
    for (; *value; value++)
        buffer_add(word, splits && strchr(BLANKS "\n", *value) ? SHELL_BETWEEN_WORDS : value, 1);
    shell->at = end;
    return true;
}

static bool take_expansion(struct shell *shell, struct buffer *word, bool *expands, bool splits)
{
    if (take_known(shell, word, splits))
        return true;
    *expands = true;
    if (*shell->at == '$')
        take(shell, word);
    if (strchr("({`", *shell->at))
        return take_nested(shell, word);
    take(shell, word);
    return true;
}

static bool take_quoted(struct shell *shell, struct buffer *word, bool *expands)
{
    char quote = *shell->at++;
    while (*shell->at && *shell->at != quote) {
        if (quote == '"' && skip_continuation(shell))
            continue;
        if (quote == '"' && starts_expansion(shell->at)) {
            if (!take_expansion(shell, word, expands, false))
                return false;
            continue;
        }
        if (quote == '"' && *shell->at == '\\' && shell->at[1] && strchr("\\\"$`", shell->at[1]))
            shell->at++;
        take(shell, word);
    }
    return *shell->at && shell->at++;
}

static bool is_assignment(const struct buffer *text)
{
    const char *at = buffer_text(text);
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    return at > buffer_text(text) && (*at == '=' || starts_with(at, "+="));
}

/* Between the brackets of an array, where a blank, a line break or a comment ends a word. */
static bool pass_array_gap(struct shell *shell, struct buffer *text)
{
    bool is_gap = strchr(BLANKS "\n", *shell->at);
    if (*shell->at == '#' && strchr("=" SHELL_BETWEEN_WORDS, text->data[text->size - 1]))
        shell->at += strcspn(shell->at, "\n");
    else if (is_gap)
        shell->line += *shell->at++ == '\n';
    else
        return false;
    buffer_add(text, SHELL_BETWEEN_WORDS, 1);
    return true;
}

static struct shell_word take_word(struct shell *shell)
{
    bool in_array = false;
    struct shell_word word = {.line = shell->line};
    struct buffer text = {0};
    while (*shell->at && !shell->unclosed) {
        const char *at = shell->at;
        size_t line = shell->line;
        bool closed = true, after_equals = text.size && text.data[text.size - 1] == '=';
        if (skip_continuation(shell) || (in_array && pass_array_gap(shell, &text)))
            continue;
        if (in_array ? *at == ')' : *at == '(' && after_equals && shell->look_up) {
            in_array = !in_array;
            shell->at++;
        } else if (starts_expansion(at) || (*at == '(' && after_equals)) {
            closed = take_expansion(shell, &text, &word.expands, in_array || !is_assignment(&text));
        } else if (*at == '"' || *at == '\'') {
            closed = take_quoted(shell, &text, &word.expands);
        } else if (!in_array && strchr(BLANKS "\n;&|()<>", *at)) {
            break;
        } else {
            word.expands |= *at == '~' && (!text.size || after_equals);
            word.expands |= starts_with(at, "$'") || starts_with(at, "$\"");
            shell->at += *at == '\\' && at[1];
            take(shell, &text);
        }
        shell->unclosed = closed ? 0 : line;
    }
    if (in_array && !*shell->at)
        shell->unclosed = word.line;
    word.text = text_or(report_text(&shell->text, buffer_text(&text)), "");
    shell->failed |= text.failed || shell->text.failed;
    buffer_free(&text);
    return word;
}

static void add_word(struct shell *shell, struct shell_word word)
{
    if (shell->count == shell->room) {
        size_t room = 2 * shell->room + 16;
        struct shell_word *rows = reallocarray(shell->rows, room, sizeof *rows);
        if (!rows) {
            shell->failed = true;
            return;
        }
        shell->rows = rows;
        shell->room = room;
    }
    shell->rows[shell->count++] = word;
}

/* A variable's value may have made several words, or none. An assignment stays whole. */
static void take_words(struct shell *shell)
{
    const char *start = shell->at;
    struct shell_word word = take_word(shell);
    size_t name = strcspn(start, "=$\"' \t\n");
    if (name && start[name] == '=' && *start != '-') {
        add_word(shell, word);
        return;
    }
    if (!*word.text && *start != '$')
        add_word(shell, word);
    char *rest = NULL;
    for (char *part = *word.text ? strtok_r((char *)word.text, SHELL_BETWEEN_WORDS, &rest) : NULL;
         part; part = strtok_r(NULL, SHELL_BETWEEN_WORDS, &rest))
        add_word(shell, (struct shell_word){part, word.line, word.expands && strpbrk(part, "$`~")});
}

static void skip_redirection(struct shell *shell)
{
    shell->at += strspn(shell->at, "0123456789");
    bool is_document = starts_with(shell->at, "<<") && shell->at[2] != '<';
    bool writes = *shell->at == '>';
    shell->at += strspn(shell->at, "<>&|");
    shell->at += is_document && *shell->at == '-';
    shell->at += strspn(shell->at, BLANKS);
    const char *target = take_word(shell).text;
    shell->output = writes && !shell->output ? target : shell->output;
    /* A number is the right side of a shift in (( )). */
    if (is_document && !isdigit((unsigned char)*target))
        text_copy_or_empty(shell->delimiter, sizeof shell->delimiter, target);
}

static void take_document(struct shell *shell)
{
    const char *start = shell->at;
    size_t length = strlen(shell->delimiter), line = shell->line;
    for (bool last = false; *shell->at && !last; shell->line++) {
        const char *text = shell->at + strspn(shell->at, BLANKS);
        last = starts_with(text, shell->delimiter) && strchr(BLANKS "\n", text[length]);
        shell->at += strcspn(shell->at, "\n");
        shell->at += *shell->at != '\0';
    }
    shell->document = (struct shell_word){
        report_printf(&shell->text, "%.*s", (int)(shell->at - start), start), line, false};
    *shell->delimiter = '\0';
}

static bool take_end(struct shell *shell)
{
    static const struct {
        const char *text;
        enum shell_end end;
    } ends[] = {
        {"&&", SHELL_CONDITION}, {"||", SHELL_CONDITION}, {";;", SHELL_CASE_END},
        {"|", SHELL_PIPE},       {"(", SHELL_OPEN},       {")", SHELL_CLOSE},
        {";", SHELL_END},        {"&", SHELL_END},        {"\n", SHELL_END},
    };
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (*shell->at != *ends[i].text || !starts_with(shell->at, ends[i].text))
            continue;
        shell->end = ends[i].end;
        shell->at += strlen(ends[i].text);
        shell->line += *ends[i].text == '\n';
        if (*ends[i].text == '\n' && *shell->delimiter)
            take_document(shell);
        return true;
    }
    return false;
}

/* Slurm's directive is a comment to the shell, but its --export sets the job's environment. */
static bool is_comment(const struct shell *shell)
{
    if (shell->count || !starts_with(shell->at, "#SBATCH"))
        return *shell->at == '#';
    return !memmem(shell->at, strcspn(shell->at, "\n"), "--export", strlen("--export"));
}

/* The caller must know of a new block before it is asked for the variables in it. csh's "else if"
 * stays whole. */
static bool opens_block(const struct shell *shell)
{
    const char *last = shell->count && shell->look_up ? shell->rows[shell->count - 1].text : "";
    if (shell->count != 1)
        return same(last, "{") && same(shell->rows->text, "function");
    return text_in_list("then,do,{", last) ||
           (same(last, "else") && !starts_with(shell->at + strspn(shell->at, BLANKS), "if"));
}

bool shell_next(struct shell *shell)
{
    report_free(&shell->text);
    shell->count = 0;
    shell->end = SHELL_END;
    shell->document.text = shell->output = NULL;
    if (!*shell->at)
        return false;
    while (*(shell->at += strspn(shell->at, BLANKS)) && !shell->unclosed && !shell->failed) {
        char after_digits = shell->at[strspn(shell->at, "0123456789")];
        if (skip_continuation(shell))
            continue;
        if (is_comment(shell))
            shell->at += strcspn(shell->at, "\n");
        else if (after_digits == '<' || after_digits == '>' || starts_with(shell->at, "&>"))
            skip_redirection(shell);
        else if (take_end(shell) || opens_block(shell))
            break;
        else
            take_words(shell);
    }
    return !shell->unclosed && !shell->failed;
}

void shell_free(struct shell *shell)
{
    free(shell->rows);
    report_free(&shell->text);
}
