#include "net/endpoint.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fnmatch.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <unistd.h>

#include "util/base.h"
#include "util/text.h"

union address {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
};

/* False unless it is an IP address that means something off its own link. */
static bool address_text(const struct ifaddrs *interface, char text[INET6_ADDRSTRLEN])
{
    const union address *address = (const union address *)interface->ifa_addr;
    if (!address || !(interface->ifa_flags & IFF_UP))
        return false;
    if (address->any.sa_family == AF_INET)
        return inet_ntop(AF_INET, &address->four.sin_addr, text, INET6_ADDRSTRLEN);
    return address->any.sa_family == AF_INET6 && !IN6_IS_ADDR_LINKLOCAL(&address->six.sin6_addr) &&
           inet_ntop(AF_INET6, &address->six.sin6_addr, text, INET6_ADDRSTRLEN);
}

/* IPv4 comes before IPv6, and loopback only if there is nothing else. */
static size_t list_addresses(struct endpoint *endpoint, const char *pattern)
{
    struct ifaddrs *all;
    size_t count = 0, most = pattern ? 1 : ENDPOINT_ADDRESSES;
    if (getifaddrs(&all) < 0)
        return 0;
    for (int pass = 0; pass < (count ? 2 : 3); pass++) {
        for (const struct ifaddrs *each = all; each && count < most; each = each->ifa_next) {
            char text[INET6_ADDRSTRLEN];
            if (address_text(each, text) &&
                (!pattern || fnmatch(pattern, each->ifa_name, 0) == 0) &&
                pass ==
                    (each->ifa_flags & IFF_LOOPBACK ? 2 : each->ifa_addr->sa_family == AF_INET6))
                text_copy_or_empty(endpoint->addresses[count++], INET6_ADDRSTRLEN, text);
        }
    }
    freeifaddrs(all);
    return count;
}

static int read_ports(long *first, long *last, struct mpit_error *err)
{
    const char *text = getenv("MPIT_PORTS");
    char *end;
    *first = *last = 0;
    if (!text || !*text)
        return 0;
    *first = *last = strtol(text, &end, 10);
    if (*end == '-' || *end == ':')
        *last = strtol(end + 1, &end, 10);
    if (*end || *first < 1 || *first > *last || *last > UINT16_MAX)
        return FAIL(err, "MPIT_PORTS is not a range of ports such as 40000-40099");
    return 0;
}

static int listen_at(const char *text, uint16_t *port)
{
    union address address = {.six = {.sin6_family = AF_INET6, .sin6_port = htons(*port)}};
    if (inet_pton(AF_INET6, text, &address.six.sin6_addr) != 1) {
        address.four = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(*port)};
        inet_pton(AF_INET, text, &address.four.sin_addr);
    }
    int fd = socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(fd, &address.any, sizeof address) < 0 || listen(fd, SOMAXCONN) < 0 ||
        getsockname(fd, &address.any, &(socklen_t){sizeof address}) < 0) {
        int cause = errno;
        close(fd);
        errno = cause;
        return -1;
    }
    *port = ntohs(address.four.sin_port); /* which is in the same place in both families */
    return fd;
}

int endpoint_listen(struct endpoint *endpoint, struct mpit_error *err)
{
    const char *pattern = getenv("MPIT_INTERFACE");
    long first, last;
    pattern = pattern && *pattern ? pattern : NULL;
    size_t count = list_addresses(endpoint, pattern);
    if (!count)
        return FAIL(err, pattern ? "no interface that MPIT_INTERFACE names is up with an address"
                                 : "no interface is up with an address");
    if (read_ports(&first, &last, err) < 0)
        return -1;
    const char *at = pattern                                       ? endpoint->addresses[0]
                     : strchr(endpoint->addresses[count - 1], ':') ? "::"
                                                                   : "0.0.0.0";
    for (long port = first; port <= last; port++) {
        endpoint->port = (uint16_t)port;
        int fd = listen_at(at, &endpoint->port);
        if (fd >= 0)
            return fd;
    }
    endpoint->port = 0;
    return FAIL(err, "cannot open %s: %s", first ? "any port of MPIT_PORTS" : "a TCP port",
                strerror(errno));
}

void endpoint_drop_own_addresses(struct endpoint *endpoint)
{
    struct ifaddrs *all;
    if (getifaddrs(&all) < 0)
        return;
    struct endpoint others = *endpoint;
    bool any_left = false;
    for (size_t i = 0; i < ENDPOINT_ADDRESSES; i++) {
        for (const struct ifaddrs *each = all; each; each = each->ifa_next) {
            char text[INET6_ADDRSTRLEN];
            if (address_text(each, text) && !strncmp(text, endpoint->addresses[i], sizeof text))
                *others.addresses[i] = '\0';
        }
        any_left |= *others.addresses[i] != '\0';
    }
    freeifaddrs(all);
    if (any_left)
        *endpoint = others;
}
