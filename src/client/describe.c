#include "client/describe.h"

#include <math.h>
#include <stdlib.h>

#include "client/ask.h"
#include "diagnose/deaths.h"
#include "model/comms.h"
#include "model/sizes.h"
#include "model/value.h"
#include "util/base.h"
#include "vars/variable.h"

enum { MOST_COMMS = 20, LONGEST_COMMAND = 300 };

double job_seconds(const struct job *job)
{
    if (isfinite(job->ended))
        return job->ended - job->started;
    return (job->state == JOB_RUNNING ? clock_wall() : job->updated) - job->started;
}

struct phrase describe_library(const struct job *job)
{
    struct phrase made;
    snprintf(made.s, sizeof made.s, "%s%s%s", text_or(job->library, "-"), job->version ? " " : "",
             text_or(job->version, ""));
    return made;
}

struct phrase describe_size(const struct job *job)
{
    struct phrase made = text_number(job->ranks);
    if (job->ranks_seen > 0 && job->ranks_seen < job->ranks)
        snprintf(made.s, sizeof made.s, "%.20s of %.20s", text_number(job->ranks_seen).s,
                 text_number(job->ranks).s);
    return made;
}

double job_rank_seconds(const struct report *job)
{
    double seconds = 0;
    FOR_EACH (rank, job->ranks)
        seconds += fmax(rank->seconds, 0);
    return seconds > 0 ? seconds : NAN;
}

double job_mpi_share(const struct report *job)
{
    double sampled = 0, in_mpi = 0;
    FOR_EACH (rank, job->ranks) {
        sampled += rank->seconds;
        in_mpi += rank->mpi_seconds;
    }
    return sampled > 0 && in_mpi >= 0 ? LESSER(in_mpi / sampled, 1) : NAN;
}

void describe_hosts(struct buffer *out, const struct report *job)
{
    const char *last = NULL;
    FOR_EACH (rank, job->ranks) {
        if (rank->host && !same(rank->host, last) && !text_in_list(out->data, rank->host))
            buffer_item(out, ",", rank->host);
        last = rank->host;
    }
}

void describe_jobs(struct text_table *table, const struct report *jobs)
{
    if (!jobs->jobs.count)
        return;
    bool has_trouble = false;
    FOR_EACH (job, jobs->jobs)
        has_trouble |= *ending_label(job).s != '\0';
    text_table_columns(table, has_trouble ? "JOB|STATE|STARTED|>TIME|>RANKS|LIBRARY|TROUBLE|COMMAND"
                                          : "JOB|STATE|STARTED|>TIME|>RANKS|LIBRARY|COMMAND");
    FOR_EACH (job, jobs->jobs) {
        text_table_cellf(table, "%.32s", text_or(job->id, "-"));
        text_table_cellf(table, "%.32s", text_or(job_state_word(job->state), "-"));
        text_table_cell(table, text_date(job->started).s);
        text_table_cell(table, text_duration(job_seconds(job)).s);
        text_table_cell(table, describe_size(job).s);
        text_table_cell(table, describe_library(job).s);
        if (has_trouble)
            text_table_cell(table, *ending_label(job).s ? ending_label(job).s : NULL);
        const char *command = text_or(job->command, "-");
        text_table_cellf(table, "%.*s%s", LONGEST_COMMAND, command,
                         strlen(command) > LONGEST_COMMAND ? "..." : "");
    }
    text_table_end_columns(table);
}

void describe_notes(struct text_table *table, const struct report *job)
{
    FOR_EACH (note, job->notes)
        text_table_line(table, STYLE_WARNING, "note: %s", text_or(note->text, ""));
}

static int costliest_first(const void *a, const void *b)
{
    const struct call *first = a, *second = b;
    if (first->seconds > second->seconds || first->seconds < second->seconds)
        return first->seconds > second->seconds ? -1 : 1;
    return (first->count < second->count) - (first->count > second->count);
}

