#include "mpit/backend/handshake.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "launch/rank-environment.h"
#include "mpit/backend/handshake-verdict.h"
#include "net/local.h"
#include "util/paths.h"
#include "util/spawn.h"

#define DAEMON_WAIT (10 * NS_PER_S) /* for it to answer */

static int daemon_socket = -1;
static struct handshake *handshake;
static bool launcher_known, started_daemon;

static int start_daemon(int listener, struct mpit_error *err)
{
    char path[PATH_MAX];
    if (path_in_tree(path, "bin/mpitd", err) < 0)
        return -1;
    const char *argv[] = {path, "--serve", NULL};
    if (spawn_start(&(struct child){.argv = argv, .detached = true, .fd = listener}, NULL) < 0)
        return FAIL(err, "cannot start %s: %s", path, strerror(errno));
    started_daemon = true;
    return 0;
}

static int daemon_failed(struct mpit_error *err)
{
    char path[PATH_MAX];
    if (errno == ETIMEDOUT)
        return FAIL(err, "mpitd did not answer in %d s", (int)(DAEMON_WAIT / NS_PER_S));
    if (errno != EPIPE && errno != ECONNRESET)
        return FAIL(err, "cannot share memory with mpitd: %s", strerror(errno));
    return path_in_tree(path, "bin/mpitd", err) < 0 ? -1 : spawn_explain_silence(path, err);
}

/* Whoever binds the name first starts the daemon, which inherits the socket. */
static int reach_daemon(uint64_t key, struct mpit_error *err)
{
    char name[32];
    launcher_known = key != 0;
    if (!launcher_known && getrandom(&key, sizeof key, GRND_NONBLOCK) < 0)
        key = hash_mix((uint64_t)getpid(), (uint64_t)clock_ns());
    snprintf(name, sizeof name, "roll/%016llx", (unsigned long long)key);
    for (int turn = 0; turn < 200; turn++) {
        int fd = local_connect(name);
        if (fd >= 0)
            return fd;
        if (errno != ECONNREFUSED && errno != EAGAIN)
            break;
        int listener = local_listen(name);
        if (listener < 0) {
            sleep_ns(NS_PER_MS); /* another rank is between bind() and listen() */
            continue;
        }
        int started = start_daemon(listener, err);
        fd = started == 0 ? local_connect(name) : -1;
        close(listener);
        if (started < 0 || fd >= 0)
            return fd;
    }
    return FAIL(err, "cannot reach mpitd: %s",
                errno == EACCES      ? "another user holds its socket"
                : errno == EOVERFLOW ? "this user namespace does not tell one user from another"
                                     : strerror(errno));
}

/* A pid means nothing in another PID namespace, but these descriptors do. */
static int send_descriptors(int page_fd)
{
    int own[] = {open("/proc/self", O_PATH | O_DIRECTORY | O_CLOEXEC),
                 (int)syscall(SYS_pidfd_open, getpid(), 0)};
    int status = local_send_fds(daemon_socket, (int[]){page_fd, own[0], own[1]}, 3,
                                clock_ns() + DAEMON_WAIT);
    int saved = errno;
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        if (own[i] >= 0)
            close(own[i]);
    }
    errno = saved;
    return status;
}

static int announce(uint64_t key, int page_fd, struct mpit_error *err)
{
    daemon_socket = reach_daemon(key, err);
    if (daemon_socket < 0)
        return -1;
    return send_descriptors(page_fd) < 0 ? daemon_failed(err) : 0;
}

int handshake_announce(int page_fd, struct mpit_error *err)
{
    self.page->rank = launcher_rank();
    return announce(launcher_host_key(), page_fd, err);
}

int handshake_announce_alone(int page_fd, struct mpit_error *err)
{
    self.page->rank = 0;
    if (!launcher_known) /* then the daemon is its own already */
        return 0;
    send(daemon_socket, &(char){ASK_TO_LEAVE}, 1, MSG_NOSIGNAL);
    handshake_hang_up();
    return announce(0, page_fd, err);
}

static int ask_daemon(char question)
{
    if (send(daemon_socket, &question, 1, MSG_NOSIGNAL) != 1)
        return -1;
    return local_wait(daemon_socket, POLLIN, clock_ns() + DAEMON_WAIT);
}

static int receive_handshake(struct mpit_error *err)
{
    if (!launcher_known && self.size > 1)
        return FAIL(err, "this launcher gives its ranks no job name that mpit can read");
    char byte;
    int fd;
    if (ask_daemon(ASK_FOR_HANDSHAKE) < 0 || local_receive_fds(daemon_socket, &byte, &fd, 1) < 0)
        return daemon_failed(err);
    if (fd < 0)
        return FAIL(err, "no descriptor is left for the memory shared with mpitd (ulimit -n)");
    handshake = handshake_map(fd);
    int status = handshake ? 0 : daemon_failed(err);
    close(fd);
    return status;
}

enum handshake_verdict handshake_run(struct mpit_error *err)
{
    return receive_handshake(err) < 0 ? HANDSHAKE_UNDECIDED
                                      : handshake_verdict_reach(handshake, err);
}

bool handshake_is_whole_job(void)
{
    return handshake->present == self.size;
}

bool handshake_is_lowest(void)
{
    for (size_t i = 0; i < HANDSHAKE_RANKS && handshake->ranks[i]; i++) {
        if (handshake->ranks[i] - 1 < self.rank)
            return false;
    }
    return true;
}

int handshake_ask_for_endpoint(struct tree_place *tree_place, struct mpit_error *err)
{
    char byte = 0;
    handshake_set_tree_place(tree_place);
    if (ask_daemon(ASK_FOR_ENDPOINT) < 0 || recv(daemon_socket, &byte, 1, 0) != 1)
        return FAIL(err, "the mpitd beside rank %d has gone", self.rank);
    tree_place->own = handshake->tree_place.own;
    return *tree_place->own.key
               ? 0
               : FAIL(err, "%.*s", (int)sizeof handshake->warning - 1, handshake->warning);
}

void handshake_set_tree_place(const struct tree_place *tree_place)
{
    handshake->tree_place = *tree_place;
}

int handshake_sign_for_sessions(struct mpit_error *err)
{
    return receive_handshake(err) < 0 ||
                   handshake_verdict_for_sessions(handshake, err) == HANDSHAKE_UNDECIDED
               ? -1
               : 0;
}

bool handshake_keeps_daemon_alive(void)
{
    return started_daemon && handshake->spans_namespaces;
}

bool handshake_has_everyone(void)
{
    return handshake->announced >= self.size;
}

void handshake_await_late_ranks(void)
{
    for (int64_t start = clock_ns();
         daemon_socket >= 0 && !handshake_has_everyone() && clock_ns() - start < LATE_RANK_WAIT;)
        sleep_ns(NS_PER_MS);
}

void handshake_hang_up(void)
{
    if (daemon_socket < 0)
        return;
    shutdown(daemon_socket, SHUT_RDWR); /* a child that MPI_Init forked may hold a copy */
    close(daemon_socket);
    daemon_socket = -1;
}

struct handshake *handshake_shared(void)
{
    return handshake;
}
