#ifndef MPIT_SYMBOLS_UNWINDER_H
#define MPIT_SYMBOLS_UNWINDER_H

#include <elfutils/libdw.h>

#include "symbols/snapshot.h"
#include "util/buffer.h"

/* A program or shared library. Each is opened once, for all processes. */
struct object {
    struct object *next;
    char *key; /* its device, inode and path, as in /proc/PID/maps */
    struct buffer path, build_id;
    Elf *elf;       /* NULL if it cannot be read */
    Dwarf_CFI *cfi; /* likewise */
};

struct process {
    const struct snapshot *snapshot;
    struct buffer maps, mappings;
};

/* An address of code, as the object's own file has it. */
struct place {
    const struct object *object; /* NULL if it is in none */
    uint64_t offset;
};

void process_open(struct process *process, const struct snapshot *snapshot);
void process_close(struct process *process);
bool process_read(const struct process *process, uint64_t address, void *to, size_t size);
bool process_has_code_at(const struct process *process, uint64_t address);
struct place process_place(const struct process *process, uint64_t address);

enum step { STEP_TAKEN, STEP_OUTERMOST, STEP_FAILED };

/* Replaces a frame's registers with its caller's. */
enum step step_out(const struct process *process, struct registers *registers);
/* For a frame that is addressed by its frame pointer, when only its stack pointer is known. */
bool find_frame_pointer(const struct process *process, struct registers *registers);

#endif
