#include "daemon/stacks.h"

#include <inttypes.h>
#include <math.h>

#include "daemon/capture.h"
#include "daemon/merge.h"
#include "daemon/tallies.h"
#include "model/stacks.h"
#include "util/base.h"
#include "util/ranges.h"

#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

/* What was read of one rank. It points into the lines. */
struct reading_of_rank {
    const char *call, *note;
    char *frames; /* the first of them */
    size_t count;
    bool is_whole;
};

static struct capture capture;
static struct buffer lines;
static double taken;

void stacks_take(const struct host *host)
{
    if (stacks_are_being_taken())
        return;
    buffer_free(&lines);
    taken = clock_wall();
    capture_start(&capture, host);
}

bool stacks_are_being_taken(void)
{
    return !capture_finish(&capture, &lines);
}

static void sort_lines(char *text, struct reading_of_rank *each, size_t count)
{
    for (char *line = text, *end; line && (end = strchr(line, '\n')); line = end + 1) {
        char *rest;
        size_t index = strtoul(line, &rest, 10);
        *end = '\0';
        if (index >= count || rest == line)
            continue;
        struct reading_of_rank *reading = &each[index];
        if (starts_with(rest, "\tcall\t"))
            reading->call = rest + strlen("\tcall\t");
        else if (starts_with(rest, "\tnote\t"))
            reading->note = rest + strlen("\tnote\t");
        else if (!*rest)
            reading->is_whole = true;
        else if (!reading->count++)
            reading->frames = line;
    }
}

static struct frame *add_frame(struct report *report, const char *ranks, int64_t depth)
{
    struct frame *frame = REPORT_ADD(report, frames);
    frame->stack = 0;
    frame->ranks = ranks;
    frame->depth = depth;
    frame->time = taken;
    return frame;
}

static void add_frames(struct report *report, const struct reading_of_rank *reading,
                       const char *ranks)
{
    int64_t depth = 0;
    if (reading->call)
        add_frame(report, ranks, depth++)->symbol = report_text(report, reading->call);
    char *line = reading->frames;
    for (size_t i = 0; i < reading->count; i++) {
        char *rest = line;
        line += strlen(line) + 1;
        strsep(&rest, "\t");
        const char *exact = strsep(&rest, "\t"), *offset = strsep(&rest, "\t");
        const char *build_id = strsep(&rest, "\t");
        if (!rest)
            return;
        struct frame *frame = add_frame(report, ranks, depth++);
        frame->exact = *exact == '1';
        frame->offset = strtoll(offset, NULL, 16);
        frame->build_id = *build_id ? report_text(report, build_id) : NULL;
        frame->object = report_text(report, rest);
    }
}

/* This much is in the page, so it needs no permission and outlasts the rank. */
static void add_call_site(struct report *report, const struct member *member, const char *ranks)
{
    const struct thread_state *thread = member_thread(member);
    uint32_t call = thread ? thread->call : CALL_NONE;
    bool in_mpi = call != CALL_NONE && call < CALL_COUNT;
    struct code_address place = member_code_address(member, thread ? thread->caller : 0, report);
    if (in_mpi)
        add_frame(report, ranks, 0)->symbol = call_types[call].name;
    if (in_mpi && !place.object)
        return;
    struct frame *frame = add_frame(report, ranks, in_mpi ? 1 : UNKNOWN);
    frame->object = place.object;
    frame->build_id = place.build_id;
    frame->offset = place.object ? place.offset : UNKNOWN;
}

static void add_stack(struct report *report, const struct member *member,
                      const struct reading_of_rank *reading)
{
    const char *ranks = report_printf(report, "%d", member->page->rank), *note = reading->note;
    size_t first = report->frames.count;
    if (reading->count) {
        add_frames(report, reading, ranks);
        note = reading->is_whole ? NULL : "its outer callers could not be found";
    } else {
        add_call_site(report, member, ranks);
        note =
            text_or(note, member->gone  ? "no more can be read once a rank has ended"
                          : capture.pid ? "its stack was not read in time"
                                        : "its stack could not be read; it may have been ending");
    }
    if (first < report->frames.count)
        report->frames.rows[first].note = report_text(report, note);
}

