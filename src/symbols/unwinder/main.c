/* lib/mpit/unwind, which mpitd runs; see symbols/snapshot.h. It is a process of its own because a
 * stack or an object may be damaged, and an object's file system may not answer. */
#include <inttypes.h>
#include <stdio.h>

#include "symbols/unwinder/unwinder.h"
#include "util/base.h"

enum { MOST_FRAMES = 100 };

static void unwind(const struct snapshot *snapshot)
{
    struct process process;
    struct registers registers = snapshot->registers;
    enum step step = STEP_TAKEN;
    process_open(&process, snapshot);
    for (int depth = 0; depth < MOST_FRAMES && step == STEP_TAKEN; depth++) {
        bool is_return = !registers.is_exact;
        struct place place = process_place(&process, registers.values[REGISTER_PC] - is_return);
        if (!place.object)
            break;
        printf("%" PRIu32 "\t%d\t%" PRIx64 "\t%s\t%s\n", snapshot->id, registers.is_exact,
               place.offset + is_return, buffer_text(&place.object->build_id),
               buffer_text(&place.object->path));
        step = step_out(&process, &registers);
    }
    if (step == STEP_OUTERMOST)
        printf("%" PRIu32 "\n", snapshot->id);
    fflush(stdout);
    process_close(&process);
}

int main(int argc, char **argv)
{
    static struct snapshot snapshot;
    if (argc != 2 || !same(argv[1], "snapshots")) {
        fputs("This is a part of mpit, which runs it to read the stacks of ranks.\n", stderr);
        return 2;
    }
    elf_version(EV_CURRENT);
    while (fread(&snapshot, sizeof snapshot, 1, stdin) == 1) {
        snapshot.size = LESSER(snapshot.size, SNAPSHOT_BYTES);
        unwind(&snapshot);
    }
    return 0;
}
