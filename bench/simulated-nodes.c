/* simulated-nodes NODES RANKS_EACH [PEERS_EACH]: a job of real daemons on loopback, whose ranks are
 * only pages. It prints the head's pid, then for each refresh how many ranks were heard from, and
 * ends when its input does. */
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "daemon/capture.h"
#include "daemon/job-id.h"
#include "daemon/node.h"
#include "daemon/placement.h"
#include "daemon/record.h"
#include "daemon/worker.h"
#include "model/pack.h"
#include "simulated-ranks.h"
#include "util/text.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for --wrap */
void __real_look_at_ranks(struct host *host);
void __real_context_report(const struct host *host, struct report *report);
void __real_traffic_read(struct host *host);
void __real_record_report(struct record *record, struct report *report, unsigned parts,
                          bool watched);

void __wrap_look_at_ranks(struct host *host)
{
    static int64_t stepped;
    int64_t now = clock_ns();
    if (now - stepped >= NS_PER_S) {
        stepped = now;
        FOR_EACH_MEMBER (member, host)
            simulated_step(member->page, hash_mix((uint64_t)now, (uint64_t)member->page->rank));
    }
    __real_look_at_ranks(host);
}

/* The next two spare the other daemons work that the head never sees, since all share one machine.
 * A host's first rank stands for the rest, which gives the same rows. */
void __wrap_context_report(const struct host *host, struct report *report)
{
    struct host first = *host;
    first.count = host->tree_place.node ? 1 : host->count;
    __real_context_report(&first, report);
    int32_t rank = host->members[0].page->rank;
    const char *all = report_printf(report, "%d-%zu", rank, (size_t)rank + host->count - 1);
    FOR_EACH (row, report->environment)
        row->ranks = all;
    FOR_EACH (row, report->software)
        row->ranks = all;
}

void __wrap_traffic_read(struct host *host)
{
    if (!host->tree_place.node)
        __real_traffic_read(host);
}

void __wrap_machine_cores(struct buffer *out, const char *root, const struct cpus *cpus)
{
    (void)root;
    for (int cpu = cpus_next(cpus, 0); cpu >= 0; cpu = cpus_next(cpus, cpu + 1))
        buffer_item(out, " ", text_number(cpu).s);
}

void __wrap_process_usage(struct rank *row, pid_t pid)
{
    (void)pid;
    row->cpu_seconds = row->seconds;
    row->memory = (1 << 30) + row->rank;
}

void __wrap_record_report(struct record *record, struct report *report, unsigned parts,
                          bool watched)
{
    __real_record_report(record, report, parts, watched);
    size_t fresh = 0;
    FOR_EACH (rank, report->ranks)
        fresh += rank->state == RANK_RUNNING;
    if (report->ranks.count)
        dprintf(STDOUT_FILENO, "refresh %zu\n", fresh);
}

static const struct host *captured;

void __wrap_capture_start(struct capture *capture, const struct host *host)
{
    (void)capture;
    captured = host;
}

/* Each stack has twelve frames in this program. Ranks are at eight calls, at random, which makes
 * their lists as long as can be, and one in a thousand is at a place of its own. */
bool __wrap_capture_finish(struct capture *capture, struct buffer *lines)
{
    enum { DEPTH = 12, CALLS = 8 };
    char path[PATH_MAX] = "";
    const char *id = text_or(getenv("BUILD_ID"), "");
    (void)capture;
    if (!captured || readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        return true;
    uintptr_t code = (uintptr_t)node_run - _r_debug.r_map->l_addr;
    for (size_t i = 0; i < captured->count; i++) {
        uint64_t rank = (uint64_t)captured->members[i].page->rank, call = hash_mix(3, rank) % CALLS;
        bool is_odd = rank % 1000 == 17;
        if (!is_odd)
            buffer_printf(lines, "%zu\tcall\t%s\n", i, call_types[CALL_Send + call].name);
        for (uint64_t depth = 0; depth < DEPTH; depth++) {
            uint64_t place = depth ? depth : DEPTH + (is_odd ? CALLS + rank / 1000 : call);
            buffer_printf(lines, "%zu\t%d\t%lx\t%s\t%s\n", i, is_odd && !depth, code + 48 * place,
                          id, path);
        }
        buffer_printf(lines, "%zu\n", i);
    }
    captured = NULL;
    return true;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void *zeroed(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        exit(1);
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

static void add_ranks(struct host *host, int32_t each, int32_t peers)
{
    int proc_fd = open("/proc/self", O_PATH | O_CLOEXEC);
    host->count = (size_t)each;
    host->members = zeroed(host->count * sizeof *host->members);
    for (int32_t i = 0; i < each; i++) {
        struct page *page = zeroed(sizeof *page);
        host->members[i] = (struct member){page, getpid(), -1, proc_fd, .command = "./simulated"};
        simulated_rank(page, &host->tree_place, each, i, peers);
        if (!i || !host->tree_place.node)
            simulated_context(page);
    }
}

static void be_head(struct host *host)
{
    struct report catalog = {0};
    struct buffer packed = {0};
    struct page *page = host->members[0].page;
    REPORT_ADD(&catalog, jobs)->ranks = host->tree_place.ranks;
    pack_report(&packed, &catalog, PART_JOB);
    memcpy(page->catalog, packed.data, page->catalog_size = (uint32_t)packed.size);
    host->started = clock_wall();
    job_id_assign(host);
    if (host->control < 0)
        exit(1);
    dprintf(STDOUT_FILENO, "head %d\n", getpid());
    worker_run(host);
}

static void be_node(struct host *hosts, int32_t node, int32_t each, int32_t peers)
{
    struct host *host = &hosts[node];
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    host->tree_place.parent = hosts[node_parent(node)].tree_place.own;
    for (int32_t i = 0; i < node_children(node, host->tree_place.nodes); i++)
        host->tree_place.children[i] = hosts[FAN_OUT * node + 1 + i].tree_place.own;
    host->handshake = zeroed(sizeof *host->handshake);
    host->attempts = zeroed(PAGE_TICKETS * sizeof *host->attempts);
    add_ranks(host, each, peers);
    placement_start(host);
    setpriority(PRIO_PROCESS, 0, node ? 10 : 0); /* they would each have a host of their own */
    (node ? node_run : be_head)(host);
    _exit(0);
}

int main(int argc, char **argv)
{
    int32_t nodes = argc >= 3 ? (int32_t)strtol(argv[1], NULL, 10) : 0;
    int32_t each = argc >= 3 ? (int32_t)strtol(argv[2], NULL, 10) : 0;
    int32_t peers = argc == 4 ? (int32_t)strtol(argv[3], NULL, 10) : 26;
    if (nodes < 2 || each < 1 || peers < 0 || peers >= PAGE_PEERS)
        return 2;
    setenv("MPIT_INTERFACE", "lo", 1);
    struct host *hosts = zeroed((size_t)nodes * sizeof *hosts);
    for (int32_t node = 0; node < nodes; node++) {
        struct host *host = &hosts[node];
        snprintf(host->name, sizeof host->name, "node%04d", node);
        host->tree_place = (struct tree_place){.node = node, .nodes = nodes, .ranks = nodes * each};
        host_join_network(host);
        if (*host->problem.text) {
            fprintf(stderr, "%s\n", host->problem.text);
            return 1;
        }
    }
    for (int32_t node = nodes - 1; node >= 0; node--) {
        if (fork() == 0)
            be_node(hosts, node, each, peers);
    }
    while (getchar() != EOF)
        ;
    return 0;
}
