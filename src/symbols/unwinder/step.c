/* One step up a stack, by the rules that libdw reads from .eh_frame. Its own unwinder cannot go on
 * from a frame whose frame pointer is unknown, as it is for a thread that was not stopped. */
#include <dwarf.h>

#include "symbols/unwinder/unwinder.h"
#include "util/base.h"

enum {
    CALLEE_SAVED = 1 << 3 | 1 << REGISTER_FP | 0xf << 12, /* rbx, rbp and r12 to r15 */
    MOST_VALUES = 8,
};

struct machine {
    const struct process *process;
    const struct registers *registers;
    uint64_t cfa; /* the caller's stack pointer */
    uint64_t values[MOST_VALUES];
    size_t count;
};

static bool push(struct machine *machine, uint64_t value)
{
    if (machine->count == MOST_VALUES)
        return false;
    machine->values[machine->count++] = value;
    return true;
}

static bool push_register(struct machine *machine, uint64_t number, uint64_t offset)
{
    return register_is_known(machine->registers, number) &&
           push(machine, machine->registers->values[number] + offset);
}

static bool combine(struct machine *machine, unsigned atom)
{
    if (machine->count < 2)
        return false;
    uint64_t right = machine->values[--machine->count], left = machine->values[--machine->count];
    switch (atom) {
    case DW_OP_plus:
        return push(machine, left + right);
    case DW_OP_and:
        return push(machine, left & right);
    case DW_OP_shl:
        return push(machine, left << (right & 63));
    case DW_OP_ge:
        return push(machine, (int64_t)left >= (int64_t)right);
    default:
        return false;
    }
}

/* The operations that compilers, linkers and glibc use in these rules. */
static bool operate(struct machine *machine, const Dwarf_Op *op)
{
    uint64_t *top = machine->count ? &machine->values[machine->count - 1] : NULL;
    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        return push_register(machine, op->atom - (unsigned)DW_OP_breg0, op->number);
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        return push(machine, op->atom - (unsigned)DW_OP_lit0);
    if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
        return push(machine, op->number);
    switch (op->atom) {
    case DW_OP_bregx:
        return push_register(machine, op->number, op->number2);
    case DW_OP_regx:
        return push_register(machine, op->number, 0);
    case DW_OP_call_frame_cfa:
        return push(machine, machine->cfa);
    case DW_OP_plus_uconst:
        return top && (*top += op->number, true);
    case DW_OP_deref:
        return top && process_read(machine->process, *top, top, sizeof *top);
    case DW_OP_drop:
        return top && machine->count--;
    case DW_OP_stack_value:
        return true;
    default:
        return combine(machine, op->atom);
    }
}

static bool evaluate(struct machine *machine, const Dwarf_Op *ops, size_t count, uint64_t *result)
{
    machine->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!operate(machine, &ops[i]))
            return false;
    }
    if (machine->count)
        *result = machine->values[machine->count - 1];
    return machine->count;
}

/* False if the rule says that the register has no value, as the outermost frame's PC has none. */
static bool restore(struct machine *machine, Dwarf_Frame *frame, unsigned number,
                    struct registers *caller)
{
    Dwarf_Op room[3], *ops;
    size_t count;
    uint64_t value;
    if (dwarf_frame_register(frame, (int)number, room, &ops, &count) != 0)
        return true;
    if (!count && CALLEE_SAVED >> number & 1 && register_is_known(machine->registers, number))
        register_set(caller, number, machine->registers->values[number]);
    if (!count || !evaluate(machine, ops, count, &value))
        return count;
    bool is_value = ops[count - 1].atom == DW_OP_stack_value || ops[count - 1].atom == DW_OP_regx;
    if (is_value || process_read(machine->process, value, &value, sizeof value))
        register_set(caller, number, value);
    return true;
}

static enum step step_by(const struct process *process, Dwarf_Frame *frame,
                         struct registers *registers)
{
    struct machine machine = {process, registers, .cfa = 0};
    struct registers caller = {0};
    Dwarf_Op *ops;
    size_t count;
    dwarf_frame_info(frame, NULL, NULL, &caller.is_exact); /* under a signal handler */
    if (dwarf_frame_cfa(frame, &ops, &count) != 0)
        return STEP_FAILED;
    if (!evaluate(&machine, ops, count, &machine.cfa) &&
        (register_is_known(registers, REGISTER_FP) || !find_frame_pointer(process, registers) ||
         !evaluate(&machine, ops, count, &machine.cfa)))
        return STEP_FAILED;
    for (unsigned number = 0; number < REGISTER_COUNT; number++) {
        if (!restore(&machine, frame, number, &caller) && number == REGISTER_PC)
            return STEP_OUTERMOST;
    }
    register_set(&caller, REGISTER_SP, machine.cfa);
    if (!register_is_known(&caller, REGISTER_PC) ||
        (machine.cfa < registers->values[REGISTER_SP] && !caller.is_exact))
        return STEP_FAILED;
    *registers = caller;
    return caller.values[REGISTER_PC] ? STEP_TAKEN : STEP_OUTERMOST;
}

enum step step_out(const struct process *process, struct registers *registers)
{
    struct place place =
        process_place(process, registers->values[REGISTER_PC] - !registers->is_exact);
    Dwarf_Frame *frame;
    if (!place.object || !place.object->cfi ||
        dwarf_cfi_addrframe(place.object->cfi, place.offset, &frame) != 0)
        return STEP_FAILED;
    enum step step = step_by(process, frame, registers);
    free(frame);
    return step;
}
