#include "daemon/traffic.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/tallies.h"
#include "fabric/reader.h"
#include "model/transports.h"
#include "util/base.h"
#include "util/spawn.h"

#define MOST_COUNTED (INT64_C(1) << 50) /* of one rank, so that no sum overflows */

/* By member. `sent` is from the same moment as `tcp`, so that the two can be compared. */
static struct traffic {
    struct tcp_reading tcp;
    struct tally sent;
} * latest;

static const char *single_copy;

/* The kernel checks the permission before the address. */
static int try_single_copy(void *member)
{
    char byte;
    process_vm_readv(((struct member *)member)->pid, &(struct iovec){&byte, 1}, 1,
                     &(struct iovec){NULL, 1}, 1, 0);
    return errno;
}

/* mpitd has a rank's namespaces and filter of system calls, and the filter may kill it. */
static const char *ask_single_copy(struct member *member)
{
    if (access("/dev/xpmem", W_OK) == 0 || access("/dev/knem", W_OK) == 0)
        return SINGLE_COPY_ALLOWED;
    if (member->pid <= 0)
        return "the ranks are in different PID namespaces";
    bool filtered = prctl(PR_GET_SECCOMP) > 0;
    int error, status = 0;
    struct child child = {.function = try_single_copy, .context = member};
    if (!filtered)
        error = try_single_copy(member);
    else if (spawn_start(&child, NULL) == 0 && waitpid(child.pid, &status, 0) > 0)
        error = WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
    else
        return NULL;
    if (error == EFAULT)
        return SINGLE_COPY_ALLOWED;
    if (error == EPERM || error == ENOSYS)
        return filtered ? "process_vm_readv is refused, under a seccomp filter"
                        : "the kernel refuses process_vm_readv between the ranks";
    return NULL;
}

void traffic_start(const struct host *host)
{
    latest = calloc(host->count, sizeof *latest);
    if (host->count > 1)
        single_copy = ask_single_copy(&host->members[0]);
    if (same(single_copy, SINGLE_COPY_ALLOWED))
        single_copy = ask_single_copy(&host->members[host->count - 1]);
}

/* It is asked for each of every rank's groups, and works on names. */
static double sent_share(uint16_t call)
{
    static double shares[CALL_COUNT];
    static bool is_filled;
    for (size_t each = CALL_NONE + 1; !is_filled && each < CALL_COUNT; each++)
        shares[each] = transports_sent_share(call_types[each].name);
    is_filled = true;
    return call < CALL_COUNT ? shares[call] : 0;
}

static struct tally sent_by(const struct member *member)
{
    static struct total totals[PAGE_GROUPS];
    struct tally sent = {0};
    for (size_t i = 1, count = tallies_of_groups(member, totals); i < count; i++) {
        double share = sent_share(member->page->groups[i].call);
        sent.calls += share > 0 ? totals[i].calls : 0;
        sent.bytes += (uint64_t)((double)LESSER(totals[i].bytes, MOST_COUNTED) * share);
    }
    return sent;
}

static int64_t bounded(int64_t count)
{
    return GREATER(LESSER(count, MOST_COUNTED), 0);
}

static int64_t bytes_in(const struct tcp_reading *tcp)
{
    return bounded(tcp->by_reach[TCP_LOCAL].bytes) + bounded(tcp->by_reach[TCP_REMOTE].bytes);
}

/* A connection that has closed takes its counts with it, so a smaller reading is a worse one. */
static void take(struct traffic *traffic, const struct tcp_reading *tcp,
                 const struct member *member)
{
    if (tcp->known && bytes_in(tcp) >= bytes_in(&traffic->tcp))
        *traffic = (struct traffic){*tcp, sent_by(member)};
}

void traffic_read(struct host *host)
{
    struct socket_owner *owners = latest ? calloc(host->count, sizeof *owners) : NULL;
    if (!owners)
        return;
    for (size_t i = 0; i < host->count; i++)
        owners[i].listeners = host->members[i].page->usage.listeners;
    sockets_read_others(owners, host->count);
    bool any_gone = false; /* its peers' connections to it have gone too */
    host_check(host);
    FOR_EACH_MEMBER (member, host)
        any_gone |= member->gone;
    for (size_t i = 0; i < host->count && !any_gone; i++) {
        const struct member *member = &host->members[i];
        if (member->page->usage.has_first && !member->page->usage.has_last)
            take(&latest[i], &owners[i].reading, member);
    }
    free(owners);
}

static void fill_tcp(struct machine *row, const struct host *host)
{
    struct tcp_totals sums[TCP_REACHES] = {0};
    int64_t messages = 0, bytes = 0;
    for (size_t i = 0; i < host->count; i++) {
        const struct page_usage *usage = &host->members[i].page->usage;
        struct traffic *traffic = &latest[i];
        if (usage->has_last)
            take(traffic, &usage->last.tcp, &host->members[i]);
        if (!traffic->tcp.known)
            return;
        messages += (int64_t)LESSER(traffic->sent.calls, MOST_COUNTED);
        bytes += (int64_t)LESSER(traffic->sent.bytes, MOST_COUNTED);
        for (size_t reach = 0; reach < TCP_REACHES; reach++) {
            struct tcp_totals now = traffic->tcp.by_reach[reach];
            struct tcp_totals first = usage->first.tcp.by_reach[reach];
            sums[reach].connections += bounded(now.connections);
            sums[reach].bytes += bounded(bounded(now.bytes) - bounded(first.bytes));
            sums[reach].segments += bounded(bounded(now.segments) - bounded(first.segments));
        }
    }
    row->sent_messages = messages;
    row->sent_bytes = bytes;
    row->tcp_connections = sums[TCP_LOCAL].connections + sums[TCP_REMOTE].connections;
    row->tcp_local_bytes = sums[TCP_LOCAL].bytes;
    row->tcp_local_segments = sums[TCP_LOCAL].segments;
    row->tcp_remote_bytes = sums[TCP_REMOTE].bytes;
    row->tcp_remote_segments = sums[TCP_REMOTE].segments;
}

static void fill_mappings(struct report *report, struct machine *row, const struct host *host)
{
    int64_t least = INT64_MAX;
    FOR_EACH_MEMBER (member, host) {
        struct mappings mappings = member->page->usage.mappings;
        least = LESSER(least, member->page->usage.has_first ? mappings.shared_bytes : -1);
        if (!row->adapter && *mappings.device)
            row->adapter =
                report_printf(report, "%.*s", (int)sizeof mappings.device, mappings.device);
    }
    row->shared_bytes = least < 0 ? UNKNOWN : least;
}

static void fill_rdma(struct machine *row, const struct report *fabric)
{
    FOR_EACH (port, fabric->ports) {
        if (port->sent_packets >= 0)
            row->rdma_packets = bounded(row->rdma_packets) + bounded(port->sent_packets);
        if (port->sent_bytes >= 0)
            row->rdma_bytes = bounded(row->rdma_bytes) + bounded(port->sent_bytes);
    }
}

void traffic_fill_host(struct report *report, struct machine *row, const struct host *host,
                       unsigned parts)
{
    struct report fabric = {0};
    if (!(parts & PART_FABRIC))
        fabric_report(host->name, host_is_over(host), &fabric, PART_FABRIC);
    fill_rdma(row, parts & PART_FABRIC ? report : &fabric);
    report_free(&fabric);
    fill_mappings(report, row, host);
    row->single_copy = single_copy;
    if (latest)
        fill_tcp(row, host);
}
