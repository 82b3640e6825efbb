/* The daemon's side of the handshake and the connecting of hosts. It only hands out the handshake
 * and its endpoint; the ranks reach the verdict, and carry the endpoints. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/deaths.h"
#include "daemon/host.h"
#include "daemon/job-id.h"
#include "daemon/process.h"
#include "daemon/slow-start.h"
#include "net/local.h"
#include "util/base.h"
#include "util/peer.h"
#include "util/text.h"

#define PAGE_WAIT (10 * NS_PER_S)

void host_join_network(struct host *host)
{
    struct tree_place *tree_place = &host->tree_place;
    struct mpit_error err = {"libzmq would not make a key; it may lack CURVE"};
    const struct overlay_ops *ops = overlay_load(&err);
    bool is_leaf = tree_place->node && !node_children(tree_place->node, tree_place->nodes);
    tree_place->own = (struct endpoint){0};
    *host->problem.text = '\0';
    if (ops && ops->make_keys(&host->keys) &&
        (is_leaf || (host->port = endpoint_listen(&tree_place->own, &err)) >= 0))
        memcpy(tree_place->own.key, host->keys.public_key, KEY_ROOM);
    else
        error_set(&host->problem, "the mpitd on %s cannot use the network: %s", host->name,
                  err.text);
}

static bool is_in_tree(const struct tree_place *tree_place)
{
    return tree_place->node >= 0 && tree_place->node < tree_place->nodes &&
           tree_place->nodes <= tree_place->ranks;
}

static bool give_endpoint(struct host *host, int socket)
{
    if (!is_in_tree(&host->handshake->tree_place))
        return false;
    host->tree_place = host->handshake->tree_place;
    host_join_network(host);
    host->handshake->tree_place.own = host->tree_place.own;
    text_shorten(host->handshake->warning, sizeof host->handshake->warning, host->problem.text);
    return send(socket, "", 1, MSG_NOSIGNAL) == 1;
}

/* After its page a rank sends its folder in /proc and its pidfd, if it has them. */
static bool admit(struct host *host, int socket, const int fds[LOCAL_MOST_FDS])
{
    struct member member = {
        .page = page_map(fds[0]), .pid = peer_credentials(socket).pid, .pid_fd = -1, .proc_fd = -1};
    close(fds[0]);
    struct member *members =
        member.page ? reallocarray(host->members, host->count + 1, sizeof *members) : NULL;
    for (size_t i = 1; i < LOCAL_MOST_FDS && fds[i] >= 0; i++) {
        if (members)
            *(process_exists(fds[i]) ? &member.proc_fd : &member.pid_fd) = fds[i];
        else
            close(fds[i]);
    }
    if (!members)
        return false;

    member.command = process_command(&host->text, member.proc_fd);
    member.directory = process_directory(&host->text, member.proc_fd);
    member.socket = socket;
    host->members = members;
    members[host->count++] = member;
    deaths_watch(&member);
    if (host->count == 1) {
        host->launcher = process_launcher(&host->text, member.proc_fd, &host->launcher_environment,
                                          &host->launch_cpus);
        host->input = process_launcher_input(&host->text, member.proc_fd);
    }
    if (member.page->rank <= 0 && !*host->id) /* the launcher says that this is the head's host */
        job_id_assign(host);
    host->handshake->spans_namespaces |= member.pid == 0;
    host->handshake->announced++;
    return true;
}

/* A socket's number is used again only once its rank has hung up, so the newest match is meant. */
static void let_leave(struct host *host, int socket)
{
    size_t place = host->count;
    while (place > 0 && host->members[place - 1].socket != socket)
        place--;
    if (!place)
        return;
    struct member *member = &host->members[place - 1];
    close(member->pid_fd);
    close(member->proc_fd);
    memmove(member, member + 1, (host->count-- - place) * sizeof *member);
}

struct intake {
    int listener, epoll, handshake_fd, connected;
    struct buffer askers; /* the sockets of the ranks that wait for the handshake */
};

#define ADMITTED (UINT64_C(1) << 32) /* beside the socket, in an event's data */

static void watch(const struct intake *intake, int operation, int fd, uint64_t admitted)
{
    epoll_ctl(intake->epoll, operation, fd,
              &(struct epoll_event){.events = EPOLLIN, .data.u64 = (uint32_t)fd | admitted});
}

static void accept_rank(struct intake *intake)
{
    int socket = local_accept(intake->listener);
    if (socket >= 0) {
        watch(intake, EPOLL_CTL_ADD, socket, 0);
        intake->connected++;
    } else if (errno != EACCES && errno != EAGAIN) { /* those left waiting run on unwatched */
        epoll_ctl(intake->epoll, EPOLL_CTL_DEL, intake->listener, NULL);
    }
}

