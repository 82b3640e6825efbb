#include "daemon/wake.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/task.h"

static int events = -1, signals = -1;
static struct task *relay; /* which lasts as long as the process */

/* A futex needs no descriptor in a rank, but cannot be polled. */
static void relay_wakes(void *data)
{
    struct handshake *handshake = *(struct handshake **)data;
    for (uint32_t seen = 0;;) {
        if (syscall(SYS_futex, &handshake->wakes, FUTEX_WAIT, seen, NULL, NULL, 0) < 0 &&
            errno != EAGAIN && errno != EINTR)
            return;
        seen = handshake->wakes;
        wake_worker();
    }
}

void wake_open(const struct host *host)
{
    events = epoll_create1(EPOLL_CLOEXEC);
    signals = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    epoll_ctl(events, EPOLL_CTL_ADD, signals, &(struct epoll_event){.events = EPOLLIN | EPOLLET});
    FOR_EACH_MEMBER (member, host) {
        if (member->pid_fd >= 0)
            epoll_ctl(events, EPOLL_CTL_ADD, member->pid_fd,
                      &(struct epoll_event){.events = EPOLLIN | EPOLLONESHOT});
    }
    relay = task_start(relay_wakes, &host->handshake, sizeof(struct handshake *));
}

int wake_descriptor(void)
{
    return events;
}

void wake_worker(void)
{
    eventfd_write(signals, 1);
}

void wake_clear(void)
{
    struct epoll_event ready[64];
    while (epoll_wait(events, ready, COUNT_OF(ready), 0) == COUNT_OF(ready))
        ;
}
