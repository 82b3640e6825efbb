/* What one rank's page says of its environment and its software. */
#include "daemon/context.h"

#include <stdio.h>

#include "launch/env-readers.h"
#include "launch/recorded.h"
#include "model/pack.h"
#include "util/base.h"

/* Text of the page, which may lack its end. */
static const char *page_text(struct report *report, const char *text, size_t room)
{
    return *text ? report_printf(report, "%.*s", (int)strnlen(text, room - 1), text) : NULL;
}

static const char *log_text(struct report *report, const struct env_log *log, uint16_t at)
{
    size_t room = LESSER(sizeof log->text - at, ENV_LONGEST_VALUE + 1);
    return text_or(page_text(report, log->text + at, room), "");
}

/* An object that may have taken the variable without getenv; or, if it was read, one that uses its
 * layer beside the MPI library. */
static const char *other_reader(struct report *report, const struct env_log *log, const char *name,
                                bool was_read)
{
    uint32_t count = log->import_count;
    for (uint32_t i = 0; i < LESSER(count, ENV_IMPORTS); i++) {
        char object[OBJECT_NAME_ROOM] = "";
        enum env_symbol symbol = log->imports[i].symbol;
        memcpy(object, log->imports[i].object, sizeof object - 1);
        if (was_read ? env_object_shares_layer(object, symbol, name)
                     : symbol == ENV_SYMBOL_ENVIRON && env_object_may_take(object, name))
            return report_text(report, object);
    }
    return NULL;
}

/* Why a variable that nothing asked for may yet have been read, or NULL. */
static const char *doubt(struct report *report, const struct env_log *log, const char *name,
                         uint32_t marks)
{
    if (!log->is_followed)
        return "the rank has not come through MPI_Init, so its reads are not known";
    if (marks & ENV_CHANGED)
        return "the process had changed or removed it by the time that it was asked for";
    if (recorded_is_for_tools(name))
        return "no rank asked for it, but module files and build tools use such names";
    if (marks & ENV_MAYBE_FOR_LAUNCHER)
        return "no rank asked for it, but the launcher may have";
    const char *walker = other_reader(report, log, name, false);
    if (walker)
        return report_printf(report, "nothing asked for it, but %s can read it without asking",
                             walker);
    if (!recorded_has_known_prefix(name) && !(marks & ENV_PREFIX_ASKED))
        return "nothing asked for a name with its prefix, which may be read in some other way";
    return NULL;
}

static const char *readers_of(struct report *report, const struct env_entry *entry)
{
    struct buffer names = {0};
    for (size_t i = 0; i < ENV_READERS; i++) {
        const char *name = page_text(report, entry->readers[i], sizeof entry->readers[i]);
        if (name)
            buffer_item(&names, ",", name);
    }
    const char *text = report_text(report, names.data);
    buffer_free(&names);
    return text;
}

static void judge_unread(struct report *report, struct env_variable *row, const struct env_log *log,
                         const struct env_entry *entry, uint32_t marks)
{
    row->why = doubt(report, log, row->name, marks);
    row->use = row->why ? USE_UNKNOWN : marks & ENV_READ_FOR_MPIT ? USE_UNUSED : USE_UNREAD;
    if (!(marks & (ENV_READ_FOR_MPIT | ENV_CHANGED)) && entry->nearness != UINT32_MAX)
        row->nearest = page_text(report, entry->nearest, sizeof entry->nearest);
    if (row->use == USE_UNREAD && !row->nearest && !(marks & ENV_PREFIX_ASKED))
        row->why = report_printf(report, "nothing in the job asked for any %.*s variable",
                                 (int)entry->prefix_length, row->name);
}

static void add_variable(struct report *report, const struct env_log *log,
                         const struct env_entry *entry, const char *rank)
{
    uint32_t marks = entry->marks;
    if (marks & ENV_REMOVED)
        return;
    struct env_variable *row = REPORT_ADD(report, environment);
    row->name = log_text(report, log, entry->name);
    row->value = log_text(report, log, entry->value);
    row->ranks = rank;
    row->by_launcher = marks & ENV_SET_BY_MPIT;
    row->read_by = log->misses_reads ? NULL : readers_of(report, entry);
    if (marks & ENV_FOR_LAUNCHER && !row->by_launcher) {
        row->use = USE_LAUNCHER;
    } else if (log->misses_reads) {
        row->use = USE_UNKNOWN;
        row->why = "mpit cannot follow this process's calls of getenv";
    } else if (marks & ENV_READ) {
        const char *other = other_reader(report, log, row->name, true);
        row->use = USE_READ;
        row->why = other ? report_printf(report, "%s uses that layer too", other) : NULL;
    } else {
        judge_unread(report, row, log, entry, marks);
    }
}

static void add_marker(struct report *report, const char *value, const char *rank)
{
    struct env_variable *row = REPORT_ADD(report, environment);
    row->value = value;
    row->ranks = rank;
}

static void add_member(struct report *report, const struct page *page)
{
    const struct env_log *log = &page->environment;
    const char *rank = report_printf(report, "%d", GREATER(page->rank, 0));
    add_marker(report, RANKS_HEARD, rank);
    if (log->has_secrets)
        add_marker(report, RANKS_WITH_SECRETS, rank);
    if (log->has_too_much)
        add_marker(report, RANKS_WITH_TOO_MUCH, rank);
    for (uint32_t i = 0, count = env_log_count(log); i < count; i++)
        add_variable(report, log, &log->entries[i], rank);

    struct report software = {0};
    if (unpack_shared(&software, page->software, page->software_size, sizeof page->software) == 0) {
        FOR_EACH (row, software.software) {
            row->ranks = rank;
            report_add_copy(report, TABLE_software, row);
        }
    }
    report_free(&software);
}

void context_report(const struct host *host, struct report *report)
{
    struct report own = {0};
    FOR_EACH_MEMBER (member, host)
        add_member(&own, member->page);
    if (!own.failed)
        context_merge(&own);
    report_merge(report, &own, PART_CONTEXT);
    report->failed |= own.failed;
    report_free(&own);
}

size_t context_count_read(const struct host *host)
{
    size_t count = 0;
    FOR_EACH_MEMBER (member, host) {
        const struct env_log *log = &member->page->environment;
        for (uint32_t i = 0, entries = env_log_count(log); i < entries; i++)
            count += !!(log->entries[i].marks & ENV_READ);
    }
    return count;
}
