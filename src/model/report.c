#include "model/report.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/request.h"
#include "util/base.h"

/* clang-format off */
#define F(member)                                                                                  \
    {#member,                                                                                      \
     _Generic(((ROW *)0)->member, const char *: FIELD_TEXT, int64_t: FIELD_INTEGER,                \
              double: FIELD_REAL, bool: FIELD_BOOL),                                               \
     offsetof(ROW, member), NULL}
#define WORD(member, list) {#member, FIELD_WORD, offsetof(ROW, member), &(list)}
#define FIELDS(row, ...) static const struct field row##_fields[] = {__VA_ARGS__, {0}}
/* clang-format on */

#define ROW struct job
FIELDS(job, F(id), WORD(state, job_states), F(command), F(launcher), F(directory), F(host),
       F(library), F(version), F(library_text), F(library_path), F(thread_level), F(mpit_version),
       F(ranks), F(ranks_seen), F(started), F(ended), F(updated), F(slurm_job), F(slurm_step),
       F(format), WORD(ending, job_endings), F(signal), F(exit_status), F(first_rank), F(sigterm),
       F(stuck_seconds), F(run), F(processes), F(started_by), F(own_launcher), F(launch_cpus),
       F(input));
#undef ROW
#define ROW struct rank
FIELDS(rank, F(rank), F(host), F(pid), WORD(state, rank_states), F(call), F(comm), F(peer), F(tag),
       F(call_seconds), F(calls), F(bytes), F(seconds), F(mpi_seconds), F(mpi_share),
       F(cpu_seconds), F(memory), F(cpus), F(numa_nodes), F(threads), F(busy_threads),
       F(cpu_wait_seconds), F(cpu_measured_seconds), F(busy_cpus), F(busy_cpu_seconds),
       F(busy_wait_seconds), F(busy_switches), F(rebound), F(mpi_seconds_error), F(io_seconds));
#undef ROW
#define ROW struct call
FIELDS(call, F(rank), F(name), F(count), F(bytes), F(seconds), F(sizes), F(seconds_error));
#undef ROW
#define ROW struct call_sample
FIELDS(call_sample, F(time), F(name), F(count), F(bytes), F(seconds));
#undef ROW
#define ROW struct change_sample
FIELDS(change_sample, F(time), F(change), F(done), F(name), F(count), F(bytes), F(seconds),
       F(sampled));
#undef ROW
#define ROW struct comm
FIELDS(comm, F(id), F(name), F(made_by), F(members), F(size), F(switchable), F(freed), F(calls),
       F(bytes), F(collectives), F(behind), F(unsuited), F(job_change), F(seconds),
       F(seconds_error), F(owners));
#undef ROW
#define ROW struct variable
FIELDS(variable, F(name), F(type), F(count), F(value), F(choices), F(scope), F(binding),
       F(verbosity), F(category), F(description), F(default_value), F(source), F(synonym_of),
       F(effect), F(evidence));
#undef ROW
#define ROW struct pvar
FIELDS(pvar, F(name), F(class), F(type), F(binding), F(verbosity), F(continuous), F(read_only),
       F(category), F(description), F(unusable));
#undef ROW
#define ROW struct rank_value
FIELDS(rank_value, F(rank), F(name), F(value));
#undef ROW
#define ROW struct change
FIELDS(change, F(id), F(time), F(comm), WORD(outcome, outcomes), F(reason), F(ranks),
       F(ranks_changed), F(seconds), F(forced), F(undoes), F(tuned_in));
#undef ROW
#define ROW struct setting
FIELDS(setting, F(change), F(name), F(value), F(previous), F(sizes));
#undef ROW
#define ROW struct landing
FIELDS(landing, F(change), F(comm), F(call));
#undef ROW
#define ROW struct note
FIELDS(note, F(kind), F(text));
#undef ROW
#define ROW struct reading
FIELDS(reading, F(time), F(name), F(class), F(object), F(rank), F(running), F(value), F(rate),
       F(elements));
#undef ROW
#define ROW struct spread
FIELDS(spread, F(time), F(name), F(class), F(object), F(ranks), F(running), F(minimum), F(mean),
       F(maximum), F(rate));
#undef ROW
#define ROW struct write
FIELDS(write, F(time), F(rank), F(name), F(value));
#undef ROW
#define ROW struct fabric
FIELDS(fabric, F(host), F(time), F(problem));
#undef ROW
#define ROW struct port
FIELDS(port, F(host), F(device), F(port), F(link), F(state), F(bits_per_second), F(mtu), F(seconds),
       F(sent_bytes), F(received_bytes), F(sent_packets), F(received_packets), F(sent_rate),
       F(received_rate), F(packet_rate), F(at_least), F(downs), F(errors), F(errors_in),
       F(congestion_in));
#undef ROW
#define ROW struct port_counter
FIELDS(port_counter, F(host), F(device), F(port), F(name), F(kind), F(unit), F(value), F(increase),
       F(rate), F(saturated), F(resets));
#undef ROW
#define ROW struct trial
FIELDS(trial, F(id), F(comm), F(collective), F(sizes), F(candidates), F(batch_calls), F(batches),
       F(seed), F(seconds), F(over));
