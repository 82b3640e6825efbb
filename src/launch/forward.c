#include "launch/forward.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "launch/words.h"
#include "model/report.h"
#include "settings/file.h"
#include "util/base.h"
#include "util/buffer.h"
#include "util/paths.h"
#include "util/text.h"

#define PRELOAD "LD_PRELOAD"
#define ENV_LIST "mca_base_env_list"

/* The delimiter of srun's and Hydra's lists. Any other pointer is that of Open MPI's. */
static const char comma[] = ",";

struct line {
    struct buffer words; /* of char pointers */
    struct report text;
    const char *shim;
    struct launcher launcher;
    bool had_preload, had_home; /* the user's environment did */
    struct {
        const char **rows;
        size_t count;
    } names;               /* of the variables that must reach the ranks */
    const char *delimiter; /* of Open MPI's list, or NULL if there is none and -x serves */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `option` is being declared */
#define FOR_EACH_OPTION(option, first)                                                             \
    for (char **option = (first); launcher_after_option(option);                                   \
         option = launcher_after_option(option))
/* NOLINTEND(bugprone-macro-parentheses) */

static void add_word(struct line *line, const char *word)
{
    buffer_add(&line->words, &word, sizeof word);
}

static char **next_program(char **word)
{
    while (*word && !same(*word, ":"))
        word++;
    return *word ? word + 1 : NULL;
}

/* A list for LD_PRELOAD with the shim: first, or in the place of any that the user has listed,
 * which may be gone or belong to another build. */
static const char *with_shim(struct line *line, const char *theirs)
{
    static const char file[] = "libmpit-shim.so";
    for (const char *at = theirs; at && (at = strstr(at, file)); at++) {
        const char *start = at, *rest = at + strlen(file);
        while (start > theirs && !strchr(": ", start[-1]))
            start--;
        if ((at == start || at[-1] == '/') && strchr(": '\"", *rest))
            return report_printf(&line->text, "%.*s%s%s", (int)(start - theirs), theirs, line->shim,
                                 rest);
    }
    return report_printf(&line->text, "%s%s%s", line->shim, theirs && *theirs ? ":" : "",
                         text_or(theirs, ""));
}

/* The user's own LD_PRELOAD=... would replace ours, so it gets the shim. */
static const char *pair_with_shim(struct line *line, const char *pair)
{
    if (!starts_with(pair, PRELOAD "="))
        return pair;
    return report_printf(&line->text, PRELOAD "=%s", with_shim(line, strchr(pair, '=') + 1));
}

/* Whether the item is NAME or NAME=VALUE. */
static bool item_names(const char *item, const char *name)
{
    return starts_with(item, name) && strcspn(item, "=") == strlen(name);
}

/* Steps through a list, in which srun lets quotes hide a comma. NULL after the last item. */
static const char *next_item(struct line *line, const char **list, const char *delimiter)
{
    const char *start = *list + strspn(*list, delimiter), *end = start;
    for (char quote = '\0'; *end && (quote || *end != *delimiter); end++) {
        if (*end == quote)
            quote = '\0';
        else if (!quote && delimiter == comma && strchr("'\"", *end))
            quote = *end;
    }
    *list = end;
    return end > start ? report_printf(&line->text, "%.*s", (int)(end - start), start) : NULL;
}

static bool list_names(struct line *line, const char *list, const char *delimiter, const char *name)
{
    for (const char *item; (item = next_item(line, &list, delimiter));) {
        if (item_names(item + strspn(item, "'\""), name))
            return true;
    }
    return false;
}

static const char *joined(struct line *line, const char *list, const char *delimiter,
                          const char *item)
{
    return report_printf(&line->text, "%s%s%s", list, *list ? delimiter : "", item);
}

/* Ours go in by name, since their values may hold the delimiter. The user's LD_PRELOAD does not
 * come along into ranks that were to be kept from it. */
static const char *extended(struct line *line, const char *theirs, const char *delimiter,
                            bool keeps_out)
{
    const char *list = "";
    for (const char *rest = theirs, *item; (item = next_item(line, &rest, delimiter));) {
        int quotes = (int)strspn(item, "'\"");
        item =
            report_printf(&line->text, "%.*s%s", quotes, item, pair_with_shim(line, item + quotes));
        list = joined(line, list, delimiter, item);
    }
    FOR_EACH (name, line->names) {
        if (delimiter != comma && strchr(text_or(getenv(*name), ""), '='))
            continue; /* see smuggle() */
        bool shim_alone = keeps_out && line->had_preload && same(*name, PRELOAD);
        if (!list_names(line, theirs, delimiter, *name))
            list = joined(line, list, delimiter,
                          shim_alone ? pair_with_shim(line, PRELOAD "=") : *name);
    }
    return list;
}

static bool has_keyword(struct line *line, const char *list, const char *keyword)
{
    for (const char *item; (item = next_item(line, &list, comma));) {
        if (strcasecmp(item, keyword) == 0)
            return true;
    }
    return false;
}

/* For srun's --export. After ALL the environment wins over the list, so what only we put there
 * has to go. */
static const char *srun_exports(struct line *line, const char *list)
{
    if (has_keyword(line, list, "NONE") || has_keyword(line, list, "NIL"))
        return extended(line, "", comma, true);
    if (!has_keyword(line, list, "ALL"))
        return extended(line, list, comma, true);
    if (!line->had_preload && strstr(list, PRELOAD "=") && list_names(line, list, comma, PRELOAD))
        unsetenv(PRELOAD);
    if (!line->had_home && list_names(line, list, comma, "MPIT_HOME"))
        unsetenv("MPIT_HOME");
    return strstr(list, PRELOAD "=") ? extended(line, list, comma, false) : list;
}

/* One of Open MPI's variables as a file of parameters has it, or NULL. */
static const char *value_in_file(struct line *line, const char *path, const char *name)
{
    struct settings_file file = {.path = path};
    struct buffer bytes = {0};
    const char *value = NULL;
    if (settings_file_load(&bytes, path, NULL) == 0 && strstr(buffer_text(&bytes), name))
        settings_file_parse(&file, bytes.data, bytes.size);
    FOR_EACH (setting, file.settings) {
        if (same(setting->name, name))
            value = report_text(&line->text, setting->value);
    }
    settings_file_free(&file);
    buffer_free(&bytes);
    return value;
}

/* From the command, the environment, the user's file or the site's, as mpirun would take it. */
static const char *open_mpi_value(struct line *line, const char *name)
{
    const char *value = getenv(report_printf(&line->text, "OMPI_MCA_%s", name));
    const char *folder = line->launcher.folder;
    const char *const files[] = {
        report_printf(&line->text, "%s/.openmpi/mca-params.conf", text_or(getenv("HOME"), "")),
        report_printf(&line->text, "%s/../etc/openmpi-mca-params.conf", folder),
        same(folder, "/usr/bin") ? "/etc/openmpi/openmpi-mca-params.conf" : "",
    };
    FOR_EACH_OPTION(option, line->launcher.word + 1)
    {
        if (launcher_option_is(*option, "mca,gmca,omca,gomca") && same(option[1], name))
            value = option[2];
    }
    for (size_t i = 0; !value && i < COUNT_OF(files); i++)
        value = value_in_file(line, files[i], name);
    return value;
}

/* Open MPI's lists garble a value that has '=' in it, and cannot hold one with their delimiter.
 * But it forwards every variable that starts with OMPI_, and the shim knows these by that name. */
static void forward_as_ompi_names(struct line *line)
{
    FOR_EACH (name, line->names) {
        const char *value = getenv(*name);
        if (value && strchr(value, '='))
            setenv(report_printf(&line->text, "OMPI_%s", *name), value, 1);
    }
}

static bool has_option(const struct line *line, const char *names)
{
    FOR_EACH_OPTION(option, line->launcher.word + 1)
    {
        if (launcher_option_is(*option, names))
            return true;
    }
    return false;
}

/* It refuses -x together with its list, so a user of the list gets ours added to it. Version 4
 * ignores -x beside a file of programs, but not the list that it keeps for --tune. */
static void adjust_open_mpi_lists(struct line *line)
{
    const char *list = line->launcher.kind == LAUNCHER_OPEN_MPI ? open_mpi_value(line, ENV_LIST)
                                                                : getenv("OMPI_MCA_" ENV_LIST);
    if (list && *list) {
        bool heeded = line->launcher.is_orte || !line->launcher.kind;
        const char *delimiter = heeded ? open_mpi_value(line, ENV_LIST "_delimiter") : NULL;
        line->delimiter = delimiter && *delimiter ? delimiter : ";";
        setenv("OMPI_MCA_" ENV_LIST, extended(line, list, line->delimiter, false), 1);
        forward_as_ompi_names(line);
    } else if (line->launcher.is_orte && has_option(line, "app") && !has_option(line, "tune,am")) {
        setenv("OMPI_MCA_" ENV_LIST "_internal", extended(line, "", ";", false), 1);
        forward_as_ompi_names(line);
    }
}

/* What launchers take from the environment also reaches one that a script runs. */
static void adjust_environment(struct line *line)
{
    static const char *const srun_lists[] = {"SLURM_EXPORT_ENV", "SRUN_EXPORT_ENV"};
    for (size_t i = 0; i < COUNT_OF(srun_lists); i++) {
        const char *list = getenv(srun_lists[i]);
        if (list && *list &&
            (line->launcher.kind == LAUNCHER_SRUN || !has_keyword(line, list, "ALL")))
            setenv(srun_lists[i], srun_exports(line, list), 1);
    }
    adjust_open_mpi_lists(line);
}

static bool is_exported_by_user(char **options, const char *name)
{
    FOR_EACH_OPTION(option, options)
    {
        if (launcher_option_is(*option, "x") && option[1] && item_names(option[1], name))
            return true;
    }
    return false;
}

/* Open MPI forwards only what it is told to, and -x holds for one program of an MPMD line. */
static void add_open_mpi_exports(struct line *line, char **options)
{
    FOR_EACH (name, line->names) {
        if (is_exported_by_user(options, *name))
            continue;
        add_word(line, "-x");
        add_word(line, *name);
    }
}

static bool hydra_keeps_preload_out(char **options)
{
    bool alone = !next_program(options), keeps_out = false;
    FOR_EACH_OPTION(option, options)
    {
        keeps_out |= launcher_option_is(*option, alone ? "genvnone,envnone" : "genvnone") ||
                     (launcher_option_is(*option, alone ? "genvlist,envlist" : "genvlist") &&
                      !text_in_list(option[1], PRELOAD));
    }
    return keeps_out;
}

/* Hydra's -genv gets past -envnone and -envlist, also those in a -configfile. The user's own come
 * later, and so win. */
static void add_hydra_exports(struct line *line, char **options)
{
    FOR_EACH (name, line->names) {
        bool shim_alone = same(*name, PRELOAD) && hydra_keeps_preload_out(options);
        add_word(line, "-genv");
        add_word(line, *name);
        add_word(line, shim_alone ? line->shim : text_or(getenv(*name), ""));
    }
}

/* The last word of one of the launcher's options, which has `count` words. */
static const char *last_word(struct line *line, char **option, ptrdiff_t count)
{
    const char *last = option[count - 1];
    if (line->launcher.kind == LAUNCHER_SRUN) {
        if (starts_with(last, "--export="))
            return report_printf(&line->text, "--export=%s",
                                 srun_exports(line, strchr(last, '=') + 1));
        return count == 2 && same(*option, "--export") ? srun_exports(line, last) : last;
    }
    if (count == 2 && launcher_option_is(*option, "x,genv,env"))
        return pair_with_shim(line, last);
    if (count == 2 &&
        launcher_option_is(*option, "genvlist,envlist")) /* Intel's filter -genv too */
        return extended(line, last, comma, false);
    if (count == 3 && same(option[1], PRELOAD))
        return with_shim(line, last);
    if (count == 3 && same(option[1], ENV_LIST) && line->delimiter)
        return extended(line, last, line->delimiter, false);
    return last;
}

/* Copies a command up to `end`. Its arguments are its own, unless it is env. */
static void add_command(struct line *line, char **word, char **end)
{
    bool in_env = *word && same(basename(*word), "env");
    for (char **first = word; *word && word != end; word++) {
        in_env &= word == first || **word == '-' || strchr(*word, '=');
        add_word(line, in_env ? pair_with_shim(line, *word) : *word);
    }
}

static void add_program(struct line *line, char **word)
{
    if (line->launcher.kind == LAUNCHER_OPEN_MPI && !line->delimiter)
        add_open_mpi_exports(line, word);
    for (char **next; (next = launcher_after_option(word)); word = next) {
        if (line->launcher.kind == LAUNCHER_HYDRA && launcher_option_is(*word, "envnone")) {
            add_word(line, "-envlist"); /* Intel's -envnone would drop what -genv sets */
            add_word(line, extended(line, "", comma, false));
            next = word + 1;
            continue;
        }
        for (char **each = word; each < next - 1; each++)
            add_word(line, *each);
        add_word(line, last_word(line, word, next - word));
    }
    add_command(line, word, next_program(word));
}

static void list_names_to_forward(struct line *line)
{
    struct buffer names = {0};
    for (char **entry = environ; *entry; entry++) {
        if (!starts_with(*entry, "MPIT_") && !item_names(*entry, PRELOAD))
            continue;
        const char *name = report_printf(&line->text, "%.*s", (int)strcspn(*entry, "="), *entry);
        buffer_add(&names, &name, sizeof name);
    }
    line->names.rows = (const char **)names.data;
    line->names.count = names.size / sizeof *line->names.rows;
    line->text.failed |= names.failed;
}

static void build(struct line *line, char **command)
{
    line->launcher = launcher_find(command);
    char **options = line->launcher.word + 1;
    list_names_to_forward(line);
    adjust_environment(line);
    add_command(line, command, line->launcher.kind ? options : NULL);
    if (line->launcher.kind == LAUNCHER_HYDRA)
        add_hydra_exports(line, options);
    for (char **word = options; line->launcher.kind && word; word = next_program(word))
        add_program(line, word);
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
    struct line line = {.shim = shim,
                        .had_preload = getenv(PRELOAD) != NULL,
                        .had_home = getenv("MPIT_HOME") != NULL};
    setenv(PRELOAD, with_shim(&line, getenv(PRELOAD)), 1);
    if (path_in_home_as_given(home, NULL, NULL) ==
        0) /* absolute, since ranks may start elsewhere */
        setenv("MPIT_HOME", home, 1);
    note_command(command);
    build(&line, command);

    errno = ENOMEM;
    if (!line.words.failed && !line.text.failed)
        execvp(program, (char **)line.words.data);
    int status = errno == ENOENT ? 127 : 126;
    error_set(err, "cannot run %s: %s", program, strerror(errno));
    buffer_free(&line.words);
    free(line.names.rows);
    report_free(&line.text);
    return status;
}
