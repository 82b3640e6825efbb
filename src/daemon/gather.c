/* The daemon's side of the roll call. It only hands out the roll; the ranks reach the verdict. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base.h"
#include "daemon/host.h"
#include "daemon/process.h"
#include "net/control.h"
#include "net/local.h"

#define PAGE_WAIT (10 * NS_PER_S)

static void name_job(struct host *host)
{
    uint64_t random = 0;
    if (getrandom(&random, sizeof random, GRND_NONBLOCK) < 0)
        random = hash_mix((uint64_t)clock_ns(), (uint64_t)getpid());
    snprintf(host->id, sizeof host->id, "%012" PRIx64, random >> 16);
    gethostname(host->name, sizeof host->name - 1);
    host->started = clock_wall();

    struct mpit_error err;
    if (logs_reserve(host->log, host->id, host->started, &err) < 0) {
        *host->log = '\0';
        snprintf(host->roll->warning, sizeof host->roll->warning,
                 "%.400s; the job runs on with no log (MPIT_HOME chooses the folder)", err.text);
    }
}

static bool admit(struct host *host, int socket, int roll_fd)
{
    int page_fd = local_receive_fd(socket, clock_ns() + PAGE_WAIT);
    if (page_fd < 0)
        return false;
    struct page *page = page_map(page_fd);
    close(page_fd);
    struct member *members =
        page ? reallocarray(host->members, host->count + 1, sizeof *members) : NULL;
    if (!members)
        return false;

    pid_t pid = local_peer(socket);
    host->members = members;
    members[host->count++] = (struct member){
        .page = page,
        .pid = pid,
        .pid_fd = (int)syscall(SYS_pidfd_open, pid, 0),
        .command = process_command(&host->text, pid),
        .directory = process_directory(&host->text, pid),
    };
    if (host->count == 1)
        host->launcher = process_launcher(&host->text, pid);
    host->roll->announced++;
    return local_send_fd(socket, roll_fd) == 0;
}

static void watch(int epoll, int fd)
{
    epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN, .data.fd = fd});
}

/* A rank hangs up when it leaves MPI_Init, or dies there. */
static void take_in_ranks(struct host *host, int listener, int roll_fd)
{
    int epoll = epoll_create1(EPOLL_CLOEXEC), connected = 0;
    watch(epoll, listener);
    for (struct epoll_event event;;) {
        host->roll->heartbeat = clock_ns();
        if (epoll_wait(epoll, &event, 1, connected ? 500 : 0) < 1) {
            if (!connected)
                break;
            continue;
        }
        int socket = event.data.fd == listener ? local_accept(listener) : event.data.fd;
        if (event.data.fd == listener && socket >= 0 && admit(host, socket, roll_fd)) {
            watch(epoll, socket);
            connected++;
        } else if (socket >= 0) {
            close(socket);
            connected -= event.data.fd != listener;
        } else if (errno != EACCES && errno != EAGAIN) {
            break; /* out of descriptors: those left waiting run on unwatched */
        }
    }
    close(epoll);
}

static int by_rank(const void *a, const void *b)
{
    int32_t first = ((const struct member *)a)->page->rank;
    int32_t second = ((const struct member *)b)->page->rank;
    return (first > second) - (first < second);
}

/* A rank that gave up on us runs on unwatched. One that died in MPI_Init is kept only if all
 * did, so that the log can say so. */
static void drop_absentees(struct host *host)
{
    size_t kept = 0;
    FOR_EACH_MEMBER (member, host) {
        if (member->page->state != RANK_STARTING)
            host->members[kept++] = *member;
    }
    if (kept)
        host->count = kept;
    qsort(host->members, host->count, sizeof *host->members, by_rank);
}

int host_gather(struct host *host, int listener)
{
    int roll_fd;
    char name[64];
    host->roll = roll_create(&roll_fd);
    if (!host->roll)
        return -1;
    name_job(host);
    control_name(name, host->id);
    host->control = local_listen(name);
    if (host->control >= 0 && local_wait(listener, POLLIN, clock_ns() + PAGE_WAIT) == 0)
        take_in_ranks(host, listener, roll_fd);
    close(listener);
    close(roll_fd);
    if (host->count)
        drop_absentees(host);
    else if (*host->log)
        unlink(host->log);
    return host->count ? 0 : -1;
}