#undef ROW
#define ROW struct batch
FIELDS(batch, F(trial), F(number), F(candidate), F(calls), F(unsuited), F(seconds), F(elapsed));
#undef ROW
#define ROW struct cost
FIELDS(cost, F(trial), F(collective), F(size_class), F(calls), F(seconds));
#undef ROW
#define ROW struct call_size
FIELDS(call_size, F(name), F(comm), F(size), F(count), F(bytes), F(seconds), F(seconds_error),
       F(squares));
#undef ROW
#define ROW struct change_time
FIELDS(change_time, F(change), F(after), F(name), F(comm), F(sizes), F(began), F(ended), F(count),
       F(bytes), F(seconds), F(per_call), F(low), F(high));
#undef ROW
#define ROW struct size_count
FIELDS(size_count, F(call), F(size_class), F(count));
#undef ROW
#define ROW struct site
FIELDS(site, F(function), F(symbol), F(file), F(line), F(object), F(build_id), F(offset), F(count),
       F(bytes), F(seconds), F(estimated), F(seconds_error));
#undef ROW
#define ROW struct peer
FIELDS(peer, F(from), F(to), F(bytes), F(from_host), F(to_host), F(hosts));
#undef ROW
#define ROW struct env_variable
FIELDS(env_variable, F(name), F(value), F(ranks), F(read_by), WORD(use, uses), F(nearest), F(why),
       F(by_launcher), F(by_script), F(rank_count), F(varies));
#undef ROW
#define ROW struct software
FIELDS(software, F(role), F(name), F(path), F(version), F(build_id), F(ranks));
#undef ROW
#define ROW struct machine
FIELDS(machine, F(host), F(cpus), F(cores), F(cpu_quota), F(throttled_seconds), F(ranks),
       F(seconds), F(idle_seconds), F(stolen_seconds), F(sent_messages), F(sent_bytes),
       F(tcp_connections), F(tcp_local_bytes), F(tcp_local_segments), F(tcp_remote_bytes),
       F(tcp_remote_segments), F(shared_bytes), F(adapter), F(rdma_packets), F(rdma_bytes),
       F(single_copy), F(launcher_cpus), F(idle_cpus));
#undef ROW
#define ROW struct transport
FIELDS(transport, F(name), F(between), F(evidence), F(bytes));
#undef ROW
#define ROW struct finding
FIELDS(finding, F(kind), F(title), F(ranks), F(evidence), F(fix), F(lost_share));
#undef ROW
#define ROW struct remedy
FIELDS(remedy, F(kind), WORD(action, remedy_actions), F(name), F(value));
#undef ROW
#define ROW struct unchecked
FIELDS(unchecked, F(kind), F(why));
#undef ROW
#define ROW struct frame
FIELDS(frame, F(stack), F(ranks), F(depth), F(symbol), F(file), F(line), F(object), F(build_id),
       F(offset), F(exact), F(note), F(time));
#undef ROW
#define ROW struct death
FIELDS(death, F(ranks), F(rank), F(host), F(time), F(last_time), F(signal), F(exit_status),
       F(abort_code), F(finalized), F(oom_kills), F(memory_limit), F(call), F(symbol), F(file),
       F(line), F(object), F(build_id), F(offset));
#undef ROW
#define ROW struct wait
FIELDS(wait, F(rank), WORD(kind, wait_kinds), F(seconds), F(call), F(polling), F(site),
       F(operation), F(posted), F(comm), F(peer), F(tag), F(peer_place), F(bytes), F(number),
       F(doubt));
#undef ROW
#define ROW struct arrival
FIELDS(arrival, F(comm), F(size), F(rank), F(place), F(count), F(number), F(call), F(site));
#undef ROW
#define ROW struct wait_site
FIELDS(wait_site, F(id), F(object), F(build_id), F(offset), F(symbol), F(file), F(line));
#undef ROW
#define ROW struct request
FIELDS(request, WORD(verb, verbs), F(parts), F(comm), F(timeout), F(dry_run), F(force), F(tuned_in),
       F(remark));
#undef ROW

const struct table_type request_type = {.name = "requests", .fields = request_fields};

const struct table_type table_types[TABLE_COUNT] = {
#define X(name, row, part)                                                                         \
    {#name, part, offsetof(struct report, name), sizeof(struct row), row##_fields},
    REPORT_TABLES(X)
#undef X
};

union any_row {
#define X(name, row, part) struct row name;
    REPORT_TABLES(X)
#undef X
};

struct text_block {
    struct text_block *next;
    size_t used, room;
    char bytes[];
};

const struct table *report_table(const struct report *report, enum table_id table)
{
    return (const struct table *)((const char *)report + table_types[table].offset);
}

void *report_row(const struct report *report, enum table_id table, size_t index)
{
    return (char *)report_table(report, table)->rows + index * table_types[table].row_size;
}

bool table_in_parts(enum table_id table, unsigned parts)
{
    return table_types[table].part == PART_JOB || (table_types[table].part & parts);
}

const char *field_text(const void *row, const struct field *field)
{
    return field->list ? field->list->words[FIELD_IN(row, field, unsigned)]
                       : FIELD_IN(row, field, const char *);
}

void field_set_text(struct report *report, void *row, const struct field *field, const char *text)
{
    if (field->list)
        FIELD_IN(row, field, unsigned) = word_value(field->list, text);
    else
        FIELD_IN(row, field, const char *) = report_text(report, text);
}

bool field_is_known(const void *row, const struct field *field)
{
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_WORD:
        return field_text(row, field) != NULL;
    case FIELD_INTEGER:
        return FIELD_IN(row, field, int64_t) != UNKNOWN;
    case FIELD_REAL:
        return isfinite(FIELD_IN(row, field, double));
    default:
        return true;
    }
}

