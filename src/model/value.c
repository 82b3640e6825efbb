#include "model/value.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "util/base.h"

static const struct integer_type {
    const char *name;
    int64_t least;
    uint64_t most;
} integer_types[] = {
    {"int", INT_MIN, INT_MAX},
    {"unsigned", 0, UINT_MAX},
    {"long", INT64_MIN, INT64_MAX},
    {"unsigned long", 0, UINT64_MAX},
    {"bool", 0, 1},
};

bool choice_next(const char **cursor, struct choice *choice)
{
    char *end;
    if (!*cursor)
        return false;
    choice->number = strtoll(*cursor, &end, 10);
    if (*end != '=')
        return false;
    size_t length = strcspn(++end, ",");
    text_part_or_empty(choice->name, sizeof choice->name, end, length);
    if (length >= sizeof choice->name)
        snprintf(choice->name, sizeof choice->name, "%" PRId64, choice->number);
    *cursor = end + length + (end[length] == ',');
    return true;
}

static bool is_open_ended(const struct variable *variable)
{
    return text_in_list(variable->choices, CHOICES_OPEN);
}

void choices_describe(struct buffer *out, const struct variable *variable)
{
    struct choice choice;
    const char *separator = "";
    for (const char *at = variable->choices; choice_next(&at, &choice); separator = ", ")
        buffer_printf(out, "%s%s (%" PRId64 ")", separator, choice.name, choice.number);
    if (is_open_ended(variable))
        buffer_printf(out, ", or any other number");
}

bool value_name(const struct variable *variable, const char *value, struct choice *choice)
{
    char *end;
    if (!variable || !value)
        return false;
    int64_t number = strtoll(value, &end, 10);
    for (const char *at = variable->choices; end != value && !*end && choice_next(&at, choice);) {
        if (choice->number == number)
            return true;
    }
    return false;
}

struct phrase value_describe(const struct variable *variable, const char *value)
{
    struct phrase made;
    struct choice choice;
    if (value_name(variable, value, &choice))
        snprintf(made.s, sizeof made.s, "%s (%" PRId64 ")", choice.name, choice.number);
    else if (!text_copy(made.s, sizeof made.s, !value ? "unknown" : *value ? value : "\"\""))
        snprintf(made.s, sizeof made.s, "%.*s...", (int)sizeof made.s - 4, value);
    return made;
}

/* Leading zeros do not mean octal: 010 is ten. */
static int parse_integer(const struct integer_type *type, const char *text, struct buffer *out,
                         struct mpit_error *err)
{
    bool negative = *text == '-';
    const char *digits = text + (negative || *text == '+');
    char *end;
    errno = 0;
    uint64_t size = strtoull(digits, &end, strncasecmp(digits, "0x", 2) == 0 ? 16 : 10);
    bool overflow = errno == ERANGE;

    static const char units[] = "kmgt";
    const char *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;
    if (unit) {
        overflow |= __builtin_mul_overflow(size, UINT64_C(1024) << (10 * (unit - units)), &size);
        end++;
        if (strcasecmp(end, "b") == 0 || strcasecmp(end, "ib") == 0)
            end += strlen(end);
    }
    if (!isdigit((unsigned char)*digits) || *end)
        return FAIL(err, "it takes a whole number, such as 4096 or 16k");
    if (overflow || size > (negative ? 0 - (uint64_t)type->least : type->most))
        return FAIL(err, "it takes a number from %" PRId64 " to %" PRIu64, type->least, type->most);
    buffer_printf(out, "%s%" PRIu64, negative && size ? "-" : "", size);
    return 0;
}

static const char *truth_as_number(const char *text)
{
    static const char *const words[] = {"false", "true",     "no",      "yes",     "off",
                                        "on",    "disabled", "enabled", "disable", "enable"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0)
            return i % 2 ? "1" : "0";
    }
    return text;
}

/* Open MPI's flag variables list single bits, which may be combined. Its other lists have a 0. */
static int64_t flag_bits(const struct variable *variable)
{
    struct choice choice;
    int64_t bits = 0;
    for (const char *at = variable->choices; choice_next(&at, &choice); bits |= choice.number) {
        if (choice.number <= 0 || choice.number & (choice.number - 1))
            return 0;
    }
    return bits > 3 ? bits : 0;
}

