#include <math.h>

#include "unit.h"
#include "util/text-table.h"
#include "util/text.h"

static void figures(void)
{
    ASSERT_TEXT(text_count(999).s, "999");
    ASSERT_TEXT(text_count(18240).s, "18.2k");
    ASSERT_TEXT(text_bytes(4096).s, "4.0 KiB");
    ASSERT_TEXT(text_duration(0.041).s, "41 ms");
    ASSERT_TEXT(text_duration(250).s, "4 min 10 s");
    ASSERT_TEXT(text_percent(0).s, "0%");
    ASSERT_TEXT(text_percent(NAN).s, "-");
    ASSERT_TEXT(text_bytes((double)INT64_MIN).s, "-");
}

static void copies_are_whole_or_empty(void)
{
    char to[4];
    CU_ASSERT(text_copy(to, sizeof to, "abc"));
    ASSERT_TEXT(to, "abc");
    CU_ASSERT(!text_copy(to, sizeof to, "abcd"));
    ASSERT_TEXT(to, "");
    text_part_or_empty(to, sizeof to, "ab=cdef", 2);
    ASSERT_TEXT(to, "ab");
    text_part_or_empty(to, sizeof to, "abcd=ef", 4);
    ASSERT_TEXT(to, "");
    text_shorten(to, sizeof to, "abcd");
    ASSERT_TEXT(to, "abc");
}

static void lists(void)
{
    struct buffer out = {0};
    text_ranges(&out, (int64_t[]){0, 1, 2, 5, 7, 8}, 6);
    ASSERT_TEXT(out.data, "0-2,5,7-8");
    buffer_free(&out);
    CU_ASSERT(text_in_list("ring,tree", "tree"));
    CU_ASSERT(!text_in_list("segmented_ring,ringlet", "ring"));
    CU_ASSERT_EQUAL(text_distance("bcast", "BACST"), 1);
    CU_ASSERT_EQUAL(text_distance("gather", "allgatherv"), 4);
}

static void nothing_reaches_the_terminal(void)
{
    struct buffer out = {0};
    text_printable(&out, "\xc3\xa9\033[2J\xc2\x9b\xff");
    ASSERT_TEXT(out.data, "\xc3\xa9\\x1b[2J\\xc2\\x9b\\xff");
    buffer_free(&out);
    /* Valid; too long a form; a surrogate; beyond Unicode; cut short. */
    text_utf8(&out, "\xf0\x9f\x98\x80 \xc0\xaf \xed\xa0\x80 \xf4\x90\x80\x80 \xe2\x82");
    ASSERT_TEXT(out.data,
                "\xf0\x9f\x98\x80 \\xc0\\xaf \\xed\\xa0\\x80 \\xf4\\x90\\x80\\x80 \\xe2\\x82");
    for (int round = 0; round < 2000; round++) {
        char noise[16] = "";
        for (size_t i = 0; i < sizeof noise - 1; i++)
            noise[i] = (char)unit_random();
        struct buffer again = {0};
        out.size = 0;
        text_printable(&out, noise);
        text_printable(&again, out.data);
        CU_ASSERT(!strpbrk(out.data, "\033\r\n\a\x7f") && same(out.data, again.data));
        buffer_free(&again);
    }
    buffer_free(&out);
}

static void tables_line_up(void)
{
    struct text_table table = {0};
    text_table_columns(&table, "NAME|>N|");
    const char *cells[] = {"caf\xc3\xa9s", "100", "x", NULL, "2", ""};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        text_table_cell(&table, cells[i]);
    text_table_end_columns(&table);
    size_t at = 0;
    enum style style;
    ASSERT_TEXT(text_table_next(&table, &at, &style), "NAME     N");
    ASSERT_TEXT(text_table_next(&table, &at, &style), "caf\xc3\xa9s  100  x");
    ASSERT_TEXT(text_table_next(&table, &at, &style), "-        2");
    ASSERT_TEXT(text_table_next(&table, &at, &style), NULL);
    text_table_free(&table);
}

SUITE("text", TEST(figures), TEST(copies_are_whole_or_empty), TEST(lists),
      TEST(nothing_reaches_the_terminal), TEST(tables_line_up))