static void *new_row(struct report *report, enum table_id id)
{
    static union any_row throw_away;
    struct table *table = (struct table *)report_table(report, id);
    if (table->count == table->room) {
        size_t room = table->room ? 2 * table->room : 4;
        void *rows = reallocarray(table->rows, room, table_types[id].row_size);
        if (!rows) {
            report->failed = true;
            return &throw_away;
        }
        table->rows = rows;
        table->room = room;
    }
    return report_row(report, id, table->count++);
}

void *report_add(struct report *report, enum table_id table)
{
    void *row = memset(new_row(report, table), 0, table_types[table].row_size);
    for (const struct field *field = table_types[table].fields; field->name; field++) {
        if (field->type == FIELD_INTEGER)
            FIELD_IN(row, field, int64_t) = UNKNOWN;
        else if (field->type == FIELD_REAL)
            FIELD_IN(row, field, double) = NAN;
    }
    return row;
}

void *report_add_copy(struct report *report, enum table_id table, const void *row)
{
    void *copy = memcpy(new_row(report, table), row, table_types[table].row_size);
    for (const struct field *field = table_types[table].fields; field->name; field++) {
        if (field->type == FIELD_TEXT)
            FIELD_IN(copy, field, const char *) =
                report_text(report, FIELD_IN(row, field, const char *));
    }
    return copy;
}

void report_merge(struct report *report, const struct report *from, unsigned parts)
{
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        for (size_t i = 0; table_types[table].part & parts && i < report_table(from, table)->count;
             i++)
            report_add_copy(report, table, report_row(from, table, i));
    }
}

static char *text_space(struct report *report, size_t size)
{
    struct text_block *block = report->text;
    if (!block || block->room - block->used < size) {
        size_t room = GREATER(size, 8192);
        block = malloc(sizeof *block + room);
        if (!block) {
            report->failed = true;
            return NULL;
        }
        *block = (struct text_block){.next = report->text, .room = room};
        report->text = block;
    }
    block->used += size;
    return block->bytes + block->used - size;
}

const char *report_text(struct report *report, const char *text)
{
    if (!text)
        return NULL;
    size_t size = strlen(text) + 1;
    char *copy = text_space(report, size);
    return copy ? memcpy(copy, text, size) : "";
}

PRINTF_LIKE(2, 0)
static const char *formatted(struct report *report, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, args);
    char *text = length < 0 ? NULL : text_space(report, (size_t)length + 1);
    if (text)
        vsnprintf(text, (size_t)length + 1, format, again);
    va_end(again);
    return text_or(text, "");
}

const char *report_printf(struct report *report, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = formatted(report, format, args);
    va_end(args);
    return text;
}

void report_note(struct report *report, const char *kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = formatted(report, format, args);
    va_end(args);
    *REPORT_ADD(report, notes) = (struct note){report_text(report, kind), text};
}

void report_note_once(struct report *report, const char *kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = formatted(report, format, args);
    va_end(args);
    FOR_EACH (note, report->notes) {
        if (same(note->text, text))
            return;
    }
    *REPORT_ADD(report, notes) = (struct note){report_text(report, kind), text};
}

struct report report_copy(const struct report *from, unsigned parts)
{
    struct report copy = {.failed = from->failed};
    if (!from->failed) {
        report_add_copy(&copy, TABLE_jobs, from->jobs.rows);
        report_merge(&copy, from, parts);
    }
    return copy;
}

bool note_is_about(const struct note *note, const char *name)
{
    return note->text && starts_with(note->text, name) && note->text[strlen(name)] == ' ';
}

enum deadness note_deadness(const struct note *note)
{
    if (!note->text || !same(note->kind, "dead"))
        return NOT_DEAD;
    return strstr(note->text, CAN_BE_BYPASSED) ? MAYBE_DEAD : SURELY_DEAD;
}

enum deadness report_deadness(const struct report *report, const char *name)
{
    enum deadness most = NOT_DEAD;
    FOR_EACH (note, report->notes) {
        if (note_is_about(note, name))
            most = GREATER(most, note_deadness(note));
    }
    return most;
}

bool report_lacks(const struct report *report, unsigned parts)
{
    return parts & FORMAT_2_PARTS && report->jobs.count && report->jobs.rows->format < 2;
}

void report_free(struct report *report)
{
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        free(report_table(report, table)->rows);
    for (struct text_block *block = report->text, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *report = (struct report){0};
}
