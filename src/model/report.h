/* A report is a set of tables of the rows in rows.h, and owns their text. Start it zeroed.
 * Running out of memory sets `failed` and yields throw-away rows, so callers check once. */
#ifndef MPIT_MODEL_REPORT_H
#define MPIT_MODEL_REPORT_H

#include <stddef.h>

#include "model/rows.h"
#include "util/error.h"

/* What to ask a daemon or a log for. The job's own row always comes. */
enum part {
    PART_JOB = 0,
    PART_COUNTERS = 1,
    PART_RANK_CALLS = 2,
    PART_VARIABLES = 4,
    PART_CHANGES = 8,
    PART_NOTES = 16,
    PART_WRITES = 32,
    PART_READINGS = 64,
    PART_SAMPLES = 128,
    PART_CHANGE_SAMPLES = 256,
    PART_SET_VARIABLES = 512, /* the few that were set or changed, for searching many logs */
    PART_FABRIC = 1024,
    PART_PORT_COUNTERS = 2048,
    PART_CALL_SIZES = 0x1000,
    PART_CHANGE_TIMES = 0x2000,
    PART_TRIALS = 0x4000, /* each rank's latest; never logged */
    PART_SITES = 0x8000,
    PART_PEERS = 0x10000,
    PART_CONTEXT = 0x20000,
    PART_HOSTS = 0x40000,
    PART_FINDINGS = 0x80000, /* worked out from other rows by whoever shows them; never logged */
    PART_STACKS = 0x100000,
    PART_WAITS = 0x200000,
    PART_DEATHS = 0x400000,
    PART_ALL = 0xffffff,
    PART_SIZE_COUNTS = 0x1000000, /* only between daemons, and so not a part of all */
    FORMAT_2_PARTS = PART_ALL & ~(PART_CALL_SIZES - 1) & ~(PART_TRIALS | PART_FINDINGS),
    LOGGED_PARTS = PART_ALL & ~(PART_TRIALS | PART_FINDINGS),
};

/* table, row type, part */
#define REPORT_TABLES(X)                                                                           \
    X(jobs, job, PART_JOB)                                                                         \
    X(ranks, rank, PART_COUNTERS)                                                                  \
    X(calls, call, PART_COUNTERS)                                                                  \
    X(comms, comm, PART_COUNTERS)                                                                  \
    X(rank_calls, call, PART_RANK_CALLS)                                                           \
    X(variables, variable, PART_VARIABLES)                                                         \
    X(pvars, pvar, PART_VARIABLES)                                                                 \
    X(rank_values, rank_value, PART_VARIABLES)                                                     \
    X(changes, change, PART_CHANGES)                                                               \
    X(settings, setting, PART_CHANGES)                                                             \
    X(landings, landing, PART_CHANGES)                                                             \
    X(notes, note, PART_NOTES)                                                                     \
    X(writes, write, PART_WRITES)                                                                  \
    X(readings, reading, PART_READINGS)                                                            \
    X(spreads, spread, PART_READINGS)                                                              \
    X(pvar_samples, spread, PART_SAMPLES)                                                          \
    X(call_samples, call_sample, PART_SAMPLES)                                                     \
    X(change_samples, change_sample, PART_CHANGE_SAMPLES)                                          \
    X(set_variables, variable, PART_SET_VARIABLES)                                                 \
    X(fabrics, fabric, PART_FABRIC)                                                                \
    X(ports, port, PART_FABRIC)                                                                    \
    X(port_counters, port_counter, PART_PORT_COUNTERS)                                             \
    X(call_sizes, call_size, PART_CALL_SIZES)                                                      \
    X(change_times, change_time, PART_CHANGE_TIMES)                                                \
    X(sites, site, PART_SITES)                                                                     \
    X(peers, peer, PART_PEERS)                                                                     \
    X(environment, env_variable, PART_CONTEXT)                                                     \
    X(software, software, PART_CONTEXT)                                                            \
    X(hosts, machine, PART_HOSTS)                                                                  \
    X(transports, transport, PART_HOSTS)                                                           \
    X(findings, finding, PART_FINDINGS)                                                            \
    X(remedies, remedy, PART_FINDINGS)                                                             \
    X(unchecked, unchecked, PART_FINDINGS)                                                         \
    X(frames, frame, PART_STACKS)                                                                  \
    X(waits, wait, PART_WAITS)                                                                     \
    X(arrivals, arrival, PART_WAITS)                                                               \
    X(wait_sites, wait_site, PART_WAITS)                                                           \
    X(deaths, death, PART_DEATHS)                                                                  \
    X(size_counts, size_count, PART_SIZE_COUNTS)                                                   \
    X(trials, trial, PART_TRIALS)                                                                  \
    X(batches, batch, PART_TRIALS)                                                                 \
    X(costs, cost, PART_TRIALS)

