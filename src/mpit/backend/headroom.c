#include "mpit/backend/headroom.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "launch/rank-environment.h"
#include "util/base.h"
#include "util/buffer.h"

enum { SPARE_MEGABYTES = 256, SPARE_DESCRIPTORS = 48, SPARE_PROCESSES = 32, THREADS_PER_RANK = 4 };
enum { STATM_SIZE = 0, STATM_DATA = 5 };

static rlim_t limit_of(int resource)
{
    struct rlimit limit;
    return getrlimit((unsigned)resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

static bool lacks_memory(int resource, int field)
{
    rlim_t limit = limit_of(resource), pages = 0;
    if (limit == RLIM_INFINITY)
        return false;
    struct buffer statm = {0};
    buffer_read_file(&statm, "/proc/self/statm", 4096);
    char *at = statm.data;
    for (int i = 0; at && i <= field; i++)
        pages = strtoull(at, &at, 10);
    buffer_free(&statm);
    return limit < pages * (rlim_t)getpagesize() + ((rlim_t)SPARE_MEGABYTES << 20);
}

static bool lacks_descriptors(void)
{
    int spare = 0, limit = (int)LESSER(limit_of(RLIMIT_NOFILE), INT32_MAX);
    for (int fd = limit - 1; fd >= 0 && spare < SPARE_DESCRIPTORS; fd--)
        spare += fcntl(fd, F_GETFD) < 0;
    return spare < SPARE_DESCRIPTORS;
}

int headroom_check(struct mpit_error *err)
{
    if (lacks_memory(RLIMIT_AS, STATM_SIZE))
        return FAIL(err, "less than %d MB of address space is left (ulimit -v)", SPARE_MEGABYTES);
    if (lacks_memory(RLIMIT_DATA, STATM_DATA))
        return FAIL(err, "less than %d MB of data memory is left (ulimit -d)", SPARE_MEGABYTES);
    if (lacks_descriptors())
        return FAIL(err, "fewer than %d descriptors are left (ulimit -n)", SPARE_DESCRIPTORS);
    int processes = SPARE_PROCESSES + THREADS_PER_RANK * launcher_ranks_here();
    if (limit_of(RLIMIT_NPROC) < (rlim_t)processes)
        return FAIL(err, "fewer than %d processes are allowed (ulimit -u)", processes);
    return 0;
}
