/* The job's `frames` in words, the same in every command. */
#ifndef MPIT_DIAGNOSE_STACKS_H
#define MPIT_DIAGNOSE_STACKS_H

#include "model/stacks.h"
#include "util/text-table.h"

/* Adds where a rank is: "converge() at cg.c:212, from step() at solver.c:84". If its stack could
 * not be read, that is "somewhere after its last MPI call, in step() at solver.c:80", with the
 * reason in brackets. False, with nothing added, if the job has no stack for that rank. */
bool stack_describe(struct buffer *out, const struct report *job, int64_t rank);
/* Adds "converge() at cg.c:212", or as much of that as is known. */
void frame_describe(struct buffer *out, const struct frame *frame);
/* One entry for each stack, of the first `limit`. */
void stacks_describe(struct text_table *table, const struct report *job, size_t limit, int width);

#endif
