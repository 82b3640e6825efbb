#include "util/memory.h"

#include <sys/mman.h>

void *memory_map(int fd, size_t size)
{
    /* Locking fills in only what can be accessed, so access comes after the unlocking. */
    void *memory =
        mmap(NULL, size, PROT_NONE, fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED)
        return NULL;
    munlock(memory, size);
    madvise(memory, size, MADV_NOHUGEPAGE);
    if (mprotect(memory, size, PROT_READ | PROT_WRITE) == 0)
        return memory;
    munmap(memory, size);
    return NULL;
}
