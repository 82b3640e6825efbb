/* A fabric plugin with one made-up port, built against the released header beside it. */
#include "mpit-fabric.h"

static void read_ports(const struct mpit_fabric_sink *sink)
{
    static int64_t sent;
    sent += 1000;
    sink->port(sink->context, &(struct mpit_port){"site0", 7, "InfiniBand", "active", 1e9, 2048});
    sink->counter(sink->context,
                  &(struct mpit_counter){"out", MPIT_MEANS_SENT_BYTES, "bytes", sent, false});
    sink->problem(sink->context, "the port is made up");
}

const struct mpit_fabric mpit_fabric = {MPIT_FABRIC_ABI, read_ports};
