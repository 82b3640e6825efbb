/* lib/mpit/complete COMMAND USAGE FLAGS WORD...: what may stand in place of the last word. A
 * command runs it for `--complete`, with its own usage and table of flags (util/command.c).
 *
 * The answer's first line is "files"; or "command N", if the words from the Nth on are another
 * command; or "words", and then each line is a word, a tab and what the word means. */
#include <ctype.h>
#include <stdio.h>

#include "client/warn.h"
#include "complete/offers.h"
#include "util/base.h"
#include "util/command.h"
#include "util/text.h"

enum { MOST_FLAGS = 40, MOST_FORMS = 8 };

/* The names that arguments have in a usage or a flag. A NULL function stands for files. */
static const struct kind {
    const char *names;
    void (*offer)(const struct cursor *cursor);
} kinds[] = {
    {"JOB", offer_jobs},
    {"C,COMM", offer_comms},
    {"COLLECTIVE", offer_collectives},
    {"NAME,NAME[=V]", offer_variables},
    {"NAME=VALUE", offer_settings},
    {"PVAR", offer_pvars},
    {"FILE,PATH,DIR,PROGRAM", NULL},
};

static struct flag flags[MOST_FLAGS + 1];

/* One line of the usage: "show [JOB] [OPTION]..." has the action show and the operand JOB. */
static struct form {
    const char *action, *operand;
} forms[MOST_FORMS + 1];

static void read_flags(char *table)
{
    char *line;
    for (struct flag *flag = flags; flag < flags + MOST_FLAGS && (line = strsep(&table, "\n"));) {
        const char *name = strsep(&line, "\t"), *letter = strsep(&line, "\t");
        const char *argument = strsep(&line, "\t");
        if (line)
            *flag++ = (struct flag){name, *letter, *argument ? argument : NULL, .help = line};
    }
}

static void read_forms(char *usage)
{
    char *line;
    for (struct form *form = forms; form < forms + MOST_FORMS && (line = strsep(&usage, "\n"));
         form++) {
        for (char *word; !form->operand && (word = strsep(&line, " "));) {
            word += *word == '[';
            word[strcspn(word, "].")] = '\0';
            if (*word == '-' || same(word, "OPTION"))
                break;
            *(islower((unsigned char)*word) ? &form->action : &form->operand) = word;
        }
    }
}

/* For "--job", "--job=7f3a" or "-j". */
static const struct flag *flag_of(const char *word)
{
    size_t length = strcspn(word, "=");
    for (const struct flag *flag = flags; *word == '-' && flag->name; flag++) {
        if (word[1] == '-' ? length == 2 + strlen(flag->name) && starts_with(word + 2, flag->name)
                           : flag->letter && word[1] == flag->letter && !word[2])
            return flag;
    }
    return NULL;
}

static void answer_argument(const struct cursor *cursor, const char *name, const char *help)
{
    const struct kind *kind = kinds;
    while (kind < kinds + COUNT_OF(kinds) && !text_in_list(kind->names, name))
        kind++;
    bool known = kind < kinds + COUNT_OF(kinds);
    if (known && (!kind->offer || (kind->offer == offer_jobs && strpbrk(cursor->typed, "/.")))) {
        puts("files");
        return;
    }
    puts("words");
    if (known) {
        kind->offer(cursor);
        return;
    }
    struct cursor item = *cursor;
    if (strstr(name, ",...") && strchr(item.typed, ','))
        item.typed = strrchr(item.typed, ',') + 1;
    offer_listed(&item, help);
}

static void answer_flags(const struct cursor *cursor)
{
    puts("words");
    for (const struct flag *flag = flags; flag->name; flag++) {
        char word[64];
        snprintf(word, sizeof word, "--%s", flag->name);
        offer(cursor, word, flag->help);
    }
}

static const struct form *form_of(const char *action)
{
    for (const struct form *form = forms; form->action; form++) {
        if (same(form->action, action))
            return form;
    }
    return NULL;
}

static void answer_operand(const struct cursor *cursor, const struct form *form)
{
    if (!form) {
        puts("words");
        for (form = forms; form->action; form++)
            offer(cursor, form->action, NULL);
    } else if (form->operand) {
        answer_argument(cursor, same(form->operand, "PATTERN") ? "NAME" : form->operand, "");
    } else {
        answer_flags(cursor);
    }
}

static void answer(struct cursor *cursor, char **words, int last)
{
    const struct form *form = forms->action ? NULL : forms;
    const struct flag *flag = NULL;
    bool takes_only_a_command = cursor->launches && !forms->operand;
    int at = 0;
    for (; at < last; at++) {
        const char *word = words[at], *value = strchr(word, '=');
        if (cursor->launches && (same(word, "--") || (takes_only_a_command && *word != '-'))) {
            printf("command %d\n", at + 1 + same(word, "--"));
            return;
        }
        flag = flag_of(word);
        if (flag && flag->argument && !value && ++at == last)
            break;
        if (flag && same(flag->name, "mpi"))
            cursor->mpi = value ? value + 1 : words[at];
        else if (flag && same(flag->name, "job"))
            cursor->job = value ? value + 1 : words[at];
        else if (*word != '-' && !form)
            form = form_of(word);
        else if (*word != '-' && same(form->operand, "JOB"))
            cursor->job = word;
        flag = NULL;
    }
    if (!flag && strchr(cursor->word, '=') && (flag = flag_of(cursor->word)))
        cursor->typed = strchr(cursor->word, '=') + 1;

    if (flag)
        answer_argument(cursor, text_or(flag->argument, ""), flag->help);
    else if (*cursor->word == '-')
        answer_flags(cursor);
    else if (takes_only_a_command)
        printf("command %d\n", last + 1);
    else
        answer_operand(cursor, form);
}

int main(int argc, char **argv)
{
    if (argc < 5) {
        fputs("this program is a part of the shells' completion; see mpit(7)\n", stderr);
        return EXIT_USAGE;
    }
    struct cursor cursor = {
        .word = argv[argc - 1],
        .typed = argv[argc - 1],
        .launches = strstr(argv[2], "-- LAUNCHER") != NULL,
        .changes = text_in_list("mpit-set,mpit-tune", argv[1]),
    };
    client_is_interactive = true;
    read_forms(argv[2]);
    read_flags(argv[3]);
    answer(&cursor, argv + 4, argc - 5);
    return EXIT_DONE;
}
