#include "launch/as-typed.h"

#include <unistd.h>

#include "launch/line.h"
#include "launch/recorded.h"
#include "util/base.h"
#include "util/buffer.h"

/* Open MPI 5's mpirun becomes prterun, which by that name takes --mca as its own. */
static const char *typed_command(struct report *keep, const char *word)
{
    const char *tool = getenv("OMPI_TOOL_NAME"), *libraries = getenv("OMPI_LIBDIR_LOC");
    if (!tool || !same(basename(word), "prterun"))
        return word;
    const char *beside = report_printf(keep, "%.*s%s", (int)(basename(word) - word), word, tool);
    const char *own = report_printf(keep, "%s/../bin/%s", text_or(libraries, ""), tool);
    return access(beside, X_OK) == 0 ? beside : libraries && access(own, X_OK) == 0 ? own : tool;
}

static bool starts_like_name(const char *text)
{
    return text[strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")] == '=';
}

/* A word with an unknown name may be the program's own argument, unless it `is_variable`. */
static bool assigns_secret(const char *text, bool is_variable)
{
    const char *sign = strchr(text, '=');
    return sign && (is_variable || recorded_unless_secret(text)) &&
           recorded_is_secret(text, sign + 1);
}

/* The word is an assignment, an option with one, or a list of them. NULL if nothing is left. */
static const char *without_secrets(struct report *keep, const char *word, bool is_variable)
{
    is_variable |= starts_with(word, "--export=") || starts_with(word, "--env=");
    size_t start = starts_with(word, "--") && strchr(word, '=') ? strcspn(word, "=") + 1 : 0;
    struct buffer items = {0};
    bool changed = false;
    for (const char *at = word + start; *at; at += *at == ',') {
        const char *item = report_printf(keep, "%.*s", (int)strcspn(at, ","), at);
        at += strlen(item);
        if (assigns_secret(item, is_variable && starts_like_name(item)))
            changed = true;
        else
            buffer_item(&items, ",", item);
    }
    bool is_whole = assigns_secret(word + start, is_variable && starts_like_name(word + start));
    if (changed || is_whole)
        word = changed && items.size && !is_whole
                   ? report_printf(keep, "%.*s%s", (int)start, word, items.data)
                   : NULL;
    buffer_free(&items);
    return word;
}

/* How many words from here on are an option that sets a secret: its name, and one or two more. */
static size_t secret_option(struct report *keep, char **word)
{
    const char *name = *word + strspn(*word, "-");
    if (name == *word || !word[1] || !name_fits(name, "x,*env,*mca,export,E"))
        return 0;
    if (strchr(word[1], '='))
        return without_secrets(keep, word[1], true) ? 0 : 2;
    bool is_mca = name_fits(name, "*mca");
    const char *pair =
        report_printf(keep, "%s%s=%s", is_mca ? "OMPI_MCA_" : "", word[1], text_or(word[2], ""));
    return word[2] && (is_mca || name_fits(name, "env,genv")) &&
                   assigns_secret(pair, !is_mca && starts_like_name(pair))
               ? 3
               : 0;
}

const char *launch_as_typed(struct report *keep, const char *line)
{
    struct report text = {0};
    struct buffer typed = {0};
    char **words = line ? launch_words(&text, line) : NULL;
    bool in_env = false; /* among the assignments of an env command */
    for (char **word = words; word && *word;) {
        in_env = same(basename(*word), "env") ||
                 (in_env && (strchr(*word, '=') || **word == '-' || same(word[-1], "-u")));
        size_t left_out = secret_option(&text, word);
        const char *kept = word == words ? typed_command(&text, *word)
                           : left_out    ? NULL
                                         : without_secrets(&text, *word, in_env);
        if (kept)
            buffer_shell_word(&typed, kept);
        word += GREATER(left_out, 1);
    }
    line = report_text(keep, typed.data);
    free(words);
    buffer_free(&typed);
    report_free(&text);
    return line;
}

/* Other launchers start their own daemons with srun. */
int launch_port_of_launcher(const char **name)
{
    const char *port = getenv("SLURM_SRUN_COMM_PORT");
    *name = launcher_srun.names;
    for (const struct launcher *const *each = launchers; *each; each++) {
        const char *sign = (*each)->variables[RANKS_ON_HOST];
        if (sign && getenv(sign))
            return 0;
    }
    return port ? (int)strtol(port, NULL, 10) : 0;
}
