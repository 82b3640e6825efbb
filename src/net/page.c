#include "net/page.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base.h"
#include "core/build-id.h"
#include "net/roll.h"

uint64_t roll_layout(void)
{
    return hash_text(hash_mix(sizeof(struct page), sizeof(struct roll)), build_id);
}

static uint64_t *map(int fd, size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_DONTDUMP);
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

static void *create(int *fd, size_t size)
{
    /* Growing a file past `ulimit -f` raises SIGXFSZ, which would kill the rank. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size) {
        errno = EFBIG;
        return NULL;
    }
    *fd = memfd_create("mpit", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (*fd < 0)
        return NULL;
    uint64_t *memory = NULL;
    if (ftruncate(*fd, (off_t)size) == 0 && fcntl(*fd, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
        memory = map(*fd, size);
    if (memory)
        *memory = roll_layout();
    else
        close(*fd);
    return memory;
}

static void *map_checked(int fd, size_t size)
{
    struct stat status;
    int seals = fcntl(fd, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &status) < 0 ||
        status.st_size != (off_t)size)
        return NULL;
    uint64_t *memory = map(fd, size);
    if (!memory || *memory == roll_layout())
        return memory;
    munmap(memory, size);
    return NULL;
}

struct page *page_create(int *fd)
{
    return create(fd, sizeof(struct page));
}

struct roll *roll_create(int *fd)
{
    return create(fd, sizeof(struct roll));
}

struct page *page_map(int fd)
{
    return map_checked(fd, sizeof(struct page));
}

struct roll *roll_map(int fd)
{
    return map_checked(fd, sizeof(struct roll));
}