/* False once the rank has hung up, which it does when it leaves MPI_Init, or dies there. */
static bool hear_rank(struct host *host, struct intake *intake, int socket, bool admitted)
{
    char byte;
    int fds[LOCAL_MOST_FDS];
    if (local_receive_fds(socket, &byte, fds, admitted ? 0 : LOCAL_MOST_FDS) < 0)
        return errno == EAGAIN;
    if (!admitted) {
        watch(intake, EPOLL_CTL_MOD, socket, ADMITTED);
        return admit(host, socket, fds);
    }
    if (byte == ASK_TO_LEAVE) {
        let_leave(host, socket);
        return false;
    }
    if (byte == ASK_FOR_ENDPOINT)
        return give_endpoint(host, socket);
    epoll_ctl(intake->epoll, EPOLL_CTL_DEL, socket, NULL); /* so that it is not closed meanwhile */
    buffer_add(&intake->askers, &socket, sizeof socket);
    return !intake->askers.failed;
}

static void hand_out_handshake(struct intake *intake)
{
    const int *sockets = (const int *)intake->askers.data;
    for (size_t i = 0; i < intake->askers.size / sizeof *sockets; i++) {
        if (local_send_fds(sockets[i], &intake->handshake_fd, 1, clock_ns() + NS_PER_S) < 0)
            shutdown(sockets[i], SHUT_RDWR);
        watch(intake, EPOLL_CTL_ADD, sockets[i], ADMITTED);
    }
    buffer_free(&intake->askers);
}

/* The handshake goes out only when nothing else is waiting. A rank that has it thus finds all who
 * had announced by then counted, and can tell that they are more than one job has. */
static void take_in_ranks(struct host *host, int listener, int handshake_fd)
{
    struct intake intake = {listener, epoll_create1(EPOLL_CLOEXEC), handshake_fd, .connected = 0};
    watch(&intake, EPOLL_CTL_ADD, listener, 0);
    for (struct epoll_event event;;) {
        host->handshake->heartbeat = clock_ns();
        bool may_sleep = intake.connected && !intake.askers.size;
        if (epoll_wait(intake.epoll, &event, 1, may_sleep ? 500 : 0) < 1) {
            if (!intake.connected)
                break;
            hand_out_handshake(&intake);
            slow_start_watch(host);
            continue;
        }
        slow_start_interrupt(host);
        int socket = (int)(uint32_t)event.data.u64;
        bool admitted = event.data.u64 & ADMITTED;
        if (socket == listener) {
            accept_rank(&intake);
        } else if (!hear_rank(host, &intake, socket, admitted)) {
            epoll_ctl(intake.epoll, EPOLL_CTL_DEL, socket, NULL);
            close(socket);
            intake.connected--;
            host->handshake->left += admitted;
        }
    }
    close(intake.epoll);
}

static int by_rank(const void *a, const void *b)
{
    int32_t first = ((const struct member *)a)->page->rank;
    int32_t second = ((const struct member *)b)->page->rank;
    return (first > second) - (first < second);
}

void host_sort_members(struct host *host)
{
    qsort(host->members, host->count, sizeof *host->members, by_rank);
}

static bool has_begun(const struct member *member)
{
    return member->page->state != PAGE_STARTING && member->page->state != PAGE_UNWATCHED;
}

/* A rank that gave up on us runs on unwatched. One that died in MPI_Init is kept only if no rank
 * is watched, so that the log can say so. */
static void drop_unwatched_ranks(struct host *host)
{
    bool any_began = false;
    size_t kept = 0;
    FOR_EACH_MEMBER (member, host)
        any_began |= has_begun(member);
    FOR_EACH_MEMBER (member, host) {
        if (any_began ? has_begun(member) : member->page->state == PAGE_STARTING)
            host->members[kept++] = *member;
    }
    host->count = kept;
    host_sort_members(host);
}

/* Whether this host has a part to play: as the head, or with a way to it. */
static bool take_place(struct host *host)
{
    struct tree_place *tree_place = &host->tree_place;
    tree_place->parent = host->handshake->tree_place.parent;
    memcpy(tree_place->children, host->handshake->tree_place.children, sizeof tree_place->children);
    if (tree_place->node) {
        job_id_drop(host);
        return *tree_place->own.key && *tree_place->parent.key;
    }
    if (!*host->id && host->members[0].page->state != PAGE_STARTING)
        job_id_assign(host);
    return *host->id;
}

int host_gather(struct host *host, int listener)
{
    int handshake_fd;
    host->attempts = mmap(NULL, PAGE_TICKETS * sizeof *host->attempts, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (host->attempts == MAP_FAILED || !(host->handshake = handshake_create(&handshake_fd)))
        return -1;
    gethostname(host->name, sizeof host->name - 1);
    host->started = clock_wall();
    if (local_wait(listener, POLLIN, clock_ns() + PAGE_WAIT) == 0)
        take_in_ranks(host, listener, handshake_fd);
    close(listener);
    close(handshake_fd);
    if (host->count)
        drop_unwatched_ranks(host);
    if (!host->count)
        job_id_drop(host);
    host->handshake->logged = !host->count || !take_place(host);
    host->handshake->abort_logged = host->handshake->logged;
    return host->handshake->logged ? -1 : 0;
}
