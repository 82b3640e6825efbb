/* Code that is compiled with -O0, or that has arrays of variable size, finds its frame through rbp.
 * Without stopping a thread, only its stack pointer and PC can be had. But rbp then points to just
 * below the function's return address, and the function's first instructions say how far up the
 * stack that is at the least. Old return addresses may lie in its variables, so those are skipped.
 */
#include <dwarf.h>

#include "symbols/unwinder/unwinder.h"
#include "util/base.h"

enum {
    MOST_ROWS = 4096,      /* of rules in one function */
    ARGUMENT_BYTES = 512,  /* that may have been pushed for the call under way */
    MOST_BYTES = 64 << 20, /* of arrays of variable size */
    LONGEST_PROLOGUE = 24, /* before rbp is set */
    BLOCK_BYTES = 4096,
};

static bool bytes_are(const struct process *process, uint64_t address, const char *bytes)
{
    char there[8];
    size_t count = strlen(bytes);
    return process_read(process, address, there, count) && !memcmp(there, bytes, count);
}

/* Just past the function's `mov %rsp,%rbp`, where a row of its rules begins. 0 if there is none. */
static uint64_t find_body(const struct process *process, uint64_t pc)
{
    struct place place = process_place(process, pc);
    Dwarf_Addr start = place.offset + 1;
    Dwarf_Frame *frame;
    for (int row = 0; row < MOST_ROWS && place.object && place.object->cfi &&
                      dwarf_cfi_addrframe(place.object->cfi, start - 1, &frame) == 0;
         row++) {
        Dwarf_Addr end = start;
        dwarf_frame_info(frame, &start, NULL, NULL);
        free(frame);
        /* libdw may give a row after DW_CFA_restore_state the start of an earlier one. */
        start = LESSER(start, end - 1);
        uint64_t address = pc - place.offset + start;
        if (bytes_are(process, address - 3, "\x48\x89\xe5"))
            return address;
    }
    return 0;
}

/* What the pushes and the subtraction at the start of the body take. */
static uint64_t fixed_size(const struct process *process, uint64_t body)
{
    unsigned char code[48] = {0};
    uint64_t size = 0;
    size_t at = 0;
    int32_t wide;
    process_read(process, body, code, sizeof code);
    for (; at < sizeof code - 12; size += 8) {
        size_t prefix = code[at] == 0x41;
        if ((code[at + prefix] & 0xf8) != 0x50)
            break;
        at += prefix + 1;
    }
    memcpy(&wide, code + at + 3, sizeof wide);
    if (!memcmp(code + at, "\x48\x83\xec", 3) && code[at + 3] < 0x80)
        size += code[at + 3];
    else if (!memcmp(code + at, "\x48\x83\xc4\x80", 4))
        size += 0x80;
    else if (!memcmp(code + at, "\x48\x81\xec", 3) && wide > 0)
        size += (uint64_t)wide;
    return size;
}

enum match { NO_CALL, SOME_CALL, CALL_OF_IT };

static enum match call_before(const struct process *process, uint64_t address, uint64_t body)
{
    unsigned char code[7];
    int32_t distance;
    if (!process_has_code_at(process, address) ||
        !process_read(process, address - sizeof code, code, sizeof code))
        return NO_CALL;
    memcpy(&distance, code + 3, sizeof distance);
    uint64_t target = address + (uint64_t)(int64_t)distance;
    if (code[2] == 0xe8 && process_has_code_at(process, target))
        return body - target <= LONGEST_PROLOGUE ? CALL_OF_IT : SOME_CALL;
    for (size_t length = 2; length <= sizeof code; length++) { /* through a pointer */
        const unsigned char *call = code + sizeof code - length;
        if (length != 5 && call[0] == 0xff && (call[1] & 0x38) == 0x10)
            return SOME_CALL;
    }
    return NO_CALL;
}

/* Near the least size any call will do, since it may have come by a pointer or a jump. Further up,
 * only a call of this very function does. */
bool find_frame_pointer(const struct process *process, struct registers *registers)
{
    uint64_t body = find_body(process, registers->values[REGISTER_PC] - !registers->is_exact);
    if (!body)
        return false;
    uint64_t least = (registers->values[REGISTER_SP] + fixed_size(process, body) + 15) / 16 * 16;
    uint64_t found = 0, block[BLOCK_BYTES / 8];
    for (uint64_t at = least; at - least < (found ? ARGUMENT_BYTES : MOST_BYTES); at += 16) {
        if ((at == least || at % BLOCK_BYTES == 0) &&
            !process_read(process, at, block + at % BLOCK_BYTES / 8,
                          BLOCK_BYTES - at % BLOCK_BYTES))
            break;
        enum match match = call_before(process, block[at % BLOCK_BYTES / 8 + 1], body);
        if (match == CALL_OF_IT || (match && !found && at - least < ARGUMENT_BYTES))
            found = at;
        if (match == CALL_OF_IT || found == least)
            break;
    }
    if (found)
        register_set(registers, REGISTER_FP, found);
    return found;
}
