#include "log/causes.h"

#include <inttypes.h>

#include "launch/recorded.h"
#include "model/comms.h"
#include "model/sizes.h"
#include "model/value.h"
#include "util/base.h"

const char *cause_kind_name(enum cause_kind kind)
{
    static const char *const names[CAUSE_KINDS] = {
        "placement", "threads",     "transport",   "environment",  "setting", "change",
        "software",  "launch-line", "cpu-numbers", "dead-setting", "default"};
    return names[kind];
}

static void add_row(struct causes *causes, struct cause cause)
{
    if (causes->count == causes->room) {
        struct cause *rows = reallocarray(causes->rows, 2 * causes->room + 16, sizeof *rows);
        causes->report.failed |= !rows;
        if (!rows)
            return;
        causes->rows = rows;
        causes->room = 2 * causes->room + 16;
    }
    cause.index = causes->count;
    cause.name = report_text(&causes->report, text_or(cause.name, "?"));
    for (int i = 0; i < 2; i++)
        cause.value[i] = report_text(&causes->report, text_or(cause.value[i], "unknown"));
    causes->rows[causes->count++] = cause;
}

void causes_add(struct causes *causes, struct cause cause)
{
    if (!same(cause.value[0], cause.value[1]))
        add_row(causes, cause);
}

void causes_not_compared(struct causes *causes, const char *what, const char *why)
{
    report_add_copy(&causes->report, TABLE_unchecked, &(struct unchecked){what, why});
}

bool causes_both_have(struct causes *causes, const char *what, bool a, bool b, unsigned part)
{
    bool is_old[2];
    for (int i = 0; i < 2; i++)
        is_old[i] = !(i ? b : a) && report_lacks(&causes->sides[i].job, part);
    if (is_old[0] && is_old[1])
        causes_not_compared(causes, what, "both logs are of format 1");
    else if (is_old[0] || is_old[1])
        causes_not_compared(causes, what,
                            is_old[0] ? "the log of A is of format 1"
                                      : "the log of B is of format 1");
    else if (!a || !b)
        causes_not_compared(causes, what,
                            a   ? "not known for B"
                            : b ? "not known for A"
                                : "not known for either");
    return a && b;
}

static const char *variant_text(struct causes *causes, const struct difference *row, int side)
{
    const struct variant *variant = &row->side[side];
    struct choice choice;
    if (!variant->name)
        return row->kind == DIFFERENT_CHANGE ? "not changed" : "no such variable";
    if (*text_or(variant->value, "") && !value_name(variant->variable, variant->value, &choice))
        return variant->value; /* whole, however long */
    return report_text(&causes->report, value_describe(variant->variable, variant->value).s);
}

/* By the name, since no library says which of its variables bear on speed. */
static int weight_of_default(const struct cause *cause)
{
    static const char *const groups[] = {
        "*algorithm*,*ALGORITHM*,*priority*,*eager*,*EAGER*,*rndv*,*RNDV*,*single_copy*,*yield*",
        "*limit*,*LIMIT*,*size*,*SIZE*,*thresh*,*THRESH*,*max*,*MAX*,*min*,*MIN*"};
    if (strchr(cause->value[0], '/') || strchr(cause->value[1], '/') ||
        name_fits(cause->name, "*verbose*,*debug*,*DEBUG*,*version*,*show*,*warn*,*help*"))
        return COUNT_OF(groups) + 1;
    size_t group = 0;
    while (group < COUNT_OF(groups) && !name_fits(cause->name, groups[group]))
        group++;
    return (int)group;
}

