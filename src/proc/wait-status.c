#include "proc/wait-status.h"

#include <fcntl.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "util/base.h"

/* From linux/pidfd.h, which may be older than the kernel. */
struct pidfd_facts {
    uint64_t mask, cgroup;
    uint32_t ids[11];
    int32_t exit_code;
};

#define GET_FACTS _IOWR(0xff, 11, struct pidfd_facts)
#define FACT_EXIT 8

enum { STAT_STATE = 3, STAT_WAITING = 35, STAT_EXIT_CODE = 52 };

/* To a reader who may not know it, the status is 0, and so is the field that says it is waiting. */
static bool read_zombie(int folder, int *status)
{
    char text[2048] = "", *fields[STAT_EXIT_CODE + 1] = {0};
    int fd = openat(folder, "stat", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    char *rest = read(fd, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close(fd);
    for (size_t i = STAT_STATE - 1; i < COUNT_OF(fields); i++)
        fields[i] = strsep(&rest, " ");
    if (!fields[STAT_EXIT_CODE] || !strchr("ZX", *fields[STAT_STATE]))
        return false;
    *status = (int)strtol(fields[STAT_EXIT_CODE], NULL, 10);
    return *status || !same(fields[STAT_WAITING], "0");
}

bool wait_status_read(int folder, int pid_fd, int *status)
{
    struct pidfd_facts facts = {.mask = FACT_EXIT};
    if (read_zombie(folder, status))
        return true;
    if (ioctl(pid_fd, GET_FACTS, &facts) < 0 || !(facts.mask & FACT_EXIT))
        return false;
    *status = facts.exit_code;
    return true;
}
