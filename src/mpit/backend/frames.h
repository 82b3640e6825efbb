/* Stepping from a function's frame to its caller's, by the tables that compilers leave for
 * exceptions. Only the plain rules are known, which is all that language bindings need. */
#ifndef MPIT_BACKEND_FRAMES_H
#define MPIT_BACKEND_FRAMES_H

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* A function's registers as they will be when a call of its returns to `address`. */
struct frame_at {
    uintptr_t address, stack, frame_pointer;
};

/* Those of the caller of the function that this stands in. */
#define CALLERS_FRAME()                                                                            \
    ((struct frame_at){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(),   \
                       *(uintptr_t *)__builtin_frame_address(0)})

struct frame_rule {
    int32_t size; /* from the stack pointer, or the frame pointer, to the caller's stack pointer */
    int32_t address_at, frame_pointer_at; /* from there; the second is 0 if it was not saved */
    bool from_frame_pointer;
};

/* `index` is the PT_GNU_EH_FRAME segment of the object that has this return address. */
bool frame_find_rule(const void *index, uintptr_t address, struct frame_rule *rule);

static inline struct frame_at frame_step(struct frame_at at, const struct frame_rule *rule)
{
    /* NOLINTBEGIN(performance-no-int-to-ptr): these are registers */
    at.stack = (rule->from_frame_pointer ? at.frame_pointer : at.stack) + (uintptr_t)rule->size;
    at.address = *(const uintptr_t *)(at.stack + (uintptr_t)rule->address_at);
    if (rule->frame_pointer_at)
        at.frame_pointer = *(const uintptr_t *)(at.stack + (uintptr_t)rule->frame_pointer_at);
        /* NOLINTEND(performance-no-int-to-ptr) */
#ifdef __aarch64__
    at.address &= (UINT64_C(1) << 48) - 1; /* a saved return address may be signed */
#endif
    return at;
}

#pragma GCC visibility pop

#endif
