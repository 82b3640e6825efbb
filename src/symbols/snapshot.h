/* Between mpitd and lib/mpit/unwind, which turns threads' registers and stacks into frames.
 *
 * That program reads snapshots from its standard input. For each it writes a line for every frame,
 * innermost first: the snapshot's id, whether the address is exact, its offset in hex, the object's
 * build id and its path, with tabs between. A last line with only the id says that the outermost
 * frame was reached. Only x86-64 is known. */
#ifndef MPIT_SYMBOLS_SNAPSHOT_H
#define MPIT_SYMBOLS_SNAPSHOT_H

#include <stdbool.h>
#include <stdint.h>

/* DWARF's numbers. */
enum { REGISTER_FP = 6, REGISTER_SP = 7, REGISTER_PC = 16, REGISTER_COUNT };
enum { SNAPSHOT_BYTES = 32 << 10 };

struct registers {
    uint64_t values[REGISTER_COUNT];
    uint32_t known; /* a bit for each */
    bool is_exact;  /* the PC is of the instruction itself, and not a return address */
};

struct snapshot {
    uint32_t id;
    int folder, memory; /* descriptors of /proc/PID and of its `mem`, which the program inherits */
    struct registers registers;
    uint64_t start, size; /* of what was copied; outer frames are read from `memory` */
    unsigned char stack[SNAPSHOT_BYTES];
};

static inline void register_set(struct registers *registers, unsigned number, uint64_t value)
{
    registers->values[number] = value;
    registers->known |= 1U << number;
}

static inline bool register_is_known(const struct registers *registers, uint64_t number)
{
    return number < REGISTER_COUNT && registers->known >> number & 1;
}

#endif
