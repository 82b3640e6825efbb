/* A rules file, read as Open MPI reads it: a stream of numbers in which line breaks mean nothing,
 * any other text is skipped, and one error drops the whole file in silence. */
#include <ctype.h>
#include <inttypes.h>

#include "model/value.h"
#include "openmpi/rules-format.h"
#include "settings/check.h"
#include "vars/variable.h"

#define SPACE " \t\n\r\v\f"
#define DROPPED "; Open MPI " CHECK_DROPPED

struct reader {
    struct check *check;
    const char *at;
    size_t line;
    size_t last_line; /* of the last number */
    size_t first;     /* the count of findings before this file's */
    bool with_requests, stopped;
    const struct variable *algorithms; /* of the collective at hand, or NULL */
};

static bool starts_number(const char *at)
{
    return isdigit((unsigned char)at[*at == '-' || *at == '+']);
}

/* Moves to the next number. False if there is none. */
static bool find_number(struct reader *reader)
{
    size_t complained = 0;
    while (*reader->at && !starts_number(reader->at) && !reader->stopped) {
        if (*reader->at == '#') {
            reader->at += strcspn(reader->at, "\n");
            continue;
        }
        if (isgraph((unsigned char)*reader->at) && complained != reader->line)
            check_add(reader->check, complained = reader->line, "rules",
                      "'%.*s' is neither a number nor after a #; Open MPI skips it, and takes any "
                      "digits in it for the next number",
                      (int)LESSER(strcspn(reader->at, SPACE), 40), reader->at);
        reader->line += *reader->at++ == '\n';
        reader->stopped = reader->check->count - reader->first >= MOST_COMPLAINTS;
    }
    return *reader->at && !reader->stopped;
}

/* Gives 0 once the reader has stopped. */
static int64_t take(struct reader *reader, const char *what)
{
    reader->stopped |= reader->check->count - reader->first >= MOST_COMPLAINTS;
    if (!find_number(reader)) {
        if (!reader->stopped)
            check_add(reader->check, reader->last_line, "rules",
                      "the file ends where %s should follow" DROPPED, what);
        reader->stopped = true;
        return 0;
    }
    char *end;
    int64_t number = strtoll(reader->at, &end, 0);
    if (*reader->at == '0' && isdigit((unsigned char)reader->at[1]) &&
        number != strtoll(reader->at, NULL, 10))
        check_add(reader->check, reader->line, "rules",
                  "the leading 0 makes Open MPI read %s as octal: %" PRId64, what, number);
    reader->at = end;
    reader->last_line = reader->line;
    if (number >= 0)
        return number;
    check_add(reader->check, reader->line, "rules", "%s is negative" DROPPED, what);
    reader->stopped = true;
    return 0;
}

/* `most` is the size of the largest communicator that the rule is for. */
static void check_algorithm(struct reader *reader, int64_t algorithm, int64_t least, int64_t most)
{
    struct choice choice;
    const struct variable *variable = reader->algorithms;
    if (!algorithm || !variable || !variable->choices)
        return;
    if (!value_name(variable, text_number(algorithm).s, &choice)) {
        struct buffer legal = {0};
        choices_describe(&legal, variable);
        check_add(reader->check, reader->last_line, "rules",
                  "there is no algorithm %" PRId64 ", so the call fails; %s has %s", algorithm,
                  variable->name, buffer_text(&legal));
        buffer_free(&legal);
        return;
    }
    const struct mpit_restriction *restriction =
        plugin_restriction(reader->check->plugin, variable->name, choice.name);
    if (restriction && restriction->why)
        check_add(reader->check, reader->last_line, "rules", "%s %s", choice.name,
                  restriction->why);
    if (restriction && restriction->conditions & MPIT_TWO_RANKS && (least > 2 || most > 2))
        check_add(reader->check, reader->last_line, "rules",
                  "%s needs %s, and this rule is for larger communicators too", choice.name,
                  condition_describe(MPIT_TWO_RANKS));
}

static void take_rule_tail(struct reader *reader)
{
    take(reader, "a fan-in or fan-out");
    take(reader, "a segment size");
    if (reader->with_requests && isdigit((unsigned char)reader->at[strspn(reader->at, " \t")]))
        take(reader, "the most requests");
}

/* The size that starts the next block, found by reading ahead with no findings kept. */
static int64_t peek_next_size(struct reader ahead, int64_t rules)
{
    struct check quiet = {0};
    ahead.check = &quiet;
    ahead.first = 0;
    for (; rules > 0 && !ahead.stopped; rules--) {
        take(&ahead, "");
        take(&ahead, "");
        take_rule_tail(&ahead);
    }
    int64_t size = take(&ahead, "");
    check_free(&quiet);
    return size;
}

