/* A libibverbs with adapters that no test machine has. Their counters are in the test's sysfs. */
#include <infiniband/verbs.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/base.h"

#undef ibv_query_port
#define EXPORTED __attribute__((visibility("default")))

static struct adapter {
    struct ibv_device device;
    uint8_t link_layer, width, speed;
    struct ibv_context context;
} adapters[] = {
    {{.name = "edr", .node_type = IBV_NODE_CA}, IBV_LINK_LAYER_INFINIBAND, .width = 2, .speed = 32},
    {{.name = "ndr", .node_type = IBV_NODE_CA},
     IBV_LINK_LAYER_INFINIBAND,
     .width = 16,
     .speed = 128},
    {{.name = "roce", .node_type = IBV_NODE_CA}, IBV_LINK_LAYER_ETHERNET, .width = 1, .speed = 32},
    {{.name = "iwarp", .node_type = IBV_NODE_RNIC},
     IBV_LINK_LAYER_ETHERNET,
     .width = 2,
     .speed = 4},
    {.device = {.name = "hangs"}},
    {.device = {.name = "crashes"}},
};

EXPORTED struct ibv_device **ibv_get_device_list(int *count)
{
    struct ibv_device **list = calloc(COUNT_OF(adapters) + 1, sizeof(void *));
    for (size_t i = 0; list && i < COUNT_OF(adapters); i++)
        list[i] = &adapters[i].device;
    if (count)
        *count = COUNT_OF(adapters);
    return list;
}

EXPORTED void ibv_free_device_list(struct ibv_device **list)
{
    free(list);
}

EXPORTED const char *ibv_get_device_name(struct ibv_device *device)
{
    return device->name;
}

/* One that hangs does so until its folder is gone. */
EXPORTED struct ibv_context *ibv_open_device(struct ibv_device *device)
{
    struct adapter *adapter = (struct adapter *)device;
    if (same(device->name, "crashes"))
        raise(SIGKILL);
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/class/infiniband/hangs", text_or(getenv("SYSFS_PATH"), ""));
    while (access(folder, F_OK) == 0)
        sleep_ns(50 * NS_PER_MS);
    adapter->context.device = device;
    return &adapter->context;
}

EXPORTED int ibv_close_device(struct ibv_context *context)
{
    context->device = NULL;
    return 0;
}

EXPORTED int ibv_query_port(struct ibv_context *context, uint8_t port,
                            struct _compat_ibv_port_attr *answer)
{
    const struct adapter *adapter = (const struct adapter *)context->device;
    struct ibv_port_attr *facts = (struct ibv_port_attr *)answer;
    facts->state = port == 1 ? IBV_PORT_ACTIVE : IBV_PORT_DOWN;
    facts->active_mtu = IBV_MTU_4096;
    facts->link_layer = adapter->link_layer;
    facts->active_width = adapter->width;
    facts->active_speed = adapter->speed;
    return 0;
}
