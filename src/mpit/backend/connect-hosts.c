#include "mpit/backend/connect-hosts.h"

#include "mpit/backend/handshake.h"
#include "mpit/backend/replay.h"

#define QUIET (200 * NS_PER_MS)

struct parcel {
    uint64_t layout;
    struct card card;
};

static void send_card(const struct card *card, int node, MPI_Comm hosts)
{
    struct parcel parcel = {roll_layout(), *card};
    LIBRARY(Send)(&parcel, sizeof parcel, MPI_BYTE, node, 0, hosts);
}

static struct card receive_card(int node, MPI_Comm hosts)
{
    struct parcel parcel = {0};
    LIBRARY(Recv)(&parcel, sizeof parcel, MPI_BYTE, node, 0, hosts, MPI_STATUS_IGNORE);
    return parcel.layout == roll_layout() ? parcel.card : (struct card){0};
}

/* A daemon that nobody above can reach hands down no card, so only the topmost failure is told. */
static void trade_cards(MPI_Comm hosts)
{
    struct wiring wiring = {.ranks = self.size};
    struct mpit_error err;
    PMPI_Comm_rank(hosts, &wiring.node);
    PMPI_Comm_size(hosts, &wiring.nodes);
    int children = node_children(wiring.node, wiring.nodes), first = FAN_OUT * wiring.node + 1;
    int status = roll_ask_for_card(&wiring, &err);

    if (wiring.node)
        wiring.parent = receive_card(node_parent(wiring.node), hosts);
    if (wiring.node && !*wiring.parent.key)
        *wiring.own.key = '\0';
    else if (status < 0)
        rank_warn("%s; %s, and settings cannot be changed", err.text,
                  wiring.node ? "its ranks are not watched" : "other hosts are not watched");
    for (int i = 0; i < children; i++)
        send_card(&wiring.own, first + i, hosts);
    for (int i = 0; i < children; i++)
        wiring.children[i] = receive_card(first + i, hosts);
    if (wiring.node)
        send_card(&wiring.own, node_parent(wiring.node), hosts);
    roll_set_wiring(&wiring);
}

/* Such a library flushes each connection that it has sent on, and then stops listening. That is
 * safe only if both ends have sent, and neither starts while the other is still in an earlier call.
 */
static bool parts_badly(void)
{
    const char *versions = self.plugin.ops->needs_quiet_finalize;
    return versions && !roll_is_whole_job() && plugin_version_in(&self.plugin, versions);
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

void wire_up(void)
{
    MPI_Comm hosts = MPI_COMM_NULL;
    if (roll_is_whole_job())
        return;
    if (parts_badly())
        send_both_ways();
    replay_share();
    LIBRARY(Comm_split)(self.channel, roll_is_lowest() ? 0 : MPI_UNDEFINED, self.rank, &hosts);
    if (hosts == MPI_COMM_NULL)
        return;
    trade_cards(hosts);
    LIBRARY(Comm_free)(&hosts);
}

void wire_down(void)
{
    if (parts_badly())
        sleep_ns(QUIET);
}
