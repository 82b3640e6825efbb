#include "daemon/stack-names.h"

#include "daemon/stacks.h"
#include "model/stacks.h"
#include "util/base.h"

bool name_deaths(struct report *report, struct symbols *symbols)
{
    bool is_done = true;
    FOR_EACH (death, report->deaths) {
        struct code_names names = symbols_find(
            symbols, (struct code_address){death->object, death->build_id, death->offset, false});
        is_done &= !names.is_pending;
        if (!names.count)
            continue;
        death->symbol = report_text(report, names.each->symbol);
        death->file = report_text(report, names.each->file);
        death->line = death->file ? names.each->line : UNKNOWN;
    }
    return is_done;
}

struct naming {
    struct report *report; /* owns the text */
    struct report rows;
    struct symbols *symbols, *instructions;
    bool is_done;
};

static void add_named(struct naming *naming, const struct frame *frame, int64_t *depth)
{
    struct code_names names = symbols_find(
        frame->exact ? naming->instructions : naming->symbols,
        (struct code_address){frame->object, frame->build_id, frame->offset, frame->exact});
    naming->is_done &= !names.is_pending;
    for (size_t i = 0; !i || (i < names.count && frame->depth != UNKNOWN); i++) {
        struct frame *row = REPORT_ADD(&naming->rows, frames);
        *row = *frame;
        row->note = *depth ? NULL : frame->note;
        row->depth = frame->depth == UNKNOWN ? UNKNOWN : (*depth)++;
        if (!names.count)
            continue;
        row->symbol = report_text(naming->report, names.each[i].symbol);
        row->file = report_text(naming->report, names.each[i].file);
        row->line = row->file ? names.each[i].line : UNKNOWN;
    }
}

static void add_stack(struct naming *naming, const struct stack *stack)
{
    struct report *rows = &naming->rows;
    size_t first = rows->frames.count;
    int64_t depth = 0;
    for (size_t i = 0; i < stack->end_row - stack->first_row && !rows->failed; i++) {
        add_named(naming, &stack->frames[i], &depth);
        if (rows->failed || !same(rows->frames.rows[rows->frames.count - 1].symbol, "main"))
            continue;
        if (stack->count > i + 1) /* whatever went wrong above it does not matter */
            rows->frames.rows[first].note = NULL;
        break;
    }
}

bool name_frames(struct report *report, struct symbols *symbols, struct symbols *instructions)
{
    struct naming naming = {report, {.failed = false}, symbols, instructions, true};
    if (!report->frames.count)
        return true;
    for (struct stack stack = {0}; stack_next(report, &stack);)
        add_stack(&naming, &stack);
    struct table unnamed = report->frames.any;
    report->frames.any = naming.rows.frames.any;
    report->failed |= naming.rows.failed;
    naming.rows.frames.any = unnamed;
    report_free(&naming.rows);
    stacks_merge(report);
    return naming.is_done;
}
