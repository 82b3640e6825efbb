/* The job's `frames`, a stack at a time. The rows of one stack are together, innermost first. */
#ifndef MPIT_MODEL_STACKS_H
#define MPIT_MODEL_STACKS_H

#include "model/report.h"

struct stack {
    const char *ranks, *note;
    double time;
    const struct frame *frames;
    size_t count;
    const struct frame *last_call; /* for a stack with no frames; NULL if that is unknown too */
    size_t first_row, end_row;
};

/* Moves to the next stack, or from a zeroed one to the first. False after the last. */
bool stack_next(const struct report *job, struct stack *stack);

#endif