struct table {
    void *rows;
    size_t count, room;
};

struct report {
#define X(name, row, part)                                                                         \
    union {                                                                                        \
        struct {                                                                                   \
            struct row *rows;                                                                      \
            size_t count;                                                                          \
        };                                                                                         \
        struct table any;                                                                          \
    } name; /* NOLINT(bugprone-macro-parentheses): a member's name */
    REPORT_TABLES(X)
#undef X
    struct text_block *text;
    bool failed;
};

enum table_id {
#define X(name, row, part) TABLE_##name,
    REPORT_TABLES(X)
#undef X
        TABLE_COUNT
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `row` is being declared, `name` is a member */
#define FOR_EACH(row, table)                                                                       \
    for (__typeof__(&*(table).rows) row = (table).rows; row && row < (table).rows + (table).count; \
         row++)

/* Adds a row with every field unknown. It may move the table's other rows. */
#define REPORT_ADD(report, name) ((__typeof__((report)->name.rows))report_add(report, TABLE_##name))
/* NOLINTEND(bugprone-macro-parentheses) */

void *report_add(struct report *report, enum table_id table);
/* Adds a copy of a row from another report, with its own copy of the text. */
void *report_add_copy(struct report *report, enum table_id table, const void *row);
/* Adds copies of all rows in the tables of these parts, except the job's row. */
void report_merge(struct report *report, const struct report *from, unsigned parts);
/* A new report with copies of the job's row and of those rows. It has failed if `from` has. */
struct report report_copy(const struct report *from, unsigned parts);
/* A copy that lives as long as the report. NULL stays NULL. */
const char *report_text(struct report *report, const char *text);
PRINTF_LIKE(2, 3) const char *report_printf(struct report *report, const char *format, ...);
PRINTF_LIKE(3, 4)
void report_note(struct report *report, const char *kind, const char *format, ...);
/* The same, unless the report has a note with that text. */
PRINTF_LIKE(3, 4)
void report_note_once(struct report *report, const char *kind, const char *format, ...);
/* Whether its first word is this setting's name. */
bool note_is_about(const struct note *note, const char *name);
/* A note of kind "dead" has these words if its setting may still count for some calls. */
#define CAN_BE_BYPASSED "can be bypassed"
enum deadness { NOT_DEAD, MAYBE_DEAD, SURELY_DEAD };
enum deadness note_deadness(const struct note *note);
/* The most that any note says against this setting. */
enum deadness report_deadness(const struct report *report, const char *name);
/* Whether the job ran under a release that did not record one of these parts. Its tables are then
 * unknown, and not empty. */
bool report_lacks(const struct report *report, unsigned parts);
/* Leaves the report empty and ready for use. */
void report_free(struct report *report);

/* The tables described, for code that packs, stores or prints any of them. */
struct field {
    const char *name;
    enum field_type { FIELD_TEXT, FIELD_INTEGER, FIELD_REAL, FIELD_BOOL, FIELD_WORD } type;
    size_t offset;
    const struct word_list *list; /* of a FIELD_WORD */
};

struct table_type {
    const char *name;
    unsigned part;
    size_t offset, row_size;
    const struct field *fields; /* ends with a NULL name */
};

extern const struct table_type table_types[TABLE_COUNT];
extern const struct table_type request_type; /* in no report, but packed like a row */

#define FIELD_IN(row, field, type) (*(type *)((char *)(row) + (field)->offset))

const struct table *report_table(const struct report *report, enum table_id table);
void *report_row(const struct report *report, enum table_id table, size_t index);
bool table_in_parts(enum table_id table, unsigned parts);
bool field_is_known(const void *row, const struct field *field);
/* Text and words are both text outside this process. */
static inline bool field_is_text(const struct field *field)
{
    return field->type == FIELD_TEXT || field->type == FIELD_WORD;
}
const char *field_text(const void *row, const struct field *field);
void field_set_text(struct report *report, void *row, const struct field *field, const char *text);

#endif
