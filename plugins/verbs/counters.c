/* What each of a port's counter files means. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "verbs.h"

enum { WRAPS = 0, MOST_WRAPPING = 256 };

struct known_counter {
    const char *name;
    enum mpit_meaning meaning;
    const char *unit;
    int bits;      /* of one that stops at all ones; WRAPS for one of 32 that goes on from 0 */
    bool in_words; /* it counts four bytes as one, whatever the link's width */
};

/* counters/ is InfiniBand's PortCounters attribute. Where the port has the extended attribute, the
 * same files are 64 bits wide, and nothing says which it is: a wide one that happens to be read
 * at a narrow one's maximum is called saturated until the next reading. */
static const struct known_counter standard[] = {
    {"port_xmit_data", MPIT_MEANS_SENT_BYTES, "bytes", 32, true},
    {"port_rcv_data", MPIT_MEANS_RECEIVED_BYTES, "bytes", 32, true},
    {"port_xmit_packets", MPIT_MEANS_SENT_PACKETS, "packets", 32, false},
    {"port_rcv_packets", MPIT_MEANS_RECEIVED_PACKETS, "packets", 32, false},
    {"unicast_xmit_packets", MPIT_MEANS_TRAFFIC, "packets", 64, false},
    {"unicast_rcv_packets", MPIT_MEANS_TRAFFIC, "packets", 64, false},
    {"multicast_xmit_packets", MPIT_MEANS_TRAFFIC, "packets", 64, false},
    {"multicast_rcv_packets", MPIT_MEANS_TRAFFIC, "packets", 64, false},
    {"link_downed", MPIT_MEANS_LINK_DOWN, "events", 8, false},
    {"symbol_error", MPIT_MEANS_ERROR, "events", 16, false},
    {"link_error_recovery", MPIT_MEANS_ERROR, "events", 8, false},
    {"local_link_integrity_errors", MPIT_MEANS_ERROR, "events", 4, false},
    {"excessive_buffer_overrun_errors", MPIT_MEANS_ERROR, "events", 4, false},
    {"port_rcv_errors", MPIT_MEANS_ERROR, "packets", 16, false},
    {"port_rcv_remote_physical_errors", MPIT_MEANS_ERROR, "packets", 16, false},
    {"port_rcv_switch_relay_errors", MPIT_MEANS_ERROR, "packets", 16, false},
    {"port_rcv_constraint_errors", MPIT_MEANS_ERROR, "packets", 8, false},
    {"port_xmit_constraint_errors", MPIT_MEANS_ERROR, "packets", 8, false},
    {"port_xmit_discards", MPIT_MEANS_ERROR, "packets", 16, false},
    {"VL15_dropped", MPIT_MEANS_CONGESTION, "packets", 16, false},
    {"port_xmit_wait", MPIT_MEANS_CONGESTION, "ticks", 32, false},
    {0},
};