static void take_block(struct reader *reader, int64_t size, bool is_last)
{
    int64_t count = take(reader, "a count of message sizes"), before = -1;
    int64_t most = is_last ? INT64_MAX : peek_next_size(*reader, count) - 1;
    for (int64_t i = 0; i < count && !reader->stopped; i++) {
        int64_t bytes = take(reader, "a message size");
        if (!i && bytes) {
            check_add(reader->check, reader->last_line, "rules",
                      "the first message size is %" PRId64 ", not 0" DROPPED, bytes);
            reader->stopped = true;
        } else if (bytes <= before && !reader->stopped) {
            check_add(reader->check, reader->last_line, "rules",
                      "message size %" PRId64 " follows %" PRId64
                      "; they must ascend, or a rule is never used",
                      bytes, before);
        }
        before = bytes;
        check_algorithm(reader, take(reader, "an algorithm"), size, most);
        take_rule_tail(reader);
    }
}

static void take_collective(struct reader *reader, size_t seen_on[COLLECTIVE_NONBLOCKING])
{
    char name[NAME_ROOM];
    int64_t id = take(reader, "a collective's number");
    if (id >= COLLECTIVE_NONBLOCKING) {
        check_add(reader->check, reader->last_line, "rules",
                  "there is no collective %" PRId64 "; they go up to %d" DROPPED, id,
                  COLLECTIVE_NONBLOCKING - 1);
        reader->stopped = true;
    }
    if (reader->stopped)
        return;
    enum collective collective = (enum collective)id;
    plugin_expand(name, RULES_ALGORITHM, collective);
    reader->algorithms = variable_find(reader->check->library, name);
    if (seen_on[id])
        check_add(reader->check, seen_on[id], "shadowed",
                  "the rules for %s are replaced by those on line %zu", collective_name(collective),
                  reader->last_line);
    else if (!reader->algorithms)
        check_add(reader->check, reader->last_line, "dead", "tuned has no algorithms for %s",
                  collective_name(collective));
    seen_on[id] = reader->last_line;

    int64_t count = take(reader, "a count of communicator sizes"), before = -1;
    for (int64_t i = 0; i < count && !reader->stopped; i++) {
        int64_t size = take(reader, "a communicator size");
        if (size <= before && !reader->stopped)
            check_add(reader->check, reader->last_line, "rules",
                      "communicator size %" PRId64 " follows %" PRId64
                      "; they must ascend, or a rule is never used",
                      size, before);
        before = size;
        take_block(reader, size, i == count - 1);
    }
}

static const char *first_word(const char *text)
{
    while (*(text += strspn(text, SPACE)) == '#')
        text += strcspn(text, "\n");
    return text;
}

bool check_looks_like_rules(const char *text)
{
    const char *word = first_word(text);
    return starts_number(word) || starts_with(word, RULES_HEADER) ||
           (*word == '{' && word[1] != '{');
}

/* Whether the library can read a file that starts so. */
static bool take_start(struct reader *reader, const struct buffer *bytes)
{
    struct check *check = reader->check;
    const struct plugin *plugin = check->plugin;
    const char *word = first_word(reader->at);
    if (*word == '{' && (!is_open_mpi(plugin) || plugin_version_in(plugin, "6:")))
        check_add(check, 0, CHECK_UNCHECKED, "is JSON, which mpit-check does not check");
    else if (!is_open_mpi(plugin))
        check_add(check, 0, "rules", "is a rules file, which only Open MPI reads; see --mpi");
    else if (*word == '{')
        check_add(check, 0, "rules", "is JSON, which Open MPI reads only from 6.0 on");
    else if (strlen(reader->at) != bytes->size)
        check_add(check, 0, "encoding", "is not plain text; save it as UTF-8");
    else if (!starts_with(word, RULES_HEADER))
        return true;
    else if (!rules_has_version_2(plugin))
        check_add(check, 1, "rules",
                  "Open MPI %s takes this header for a negative number, and drops the whole file",
                  plugin->version);
    else if (word != reader->at)
        check_add(check, 1, "rules", "nothing may come before " RULES_HEADER "N" DROPPED);
    else {
        char *end;
        reader->with_requests = strtol(word + strlen(RULES_HEADER), &end, 10) > 1;
        reader->at = end;
        return true;
    }
    return false;
}

void check_rules(struct check *check, const struct buffer *bytes)
{
    struct reader reader = {
        .check = check, .at = buffer_text(bytes), .line = 1, .last_line = 1, .first = check->count};
    size_t seen_on[COLLECTIVE_NONBLOCKING] = {0};
    if (!take_start(&reader, bytes))
        return;
    int64_t count = take(&reader, "a count of collectives");
    if (count > COLLECTIVE_NONBLOCKING) {
        check_add(check, reader.last_line, "rules",
                  "%" PRId64 " collectives are more than there are" DROPPED, count);
        return;
    }
    for (int64_t i = 0; i < count && !reader.stopped; i++)
        take_collective(&reader, seen_on);
    if (find_number(&reader))
        check_add(check, reader.line, "rules",
                  "the counts above end the rules before this line, so the rest is ignored");
}
