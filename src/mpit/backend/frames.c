/* The format is DWARF's "Call Frame Information", with the LSB's changes for .eh_frame. */
#include "mpit/backend/frames.h"

#include "util/base.h"

#ifdef __aarch64__
enum { FRAME_POINTER = 29, STACK_POINTER = 31 };
#else
enum { FRAME_POINTER = 6, STACK_POINTER = 7 };
#endif

enum { UDATA4 = 0x03, RELATIVE_SDATA4 = 0x1b, INDEXED_SDATA4 = 0x3b }; /* DW_EH_PE_ encodings */
enum { NO_RULE = 1 }; /* in place of an offset: the register is somewhere that we cannot follow */

struct row {
    uint64_t base; /* the register from which the caller's stack pointer is found */
    int64_t size, address_at, frame_pointer_at;
};

struct program {
    const uint8_t *at, *end;
    uint64_t code_unit, address_register;
    int64_t data_unit;
    uintptr_t location, wanted;
    struct row row, first, remembered[8];
    size_t depth;
};

static int32_t int32_at(const uint8_t *bytes)
{
    int32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static uint64_t take_fixed(struct program *program, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, program->at, size);
    program->at += size;
    return value;
}

static uint64_t take_number(struct program *program, bool is_signed)
{
    uint64_t value = 0, byte;
    unsigned shift = 0;
    do {
        byte = *program->at++;
        value |= (byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80 && shift < 63);
    return is_signed && byte & 0x40 ? value | UINT64_MAX << shift : value;
}

static int64_t take_offset(struct program *program, bool is_signed)
{
    return (int64_t)take_number(program, is_signed) * program->data_unit;
}

static void skip_block(struct program *program)
{
    uint64_t size = take_number(program, false);
    program->at += size;
}

static void set_saved(struct program *program, uint64_t column, int64_t offset)
{
    if (column == program->address_register)
        program->row.address_at = offset;
    else if (column == FRAME_POINTER)
        program->row.frame_pointer_at = offset;
}

static void restore(struct program *program, uint64_t column)
{
    set_saved(program, column,
              column == FRAME_POINTER ? program->first.frame_pointer_at
                                      : program->first.address_at);
}

/* The instructions that start with a register. */
static bool run_on_register(struct program *program, uint8_t code)
{
    uint64_t column = take_number(program, false);
    switch (code) {
    case 0x05: /* offset_extended */
    case 0x11: /* offset_extended_sf */
        set_saved(program, column, take_offset(program, code == 0x11));
        return true;
    case 0x06: /* restore_extended */
        restore(program, column);
        return true;
    case 0x07: /* undefined */
    case 0x08: /* same_value */
        set_saved(program, column, code == 0x07 ? NO_RULE : 0);
        return true;
    case 0x09: /* register */
        take_number(program, false);
        set_saved(program, column, NO_RULE);
        return true;
    case 0x10: /* expression */
        skip_block(program);
        set_saved(program, column, NO_RULE);
        return true;
    case 0x0c: /* def_cfa */
        program->row.size = (int64_t)take_number(program, false);
        /* fall through */
    case 0x0d: /* def_cfa_register */
        program->row.base = column;
        return true;
    default:
        return false;
    }
}

static bool run_one(struct program *program)
{
    uint8_t code = *program->at++, operand = code & 0x3f;
    switch (code >> 6 ? code & 0xc0 : code) {
    case 0x40: /* advance_loc */
        program->location += operand * program->code_unit;
        return true;
    case 0x80: /* offset */
        set_saved(program, operand, take_offset(program, false));
        return true;
    case 0xc0: /* restore */
        restore(program, operand);
        return true;
    case 0x00: /* nop */
    case 0x2d: /* AARCH64_negate_ra_state */
        return true;
    case 0x02: /* advance_loc1, 2 and 4 */
    case 0x03:
    case 0x04:
        program->location += take_fixed(program, (size_t)1 << (code - 2)) * program->code_unit;
        return true;
    case 0x0a: /* remember_state */
        if (program->depth == COUNT_OF(program->remembered))
            return false;
        program->remembered[program->depth++] = program->row;
        return true;
    case 0x0b: /* restore_state */
        if (!program->depth)
            return false;
        program->row = program->remembered[--program->depth];
        return true;
    case 0x0e: /* def_cfa_offset */
        program->row.size = (int64_t)take_number(program, false);
        return true;
    case 0x0f: /* def_cfa_expression */
        skip_block(program);
        program->row.base = UINT64_MAX;
        return true;
    case 0x2e: /* GNU_args_size */
        take_number(program, false);
        return true;
    default:
        return run_on_register(program, code);
    }
}

static bool run(struct program *program)
{
    while (program->at < program->end && program->location <= program->wanted) {
        if (!run_one(program))
            return false;
    }
    return true;
}

/* Reads the entry that functions share, and runs its instructions. */
static bool start(struct program *program, const uint8_t *common)
{
    const char *letters = (const char *)common + 9;
    if (int32_at(common) <= 0 || common[8] != 1 || *letters != 'z')
        return false;
    program->at = (const uint8_t *)letters + strlen(letters) + 1;
    program->end = common + 4 + int32_at(common);
    program->code_unit = take_number(program, false);
    program->data_unit = (int64_t)take_number(program, true);
    program->address_register = take_fixed(program, 1);
    skip_block(program);
    /* The encoding of functions' addresses comes last. */
    if (letters[strlen(letters) - 1] != 'R' || program->at[-1] != RELATIVE_SDATA4 || !run(program))
        return false;
    program->first = program->row;
    return true;
}

/* The entry of the last function that starts at or before the address. */
static const uint8_t *find_entry(const uint8_t *index, uintptr_t address)
{
    if (index[0] != 1 || index[1] != RELATIVE_SDATA4 || index[2] != UDATA4 ||
        index[3] != INDEXED_SDATA4)
        return NULL;
    const uint8_t *pairs = index + 12;
    size_t low = 0, high = (uint32_t)int32_at(index + 8);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)(index + int32_at(pairs + 8 * middle)) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? index + int32_at(pairs + 8 * low - 4) : NULL;
}

bool frame_find_rule(const void *index, uintptr_t address, struct frame_rule *rule)
{
    struct program program = {.wanted = address - 1};
    const uint8_t *entry = index ? find_entry(index, program.wanted) : NULL;
    if (!entry || int32_at(entry) <= 0 || !start(&program, entry + 4 - int32_at(entry + 4)))
        return false;
    program.location = (uintptr_t)(entry + 8 + int32_at(entry + 8));
    if (program.wanted - program.location >= (uint32_t)int32_at(entry + 12))
        return false;
    program.at = entry + 16;
    program.end = entry + 4 + int32_at(entry);
    skip_block(&program);
    const struct row *row = &program.row;
    if (!run(&program) || (row->base != STACK_POINTER && row->base != FRAME_POINTER) ||
        row->size <= 0 || row->size > INT32_MAX || row->address_at >= 0 ||
        row->frame_pointer_at > 0)
        return false;
    *rule = (struct frame_rule){(int32_t)row->size, (int32_t)row->address_at,
                                (int32_t)row->frame_pointer_at, row->base == FRAME_POINTER};
    return true;
}