void describe_calls(struct text_table *table, const struct report *job, size_t limit)
{
    size_t count = job->calls.count;
    struct call *calls = count ? calloc(count, sizeof *calls) : NULL;
    if (!calls)
        return;
    qsort(memcpy(calls, job->calls.rows, count * sizeof *calls), count, sizeof *calls,
          costliest_first);
    double all = job_rank_seconds(job);
    text_table_gap(table);
    text_table_columns(table, "FUNCTION|>CALLS|>BYTES|>OF ALL TIME");
    for (const struct call *call = calls; call < calls + LESSER(count, limit); call++) {
        text_table_cell(table, call->name);
        text_table_cell(table, text_number(call->count).s);
        text_table_cell(table, text_bytes((double)call->bytes).s);
        text_table_cell(table, text_percent(call->seconds / all).s);
    }
    text_table_end_columns(table);
    if (count > limit)
        text_table_line(table, STYLE_PLAIN, "and %zu more functions", count - limit);
    free(calls);
}

static int busiest_first(const void *a, const void *b)
{
    const struct comm *first = a, *second = b;
    if (same(first->id, "world") != same(second->id, "world"))
        return same(first->id, "world") ? -1 : 1;
    int order = ORDER_OF(fmax(second->seconds, 0), fmax(first->seconds, 0));
    return order ? order : (first->calls < second->calls) - (first->calls > second->calls);
}

void describe_comms(struct text_table *table, const struct report *job, bool with_freed)
{
    struct comm *comms = calloc(job->comms.count + 1, sizeof *comms);
    size_t count = 0;
    FOR_EACH (comm, job->comms) {
        if (comms && (with_freed || !comm->freed) && (comm->calls || !same(comm->id, "self")))
            comms[count++] = *comm;
    }
    if (count) {
        double all = job_rank_seconds(job);
        qsort(comms, count, sizeof *comms, busiest_first);
        text_table_gap(table);
        text_table_columns(
            table, "COMMUNICATOR|NAME|RANKS|>CALLS|>BYTES|>COLLECTIVES|>TIME|>OF ALL TIME|");
        for (const struct comm *comm = comms; comm < comms + LESSER(count, MOST_COMMS); comm++) {
            text_table_cell(table, comm->id);
            text_table_cell(table, comm->name);
            text_table_cellf(table, "%.24s", text_or(comm->members, "-"));
            text_table_cell(table, text_number(comm->calls).s);
            text_table_cell(table, text_bytes((double)comm->bytes).s);
            text_table_cell(table, text_number(comm->collectives).s);
            text_table_cell(table, text_duration(comm->seconds).s);
            text_table_cell(table, text_percent(comm->seconds / all).s);
            text_table_cellf(table, "%s%s", comm->unsuited > 0 ? text_number(comm->unsuited).s : "",
                             comm->unsuited > 0 ? " ran as before: a setting could not be used"
                                                : "");
        }
        text_table_end_columns(table);
    }
    if (count > MOST_COMMS)
        text_table_line(table, STYLE_PLAIN, "and %zu more communicators; --json has them all",
                        count - MOST_COMMS);
    free(comms);
}

void describe_setting(struct buffer *out, const struct report *job, const struct setting *setting)
{
    const struct variable *variable = variable_find(job, setting->name);
    const char *name = text_or(setting->name, "?");
    if (setting->previous && same(setting->previous, setting->value))
        buffer_printf(out, "%s: %s, as before", name, value_describe(variable, setting->value).s);
    else if (setting->previous)
        buffer_printf(out, "%s: %s -> %s", name, value_describe(variable, setting->previous).s,
                      value_describe(variable, setting->value).s);
    else
        buffer_printf(out, "%s=%s", name, value_describe(NULL, setting->value).s);
    buffer_printf(out, "%s", sizes_suffix(setting->sizes).s);
}

