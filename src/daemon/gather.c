/* The daemon's side of the roll call and the wire-up. It only hands out the roll and its card; the
 * ranks reach the verdict, and carry the cards. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base.h"
#include "core/text.h"
#include "daemon/host.h"
#include "daemon/job-id.h"
#include "daemon/process.h"
#include "net/local.h"

#define PAGE_WAIT (10 * NS_PER_S)

void host_join_network(struct host *host)
{
    struct wiring *wiring = &host->wiring;
    struct mpit_error err = {"libzmq would not make a key; it may lack CURVE"};
    const struct overlay_ops *ops = overlay_load(&err);
    bool is_leaf = wiring->node && !node_children(wiring->node, wiring->nodes);
    wiring->own = (struct card){0};
    *host->trouble.text = '\0';
    if (ops && ops->make_keys(&host->keys) &&
        (is_leaf || (host->port = card_listen(&wiring->own, &err)) >= 0))
        memcpy(wiring->own.key, host->keys.public_key, KEY_ROOM);
    else
        error_set(&host->trouble, "the mpitd on %s cannot use the network: %s", host->name,
                  err.text);
}

static bool is_in_tree(const struct wiring *wiring)
{
    return wiring->node >= 0 && wiring->node < wiring->nodes && wiring->nodes <= wiring->ranks;
}

/* A byte from a rank asks for our card; anything else is its hanging up. */
static bool give_card(struct host *host, int socket)
{
    char byte;
    if (recv(socket, &byte, 1, 0) != 1 || !is_in_tree(&host->roll->wiring))
        return false;
    host->wiring = host->roll->wiring;
    host_join_network(host);
    host->roll->wiring.own = host->wiring.own;
    text_shorten(host->roll->warning, sizeof host->roll->warning, host->trouble.text);
    return send(socket, &byte, 1, MSG_NOSIGNAL) == 1;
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
    if (page->rank <= 0 && !*host->id) /* as far as the launcher says, this is the head's host */
        job_id_assign(host);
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
        } else if (event.data.fd != listener && give_card(host, socket)) {
            continue;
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

/* Whether this host has a part to play: as the head, or with a way to it. */
static bool take_place(struct host *host)
{
    struct wiring *wiring = &host->wiring;
    wiring->parent = host->roll->wiring.parent;
    memcpy(wiring->children, host->roll->wiring.children, sizeof wiring->children);
    if (wiring->node) {
        job_id_drop(host);
        return *wiring->own.key && *wiring->parent.key;
    }
    if (!*host->id && host->members[0].page->state != RANK_STARTING)
        job_id_assign(host);
    return *host->id;
}

int host_gather(struct host *host, int listener)
{
    int roll_fd;
    host->attempts = mmap(NULL, PAGE_TICKETS * sizeof *host->attempts, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (host->attempts == MAP_FAILED || !(host->roll = roll_create(&roll_fd)))
        return -1;
    gethostname(host->name, sizeof host->name - 1);
    host->started = clock_wall();
    if (local_wait(listener, POLLIN, clock_ns() + PAGE_WAIT) == 0)
        take_in_ranks(host, listener, roll_fd);
    close(listener);
    close(roll_fd);
    if (host->count)
        drop_absentees(host);
    host->roll->logged = !host->count || !take_place(host);
    return host->roll->logged ? -1 : 0;
}