static void add_difference(struct causes *causes, const struct difference *row)
{
    struct report *text = &causes->report;
    const char *a = row->side[0].name, *b = row->side[1].name;
    struct cause cause = {.name = a && b && !same(a, b) ? report_printf(text, "%s / %s", a, b)
                                                        : text_or(a, text_or(b, "?")),
                          .value = {variant_text(causes, row, 0), variant_text(causes, row, 1)}};
    if (row->kind == DIFFERENT_SETTING) {
        cause.kind = causes_is_dead(causes, row->side) ? CAUSE_DEAD : CAUSE_SETTING;
        for (int i = 0; i < 2; i++) {
            const char *source = row->side[i].name ? row->side[i].variable->source : NULL;
            cause.remark[i] =
                source ? report_printf(text, "%.*s", (int)strcspn(source, " "), source) : NULL;
        }
    } else if (row->kind == DIFFERENT_CHANGE) {
        cause.kind = CAUSE_CHANGE;
        cause.on = report_printf(text, "%s%s", comm_label(&causes->sides[!a].job, row->comm),
                                 sizes_suffix(row->side[!a].sizes).s);
    } else {
        cause.kind = CAUSE_DEFAULT;
        cause.weight = cause.value[0] && cause.value[1] ? weight_of_default(&cause) : 0;
    }
    add_row(causes, cause);
}

/* The program and its arguments are a fact of their own. */
static const char *launch_part(struct causes *causes, const struct job *job)
{
    size_t length = strlen(job->launcher), command = strlen(text_or(job->command, ""));
    if (command <= length && same(job->launcher + length - command, job->command))
        length -= command + (command < length);
    return length ? report_printf(&causes->report, "%.*s", (int)length, job->launcher) : "none";
}

static void compare_lines(struct causes *causes)
{
    const struct job *a = causes->sides[0].job.jobs.rows, *b = causes->sides[1].job.jobs.rows;
    if (causes_both_have(causes, "the launch line", a->launcher, b->launcher, PART_JOB))
        causes_add(causes,
                   (struct cause){.kind = CAUSE_LAUNCH_LINE,
                                  .name = "launch line",
                                  .value = {launch_part(causes, a), launch_part(causes, b)}});
}

static void note_partial(struct causes *causes, int side)
{
    const struct report *report = &causes->sides[side].job;
    const struct job *job = report->jobs.rows;
    const char *name = side ? "B" : "A";
    if (job->ranks_seen >= 0 && job->ranks_seen < job->ranks)
        causes_not_compared(causes, report_printf(&causes->report, "some ranks of %s", name),
                            report_printf(&causes->report,
                                          "only %" PRId64 " of its %" PRId64 " were watched",
                                          job->ranks_seen, job->ranks));
    if (job->state != JOB_FINISHED)
        causes_not_compared(causes, report_printf(&causes->report, "a whole run of %s", name),
                            report_printf(&causes->report, "its state is %s",
                                          text_or(job_state_word(job->state), "unknown")));
    FOR_EACH (note, report->notes) {
        if (same(note->kind, "environment") && note->text)
            causes_not_compared(
                causes, report_printf(&causes->report, "some variables of %s", name), note->text);
    }
}

static int likeliest_first(const void *first, const void *second)
{
    const struct cause *a = first, *b = second;
    if (a->kind != b->kind || a->weight != b->weight)
        return a->kind != b->kind ? (int)a->kind - (int)b->kind : a->weight - b->weight;
    if (a->kind == CAUSE_DEFAULT && a->name && b->name && !same(a->name, b->name))
        return strcmp(a->name, b->name);
    return a->index < b->index ? -1 : 1;
}

void causes_find(struct causes *causes, const struct differences *found)
{
    const struct report *a = &causes->sides[0].job, *b = &causes->sides[1].job;
    note_partial(causes, 0);
    note_partial(causes, 1);
    causes_placement(causes);
    causes_environment(causes);
    causes_both_have(causes, "the library's settings and defaults", a->variables.count,
                     b->variables.count, PART_JOB);
    FOR_EACH (row, *found) {
        if (row->kind != DIFFERENT_NAME && row->kind != DIFFERENT_PRESENCE)
            add_difference(causes, row);
    }
    causes_software(causes);
    compare_lines(causes);
    if (causes->count)
        qsort(causes->rows, causes->count, sizeof *causes->rows, likeliest_first);
}

void causes_free(struct causes *causes)
{
    free(causes->rows);
    report_free(&causes->report);
}
