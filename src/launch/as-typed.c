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

static bool is_secret(const char *name, const char *value)
{
    return value && recorded_unless_secret(name) && recorded_is_secret(name, value);
}

static bool assigns_secret(const char *text)
{
    const char *sign = strchr(text, '=');
    return sign && is_secret(text, sign + 1);
}

/* The word is an assignment, an option with one, or a list of them. NULL if nothing is left. */
static const char *without_secrets(struct report *keep, const char *word)
{
    size_t start = starts_with(word, "--") && strchr(word, '=') ? strcspn(word, "=") + 1 : 0;
    struct buffer items = {0};
    bool changed = false;
    for (const char *at = word + start; *at; at += *at == ',') {
        const char *item = report_printf(keep, "%.*s", (int)strcspn(at, ","), at);
        at += strlen(item);
        if (assigns_secret(item))
            changed = true;
        else
            buffer_item(&items, ",", item);
    }
    if (changed || assigns_secret(word + start))
        word = changed && items.size && !assigns_secret(word + start)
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
        return without_secrets(keep, word[1]) ? 0 : 2;
    if (name_fits(name, "*mca"))
        return is_secret(report_printf(keep, "OMPI_MCA_%s", word[1]), word[2]) ? 3 : 0;
    return name_fits(name, "env,genv") && is_secret(word[1], word[2]) ? 3 : 0;
}

const char *launch_as_typed(struct report *keep, const char *line)
{
    struct report text = {0};
    struct buffer typed = {0};
    char **words = line ? launch_words(&text, line) : NULL;
    for (char **word = words; word && *word;) {
        size_t left_out = secret_option(&text, word);
        const char *kept = word == words ? typed_command(&text, *word)
                           : left_out    ? NULL
                                         : without_secrets(&text, *word);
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
