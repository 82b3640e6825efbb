#include "mpit/backend/connect-hosts.h"

#include "mpit/backend/handshake.h"
#include "mpit/backend/replay.h"

#define QUIET (200 * NS_PER_MS)

struct packet {
    uint64_t layout;
    struct endpoint endpoint;
};

static void send_endpoint(const struct endpoint *endpoint, int node, MPI_Comm hosts)
{
    struct packet packet = {handshake_layout(), *endpoint};
    LIBRARY(Send)(&packet, sizeof packet, MPI_BYTE, node, 0, hosts);
}

static struct endpoint receive_endpoint(int node, MPI_Comm hosts)
{
    struct packet packet = {0};
    LIBRARY(Recv)(&packet, sizeof packet, MPI_BYTE, node, 0, hosts, MPI_STATUS_IGNORE);
    return packet.layout == handshake_layout() ? packet.endpoint : (struct endpoint){0};
}

/* A daemon that nobody above can reach hands down no endpoint, so only the topmost failure is told.
 */
static void exchange_endpoints(MPI_Comm hosts)
{
    struct tree_place tree_place = {.ranks = self.size};
    struct mpit_error err;
    PMPI_Comm_rank(hosts, &tree_place.node);
    PMPI_Comm_size(hosts, &tree_place.nodes);
    int children = node_children(tree_place.node, tree_place.nodes),
        first = FAN_OUT * tree_place.node + 1;
    int status = handshake_ask_for_endpoint(&tree_place, &err);

    if (tree_place.node)
        tree_place.parent = receive_endpoint(node_parent(tree_place.node), hosts);
    if (tree_place.node && !*tree_place.parent.key)
        *tree_place.own.key = '\0';
    else if (status < 0)
        rank_warn("%s; %s, and settings cannot be changed", err.text,
                  tree_place.node ? "its ranks are not watched" : "other hosts are not watched");
    for (int i = 0; i < children; i++)
        send_endpoint(&tree_place.own, first + i, hosts);
    for (int i = 0; i < children; i++)
        tree_place.children[i] = receive_endpoint(first + i, hosts);
    if (tree_place.node)
        send_endpoint(&tree_place.own, node_parent(tree_place.node), hosts);
    handshake_set_tree_place(&tree_place);
}

/* Such a library flushes each connection that it has sent on, and then stops listening. That is
 * safe only if both ends have sent, and neither starts while the other is still in an earlier call.
 */
static bool finalize_may_hang(void)
{
    const char *versions = self.plugin.ops->needs_quiet_finalize;
    return versions && plugin_version_in(&self.plugin, versions);
}

/* Our split and our last barrier send one way, to ranks a power of two away. */
static void send_both_ways(void)
{
    for (int64_t distance = 1; distance < self.size; distance *= 2) {
        int peers[] = {(int)((self.rank + distance) % self.size),
                       (int)((self.rank + self.size - distance) % self.size)};
        for (int way = 0; way < 2; way++)
            LIBRARY(Sendrecv)
        (NULL, 0, MPI_BYTE, peers[way], 0, NULL, 0, MPI_BYTE, peers[!way], 0, self.channel,
         MPI_STATUS_IGNORE);
    }
}

void connect_hosts(void)
{
    MPI_Comm hosts = MPI_COMM_NULL;
    if (finalize_may_hang())
        send_both_ways();
    if (handshake_is_whole_job())
        return;
    replay_share();
    LIBRARY(Comm_split)(self.channel, handshake_is_lowest() ? 0 : MPI_UNDEFINED, self.rank, &hosts);
    if (hosts == MPI_COMM_NULL)
        return;
    exchange_endpoints(hosts);
    LIBRARY(Comm_free)(&hosts);
}

void disconnect_hosts(void)
{
    if (finalize_may_hang() && (!handshake_is_whole_job() || handshake_shared()->uses_tcp))
        sleep_ns(QUIET);
}
