/* RDMA devices and their ports. libibverbs describes them; for a device that it cannot open, sysfs
 * gives all but the MTU. */
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "verbs.h"

enum { MOST_DEVICES = 64 };

/* Opening a device is slow, so each is tried once. One that is added anew has a new folder. */
static struct device {
    char name[IBV_SYSFS_NAME_MAX];
    ino_t folder;
    struct ibv_context *context;
    const char *why_not;
} devices[MOST_DEVICES];

struct visit {
    const struct mpit_fabric_sink *sink;
    const struct device *device;
    enum ibv_node_type node_type;
};

/* libibverbs reports a device file that it may not open as missing. */
static const char *why_closed(const struct ibv_device *device, int error)
{
    char path[sizeof device->dev_name + 32];
    snprintf(path, sizeof path, "/dev/infiniband/%s", device->dev_name);
    if (access(path, R_OK | W_OK) < 0)
        error = errno;
    return error == EACCES || error == EPERM ? "no permission to open its file in /dev/infiniband"
                                             : "its driver would not open it";
}

static void open_device(struct device *device)
{
    if (device->context)
        ibv_close_device(device->context);
    device->context = NULL;
    device->why_not = access("/dev/infiniband", X_OK) == 0 ? "libibverbs has no provider for it"
                      : errno == EACCES ? "no permission to enter /dev/infiniband"
                                        : "there is no /dev/infiniband";
    struct ibv_device **list = ibv_get_device_list(NULL);
    for (struct ibv_device **each = list; each && *each; each++) {
        if (strcmp(ibv_get_device_name(*each), device->name) == 0 &&
            !(device->context = ibv_open_device(*each)))
            device->why_not = why_closed(*each, errno);
    }
    if (list)
        ibv_free_device_list(list);
}

static const struct device *find_device(const char *name, ino_t folder)
{
    for (struct device *device = devices; device < devices + MOST_DEVICES; device++) {
        if (!*device->name)
            snprintf(device->name, sizeof device->name, "%s", name);
        if (strcmp(device->name, name) != 0)
            continue;
        if (!device->why_not || device->folder != folder)
            open_device(device);
        device->folder = folder;
        return device;
    }
    return NULL;
}

static const char *state_name(long state)
{
    switch (state) {
    case IBV_PORT_DOWN:
        return "down";
    case IBV_PORT_INIT:
        return "init";
    case IBV_PORT_ARMED:
        return "armed";
    case IBV_PORT_ACTIVE:
    case IBV_PORT_ACTIVE_DEFER:
        return "active";
    default:
        return NULL;
    }
}

/* A RoCE device calls its transport InfiniBand, so the link layer has to tell them apart. */
static const char *link_name(enum ibv_node_type node_type, int link_layer)
{
    if (node_type == IBV_NODE_RNIC)
        return "iWARP";
    if (node_type < IBV_NODE_CA || node_type > IBV_NODE_ROUTER)
        return "other";
    return link_layer == IBV_LINK_LAYER_ETHERNET     ? "RoCE"
           : link_layer == IBV_LINK_LAYER_INFINIBAND ? "InfiniBand"
                                                     : "other";
}

/* Each code is one bit. Gives 0 for one that is newer than these tables. */
static double bits_per_second(unsigned width, unsigned speed)
{
    static const double lanes[] = {1, 4, 8, 12, 2, 0, 0, 0};
    static const double gigabits[] = {2.5, 5, 10, 10, 14, 25, 50, 100};
    return width && speed ? 1e9 * lanes[__builtin_ctz(width)] * gigabits[__builtin_ctz(speed)] : 0;
}

static bool ask_verbs(struct mpit_port *port, const struct visit *visit)
{
    struct ibv_context *context = visit->device->context;
    struct ibv_port_attr facts;
    if (!context || port->number > UINT8_MAX ||
        ibv_query_port(context, (uint8_t)port->number, &facts) != 0)
        return false;
    port->state = state_name(facts.state);
    port->link = link_name(context->device->node_type, facts.link_layer);
    port->bits_per_second = bits_per_second(facts.active_width, facts.active_speed);
    if (facts.active_mtu >= IBV_MTU_256 && facts.active_mtu <= IBV_MTU_4096)
        port->mtu = 128 << facts.active_mtu;
    return true;
}

/* The files read "4: ACTIVE" and "Ethernet". */
static void ask_sysfs(struct mpit_port *port, const struct visit *visit, int folder)
{
    struct line layer = sysfs_line(folder, "link_layer");
    port->state = state_name(strtol(sysfs_line(folder, "state").s, NULL, 10));
    port->link = link_name(visit->node_type,
                           strcmp(layer.s, "Ethernet") == 0     ? IBV_LINK_LAYER_ETHERNET
                           : strcmp(layer.s, "InfiniBand") == 0 ? IBV_LINK_LAYER_INFINIBAND
                                                                : IBV_LINK_LAYER_UNSPECIFIED);
}

static void read_port(int ports, const char *name, const void *context)
{
    const struct visit *visit = context;
    struct mpit_port port = {visit->device->name, .number = (int)strtol(name, NULL, 10)};
    int folder = openat(ports, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    if (!ask_verbs(&port, visit))
        ask_sysfs(&port, visit, folder);
    /* Above 100 Gb/s a lane, only "800 Gb/sec (4X XDR)" in sysfs is right. */
    double stated = 1e9 * strtod(sysfs_line(folder, "rate").s, NULL);
    if (stated > port.bits_per_second)
        port.bits_per_second = stated;
    visit->sink->port(visit->sink->context, &port);
    counters_read(folder, visit->sink);
    close(folder);
}

static void read_device(int all, const char *name, const void *context)
{
    struct visit visit = {.sink = context};
    struct stat about;
    char problem[256];
    int folder = openat(all, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    if (fstat(folder, &about) == 0 && (visit.device = find_device(name, about.st_ino))) {
        visit.node_type = (int)strtol(sysfs_line(folder, "node_type").s, NULL, 10);
        sysfs_each(folder, "ports", read_port, &visit);
    }
    if (visit.device && !visit.device->context) {
        snprintf(problem, sizeof problem, "%s is read from sysfs alone: %s", visit.device->name,
                 visit.device->why_not);
        visit.sink->problem(visit.sink->context, problem);
    }
    close(folder);
}

static void read_all(const struct mpit_fabric_sink *sink)
{
    const char *sysfs = secure_getenv("SYSFS_PATH"); /* as libibverbs does */
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/class/infiniband", sysfs && *sysfs ? sysfs : "/sys");
    int count = sysfs_each(AT_FDCWD, path, read_device, sink);
    if (count == 0)
        sink->problem(sink->context, "no RDMA device");
    else if (count < 0)
        sink->problem(sink->context, errno == EACCES
                                         ? "no permission to read /sys/class/infiniband"
                                         : "no RDMA in the kernel (ib_core is not loaded)");
}

__attribute__((visibility("default")))
const struct mpit_fabric mpit_fabric = {MPIT_FABRIC_ABI, read_all};
