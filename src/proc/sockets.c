#include "proc/sockets.h"

#include <netinet/in.h> /* before the kernel's headers, which then leave its types alone */

#include <dirent.h>
#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/base.h"

/* As the kernel numbers them. */
enum { STATE_ESTABLISHED = 1, STATE_CLOSE_WAIT = 8, STATE_LISTEN = 10 };

struct connection {
    struct socket_address near, far;
    struct tcp_info info;
};

static const uint8_t any_host[16], ipv4_prefix[12] = {[10] = 0xff, 0xff};

static struct socket_address address_of(int family, const void *host, uint16_t port)
{
    struct socket_address address = {.port = ntohs(port)};
    if (family == AF_INET6) {
        memcpy(address.host, host, sizeof address.host);
    } else if (memcmp(host, any_host, 4) != 0) {
        memcpy(address.host, ipv4_prefix, sizeof ipv4_prefix);
        memcpy(address.host + sizeof ipv4_prefix, host, 4);
    }
    return address;
}

static bool is_same_host(const uint8_t *a, const uint8_t *b)
{
    return memcmp(a, b, sizeof any_host) == 0;
}

static bool is_loopback(const uint8_t *host)
{
    return is_same_host(host, in6addr_loopback.s6_addr) ||
           (memcmp(host, ipv4_prefix, sizeof ipv4_prefix) == 0 && host[12] == IN_LOOPBACKNET);
}

static bool listens_at(const struct listeners *listeners, const struct socket_address *address)
{
    for (size_t i = 0; i < LESSER(listeners->count, COUNT_OF(listeners->each)); i++) {
        const struct socket_address *each = &listeners->each[i];
        if (each->port == address->port &&
            (is_same_host(each->host, any_host) || is_same_host(each->host, address->host)))
            return true;
    }
    return false;
}

static void add_connection(struct tcp_reading *reading, const struct connection *it)
{
    bool local = is_loopback(it->far.host) || is_same_host(it->far.host, it->near.host);
    struct tcp_totals *totals = &reading->by_reach[local ? TCP_LOCAL : TCP_REMOTE];
    totals->connections++;
    uint64_t sent =
        it->info.tcpi_bytes_sent - it->info.tcpi_bytes_retrans; /* 0 before Linux 4.19 */
    totals->bytes +=
        (int64_t)(GREATER(sent, it->info.tcpi_bytes_acked) + it->info.tcpi_bytes_received);
    totals->segments += (int64_t)it->info.tcpi_data_segs_in + it->info.tcpi_data_segs_out;
}

static bool ask_address(struct socket_address *address, int fd, bool far)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } name = {.v6 = {0}};
    socklen_t size = sizeof name;
    if ((far ? getpeername(fd, &name.any, &size) : getsockname(fd, &name.any, &size)) < 0)
        return false;
    if (name.any.sa_family == AF_INET)
        *address = address_of(AF_INET, &name.v4.sin_addr, name.v4.sin_port);
    else if (name.any.sa_family == AF_INET6)
        *address = address_of(AF_INET6, &name.v6.sin6_addr, name.v6.sin6_port);
    else
        return false;
    return true;
}

/* Steps through the process's TCP sockets. Gives the descriptor, or -1 after the last. */
static int next_own(DIR *descriptors, struct connection *it)
{
    for (const struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        *it = (struct connection){0};
        if (*entry->d_name != '.' && ask_address(&it->near, fd, false) &&
            getsockopt(fd, IPPROTO_TCP, TCP_INFO, &it->info, &(socklen_t){sizeof it->info}) == 0)
            return fd;
    }
    if (descriptors)
        closedir(descriptors);
    return -1;
}

void sockets_find_listeners(struct listeners *found, const struct listeners *except)
{
    struct connection it;
    found->count = 0;
    for (DIR *descriptors = opendir("/proc/self/fd"); next_own(descriptors, &it) >= 0;) {
        if (it.info.tcpi_state == STATE_LISTEN && !listens_at(except, &it.near) &&
            found->count < COUNT_OF(found->each))
            found->each[found->count++] = it.near;
    }
}

void sockets_read_own(struct tcp_reading *reading, const struct listeners *listeners)
{
    struct connection it;
    DIR *descriptors = opendir("/proc/self/fd");
    *reading = (struct tcp_reading){.known = descriptors != NULL};
    for (int fd; (fd = next_own(descriptors, &it)) >= 0;) {
        if (listens_at(listeners, &it.near) && ask_address(&it.far, fd, true))
            add_connection(reading, &it);
    }
}

static void take_message(struct nlmsghdr *header, struct socket_owner *owners, size_t count)
{
    struct inet_diag_msg *message = NLMSG_DATA(header);
    const struct inet_diag_sockid *id = &message->id;
    struct connection it = {
        .near = address_of(message->idiag_family, id->idiag_src, id->idiag_sport),
        .far = address_of(message->idiag_family, id->idiag_dst, id->idiag_dport),
    };
    size_t left = NLMSG_PAYLOAD(header, sizeof *message);
    for (struct rtattr *part = (struct rtattr *)(message + 1); RTA_OK(part, (ssize_t)left);
         part = RTA_NEXT(part, left)) {
        if (part->rta_type == INET_DIAG_INFO)
            memcpy(&it.info, RTA_DATA(part), LESSER(RTA_PAYLOAD(part), sizeof it.info));
    }
    for (size_t i = 0; i < count; i++) {
        if (listens_at(&owners[i].listeners, &it.near))
            add_connection(&owners[i].reading, &it);
    }
}

/* The older form of request gets IPv4 and IPv6 in one pass over the kernel's table. */
static bool dump(int netlink, struct socket_owner *owners, size_t count)
{
    struct {
        struct nlmsghdr header;
        struct inet_diag_req request;
    } ask = {
        .header = {sizeof ask, TCPDIAG_GETSOCK, NLM_F_REQUEST | NLM_F_DUMP, 0, 0},
        .request = {.idiag_ext = 1 << (INET_DIAG_INFO - 1),
                    .idiag_states = 1 << STATE_ESTABLISHED | 1 << STATE_CLOSE_WAIT},
    };
    if (send(netlink, &ask, sizeof ask, 0) < 0)
        return false;
    _Alignas(struct nlmsghdr) char answer[32768];
    for (ssize_t left; (left = recv(netlink, answer, sizeof answer, MSG_DONTWAIT)) > 0;) {
        for (struct nlmsghdr *header = (struct nlmsghdr *)answer; NLMSG_OK(header, left);
             header = NLMSG_NEXT(header, left)) {
            if (header->nlmsg_type == NLMSG_DONE)
                return *(int *)NLMSG_DATA(header) == 0;
            if (header->nlmsg_type == NLMSG_ERROR)
                return false;
            take_message(header, owners, count);
        }
    }
    return false;
}

void sockets_read_others(struct socket_owner *owners, size_t count)
{
    bool any_listens = false, dumped = false;
    for (size_t i = 0; i < count; i++) {
        owners[i].reading = (struct tcp_reading){0};
        any_listens |= owners[i].listeners.count > 0;
    }
    int netlink = any_listens ? socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG) : -1;
    if (netlink >= 0) {
        dumped = dump(netlink, owners, count);
        close(netlink);
    }
    for (size_t i = 0; i < count; i++)
        owners[i].reading.known = dumped || !owners[i].listeners.count;
}