/* hw_counters/ is up to each driver. A retry that succeeds is congestion, and not an error. */
static const struct known_counter drivers[] = {
    /* rxe, which is Soft-RoCE */
    {"sent_pkts", MPIT_MEANS_SENT_PACKETS, "packets", 64, false},
    {"rcvd_pkts", MPIT_MEANS_RECEIVED_PACKETS, "packets", 64, false},
    {"rdma_sends", MPIT_MEANS_TRAFFIC, "events", 64, false},
    {"rdma_recvs", MPIT_MEANS_TRAFFIC, "events", 64, false},
    {"link_downed", MPIT_MEANS_LINK_DOWN, "events", 64, false},
    {"send_err", MPIT_MEANS_ERROR, "events", 64, false},
    {"retry_exceeded_err", MPIT_MEANS_ERROR, "events", 64, false},
    {"retry_rnr_exceeded_err", MPIT_MEANS_ERROR, "events", 64, false},
    {"completer_retry_err", MPIT_MEANS_CONGESTION, "events", 64, false},
    {"duplicate_request", MPIT_MEANS_CONGESTION, "packets", 64, false},
    {"out_of_seq_request", MPIT_MEANS_CONGESTION, "packets", 64, false},
    {"rcvd_seq_err", MPIT_MEANS_CONGESTION, "packets", 64, false},
    {"rcvd_rnr_err", MPIT_MEANS_CONGESTION, "packets", 64, false},
    {"send_rnr_err", MPIT_MEANS_CONGESTION, "packets", 64, false},
    /* mlx5, whose queue counters have 32 bits */
    {"req_transport_retries_exceeded", MPIT_MEANS_ERROR, "events", WRAPS, false},
    {"req_rnr_retries_exceeded", MPIT_MEANS_ERROR, "events", WRAPS, false},
    {"req_cqe_error", MPIT_MEANS_ERROR, "events", WRAPS, false},
    {"resp_cqe_error", MPIT_MEANS_ERROR, "events", WRAPS, false},
    {"req_remote_access_errors", MPIT_MEANS_ERROR, "events", WRAPS, false},
    {"resp_remote_access_errors", MPIT_MEANS_ERROR, "events", WRAPS, false},
    {"rx_write_requests", MPIT_MEANS_TRAFFIC, "events", WRAPS, false},
    {"rx_read_requests", MPIT_MEANS_TRAFFIC, "events", WRAPS, false},
    {"rx_atomic_requests", MPIT_MEANS_TRAFFIC, "events", WRAPS, false},
    {"rx_icrc_encapsulated", MPIT_MEANS_ERROR, "packets", 64, false},
    {"out_of_buffer", MPIT_MEANS_CONGESTION, "packets", WRAPS, false},
    {"out_of_sequence", MPIT_MEANS_CONGESTION, "packets", WRAPS, false},
    {"packet_seq_err", MPIT_MEANS_CONGESTION, "packets", WRAPS, false},
    {"local_ack_timeout_err", MPIT_MEANS_CONGESTION, "events", WRAPS, false},
    {"rnr_nak_retry_err", MPIT_MEANS_CONGESTION, "packets", WRAPS, false},
    {"np_cnp_sent", MPIT_MEANS_CONGESTION, "packets", 64, false},
    {"np_ecn_marked_roce_packets", MPIT_MEANS_CONGESTION, "packets", 64, false},
    {"rp_cnp_handled", MPIT_MEANS_CONGESTION, "packets", 64, false},
    /* bnxt_re and efa */
    {"tx_bytes", MPIT_MEANS_SENT_BYTES, "bytes", 64, false},
    {"rx_bytes", MPIT_MEANS_RECEIVED_BYTES, "bytes", 64, false},
    {"tx_pkts", MPIT_MEANS_SENT_PACKETS, "packets", 64, false},
    {"rx_pkts", MPIT_MEANS_RECEIVED_PACKETS, "packets", 64, false},
    {0},
};

struct reading {
    const struct known_counter *table;
    const struct mpit_fabric_sink *sink;
};

/* One that falls from the top quarter has wrapped. From anywhere else it was reset. */
static uint64_t unwrapped(int folder, const struct known_counter *known, uint64_t raw)
{
    static struct wrapping {
        ino_t folder;
        const struct known_counter *known;
        uint64_t last;
    } all[MOST_WRAPPING];
    struct stat status;
    struct wrapping *one = all;
    if (raw > UINT32_MAX || fstat(folder, &status) < 0)
        return raw;
    while (one < all + MOST_WRAPPING - 1 && one->known &&
           (one->known != known || one->folder != status.st_ino))
        one++;
    uint64_t before = one->known == known && one->folder == status.st_ino ? one->last : 0;
    uint32_t low = (uint32_t)before;
    if (raw >= low || low >> 30 == 3)
        raw = before + (uint32_t)(raw - low);
    *one = (struct wrapping){status.st_ino, known, raw};
    return raw;
}

/* Some kernels put "N/A (no PMA)" in these files. */
static void take_value(struct mpit_counter *counter, const struct known_counter *known, int folder,
                       const char *text)
{
    char *end;
    errno = 0;
    uint64_t raw = strtoull(text, &end, 10), scale = known->in_words ? 4 : 1;
    if (!isdigit((unsigned char)*text) || *end || errno)
        return;
    if (known->name && known->bits == WRAPS)
        raw = unwrapped(folder, known, raw);
    counter->saturated = known->name && known->bits != WRAPS &&
                         (raw == UINT64_MAX || raw == UINT64_MAX >> (64 - known->bits));
    if (raw <= INT64_MAX / scale)
        counter->value = (int64_t)(raw * scale);
}

static void read_counter(int folder, const char *name, const void *context)
{
    const struct reading *reading = context;
    const struct known_counter *known = reading->table;
    if (strcmp(name, "lifespan") == 0) /* how long the kernel keeps the others, in ms */
        return;
    while (known->name && strcmp(known->name, name) != 0)
        known++;
    struct mpit_counter counter = {name, known->meaning, known->unit, -1, false};
    take_value(&counter, known, folder, sysfs_line(folder, name).s);
    reading->sink->counter(reading->sink->context, &counter);
}

void counters_read(int port, const struct mpit_fabric_sink *sink)
{
    sysfs_each(port, "counters", read_counter, &(struct reading){standard, sink});
    sysfs_each(port, "hw_counters", read_counter, &(struct reading){drivers, sink});
}
