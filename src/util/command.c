#include "util/command.h"

#include <errno.h>
#include <getopt.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/base.h"
#include "util/paths.h"
#include "util/text.h"

enum { MOST_FLAGS = 32, FIRST_LONG = 256 };

static const char *program; /* NULL in a module that a command has loaded */

PRINTF_LIKE(1, 0) static void complain(const char *format, va_list args)
{
    char message[4096];
    struct buffer safe = {0};
    vsnprintf(message, sizeof message, format, args);
    text_printable(&safe, message);
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", text_or(program, program_invocation_short_name),
            buffer_text(&safe));
    buffer_free(&safe);
}

int command_fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    complain(format, args);
    va_end(args);
    return EXIT_FAILED;
}

void command_misused(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    complain(format, args);
    va_end(args);
    fprintf(stderr, "'%s --help' shows how to use it\n", program);
    exit(EXIT_USAGE);
}

double command_number(const char *option, const char *typed, double least, double most)
{
    char *end;
    double number = strtod(typed, &end);
    if (end == typed || *end || !(number >= least && number <= most))
        command_misused("--%s takes a number from %.10g to %.10g, not '%s'", option, least, most,
                        typed);
    return number;
}

static void print_lines(const char *first, const char *rest, const char *name, const char *text)
{
    do {
        int length = (int)strcspn(text, "\n");
        printf("%s%s%s%.*s\n", first, name, *name && length ? " " : "", length, text);
        text += length + (text[length] == '\n');
        first = rest;
    } while (*text);
}

static void print_help(const struct command *command, const struct flag *flags)
{
    print_lines("usage: ", "       ", command->name, command->usage);
    printf("\n%s\n\n", command->summary);
    for (const struct flag *flag = flags; flag->name; flag++) {
        char form[64];
        snprintf(form, sizeof form, "--%s %s", flag->name, text_or(flag->argument, ""));
        if (flag->letter)
            printf("  -%c, %-20s %s\n", flag->letter, form, flag->help);
        else
            printf("      %-20s %s\n", form, flag->help);
    }
    if (command->examples) {
        puts("\nexamples:");
        print_lines("  ", "  ", "", command->examples);
    }
}

/* The work is another program's, so that a command needs no library for it. That gets the name,
 * the usage, the flags as lines of NAME, LETTER, ARGUMENT and HELP, and then the user's words. */
static _Noreturn void complete(const struct command *command, const struct flag *flags, char **argv)
{
    char helper[PATH_MAX];
    struct buffer table = {0}, words = {0};
    for (const struct flag *flag = flags; flag->name; flag++)
        buffer_printf(&table, "%s\t%.1s\t%s\t%s\n", flag->name, &flag->letter,
                      text_or(flag->argument, ""), flag->help);
    const char *const start[] = {helper, command->name, command->usage, table.data};
    buffer_add(&words, start, sizeof start);
    do
        buffer_add(&words, ++argv, sizeof *argv);
    while (*argv);
    if (!table.failed && !words.failed && path_in_tree(helper, "lib/mpit/complete", NULL) == 0)
        execv(helper, (char **)(void *)words.data);
    exit(command_fail("cannot run lib/mpit/complete; install mpit again"));
}

static void take(const struct flag *flag)
{
    if (flag->given)
        *flag->given = true;
    if (flag->value)
        *flag->value = optarg;
    if (flag->values) {
        struct words *words = flag->values;
        words->rows = reallocarray(words->rows, words->count + 1, sizeof *words->rows);
        if (!words->rows)
            exit(command_fail("out of memory"));
        words->rows[words->count++] = optarg;
    }
}

static _Noreturn void refuse_option(const struct flag *flags, const char *typed)
{
    struct buffer meant = {0};
    char name[64];
    if (optopt >= FIRST_LONG)
        command_misused("--%s takes no value", flags[optopt - FIRST_LONG].name);
    if (optopt)
        command_misused("there is no option -%c", optopt);
    snprintf(name, sizeof name, "%.*s", (int)strcspn(typed + 2, "="), typed + 2);
    for (const struct flag *flag = flags; flag->name; flag++) {
        if (starts_with(flag->name, name) || text_distance(flag->name, name) <= 1)
            buffer_printf(&meant, "%s--%s", meant.size ? " or " : "; did you mean ", flag->name);
    }
    command_misused("there is no option %s%s%s", typed, buffer_text(&meant), meant.size ? "?" : "");
}

static void check_output(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        _exit(command_fail("cannot write the output: %s", strerror(errno)));
}

static bool wants_completion(int argc, char **argv)
{
    return argc > 2 && same(argv[1], "--complete");
}

char **command_split(int *argc, char **argv)
{
    for (int i = 1; i < *argc && !wants_completion(*argc, argv); i++) {
        if (same(argv[i], "--")) {
            *argc = i;
            argv[i] = NULL;
            return argv + i + 1;
        }
    }
    return NULL;
}

int command_parse(const struct command *command, int argc, char **argv)
{
    bool help = false, version = false;
    struct flag flags[MOST_FLAGS + 3] = {{0}};
    size_t count = 0;
    for (; count < MOST_FLAGS && command->flags[count].name; count++)
        flags[count] = command->flags[count];
    flags[count++] = (struct flag){"help", 'h', .help = "show this help", .given = &help};
    flags[count++] = (struct flag){"version", .help = "show the version", .given = &version};

    struct option options[COUNT_OF(flags)] = {{0}};
    char letters[2 * COUNT_OF(flags) + 3];
    char *end = stpcpy(letters, command->runs_another ? "+:" : ":");
    for (size_t i = 0; i < count; i++) {
        options[i] =
            (struct option){flags[i].name, flags[i].argument != NULL, NULL, FIRST_LONG + (int)i};
        if (flags[i].letter)
            end = stpcpy(end, (char[]){flags[i].letter, flags[i].argument ? ':' : '\0', '\0'});
    }

    program = command->name;
    if (wants_completion(argc, argv))
        complete(command, flags, argv + 1);
    setlocale(LC_CTYPE, "");
    atexit(check_output);
    for (int found; (found = getopt_long(argc, argv, letters, options, NULL)) != -1;) {
        if (found == ':')
            command_misused("%s needs a value", argv[optind - 1]);
        if (found == '?')
            refuse_option(flags, argv[optind - 1]);
        for (size_t i = 0; i < count; i++) {
            if (found == FIRST_LONG + (int)i || found == flags[i].letter)
                take(&flags[i]);
        }
    }
    if (help)
        print_help(command, flags);
    else if (version)
        printf("%s (mpit) %s\n", program, MPIT_VERSION);
    if (help || version)
        exit(EXIT_DONE);
    return optind;
}
