#include "settings/assignments.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "unit.h"

/* "a=<1> b=<2> !complaint" */
static void assert_read(struct report *report, const char *wanted, unsigned line)
{
    struct buffer got = {0};
    FOR_EACH (setting, report->settings)
        buffer_printf(&got, "%s%s=<%s>", got.size ? " " : "", setting->name, setting->value);
    FOR_EACH (note, report->notes)
        buffer_printf(&got, " !%s", strpbrk(note->text, ": "));
    unit_assert_text(buffer_text(&got), wanted, __FILE__, line);
    buffer_free(&got);
    report_free(report);
}

static void assert_file(const char *bytes, size_t size, const char *wanted, unsigned line)
{
    char path[] = "/tmp/mpit-unit.XXXXXX";
    struct report report = {0};
    int fd = mkstemp(path);
    CU_ASSERT(write(fd, bytes, size) == (ssize_t)size);
    close(fd);
    assignments_from_file(&report, path);
    unlink(path);
    assert_read(&report, wanted, line);
}

#define FILE_READS(bytes, wanted) assert_file(bytes, sizeof(bytes) - 1, wanted, __LINE__)

static void files_as_people_type_them(void)
{
    FILE_READS("", "");
    FILE_READS("# only this\n\n  \t\n", "");
    FILE_READS("a=1\nb = two words \t# why\n\texport c\t=\t3", "a=<1> b=<two words> c=<3>");
    FILE_READS("a=x#y\nb= # nothing\nc=\n", "a=<x#y> b=<> c=<>");
    FILE_READS("a=\"x # y\" # why\nb='it''s'\nc=\"\"\n", "a=<x # y> b=<it's> c=<>");
    FILE_READS("a=1;2\n", "a=<1;2>");
    FILE_READS("a=1\nb=2\na=3\n", "b=<2> a=<3>");
    FILE_READS("a\u00a0=\u00a0\u201cx\u201d\n", "a=<x>");
}

static void files_as_editors_save_them(void)
{
    FILE_READS("\ufeffa=1\r\nb=2\r\n", "a=<1> b=<2>");
    FILE_READS("a=1\rb=2\r", "a=<1> b=<2>");
    FILE_READS("\xff\xfex\0=\0\xe9\0\r\0\n\0", "x=<\u00e9>");
    FILE_READS("\xfe\xff\0x\0=\xd8\x3d\xde\x00", "x=<\U0001f600>");
    FILE_READS("x\0=\0y\0", " ! is not a text file in UTF-8, or in UTF-16 with a byte-order mark");
}

static void a_bad_line_is_named_and_costs_only_itself(void)
{
    FILE_READS("a=1\r\nb 2\r\nc=3", "a=<1> c=<3> !:2: 'b 2' is not NAME=VALUE");
    FILE_READS("a=\"1\nb=2", "b=<2> !:1: 'a=\"1' has no closing quote");
    FILE_READS("a=\"1\"2", " !:1: 'a=\"1\"2' has text after its closing quote");
    FILE_READS("\177ELF\0\0\0",
               " ! is not a text file in UTF-8, or in UTF-16 with a byte-order mark");
}

static void lists(void)
{
    struct report report = {0};
    assignments_from_list(&report, " a=1 ;; b=\"1:0-9;2\";c=x #y;=4;");
    assert_read(&report, "a=<1> b=<1:0-9;2> c=<x #y> !: '=4' is not NAME=VALUE", __LINE__);
}

static void any_value_survives_a_list(void)
{
    static const char letters[] = "a;\"' \t\n#=\\";
    for (int round = 0; round < 2000; round++) {
        char word[12] = "v=";
        for (size_t i = 2, length = 2 + unit_random() % 9; i < length; i++)
            word[i] = letters[unit_random() % (sizeof letters - 1)];
        struct report before = {0}, after = {0};
        struct buffer list = {0};
        assignments_add(&before, word);
        assignments_add(&before, "last=1");
        assignments_to_list(&list, &before);
        assignments_from_list(&after, list.data);
        CU_ASSERT(after.settings.count == 2 && after.notes.count == 0);
        ASSERT_TEXT(after.settings.count ? after.settings.rows->value : NULL, word + 2);
        buffer_free(&list);
        report_free(&before);
        report_free(&after);
    }
}

SUITE("assignments", TEST(files_as_people_type_them), TEST(files_as_editors_save_them),
      TEST(a_bad_line_is_named_and_costs_only_itself), TEST(lists), TEST(any_value_survives_a_list))
