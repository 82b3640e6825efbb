/* Text for people: figures with units, lists, and other people's strings made safe to print. */
#ifndef MPIT_UTIL_TEXT_H
#define MPIT_UTIL_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <wchar.h>

#include "util/buffer.h"

/* Returned by value, so that several fit in one printf: text_bytes(n).s */
struct phrase {
    char s[96];
};

/* What does not fit is cut off. */
PRINTF_LIKE(1, 2) struct phrase phrase_of(const char *format, ...);

/* Each gives "-" for an unknown figure (a negative one, or NAN). */
struct phrase text_number(int64_t number);   /* 18240 */
struct phrase text_count(double count);      /* 18.2k */
struct phrase text_bytes(double bytes);      /* 4.0 KiB */
struct phrase text_duration(double seconds); /* 41 ms, 4 min 10 s */
struct phrase text_percent(double share);    /* 12% */
struct phrase text_date(double since_1970);  /* 2025-03-01 14:05:09, local time */

/* The seconds in an age such as 90m, 12h, 30d or 2w, or NAN if it is not one. */
double text_read_age(const char *typed);

/* Copies a name, a path or a value. If it does not fit, this leaves `to` empty and gives false. */
__attribute__((warn_unused_result)) bool text_copy(char *to, size_t room, const char *text);
/* The same where it is sure to fit, or where empty means unknown or matches nothing. The second
 * takes only the first `length` bytes. */
void text_copy_or_empty(char *to, size_t room, const char *text);
void text_part_or_empty(char *to, size_t room, const char *text, size_t length);
/* Copies text that is only shown to people, cutting it short if it must. */
void text_shorten(char *to, size_t room, const char *text);
/* Whether a comma-separated list has this item. */
bool text_in_list(const char *list, const char *item);
/* Edits that turn one into the other, ignoring case; swapping two neighbours is one edit. */
size_t text_distance(const char *a, const char *b);
/* The same, but quick to give some number over `limit`. TEXT_SLIP edits look like a typing error.
 */
enum { TEXT_SLIP = 2 };
size_t text_distance_within(const char *a, const char *b, size_t limit);
/* Adds ascending numbers as "0-2,5". */
void text_ranges(struct buffer *out, const int64_t *numbers, size_t count);
/* Adds text as valid UTF-8: a byte that is not becomes \xNN. */
void text_utf8(struct buffer *out, const char *text);
/* The same, with control characters escaped too, so that a terminal only shows it. */
void text_printable(struct buffer *out, const char *text);

/* Adds it between these quotes, with each of them in it doubled. */
void text_quoted(struct buffer *out, const char *text, char quote);
/* Adds one cell of a CSV file that a spreadsheet shows as it is, and then `end`. */
void text_csv_cell(struct buffer *out, const char *text, const char *end);

/* The length of the UTF-8 character that the text starts with, or 0 if that is not valid. */
size_t text_character(const char *text, wchar_t *code);

#endif
