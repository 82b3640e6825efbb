#include "net/local.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/base.h"

static socklen_t address_of(const char *name, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "mpit/%u/%s", geteuid(), name);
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

static struct ucred credentials(int socket)
{
    struct ucred peer = {.pid = -1, .uid = (uid_t)-1};
    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer;
}

static int if_same_user(int socket)
{
    return credentials(socket).uid == geteuid() ? socket : give_up(socket, EACCES);
}

int local_listen(const char *name)
{
    struct sockaddr_un address;
    socklen_t length = address_of(name, &address);
    int fd = new_socket();
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, length) < 0 || listen(fd, SOMAXCONN) < 0)
        return give_up(fd, errno);
    return fd;
}

int local_connect(const char *name)
{
    struct sockaddr_un address;
    socklen_t length = address_of(name, &address);
    int fd = new_socket();
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, length) < 0)
        return give_up(fd, errno);
    return if_same_user(fd);
}

int local_accept(int listener)
{
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    return fd < 0 ? -1 : if_same_user(fd);
}

pid_t local_peer(int socket)
{
    return credentials(socket).pid;
}

int local_list(const char *prefix, struct buffer *names)
{
    enum { ACCEPTS_CONNECTIONS = 1 << 16 };
    FILE *sockets = fopen("/proc/net/unix", "re");
    if (!sockets)
        return -1;
    struct sockaddr_un wanted;
    address_of(prefix, &wanted);
    wanted.sun_path[0] = '@';
    char line[512], flags[16], path[128];
    while (fgets(line, sizeof line, sockets)) {
        if (sscanf(line, "%*s %*s %*s %15s %*s %*s %*s %127s", flags, path) == 2 &&
            strtoul(flags, NULL, 16) & ACCEPTS_CONNECTIONS && starts_with(path, wanted.sun_path)) {
            const char *rest = path + strlen(wanted.sun_path);
            buffer_add(names, rest, strlen(rest) + 1);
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

/* One byte, with room for a descriptor beside it. */
struct parcel {
    struct msghdr message;
    struct iovec vector;
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void parcel_init(struct parcel *parcel)
{
    memset(parcel, 0, sizeof *parcel);
    parcel->vector = (struct iovec){&parcel->byte, 1};
    parcel->message.msg_iov = &parcel->vector;
    parcel->message.msg_iovlen = 1;
    parcel->message.msg_control = parcel->control;
    parcel->message.msg_controllen = sizeof parcel->control;
}

int local_send_fd(int socket, int fd)
{
    struct parcel parcel;
    parcel_init(&parcel);
    struct cmsghdr *header = (struct cmsghdr *)parcel.control;
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(sizeof fd);
    memcpy(CMSG_DATA(header), &fd, sizeof fd);
    return sendmsg(socket, &parcel.message, MSG_NOSIGNAL) == 1 ? 0 : -1;
}

int local_receive_fd(int socket, int64_t deadline)
{
    struct parcel parcel;
    parcel_init(&parcel);
    if (local_wait(socket, POLLIN, deadline) < 0 ||
        recvmsg(socket, &parcel.message, MSG_CMSG_CLOEXEC) < 0)
        return -1;
    struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
    int fd;
    if (!header || header->cmsg_type != SCM_RIGHTS || header->cmsg_len != CMSG_LEN(sizeof fd))
        return give_up(-1, ECONNRESET);
    memcpy(&fd, CMSG_DATA(header), sizeof fd);
    return fd;
}
