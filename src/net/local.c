#include "net/local.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "util/base.h"
#include "util/peer.h"

/* A name holds no user id, since one user has different ids in different user namespaces. Those
 * of version 0.1.0 do, and its jobs may still be running. */
enum naming { PLAIN, WITH_USER };

static socklen_t address_of(const char *name, enum naming naming, struct sockaddr_un *address)
{
    char user[16] = "";
    if (naming == WITH_USER)
        snprintf(user, sizeof user, "%u/", geteuid());
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "mpit/%s%s", user, name);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(address->sun_path + 1));
}

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

static int give_up(int fd, int reason)
{
    if (fd >= 0)
        close(fd);
    errno = reason;
    return -1;
}

/* All users whom a user namespace does not map have one id in it. Is that our own id too? */
static bool shares_id_with_strangers(void)
{
    struct buffer overflow = {0}, map = {0};
    bool shares = buffer_read_file(&overflow, "/proc/sys/kernel/overflowuid", 64) == 0 &&
                  strtoul(buffer_text(&overflow), NULL, 10) == geteuid() &&
                  buffer_read_file(&map, "/proc/self/uid_map", 1 << 16) == 0 &&
                  !strstr(buffer_text(&map), " 4294967295\n");
    buffer_free(&overflow);
    buffer_free(&map);
    return shares;
}

static int if_same_user(int socket)
{
    if (shares_id_with_strangers())
        return give_up(socket, EOVERFLOW);
    return peer_credentials(socket).uid == geteuid() ? socket : give_up(socket, EACCES);
}

int local_listen(const char *name)
{
    struct sockaddr_un address;
    socklen_t length = address_of(name, PLAIN, &address);
    if (shares_id_with_strangers())
        return give_up(-1, EOVERFLOW);
    int fd = new_socket();
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, length) < 0 || listen(fd, SOMAXCONN) < 0)
        return give_up(fd, errno);
    return fd;
}

static int connect_to(const char *name, enum naming naming)
{
    struct sockaddr_un address;
    socklen_t length = address_of(name, naming, &address);
    int fd = new_socket();
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, length) < 0)
        return give_up(fd, errno);
    return if_same_user(fd);
}

int local_connect(const char *name)
{
    int fd = connect_to(name, PLAIN);
    return fd < 0 && errno == ECONNREFUSED ? connect_to(name, WITH_USER) : fd;
}

int local_accept(int listener)
{
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    return fd < 0 ? -1 : if_same_user(fd);
}

int local_list(const char *prefix, struct buffer *names)
{
    enum { ACCEPTS_CONNECTIONS = 1 << 16 };
    FILE *sockets = fopen("/proc/net/unix", "re");
    if (!sockets)
        return -1;
    struct sockaddr_un wanted[2];
    address_of(prefix, PLAIN, &wanted[0]);
    address_of(prefix, WITH_USER, &wanted[1]);
    char line[512], flags[16], path[128];
    while (fgets(line, sizeof line, sockets)) {
        if (sscanf(line, "%*s %*s %*s %15s %*s %*s %*s @%127s", flags, path) != 2 ||
            !(strtoul(flags, NULL, 16) & ACCEPTS_CONNECTIONS))
            continue;
        for (size_t i = 0; i < COUNT_OF(wanted); i++) {
            size_t length = strlen(wanted[i].sun_path + 1);
            if (starts_with(path, wanted[i].sun_path + 1))
                buffer_add(names, path + length, strlen(path + length) + 1);
        }
    }
    fclose(sockets);
    return 0;
}

int local_wait(int socket, short events, int64_t deadline)
{
    for (;;) {
        int64_t left_ms = (deadline - clock_ns() + NS_PER_MS - 1) / NS_PER_MS;
        struct pollfd wanted = {.fd = socket, .events = events};
        int ready = poll(&wanted, 1, left_ms < 0 ? 0 : (int)LESSER(left_ms, 60000));
        if (ready > 0)
            return 0;
        if (ready < 0 && errno != EINTR)
            return -1;
        if (left_ms <= 0)
            return give_up(-1, ETIMEDOUT);
    }
}

/* One byte, with room for descriptors beside it. */
struct packet {
    struct msghdr message;
    struct iovec vector;
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(LOCAL_MOST_FDS * sizeof(int))];
};

static void packet_init(struct packet *packet)
{
    memset(packet, 0, sizeof *packet);
    packet->vector = (struct iovec){&packet->byte, 1};
    packet->message.msg_iov = &packet->vector;
    packet->message.msg_iovlen = 1;
    packet->message.msg_control = packet->control;
    packet->message.msg_controllen = sizeof packet->control;
}

int local_send_fds(int socket, const int *fds, size_t count, int64_t deadline)
{
    struct packet packet;
    packet_init(&packet);
    struct cmsghdr *header = (struct cmsghdr *)packet.control;
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (fds[i] >= 0) {
            memcpy(CMSG_DATA(header) + size, &fds[i], sizeof *fds);
            size += sizeof *fds;
        }
    }
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(size);
    packet.message.msg_controllen = CMSG_SPACE(size);
    /* A user may have only `ulimit -n` descriptors in transit, which a full host can exceed. */
    while (sendmsg(socket, &packet.message, MSG_NOSIGNAL) != 1) {
        if (errno != ETOOMANYREFS || clock_ns() > deadline)
            return -1;
        sleep_ns(NS_PER_MS);
    }
    return 0;
}

int local_receive_fds(int socket, char *byte, int *fds, size_t count)
{
    struct packet packet;
    packet_init(&packet);
    packet.message.msg_controllen = CMSG_LEN(count * sizeof *fds);
    for (size_t i = 0; i < count; i++)
        fds[i] = -1;
    ssize_t got = recvmsg(socket, &packet.message, MSG_CMSG_CLOEXEC);
    if (got <= 0)
        return give_up(-1, got ? errno : ECONNRESET);
    struct cmsghdr *header = CMSG_FIRSTHDR(&packet.message);
    if (header && header->cmsg_type == SCM_RIGHTS)
        memcpy(fds, CMSG_DATA(header), header->cmsg_len - CMSG_LEN(0));
    *byte = packet.byte;
    return 0;
}
