#include "diagnose/stacks.h"

#include <stdio.h>

#include "diagnose/check.h"
#include "model/sites.h"
#include "util/base.h"
#include "util/ranges.h"

enum { MOST_SHOWN = 16 }; /* callers in one stack */

/* The function that a rank is in has no object if it is an MPI function. */
static bool is_in_library(const struct frame *frame)
{
    static const char *const names[] = {"[",        "ld-linux",  "libc.so", "libc-",
                                        "libm.so",  "libm-",     "librt",   "libpthread",
                                        "libgcc_s", "libstdc++", "libc++",  "libgfortran",
                                        "libgomp",  "libomp",    "libiomp", "libmpi"};
    bool is = !frame->object;
    for (size_t i = 0; !is && i < COUNT_OF(names); i++)
        is = starts_with(basename(frame->object), names[i]);
    return is;
}

/* The innermost frame of the program's own code, or failing that the innermost with a place. */
static size_t own_frame(struct stack stack)
{
    for (size_t i = 0; i < stack.count; i++) {
        if (!is_in_library(&stack.frames[i]))
            return i;
    }
    return stack.count > 1 && !stack.frames->object;
}

void frame_describe(struct buffer *out, const struct frame *frame)
{
    struct site site = {
        .file = frame->file, .line = frame->line, .object = frame->object, .offset = frame->offset};
    if (!frame->object && !frame->file)
        buffer_printf(out, "%s", text_or(frame->symbol, "an unknown place"));
    else if (frame->symbol)
        buffer_printf(out, "%s() at %s", symbol_short(frame->symbol).s, site_place(&site).s);
    else
        buffer_printf(out, "%s", site_place(&site).s);
}

/* Of the libraries' frames inside the program's, only the one that it called is named. Gives the
 * index of the next frame. */
static size_t describe_innermost(struct buffer *out, struct stack stack)
{
    if (!stack.count) {
        buffer_printf(out, "%s",
                      stack.last_call ? "somewhere after its last MPI call, in "
                                      : "at an unknown place");
        if (stack.last_call)
            frame_describe(out, stack.last_call);
        return 0;
    }
    size_t own = own_frame(stack);
    if (own) {
        const struct frame *called = &stack.frames[own - 1];
        if (called->object && called->symbol)
            buffer_printf(out, "%s()", symbol_short(called->symbol).s);
        else
            frame_describe(out, called);
        buffer_printf(out, ", from ");
    }
    frame_describe(out, &stack.frames[own]);
    return own + 1;
}

bool stack_describe(struct buffer *out, const struct report *job, int64_t rank)
{
    struct stack stack = {0};
    while (stack_next(job, &stack)) {
        if (!ranges_has(stack.ranks, rank))
            continue;
        size_t next = describe_innermost(out, stack);
        if (next < stack.count) {
            buffer_printf(out, ", from ");
            frame_describe(out, &stack.frames[next]);
        }
        if (!stack.count && stack.note)
            buffer_printf(out, " (%s)", stack.note);
        return true;
    }
    return false;
}

static void describe_stack(struct text_table *table, struct stack stack, int indent, int width)
{
    char margin[sizeof(struct phrase) + 2];
    struct buffer text = {0};
    size_t next = describe_innermost(&text, stack), end = LESSER(stack.count, next + MOST_SHOWN);
    text_table_line(table, STYLE_HEADING, "%-*s%s", indent, ranks_phrase(stack.ranks).s,
                    buffer_text(&text));
    snprintf(margin, sizeof margin, "%*s", indent, "");
    for (; next < end; next++) {
        text.size = 0;
        frame_describe(&text, &stack.frames[next]);
        text_table_line(table, STYLE_PLAIN, "%sfrom %s", margin, buffer_text(&text));
    }
    if (end < stack.count)
        text_table_line(table, STYLE_PLAIN, "%sand %zu more callers; --json has them", margin,
                        stack.count - end);
    if (stack.note) {
        text.size = 0;
        buffer_printf(&text, "(%s)", stack.note);
        text_table_wrap(table, STYLE_WARNING, margin, buffer_text(&text), width);
    }
    buffer_free(&text);
}

void stacks_describe(struct text_table *table, const struct report *job, size_t limit, int width)
{
    size_t count = 0, widest = 0;
    for (struct stack stack = {0}; stack_next(job, &stack);) {
        size_t length = count++ < limit ? strlen(ranks_phrase(stack.ranks).s) : 0;
        widest = GREATER(widest, length);
    }
    size_t shown = 0;
    for (struct stack stack = {0}; shown++ < limit && stack_next(job, &stack);)
        describe_stack(table, stack, (int)widest + 2, width);
    if (count > limit)
        text_table_line(table, STYLE_PLAIN, "and %zu more stacks; mpit-top --stacks lists them all",
                        count - limit);
}
