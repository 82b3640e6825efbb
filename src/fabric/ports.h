/* This host's RDMA ports over time, from the verbs plugin. Never for a rank: it loads libibverbs
 * and its drivers. Start it zeroed. */
#ifndef MPIT_FABRIC_PORTS_H
#define MPIT_FABRIC_PORTS_H

#include "model/report.h"
#include "mpit-fabric.h"

#define FABRIC_PARTS (PART_FABRIC | PART_PORT_COUNTERS)

struct ports {
    const struct mpit_fabric *plugin; /* loaded by the first reading */
    struct {
        struct tracked_port *rows;
        size_t count;
    } tracked;
    struct tracked_port *current; /* the one whose counters are coming in */
    int64_t now;
    struct mpit_error problem;
};

/* Reads the ports, and adds the rows of FABRIC_PARTS with totals since the first call. There is
 * always one row of `fabrics`. It takes as long as the drivers do. */
void ports_read(struct ports *ports, const char *host, struct report *report);
void ports_free(struct ports *ports);

#endif
