#include "cli/launcher.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base.h"
#include "core/buffer.h"
#include "core/paths.h"
#include "core/report.h"

struct line {
    struct buffer words; /* of char pointers */
    struct report text;
    const char *shim;
};

static void add_word(struct line *line, const char *word)
{
    buffer_add(&line->words, &word, sizeof word);
}

/* The file that a command really is: mpirun is often a link to one launcher of several. */
static bool resolve(struct line *line, const char *command, char resolved[PATH_MAX])
{
    const char *search = strchr(command, '/') ? "" : text_or(getenv("PATH"), "/usr/bin:/bin");
    do {
        int length = (int)strcspn(search, ":");
        const char *path =
            report_printf(&line->text, "%.*s%s%s", length, search, length ? "/" : "", command);
        if (access(path, X_OK) == 0 && realpath(path, resolved))
            return true;
        search += length + (search[length] == ':');
    } while (*search);
    return false;
}

static bool is_open_mpi(struct line *line, const char *command)
{
    char folder[PATH_MAX];
    if (!resolve(line, command, folder))
        return false;
    char *name = strrchr(folder, '/');
    *name++ = '\0';
    if (same(name, "orterun") || same(name, "prterun") || same(name, "prte"))
        return true;
    /* Version 5 has an mpirun of its own, with ompi_info beside it. */
    return same(name, "mpirun") &&
           access(report_printf(&line->text, "%s/ompi_info", folder), X_OK) == 0;
}

/* A list for LD_PRELOAD that starts with the shim. */
static const char *with_shim(struct line *line, const char *theirs)
{
    if (theirs && strstr(theirs, "libmpit-shim.so"))
        return theirs;
    return report_printf(&line->text, "%s%s%s", line->shim, theirs && *theirs ? ":" : "",
                         text_or(theirs, ""));
}

static bool is_forwarded(const char *entry)
{
    return starts_with(entry, "MPIT_") || starts_with(entry, "LD_PRELOAD=");
}

/* Open MPI forwards only what it is told to, and -x holds for one program of an MPMD line. */
static void add_exports(struct line *line)
{
    for (char **entry = environ; *entry; entry++) {
        if (is_forwarded(*entry)) {
            add_word(line, "-x");
            add_word(line, report_printf(&line->text, "%.*s", (int)strcspn(*entry, "="), *entry));
        }
    }
}

/* It refuses -x together with this list, so a user of the list gets ours added to it. */
static const char *extended_list(struct line *line, const char *list)
{
    const char *delimiter = text_or(getenv("OMPI_MCA_mca_base_env_list_delimiter"), ";");
    for (char **entry = environ; *entry; entry++) {
        if (is_forwarded(*entry))
            list = report_printf(&line->text, "%s%s%.*s", list, *list ? delimiter : "",
                                 (int)strcspn(*entry, "="), *entry);
    }
    return list;
}

static bool names_list(char **command)
{
    while (*command && !same(*command, "mca_base_env_list"))
        command++;
    return *command != NULL;
}

/* The user's own LD_PRELOAD on the launcher's command line would replace ours, so it gets the shim.
 */
static const char *adjusted(struct line *line, char **word, char **command)
{
    const char *before = word > command ? word[-1] : "";
    bool sets_variable = same(before, "-x") || same(before, "-genv") || same(before, "-env");
    if (sets_variable && starts_with(*word, "LD_PRELOAD="))
        return report_printf(&line->text, "LD_PRELOAD=%s",
                             with_shim(line, *word + strlen("LD_PRELOAD=")));
    if (word > command + 1 && same(before, "LD_PRELOAD") &&
        (same(word[-2], "-genv") || same(word[-2], "-env")))
        return with_shim(line, *word);
    return same(before, "mca_base_env_list") ? extended_list(line, *word) : *word;
}

static void build(struct line *line, const char *program, char **command)
{
    const char *list = getenv("OMPI_MCA_mca_base_env_list");
    if (list)
        setenv("OMPI_MCA_mca_base_env_list", extended_list(line, list), 1);
    bool exports = !list && !names_list(command) && is_open_mpi(line, program);
    for (char **word = command; *word; word++) {
        add_word(line, adjusted(line, word, command));
        if (exports && (word == command || same(*word, ":")))
            add_exports(line);
    }
    add_word(line, NULL);
}

/* For the log, as the user gave it and before our additions. */
static void note_command(char **command)
{
    enum { LONGEST = 100000 }; /* Linux allows 128 KiB for one entry of the environment */
    struct buffer quoted = {0};
    for (; *command; command++)
        buffer_shell_word(&quoted, *command);
    if (quoted.size < LONGEST)
        setenv("MPIT_LAUNCHER", buffer_text(&quoted), 1);
    buffer_free(&quoted);
}

int launcher_exec(char **command, struct mpit_error *err)
{
    char shim[PATH_MAX], home[PATH_MAX];
    const char *program = text_or(*command, "");
    if (path_in_tree(shim, "lib/libmpit-shim.so", err) < 0)
        return 126;
    if (strpbrk(shim, " :")) {
        error_set(err, "LD_PRELOAD cannot hold %s, because of a space or colon; move mpit", shim);
        return 126;
    }
    struct line line = {.shim = shim};
    setenv("LD_PRELOAD", with_shim(&line, getenv("LD_PRELOAD")), 1);
    if (path_in_home(home, NULL, NULL) == 0) /* absolute, since ranks may start elsewhere */
        setenv("MPIT_HOME", home, 1);
    note_command(command);
    build(&line, program, command);

    errno = ENOMEM;
    if (!line.words.failed && !line.text.failed)
        execvp(program, (char **)line.words.data);
    int status = errno == ENOENT ? 127 : 126;
    error_set(err, "cannot run %s: %s", program, strerror(errno));
    buffer_free(&line.words);
    report_free(&line.text);
    return status;
}
