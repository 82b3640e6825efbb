#include "launch/options.h"

#include "util/base.h"
#include "util/text.h"

static bool has_item_starting(const char *list, const char *start)
{
    for (const char *at = list; at; at = strchr(at, ',')) {
        if (starts_with(at += *at == ',', start))
            return true;
    }
    return false;
}

static void look_up(const struct launcher *launcher, struct launch_option *option,
                    bool (*matches)(const char *list, const char *name))
{
    for (; launcher && !option->role; launcher = launcher->base) {
        for (enum option_role role = OPTION_FLAG; role < OPTION_ROLES && !option->role; role++)
            option->role = matches(launcher->options[role], option->name) ? role : OPTION_UNKNOWN;
        option->per_program = text_in_list(launcher->per_program, option->name);
    }
}

/* Single letters differ too much, so they count only for launchers that may be called mpirun. */
static void look_up_in_all(struct launch_option *option)
{
    const struct launch_option unread = *option;
    for (const struct launcher *const *each = launchers; *each; each++) {
        struct launch_option theirs = unread;
        if (unread.name[1] || (*each)->shared_names)
            look_up(*each, &theirs, text_in_list);
        if (!option->role) {
            *option = theirs;
        } else if (theirs.role && (theirs.role < OPTION_VALUE) != (option->role < OPTION_VALUE)) {
            *option = unread;
            return;
        }
    }
}

/* In a word such as -lN2, finds the first letter that is not a flag, and its value. */
static void look_up_letters(const struct launcher *launcher, struct launch_option *option)
{
    const char *letter = *option->word + 1;
    do {
        *option = (struct launch_option){.name = {*letter++}, .word = option->word};
        look_up(launcher, option, text_in_list);
    } while (option->role == OPTION_FLAG && *letter);
    option->value = *letter ? letter : NULL;
}

static void identify(const struct launcher *launcher, struct launch_option *option)
{
    const char *word = *option->word, *name = word + strspn(word, "-"), *equals = strchr(name, '=');
    text_part_or_empty(option->name, sizeof option->name, name, strcspn(name, "="));
    option->value = equals ? equals + 1 : NULL;
    if (!*option->name)
        option->role = OPTION_FLAG;
    else if (!launcher)
        look_up_in_all(option);
    else
        look_up(launcher, option, text_in_list);
    if (option->role || !launcher || !launcher->uses_getopt)
        return;
    if (word[1] == '-')
        look_up(launcher, option, has_item_starting);
    else
        look_up_letters(launcher, option);
}

/* Each version and site adds options, so one that is not described must be guessed at. */
static bool takes_next_word(const struct launch_line *line, const struct launch_option *option)
{
    char path[PATH_MAX];
    const char *next = option->word[1];
    if (option->value || !next || option->role)
        return !option->value && next && option->role >= OPTION_VALUE;
    return *next != '-' && !same(next, ":") &&
           !(line->find_program && line->find_program(path, next));
}

bool launch_next_option(const struct launch_line *line, struct launch_option *option)
{
    char **word = option->end;
    if (!word || !*word || **word != '-' || same(*word, "--"))
        return false;
    *option = (struct launch_option){.word = word};
    identify(line->launcher, option);
    if (takes_next_word(line, option))
        option->value = *++word;
    if (option->value && option->role >= OPTION_ENV_PAIR &&
        !(option->role == OPTION_ENV_PAIR && strchr(option->value, '='))) {
        option->key = option->value;
        option->value = word[1] ? *++word : NULL;
    }
    option->end = word + 1;
    return true;
}

char **launch_next_program(const struct launch_line *line, char **word)
{
    while (*word && !same(*word, ":"))
        word++;
    return *word && !(line->launcher && line->launcher->one_program) ? word + 1 : NULL;
}

bool launch_options_within(const char *text)
{
    static const char *const signs[] = {"-mca ",     "-mca\x1f",     "-gmca ",  "-genv ",
                                        "-genv\x1f", "-x OMPI_MCA_", "-x UCX_", "-env MPI"};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strstr(text, signs[i]))
            return true;
    }
    return false;
}
