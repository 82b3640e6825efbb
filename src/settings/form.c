#include "settings/form.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

#include "launch/launcher.h"
#include "settings/hints.h"
#include "settings/library-names.h"
#include "util/base.h"
#include "util/text.h"

#define BLANKS " \t"

enum sign {
    SIGN_COMMAND = 1,  /* what only a script has */
    SIGN_EXPORT = 2,   /* export NAME=VALUE, which a settings file may have too */
    SIGN_NO_SHELL = 4, /* what no script has */
    SIGN_OPTION = 8,
    SIGN_FORCE = 16,
    SIGN_LAUNCHER_OPTION = 32, /* one that no tune file has */
    SIGN_LUA = 64,
};

static bool has_launcher(const char *at)
{
    const struct launcher *which;
    char last[256] = "", word[256];
    while (*(at += strspn(at, BLANKS)) && *at != '\n' && *at != '#' && !starts_with(at, "//")) {
        size_t length = strcspn(at, BLANKS "\n");
        text_part_or_empty(word, sizeof word, at, length);
        if (launcher_by_name(word, NULL, &which) || launcher_by_name(last, word, &which))
            return true;
        memcpy(last, word, sizeof last);
        at += length;
    }
    return false;
}

static unsigned signs_in(const char *line)
{
    static const char commands[] = "setenv,unsetenv,unset,set,declare,module,source,.,cd,if,for,"
                                   "foreach,while,case,echo,env,exec";
    char word[16] = "";
    size_t length = strspn(line, SETTING_NAME_LETTERS);
    const char *next = line + length + strspn(line + length, BLANKS);
    memcpy(word, line, length < sizeof word ? length : 0);
    if (*line == '#')
        return starts_with(line, "#SBATCH") || starts_with(line, "#PBS") ||
                       starts_with(line, "#BSUB")
                   ? SIGN_COMMAND
                   : 0;
    if (*line == '-')
        return text_in_list("-genv,-env,-n,-np,-ppn,-perhost,-genvall,-hosts,-host", word)
                   ? SIGN_LAUNCHER_OPTION
                   : SIGN_OPTION;
    if (*next == '(' && text_in_list("setenv,pushenv,whatis,prepend_path,help", word))
        return SIGN_LUA;
    if (starts_with(next, ":force"))
        return SIGN_FORCE;
    if (*next == '=' && next != line + length)
        return SIGN_NO_SHELL;
    if (has_launcher(line) || (*word && *next != '=' && text_in_list(commands, word)))
        return SIGN_COMMAND;
    if (same(word, "export"))
        return isupper((unsigned char)*next) &&
                       !starts_with(next + strspn(next, SETTING_NAME_LETTERS), " =")
                   ? SIGN_EXPORT
                   : SIGN_NO_SHELL;
    return *next == '=' && islower((unsigned char)*line) ? SIGN_NO_SHELL : 0;
}

static bool is_named(const char *path, const char *pattern)
{
    return fnmatch(pattern, basename(path), FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static enum settings_form form_by_name(const char *path)
{
    if (is_named(path, "@(*.mpit|ucx.conf|libfabric.conf)"))
        return FORM_MPIT;
    if (is_named(path, "?(*.)@(Dockerfile|Containerfile)?([._-]*)"))
        return FORM_DOCKER;
    if (is_named(path, "*.@(lua|tcl)"))
        return is_named(path, "*.lua") ? FORM_LUA : FORM_TCL;
    for (const struct library_form *each = library_forms; each->name; each++) {
        if (is_named(path, each->file_pattern))
            return each->form;
    }
    return is_named(path, "*.@(sh|bash|zsh|ksh|csh|tcsh|slurm|sbatch|pbs|lsf)") ? FORM_SCRIPT
                                                                                : FORM_UNTOLD;
}

static const char *next_line(const char *at)
{
    const char *block = starts_with(at, "/*") ? strstr(at, "*/") : at;
    at = block ? block + strcspn(block, "\n") : "";
    return at + strspn(at, BLANKS "\n");
}

/* The first line that is neither empty nor a comment. */
static const char *first_statement(const char *text)
{
    text += strspn(text, BLANKS "\n");
    while (*text == '#')
        text = next_line(text);
    return text;
}

static bool starts_like(const char *text, const char *pattern)
{
    char line[128];
    snprintf(line, sizeof line, "%.*s", (int)strcspn(text, "\n"), text);
    return fnmatch(pattern, line, FNM_EXTMATCH) == 0;
}

const char *settings_form_other(const char *path, const char *text)
{
    static const struct {
        const char *kind, *names, *first_line, *first_statement;
    } kinds[] = {
        {"YAML", "*.y?(a)ml?(.*)", "", "@(---|apiVersion: *|kind: *|{{*)"},
        {"JSON", "*.@(json|ipynb)", "", "@({|\\[)*( )?(\"*|{*)"},
        {"Python", "*.@(py|eb)", "#!*python*", "@(import *|from * import *)"},
        {"Perl", "*.p[lm]", "#!*perl*", ""},
        {"a fish script", "*.fish", "#!*fish*", ""},
        {"a makefile", "@(?(GNU)Makefile?(.*)|*.mk)", "", ""},
        {"CMake", "@(CMakeLists.txt|*.cmake)", "", ""},
        {"a document", "*.@(md|rst|tex|htm?(l)|adoc)", "", ""},
        {"XML", "*.xml", "", "<*"},
        {"TOML", "*.toml", "", ""},
        {"a container's definition file", "@(*.def|Singularity?(.*))", "", "[Bb]oot[Ss]trap:*"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *statement = first_statement(text);
        if (is_named(path, kinds[i].names) ||
            (*kinds[i].first_line && starts_like(text, kinds[i].first_line)) ||
            (*kinds[i].first_statement && !starts_with(text, "#!") && !form_by_name(path) &&
             starts_like(statement, kinds[i].first_statement)))
            return kinds[i].kind;
    }
    return NULL;
}

enum settings_form settings_form_of(const char *path, const char *text)
{
    text += strspn(text, BLANKS "\n");
    if (starts_with(text, "#!"))
        return FORM_SCRIPT;
    if (starts_with(text, "# mpit settings"))
        return FORM_MPIT;
    if (starts_with(text, "#%Module"))
        return FORM_TCL;
    enum settings_form named = form_by_name(path);
    if (named)
        return named;
    if (starts_like(first_statement(text), "@(FROM|ARG) *"))
        return FORM_DOCKER;
    if (hints_are_in(text))
        return FORM_HINTS;
    unsigned signs = 0;
    for (const char *line = text; *line && !(signs & (SIGN_COMMAND | SIGN_LUA));
         line = next_line(line))
        signs |= signs_in(line);
    if (signs & SIGN_LUA)
        return FORM_LUA;
    if (signs & SIGN_COMMAND || signs == SIGN_EXPORT)
        return FORM_SCRIPT;
    if (signs & SIGN_LAUNCHER_OPTION)
        return FORM_OPTIONS;
    return signs & SIGN_FORCE ? FORM_CONF : signs & SIGN_OPTION ? FORM_TUNE : FORM_UNTOLD;
}
