#include "model/transports.h"

#include "util/base.h"
#include "util/text.h"

enum {
    HEADER_BYTES = 32,          /* of a message, in any library */
    LEAST_TRAFFIC = 32 << 10,   /* with less, a library's own messages could explain anything */
    CONNECTION_BYTES = 1 << 10, /* for setting one up */
    LEAST_SEGMENT = 256 << 10,  /* a library that sends nothing this way maps a few pages */
    SMALLEST_MTU = 256,
    LARGEST_MTU = 4096,
};

#define LEAST_SHARE 0.02 /* of MPI's bytes, for a transport to count beside another */

enum verdict { NO_PEERS, SHARED_MEMORY, TCP, RDMA, UNREAD, TOO_LITTLE, AMBIGUOUS, NO_TRACE };

/* The figures of one host, or the sums over several. Unknown ones count as 0. */
struct sums {
    double hosts, messages, bytes, connections, local, remote, packets, rdma_bytes;
    double shared;
    const char *adapter;
};

static double figure(int64_t count)
{
    return (double)GREATER(count, 0);
}

static void add_host(struct sums *sums, const struct machine *host)
{
    if (sums->hosts++ < 1 || figure(host->shared_bytes) < sums->shared)
        sums->shared = figure(host->shared_bytes);
    sums->messages += figure(host->sent_messages);
    sums->bytes += figure(host->sent_bytes);
    sums->connections += figure(host->tcp_connections);
    sums->local += figure(host->tcp_local_bytes);
    sums->remote += figure(host->tcp_remote_bytes);
    sums->packets += figure(host->rdma_packets);
    sums->rdma_bytes += figure(host->rdma_bytes);
    sums->adapter = text_or(sums->adapter, host->adapter);
}

static double traffic_of(const struct sums *sums)
{
    return sums->bytes + HEADER_BYTES * sums->messages;
}

static bool is_more_than_set_up(const struct sums *sums, double tcp_bytes)
{
    return tcp_bytes >= LEAST_TRAFFIC / 2.0 + CONNECTION_BYTES * sums->connections;
}

static bool has_rdma_for(const struct sums *sums, double share)
{
    return sums->adapter && sums->packets >= 16 &&
           sums->packets * LARGEST_MTU >= share * traffic_of(sums);
}

/* Ports count the whole host's traffic, so far more than the job's says nothing about the job. */
static bool is_rdma_about_equal(const struct sums *sums)
{
    return has_rdma_for(sums, 0.5) && sums->packets >= sums->messages / 2 &&
           sums->packets <= 8 * sums->messages + sums->bytes / SMALLEST_MTU;
}

static enum verdict judge_within(const struct machine *host, bool is_only_host)
{
    struct sums own = {0};
    add_host(&own, host);
    bool has_segment = own.shared >= LEAST_SEGMENT;
    if (host->ranks < 2)
        return NO_PEERS;
    if (host->tcp_local_bytes < 0 || host->shared_bytes < 0)
        return UNREAD;
    if (is_more_than_set_up(&own, own.local) &&
        (!has_segment || own.local >= LEAST_SHARE * traffic_of(&own)))
        return TCP;
    if (traffic_of(&own) < LEAST_TRAFFIC || own.local >= traffic_of(&own) / 4)
        return TOO_LITTLE;
    if (has_segment)
        return is_only_host && is_rdma_about_equal(&own) ? AMBIGUOUS : SHARED_MEMORY;
    return has_rdma_for(&own, 0.25) ? RDMA : NO_TRACE;
}

bool transports_has_local_tcp(const struct machine *host)
{
    return judge_within(host, false) == TCP;
}

static enum verdict judge_between(const struct sums *all, bool all_read)
{
    bool rdma = has_rdma_for(all, LEAST_SHARE);
    if (is_more_than_set_up(all, all->remote) &&
        (!all->adapter || all->remote >= LEAST_SHARE * traffic_of(all)))
        return TCP;
    if (!all_read)
        return UNREAD;
    if (traffic_of(all) < LEAST_TRAFFIC || all->remote >= traffic_of(all) / 4)
        return TOO_LITTLE;
    return rdma ? RDMA : NO_TRACE;
}

static void add_rdma_evidence(struct buffer *text, const struct sums *sums)
{
    buffer_printf(text, "the ranks had /dev/%s open, and the RDMA ports sent %s packets",
                  sums->adapter, text_count(sums->packets).s);
    if (sums->rdma_bytes > 0)
        buffer_printf(text, " (%s)", text_bytes(sums->rdma_bytes).s);
    buffer_printf(text, " for all jobs");
}

