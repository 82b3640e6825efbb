#include "model/stacks.h"

bool stack_next(const struct report *job, struct stack *stack)
{
    size_t start = stack->end_row, end = start + 1;
    if (start >= job->frames.count)
        return false;
    const struct frame *rows = job->frames.rows, *first = &rows[start];
    while (end < job->frames.count && rows[end].stack == first->stack && rows[end].depth > 0)
        end++;
    bool was_read = first->depth != UNKNOWN;
    *stack = (struct stack){.ranks = first->ranks,
                            .note = first->note,
                            .time = first->time,
                            .frames = first,
                            .count = was_read ? end - start : 0,
                            .last_call = !was_read && first->object ? first : NULL,
                            .first_row = start,
                            .end_row = end};
    return true;
}
