/* tcp-on-one-host, rdma-unused, no-single-copy and eager-limit. docs/performance.md has the
 * measurements behind the costs. */
#include <inttypes.h>
#include <math.h>

#include "diagnose/blame.h"
#include "model/transports.h"
#include "util/base.h"

/* What TCP on one host costs beyond shared memory. */
#define TCP_SEGMENT_SECONDS 8e-6
#define TCP_BYTE_SECONDS 1e-10
#define TCP_POLL_SECONDS 1e-6
/* What a message costs more if its sender must first ask the receiver. */
#define HANDSHAKE_SECONDS 2.5e-6
#define TCP_HANDSHAKE_SECONDS (2 * TCP_SEGMENT_SECONDS)

#define COPY_BYTE_SECONDS 1e-10
#define LARGE_MESSAGE 0x1p16
#define LEAST_RDMA_BYTES 0x1p20
#define LEAST_LOSS 0.01 /* share of the run, below which a fault is not worth a change */

/* The share of the run that a cost in each rank would be. It cannot be more than nearly all the
 * time in MPI of the rank that waited least for others. */
static double share_of_run(const struct report *job, double seconds_in_each_rank)
{
    struct efficiency efficiency = efficiency_of(job);
    return fmin(seconds_in_each_rank / efficiency.seconds, 0.9 * (1 - efficiency.communication));
}

/* Calls that send, of the size classes from `from` bytes up to `before`; for each rank. */
struct sent {
    double calls, least_bytes;
};

static struct sent sent_between(const struct report *job, double from, double before)
{
    struct sent sent = {0};
    double ranks = (double)GREATER(job->ranks.count, 1);
    FOR_EACH (call, job->calls) {
        double share = call->name ? transports_sent_share(call->name) : 0;
        for (char *at = (char *)text_or(call->sizes, ""); share > 0 && *at; at += *at != '\0') {
            double start = (double)strtoull(at, &at, 10) * share;
            double count = *at == '=' ? (double)strtoull(at + 1, &at, 10) / ranks : 0;
            if (start >= from && start < before) {
                sent.calls += count;
                sent.least_bytes += count * start;
            }
        }
    }
    return sent;
}