static void add_evidence(struct buffer *text, enum verdict verdict, const struct sums *sums,
                         double tcp_bytes)
{
    if (verdict == UNREAD) {
        buffer_printf(text, "the ranks' sockets have not been read");
        return;
    }
    buffer_printf(text, "MPI was given %s in %s calls, and its TCP sockets carried %s",
                  text_bytes(sums->bytes).s, text_count(sums->messages).s,
                  tcp_bytes > 0 ? text_bytes(tcp_bytes).s : "nothing");
    if (verdict == SHARED_MEMORY || verdict == AMBIGUOUS)
        buffer_printf(text, "; each rank mapped %s of shared memory", text_bytes(sums->shared).s);
    if (verdict == RDMA || verdict == AMBIGUOUS) {
        buffer_printf(text, verdict == RDMA ? "; " : ", but ");
        add_rdma_evidence(text, sums);
    }
    if (verdict == TOO_LITTLE)
        buffer_printf(text, "; that is too little to tell");
    if (verdict == NO_TRACE && sums->adapter)
        buffer_printf(text, "; the ranks had /dev/%s open, but no counter shows its use",
                      sums->adapter);
    else if (verdict == NO_TRACE)
        buffer_printf(text, "; nothing else shows traffic");
}

static void add_row(struct report *job, enum verdict verdict, const struct sums *sums,
                    const char *between)
{
    static const char *const names[NO_TRACE + 1] = {
        [SHARED_MEMORY] = "shared-memory", [TCP] = "tcp", [RDMA] = "rdma"};
    bool within = same(between, WITHIN_HOSTS);
    double tcp_bytes = within ? sums->local : sums->remote;
    struct buffer text = {0};
    if (within && sums->hosts < (double)job->hosts.count)
        buffer_printf(&text, "on %.0f of %zu hosts, ", sums->hosts, job->hosts.count);
    add_evidence(&text, verdict, sums, tcp_bytes);
    struct transport *row = REPORT_ADD(job, transports);
    row->name = names[verdict];
    row->between = between;
    row->evidence = report_text(job, text.data);
    buffer_free(&text);

    double bytes = verdict == TCP                            ? tcp_bytes
                   : verdict == RDMA && !within              ? sums->rdma_bytes
                   : names[verdict] && job->hosts.count == 1 ? sums->bytes
                                                             : 0;
    if (bytes > 0)
        row->bytes = (int64_t)LESSER(bytes, 0x1p62);
}

void transports_add(struct report *job)
{
    struct sums all = {0}, by_verdict[NO_TRACE + 1] = {0};
    bool all_read = true;
    FOR_EACH (host, job->hosts) {
        add_host(&all, host);
        add_host(&by_verdict[judge_within(host, job->hosts.count == 1)], host);
        all_read &= host->tcp_remote_bytes >= 0;
    }
    for (enum verdict verdict = NO_PEERS + 1; verdict <= NO_TRACE; verdict++) {
        if (by_verdict[verdict].hosts > 0)
            add_row(job, verdict, &by_verdict[verdict], WITHIN_HOSTS);
    }
    if (job->hosts.count > 1 || is_more_than_set_up(&all, all.remote))
        add_row(job, judge_between(&all, all_read), &all, BETWEEN_HOSTS);
}

const struct transport *transports_find(const struct report *job, const char *name,
                                        const char *between)
{
    FOR_EACH (row, job->transports) {
        if (same(row->name, name) && same(row->between, between))
            return row;
    }
    return NULL;
}

/* A receive's bytes are those of its buffer, which may be far more than came. */
double transports_sent_share(const char *function)
{
    static const char *const senders[] = {
        "send",     "bcast",   "reduce", "scan",       "gather",       "scatter",
        "alltoall", "barrier", "put",    "accumulate", "fetch_and_op", "compare_and_swap"};
    if (strcasestr(function, "sendrecv"))
        return 0.5;
    if (starts_with(function, "MPI_Get") || starts_with(function, "MPI_Rget") ||
        starts_with(function, "MPI_Start"))
        return 1;
    for (size_t i = 0; i < COUNT_OF(senders); i++) {
        if (strcasestr(function, senders[i]))
            return 1;
    }
    return 0;
}