struct place_text describe_place(const struct report *job, const char *id)
{
    struct place_text place;
    const struct comm *comm = comm_with_id(job, id);
    if (!id)
        snprintf(place.s, sizeof place.s, "job-wide");
    else if (same(id, "world") || same(id, "self"))
        snprintf(place.s, sizeof place.s, "on %s", id);
    else if (comm && comm->name)
        snprintf(place.s, sizeof place.s, "on \"%.128s\"", comm->name);
    else if (comm && comm->made_by)
        snprintf(place.s, sizeof place.s, "on communicator %.32s (made by %.64s)", id,
                 comm->made_by);
    else
        snprintf(place.s, sizeof place.s, "on communicator %.32s", id);
    return place;
}

void describe_landings(struct buffer *out, const struct report *job, const struct change *change)
{
    const char *separator = ", from";
    FOR_EACH (landing, job->landings) {
        if (landing->change != change->id)
            continue;
        buffer_printf(out, "%s collective call %s", separator, text_number(landing->call).s);
        if (!change->comm)
            buffer_printf(out, " %s", describe_place(job, landing->comm).s);
        separator = " and";
    }
}

void describe_reach(struct buffer *out, const struct report *reply)
{
    const struct change *change = reply->changes.rows;
    struct phrase changed = text_number(change->ranks_changed), all = text_number(change->ranks);
    if (!reply->landings.count) { /* a performance variable */
        buffer_printf(out, "This was done on %s of %s ranks.", changed.s, all.s);
        return;
    }
    buffer_printf(out, "The change is %s",
                  strstr(text_or(change->reason, ""), UNCONFIRMED) ? "made, but unconfirmed,"
                                                                   : "in force");
    if (change->outcome != OUTCOME_APPLIED) {
        buffer_printf(out, " %s",
                      change->comm ? describe_place(reply, change->comm).s
                                   : "on some communicators");
        describe_landings(out, reply, change);
    } else if (reply->landings.count == 1) {
        buffer_printf(out, " %s, on %s of %s ranks", describe_place(reply, change->comm).s,
                      changed.s, all.s);
        describe_landings(out, reply, change);
    } else {
        buffer_printf(out, " job-wide; %zu communicators agreed on it one by one",
                      reply->landings.count);
    }
    buffer_printf(out, ". That took %s.", text_duration(change->seconds).s);
}

void describe_outcome(struct buffer *out, const struct report *reply, bool dry_run)
{
    const struct change *change = reply->changes.rows;
    struct place_text place = describe_place(reply, change->comm);
    if (dry_run && dry_run_passed(reply))
        buffer_printf(out,
                      "The change would be tried %s. This was a dry run, so nothing was changed.",
                      place.s);
    else if (change->outcome == OUTCOME_APPLIED)
        describe_reach(out, reply);
    else if (change->outcome == OUTCOME_PARTIAL)
        buffer_printf(out, "the change is only partial: %s", change_reason(change));
    else if (change->outcome == OUTCOME_UNKNOWN && !dry_run)
        buffer_printf(out,
                      "the outcome is not known yet: %s; mpit-log show will have it once it is",
                      text_or(change->reason, "some ranks have not confirmed the change"));
    else if (change->outcome == OUTCOME_TIMED_OUT)
        buffer_printf(out, "the request timed out%s%s: %s; nothing was changed",
                      change->comm ? " " : "", change->comm ? place.s : "", change_reason(change));
    else
        buffer_printf(out, "%s; nothing was changed", change_reason(change));
}

void describe_restart(struct buffer *out, const struct report *reply)
{
    buffer_printf(out, "To run this job again with it: mpit-replay %s",
                  text_or(reply->jobs.rows[0].id, "last"));
    FOR_EACH (setting, reply->settings) {
        struct buffer pair = {0};
        buffer_printf(&pair, "%s=%s", text_or(setting->name, ""), text_or(setting->value, ""));
        buffer_shell_word(out, "-s");
        buffer_shell_word(out, buffer_text(&pair));
        buffer_free(&pair);
    }
}