static int names_in_order(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The ranks of the hosts of which the test is true. */
static const char *ranks_on(struct report *job, bool (*test)(const struct machine *))
{
    struct buffer names = {0};
    struct rank_list ranks = {0};
    FOR_EACH (host, job->hosts) {
        if (host->host && test(host))
            buffer_add(&names, &host->host, sizeof host->host);
    }
    size_t count = names.size / sizeof(const char *);
    if (count)
        qsort(names.data, count, sizeof(const char *), names_in_order);
    FOR_EACH (rank, job->ranks) {
        if (count && rank->host &&
            bsearch(&rank->host, names.data, count, sizeof(const char *), names_in_order))
            rank_list_add(&ranks, rank->rank);
    }
    buffer_free(&names);
    return rank_list_take(job, &ranks);
}

/* Adds the causes to the evidence, and frees that. */
static void add_finding(struct report *job, enum kind kind, struct buffer *evidence,
                        const struct blame *blame, struct finding finding)
{
    blame_describe(evidence, blame);
    blame_remedy(job, kind, blame);
    finding.evidence = report_text(job, evidence->data);
    buffer_free(evidence);
    finding_add(job, kind, finding);
}

/* Lists the kind as unchecked unless the transport there is known. With no such pairs of ranks,
 * there is nothing to check. */
static bool is_known(struct report *job, enum kind kind, const char *between)
{
    if (!job->hosts.count) {
        unchecked_add(job, kind, "the transports were not recorded");
        return false;
    }
    if (unchecked_if_short(job, kind))
        return false;
    if (transports_find(job, NULL, between))
        unchecked_add(job, kind, "what carried the messages %s is not known",
                      same(between, WITHIN_HOSTS) ? "within a host" : "between hosts");
    return true;
}

/* The sockets of a job that was killed were last read before its end. */
static double part_that_was_read(const struct report *job)
{
    double read = 0, all = 0;
    FOR_EACH (host, job->hosts)
        read += (double)GREATER(host->sent_messages, 0);
    FOR_EACH (call, job->calls) {
        if (call->name && call->count > 0 && transports_sent_share(call->name) > 0)
            all += (double)call->count;
    }
    return read > 0 && read < all ? read / all : 1;
}

/* With TCP a poll makes a system call. For each rank. */
static double cost_of_polls(const struct report *job)
{
    double seconds = 0;
    FOR_EACH (call, job->calls) {
        if (call->name && call->count > 0 && call->seconds > 0 &&
            (starts_with(call->name, "MPI_Test") || same(call->name, "MPI_Iprobe")))
            seconds += fmin(call->seconds, (double)call->count * TCP_POLL_SECONDS);
    }
    return seconds / (double)GREATER(job->ranks.count, 1);
}

void check_tcp_on_one_host(struct report *job)
{
    const struct transport *tcp = transports_find(job, "tcp", WITHIN_HOSTS);
    if (!is_known(job, KIND_TCP_ON_ONE_HOST, WITHIN_HOSTS) || !tcp)
        return;
    double cost = 0, segments = 0;
    FOR_EACH (host, job->hosts) {
        if (!transports_has_local_tcp(host))
            continue;
        double own = (double)GREATER(host->tcp_local_segments, 0);
        segments += own;
        cost = fmax(cost,
                    (own * TCP_SEGMENT_SECONDS + (double)host->tcp_local_bytes * TCP_BYTE_SECONDS) /
                        (double)host->ranks);
    }
    cost = cost / part_that_was_read(job) + cost_of_polls(job);
    struct blame blame = blame_find(job, MPIT_TCP_ON_HOST);
    struct buffer text = {0};
    buffer_printf(
        &text,
        "TCP carried %s in %s segments between ranks of one host, where shared memory is faster.",
        text_bytes((double)tcp->bytes).s, text_count(segments).s);
    add_finding(job, KIND_TCP_ON_ONE_HOST, &text, &blame,
                (struct finding){
                    .title = "Ranks of one host talk over TCP",
                    .ranks = ranks_on(job, transports_has_local_tcp),
                    .fix = "No setting that mpit knows explains it. Check that the ranks share "
                           "/dev/shm, and that the library was built for shared memory.",
                    .lost_share = share_of_run(job, cost)});
}

static bool is_active(const struct port *port)
{
    return same(port->state, "active");
}

/* A host's ports are next to each other. */
static size_t hosts_with_active_port(const struct report *job, const struct port **example)
{
    size_t count = 0;
    FOR_EACH (port, job->ports) {
        if (!is_active(port))
            continue;
        count += !*example || !same(port->host, (*example)->host);
        *example = port;
    }
    return count;
}

void check_rdma_unused(struct report *job)
{
    const struct transport *tcp = transports_find(job, "tcp", BETWEEN_HOSTS);
    const struct port *port = NULL;
    size_t with_port = hosts_with_active_port(job, &port);
    if (job->hosts.count == 1) {
        unchecked_add(job, KIND_RDMA_UNUSED, "the job ran on one host");
        return;
    }
    if (job->hosts.count && with_port < job->hosts.count) {
        unchecked_add(job, KIND_RDMA_UNUSED, "no active RDMA port was seen on %s",
                      with_port ? "some of the hosts" : "the hosts");
        return;
    }
    double in_mpi = 1 - efficiency_of(job).communication;
    if (!is_known(job, KIND_RDMA_UNUSED, BETWEEN_HOSTS) || !tcp || !port ||
        (double)tcp->bytes < LEAST_RDMA_BYTES || in_mpi < LEAST_LOSS)
        return;
    struct blame blame = blame_find(job, MPIT_NO_RDMA);
    struct buffer text = {0};
    buffer_printf(
        &text, "TCP carried %s between hosts, though each has an active %s port, such as %s on %s.",
        text_bytes((double)tcp->bytes).s, text_or(port->link, "RDMA"), text_or(port->device, "one"),
        text_or(port->host, "one of them"));
    if (in_mpi >= 0)
        buffer_printf(&text, " Every rank was in MPI for at least %s of the run.",
                      text_percent(in_mpi).s);
    add_finding(job, KIND_RDMA_UNUSED, &text, &blame,
                (struct finding){
                    .title = "Hosts talk over TCP, though they have RDMA",
                    .ranks = ranks_all(job),
                    .fix = "No setting that mpit knows explains it. Use an MPI library that was "
                           "built with UCX or libfabric, and check that ulimit -l is unlimited.",
                    .lost_share = NAN});
}

static bool has_pairs(const struct machine *host)
{
    return host->ranks > 1;
}

static bool refuses_single_copy(const struct machine *host)
{
    return host->single_copy && !same(host->single_copy, SINGLE_COPY_ALLOWED);
}

void check_single_copy(struct report *job)
{
    if (!is_known(job, KIND_NO_SINGLE_COPY, WITHIN_HOSTS) ||
        !transports_find(job, "shared-memory", WITHIN_HOSTS))
        return;
    struct sent large = sent_between(job, LARGE_MESSAGE, INFINITY);
    if (!(share_of_run(job, large.least_bytes * COPY_BYTE_SECONDS) >= LEAST_LOSS))
        return;
    const struct machine *refusing = NULL;
    bool all_known = true;
    FOR_EACH (host, job->hosts) {
        refusing = refuses_single_copy(host) ? host : refusing;
        all_known &= host->single_copy || !has_pairs(host);
    }
    struct blame blame = blame_find(job, MPIT_NO_SINGLE_COPY);
    if (refusing) /* a library that finds this out turns its own setting off */
        blame.count = 0;
    else if (!blame.count && !(all_known && blame.can_tell))
        unchecked_add(job, KIND_NO_SINGLE_COPY,
                      "whether the ranks could make single copies is not known");
    if (!refusing && !blame.count)
        return;
    struct buffer text = {0};
    buffer_printf(
        &text,
        "A rank sent %s messages of %s or more, and within a host each is copied into "
        "shared memory and out again. A single copy is faster on most machines, but not on all.",
        text_count(large.calls).s, text_bytes(LARGE_MESSAGE).s);
    if (refusing)
        buffer_printf(&text, " On %s, %s.", text_or(refusing->host, "one host"),
                      refusing->single_copy);
    add_finding(
        job, KIND_NO_SINGLE_COPY, &text, &blame,
        (struct finding){.title = "Large messages are copied twice",
                         .ranks = ranks_on(job, refusing ? refuses_single_copy : has_pairs),
                         .fix = "Let the ranks read each other's memory: run a host's ranks in one "
                                "container, with CAP_SYS_PTRACE; outside one, ask for "
                                "kernel.yama.ptrace_scope=0.",
                         .lost_share = NAN});
}

static bool used_transport(const struct report *job, const char *name)
{
    return !name || transports_find(job, name, WITHIN_HOSTS) ||
           transports_find(job, name, BETWEEN_HOSTS);
}

/* Only a limit below the usual one is a fault. Whether a higher one helps, only a trial tells. */
void check_eager_limit(struct report *job)
{
    struct blame blame = blame_find(job, MPIT_LOW_EAGER_LIMIT);
    if (!is_known(job, KIND_EAGER_LIMIT, WITHIN_HOSTS))
        return;
    if (!blame.can_tell)
        unchecked_add(job, KIND_EAGER_LIMIT, "mpit does not know this library's eager limits");
    struct sent most = {0};
    struct blamed worst = {0};
    FOR_EACH (cause, blame) {
        struct sent sent = sent_between(job, (double)cause->bytes, (double)cause->rule->usual);
        if (sent.calls > most.calls && used_transport(job, cause->rule->transport)) {
            most = sent;
            worst = *cause;
        }
    }
    if (!worst.rule)
        return;
    bool over_tcp = used_transport(job, "tcp") && !same(worst.rule->transport, "shared-memory");
    double lost =
        share_of_run(job, most.calls * (over_tcp ? TCP_HANDSHAKE_SECONDS : HANDSHAKE_SECONDS));
    if (!(lost >= LEAST_LOSS))
        return;
    struct buffer text = {0};
    blame.rows[0] = worst;
    blame.count = 1;
    buffer_printf(&text, "A rank sent %s messages of %s to %s, which would usually go at once.",
                  text_count(most.calls).s, text_bytes((double)worst.bytes).s,
                  text_bytes((double)worst.rule->usual).s);
    add_finding(job, KIND_EAGER_LIMIT, &text, &blame,
                (struct finding){.title = "Small messages wait for their receivers",
                                 .ranks = ranks_all(job),
                                 .fix = report_printf(job, "Leave %s at its default.", worst.name),
                                 .lost_share = lost});
}
