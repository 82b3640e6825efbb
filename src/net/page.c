#include "net/page.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "net/handshake.h"
#include "util/base.h"
#include "util/build-id.h"
#include "util/memory.h"

#define MAPPED_BY_RANK (offsetof(struct page, threads) + sizeof(struct thread_stats))

uint64_t handshake_layout(void)
{
    return hash_text(hash_mix(sizeof(struct page), sizeof(struct handshake)), build_id);
}

static uint64_t *map(int fd, size_t size)
{
    void *memory = memory_map(fd, size);
    if (memory)
        madvise(memory, size, MADV_DONTDUMP);
    return memory;
}

/* Growing or writing a file past `ulimit -f` raises SIGXFSZ, which would kill the rank. */
static bool may_have_file_of(size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) < 0 || limit.rlim_cur >= size)
        return true;
    errno = EFBIG;
    return false;
}

static void *create(int *fd, size_t size, size_t mapped)
{
    if (!may_have_file_of(size))
        return NULL;
    *fd = memfd_create("mpit", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (*fd < 0)
        return NULL;
    uint64_t *memory = NULL;
    if (ftruncate(*fd, (off_t)size) == 0 && fcntl(*fd, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
        memory = map(*fd, mapped);
    if (memory)
        *memory = handshake_layout();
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
    if (!memory || *memory == handshake_layout())
        return memory;
    munmap(memory, size);
    return NULL;
}

struct page *page_create(int *fd)
{
    return create(fd, sizeof(struct page), MAPPED_BY_RANK);
}

void page_destroy(struct page *page)
{
    munmap(page, MAPPED_BY_RANK);
}

/* With an old size of 0, mremap() makes a second mapping of the file, from the same offset. */
struct thread_stats *page_map_next_thread_stats(struct thread_stats *stats)
{
    char *end = (char *)(stats + 1);
    size_t overlap = ((uintptr_t)end - 1) % (size_t)getpagesize() + 1;
    char *memory = mremap(end - overlap, 0, overlap + sizeof *stats, MREMAP_MAYMOVE);
    return memory == MAP_FAILED ? NULL : (struct thread_stats *)(memory + overlap);
}

int page_write_catalog(struct page *page, int fd, const void *packed, size_t size)
{
    if (size > PAGE_CATALOG || !may_have_file_of(sizeof *page) ||
        pwrite(fd, packed, size, offsetof(struct page, catalog)) != (ssize_t)size)
        return -1;
    page->catalog_size = (uint32_t)size;
    return 0;
}

struct handshake *handshake_create(int *fd)
{
    return create(fd, sizeof(struct handshake), sizeof(struct handshake));
}

struct page *page_map(int fd)
{
    return map_checked(fd, sizeof(struct page));
}

struct handshake *handshake_map(int fd)
{
    return map_checked(fd, sizeof(struct handshake));
}

void handshake_wake_daemon(struct handshake *handshake)
{
    int saved = errno;
    handshake->wakes++;
    syscall(SYS_futex, &handshake->wakes, FUTEX_WAKE, INT32_MAX, NULL, NULL, 0);
    errno = saved;
}