void stacks_report(const struct host *host, struct report *report)
{
    struct report own = {0};
    struct buffer text = {0};
    struct reading_of_rank *each = calloc(host->count + 1, sizeof *each);
    stacks_are_being_taken();
    buffer_add(&text, buffer_text(&lines), lines.size);
    if (each)
        sort_lines(text.data, each, host->count);
    for (size_t i = 0; each && i < host->count; i++)
        add_stack(&own, &host->members[i], &each[i]);
    stacks_merge(&own);
    report_merge(report, &own, PART_STACKS);
    report_free(&own);
    buffer_free(&text);
    free(each);
}

struct merged {
    struct stack stack;
    int64_t ranks, first_rank;
};

static int by_text(const char *a, const char *b)
{
    return a == b ? 0 : strcmp(text_or(a, ""), text_or(b, ""));
}

/* Without lines, each call in a function is still a place of its own, but each instruction is not.
 */
static int compare_frames(const struct frame *a, const struct frame *b)
{
    int64_t offsets[] = {a->file || (a->exact && a->symbol) ? 0 : a->offset,
                         b->file || (b->exact && b->symbol) ? 0 : b->offset};
    int order = ORDER_OF(offsets[0], offsets[1]);
    order = order ? order : ORDER_OF(a->line, b->line);
    order = order ? order : by_text(a->symbol, b->symbol);
    order = order ? order : by_text(a->file, b->file);
    return order ? order : by_text(a->object, b->object);
}

static int by_frames(const void *one, const void *other)
{
    const struct stack *a = one, *b = other;
    int order = ORDER_OF(a->count, b->count);
    for (size_t i = 0; !order && i < a->end_row - a->first_row && i < b->end_row - b->first_row;
         i++)
        order = compare_frames(&a->frames[i], &b->frames[i]);
    return order ? order : by_text(a->note, b->note);
}

static void fold_stacks(struct report *report, void *rows, size_t count)
{
    struct merged *each = rows;
    struct buffer ranks = {0};
    for (size_t i = 0; i < count; i++) {
        ranges_add(&ranks, each[i].stack.ranks);
        each->stack.time = fmin(each->stack.time, each[i].stack.time);
    }
    each->stack.ranks = merge_ranges(report, &ranks);
}

/* Of two that are as rare, one outside MPI is the likelier cause. */
static int rarest_first(const void *one, const void *other)
{
    const struct merged *a = one, *b = other;
    int order = ORDER_OF(a->ranks, b->ranks);
    order = order ? order : ORDER_OF(!a->stack.frames->object, !b->stack.frames->object);
    return order ? order : ORDER_OF(a->first_rank, b->first_rank);
}

void stacks_merge(struct report *report)
{
    size_t count = 0, kept = 0, room = report->frames.count;
    if (!room)
        return;
    struct merged *each = calloc(room, sizeof *each);
    struct frame *rows = calloc(room, sizeof *rows);
    if (!each || !rows) {
        report->failed = true;
        free(each);
        free(rows);
        return;
    }
    for (struct stack stack = {0}; stack_next(report, &stack);)
        each[count++].stack = stack;
    count = merge_fold(report, each, count, sizeof *each, by_frames, fold_stacks);
    for (size_t i = 0; i < count; i++) {
        each[i].ranks = ranges_count(each[i].stack.ranks);
        each[i].first_rank = strtoll(text_or(each[i].stack.ranks, ""), NULL, 10);
    }
    if (count)
        qsort(each, count, sizeof *each, rarest_first);
    for (size_t i = 0; i < count; i++) {
        const struct stack *stack = &each[i].stack;
        for (size_t row = 0; row < stack->end_row - stack->first_row; row++, kept++) {
            rows[kept] = stack->frames[row];
            rows[kept].stack = (int64_t)i;
            rows[kept].ranks = stack->ranks;
            rows[kept].time = stack->time;
        }
    }
    if (kept)
        memcpy(report->frames.rows, rows, kept * sizeof *rows);
    report->frames.count = kept;
    report->failed |= !kept;
    free(each);
    free(rows);
}