void value_for_environment(struct buffer *out, const struct variable *variable, const char *value)
{
    struct choice choice;
    int64_t bits = strtoll(value, NULL, 10) & flag_bits(variable);
    if (!bits) {
        buffer_printf(out, "%s", value_name(variable, value, &choice) ? choice.name : value);
        return;
    }
    for (const char *at = variable->choices; choice_next(&at, &choice); bits &= ~choice.number) {
        if (bits & choice.number)
            buffer_printf(out, "%s%s", choice.name, bits & ~choice.number ? "," : "");
    }
}

static bool choice_named(const struct variable *variable, const char *name, int64_t *number)
{
    struct choice choice;
    for (const char *at = variable->choices; choice_next(&at, &choice);) {
        if (strcasecmp(choice.name, name) == 0) {
            *number = choice.number;
            return true;
        }
    }
    return false;
}

static bool choice_of(const struct variable *variable, const struct integer_type *type,
                      const char *text, int64_t *number)
{
    if (choice_named(variable, text, number))
        return true;
    struct buffer digits = {0};
    struct choice choice;
    int64_t bits = flag_bits(variable);
    bool on_or_off = same(variable->type, "bool") || choice_named(variable, "true", number);
    bool legal = parse_integer(type, on_or_off ? truth_as_number(text) : text, &digits, NULL) == 0;
    *number = strtoll(buffer_text(&digits), NULL, 10);
    if (!is_open_ended(variable))
        legal = legal && (bits ? !(*number & ~bits) : value_name(variable, digits.data, &choice));
    buffer_free(&digits);
    return legal;
}

static int parse_choice(const struct variable *variable, const struct integer_type *type,
                        char *text, struct buffer *out, struct mpit_error *err)
{
    int64_t all = 0, number;
    const char *separators = flag_bits(variable) ? "," : "";
    for (const char *item; (item = strsep(&text, separators)); all |= number) {
        if (!choice_of(variable, type, item, &number)) {
            struct buffer legal = {0};
            choices_describe(&legal, variable);
            error_set(err, "the legal values are %s", buffer_text(&legal));
            buffer_free(&legal);
            return -1;
        }
    }
    buffer_printf(out, "%" PRId64, all);
    return 0;
}

static int parse_element(const struct variable *variable, char *text, struct buffer *out,
                         struct mpit_error *err)
{
    for (size_t i = 0; i < COUNT_OF(integer_types); i++) {
        const struct integer_type *type = &integer_types[i];
        if (!same(variable->type, type->name))
            continue;
        if (variable->choices)
            return parse_choice(variable, type, text, out, err);
        return parse_integer(type, truth_as_number(text), out, err);
    }
    if (!same(variable->type, "double"))
        return FAIL(err, "mpit cannot write its type");
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end || !isfinite(number))
        return FAIL(err, "it takes a number, such as 0.5");
    buffer_printf(out, "%.15g", number);
    return 0;
}

static int parse_elements(const struct variable *variable, char *text, struct buffer *out,
                          struct mpit_error *err)
{
    int64_t wanted = GREATER(variable->count, 1), found = 0;
    for (char *element; (element = strsep(&text, wanted > 1 ? ":" : "")); found++) {
        element += strspn(element, " \t");
        for (size_t n = strlen(element); n && isspace((unsigned char)element[n - 1]);)
            element[--n] = '\0';
        buffer_add(out, ":", found > 0);
        if (parse_element(variable, element, out, err) < 0)
            return -1;
    }
    return found == wanted ? 0 : FAIL(err, "it takes %" PRId64 " numbers joined by ':'", wanted);
}

int value_parse(const struct variable *variable, const char *typed, char value[VALUE_ROOM],
                struct mpit_error *err)
{
    bool is_string = same(variable->type, "string");
    size_t room =
        is_string && variable->count > 1 ? LESSER((size_t)variable->count, VALUE_ROOM) : VALUE_ROOM;
    if (!text_copy(value, room, typed))
        return FAIL(err, "the value for %s is too long: the limit is %zu bytes", variable->name,
                    room - 1);
    if (is_string)
        return 0;

    struct buffer out = {0};
    struct mpit_error why = {"out of memory"};
    bool good = parse_elements(variable, value, &out, &why) == 0 && !out.failed;
    if (!text_copy(value, VALUE_ROOM, buffer_text(&out)) && good) {
        good = false;
        error_set(&why, "written out in full, it is over %d bytes long", VALUE_ROOM - 1);
    }
    buffer_free(&out);
    return good ? 0 : FAIL(err, "'%s' is not a value for %s: %s", typed, variable->name, why.text);
}
