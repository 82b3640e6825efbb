#include "simulated-ranks.h"

#include <link.h>
#include <math.h>
#include <stdio.h>

#include "daemon/worker.h"
#include "model/pack.h"

enum { NODES_IN_ROW = 10, SLOT_ROW = SLOT_WORLD + 1, SLOT_COLUMN, SLOTS };
enum { SITES_EACH = 12, VARIABLES = 40, NEIGHBOURS = 26, CALLS_EACH_STEP = 1440 };

static const enum call_id used[] = {CALL_Send,    CALL_Recv,      CALL_Isend,    CALL_Irecv,
                                    CALL_Wait,    CALL_Waitall,   CALL_Bcast,    CALL_Reduce,
                                    CALL_Barrier, CALL_Allreduce, CALL_Alltoall, CALL_Allgather};
static const uint8_t size_bits[] = {3, 12, 17};

static int describe_program(struct dl_phdr_info *program, size_t size, void *data)
{
    (void)size;
    struct page_object *object = data;
    object->bias = program->dlpi_addr;
    elf_build_id(object->build_id, program->dlpi_addr, program->dlpi_phdr, program->dlpi_phnum);
    return realpath("/proc/self/exe", object->path) ? 1 : -1;
}

/* The sites are in this program, so that the head has real names to look up. */
static void add_sites(struct page *page)
{
    static struct page_object program;
    if (!*program.path)
        dl_iterate_phdr(describe_program, &program);
    page->objects[++page->last_object] = program;
    for (size_t i = 0; i < SITES_EACH * COUNT_OF(used); i++)
        page->sites[++page->last_site] =
            (struct page_site){(uintptr_t)worker_run + 1 + 16 * (i / COUNT_OF(used)),
                               (uint16_t)used[i % COUNT_OF(used)], .object = 1};
}

static void add_groups(struct page *page)
{
    for (size_t i = 0; i < COUNT_OF(used) * COUNT_OF(size_bits); i++) {
        enum call_id call = used[i / COUNT_OF(size_bits)];
        bool by_comm = call_types[call].is_collective;
        for (size_t slot = SLOT_WORLD; slot < (by_comm ? SLOTS : SLOT_ROW); slot++)
            page->groups[++page->last_group] =
                (struct page_group){by_comm ? page->slots[slot].id : 0, (uint16_t)call,
                                    .size_bit = size_bits[i % COUNT_OF(size_bits)]};
    }
}

/* The neighbours in a cube of ranks; or if there are to be more, ranks evenly spread. */
static void add_peers(struct page *page, int64_t ranks, int64_t peers)
{
    int64_t side = (int64_t)cbrt((double)ranks);
    for (int64_t i = 0; i < peers; i++) {
        int64_t cell = i + (i >= NEIGHBOURS / 2);
        int64_t step = peers > NEIGHBOURS ? (i + 1) * GREATER((ranks - 1) / peers, 1)
                                          : cell % 3 - 1 + (cell / 3 % 3 - 1) * side +
                                                (cell / 9 - 1) * side * side;
        page->peers[++page->last_peer].rank = (int32_t)((page->rank + step + 2 * ranks) % ranks);
    }
}

/* Each rank has a core to itself. With a last reading, the daemon needs none from /proc. */
static void add_usage(struct page_usage *usage, int32_t cpu)
{
    struct threads_reading *threads = &usage->last.threads;
    *threads = (struct threads_reading){10 * NS_PER_S,
                                        3,
                                        1,
                                        NS_PER_MS,
                                        .busy_run_ns = 10 * NS_PER_S - NS_PER_MS,
                                        .busy_wait_ns = NS_PER_MS};
    cpus_put(&threads->cpus, cpu);
    threads->busy_cpus = threads->cpus;
    usage->last.tcp.known = true;
    usage->mappings = (struct mappings){64 << 20, "infiniband/uverbs0"};
    usage->has_first = usage->has_last = true;
}

void simulated_rank(struct page *page, const struct tree_place *host, int32_t each, int32_t place,
                    int32_t peers)
{
    page->rank = host->node * each + place;
    page->state = PAGE_RUNNING;
    page->threads_used = 1;
    page->clock = (struct page_clock){.per_second = NS_PER_S, .began = clock_ns()};
    page->slots_used = SLOTS;
    page->slots[SLOT_WORLD].id = COMM_ID_WORLD;
    page->slots[SLOT_WORLD].size = host->ranks;
    page->slots[SLOT_ROW].id = hash_mix(1, (uint64_t)(host->node / NODES_IN_ROW)) >> 24;
    page->slots[SLOT_ROW].size = NODES_IN_ROW * each;
    page->slots[SLOT_COLUMN].id = hash_mix(2, (uint64_t)place) >> 24;
    page->slots[SLOT_COLUMN].size = host->nodes;
    add_sites(page);
    add_groups(page);
    add_peers(page, host->ranks, peers);
    add_usage(&page->usage, place);
}

void simulated_context(struct page *page)
{
    static const char *const roles[] = {"program", "mpi", "ucx", "module", "module", "module"};
    for (int i = 0; i < VARIABLES; i++) {
        char assignment[64];
        snprintf(assignment, sizeof assignment, "UCX_SIMULATED_SETTING_%d=%d", i, 1 << i % 20);
        struct env_entry *entry = env_log_add(&page->environment, assignment);
        if (!entry)
            exit(1);
        entry->marks = ENV_READ;
        strcpy(entry->readers[0], "libucs.so.0");
    }
    struct report rows = {0};
    struct buffer packed = {0};
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        struct software *row = REPORT_ADD(&rows, software);
        row->role = roles[i];
        row->name = report_printf(&rows, "%s-%zu", roles[i], i);
        row->path = report_printf(&rows, "/opt/simulated/%s/lib/%s", roles[i], row->name);
        row->version = "1.0";
    }
    pack_report(&packed, &rows, PART_CONTEXT);
    memcpy(page->software, packed.data, page->software_size = (uint32_t)packed.size);
    buffer_free(&packed);
    report_free(&rows);
}

/* One of `parts` equal parts of a function's step. */
static void add_part(struct tally *tally, struct tally step, size_t parts)
{
    tally->calls += step.calls / parts;
    tally->bytes += step.bytes / parts;
    tally->ticks += step.ticks / (int64_t)parts;
}

void simulated_step(struct page *page, uint64_t random)
{
    uint32_t peers = page->last_peer;
    struct tally step = {CALLS_EACH_STEP, (uint64_t)CALLS_EACH_STEP * 256 * GREATER(peers, 1),
                         .ticks = NS_PER_S / 50 + (int64_t)(random % NS_PER_MS)};
    for (uint32_t i = page->last_group; i; i--)
        add_part(&page->groups[i].tally, step,
                 COUNT_OF(size_bits) * (page->groups[i].comm_id ? SLOTS - SLOT_WORLD : 1));
    for (uint32_t i = page->last_site; i; i--)
        add_part(&page->sites[i].tally, step, SITES_EACH);
    for (uint32_t i = peers; i; i--)
        page->peers[i].bytes += step.bytes / peers;
    for (size_t slot = SLOT_WORLD; slot < SLOTS; slot++) {
        for (size_t i = 0; i < COUNT_OF(used); i++)
            add_part(&page->by_slot[slot], step, SLOTS - SLOT_WORLD);
        page->slots[slot].collectives += CALLS_EACH_STEP;
    }
    page->threads->now.call = random % 3 ? CALL_NONE : used[random / 3 % COUNT_OF(used)];
    page->threads->now.slot = SLOT_WORLD;
}
