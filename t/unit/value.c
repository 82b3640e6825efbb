#include "model/value.h"
#include "unit.h"

/* The value, or the error from its last colon on. */
static const char *parsed(struct variable variable, const char *typed)
{
    static struct mpit_error err;
    static char value[VALUE_ROOM];
    variable.name = "x";
    return value_parse(&variable, typed, value, &err) == 0 ? value : strstr(err.text, ": ");
}

static void numbers(void)
{
    struct variable number = {.type = "int"};
    ASSERT_TEXT(parsed(number, "16k"), "16384");
    ASSERT_TEXT(parsed(number, " 2MiB "), "2097152");
    ASSERT_TEXT(parsed(number, "0x10"), "16");
    ASSERT_TEXT(parsed(number, "010"), "10");
    ASSERT_TEXT(parsed(number, "-2147483648"), "-2147483648");
    ASSERT_TEXT(parsed(number, "2g"), ": it takes a number from -2147483648 to 2147483647");
    const char *rubbish[] = {"", "abc", "1.5", "--1", "1 2", "0x", "k"};
    for (size_t i = 0; i < COUNT_OF(rubbish); i++)
        ASSERT_TEXT(parsed(number, rubbish[i]), ": it takes a whole number, such as 4096 or 16k");

    number.type = "unsigned long";
    ASSERT_TEXT(parsed(number, "18446744073709551615"), "18446744073709551615");
    const char *outside[] = {"-1", "18446744073709551616", "99999999999t"};
    for (size_t i = 0; i < COUNT_OF(outside); i++)
        ASSERT_TEXT(parsed(number, outside[i]),
                    ": it takes a number from 0 to 18446744073709551615");
}

static void choices(void)
{
    struct variable algorithm = {.type = "int", .choices = "0=ignore,1=linear,3=pipeline"};
    ASSERT_TEXT(parsed(algorithm, "Pipeline"), "3");
    ASSERT_TEXT(parsed(algorithm, "3"), "3");
    ASSERT_TEXT(parsed(algorithm, "2"),
                ": the legal values are ignore (0), linear (1), pipeline (3)");
    ASSERT_TEXT(parsed(algorithm, "on"),
                ": the legal values are ignore (0), linear (1), pipeline (3)");
    ASSERT_TEXT(value_describe(&algorithm, "3").s, "pipeline (3)");
    ASSERT_TEXT(value_describe(&algorithm, NULL).s, "unknown");
    ASSERT_TEXT(parsed((struct variable){.type = "bool", .choices = "0=false,1=true"}, "YES"), "1");
    struct variable flags = {.type = "unsigned", .choices = "1=send,2=put,4=get"};
    ASSERT_TEXT(parsed(flags, "send,get"), "5");
    ASSERT_TEXT(parsed(flags, "8"), ": the legal values are send (1), put (2), get (4)");
}

static void arrays_and_strings(void)
{
    struct variable range = {.type = "int", .count = 2};
    ASSERT_TEXT(parsed(range, "1k:2000"), "1024:2000");
    ASSERT_TEXT(parsed(range, "5"), ": it takes 2 numbers joined by ':'");
    struct variable string = {.type = "string", .count = 8};
    ASSERT_TEXT(parsed(string, " a,b;c "), " a,b;c ");
    ASSERT_TEXT(parsed(string, "12345678"), ": the limit is 7 bytes");
}

SUITE("value", TEST(numbers), TEST(choices), TEST(arrays_and_strings))
