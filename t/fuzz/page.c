/* Wild stores into two ranks' pages, which the daemon then reads. Each is a byte that picks a page
 * and a part of it, two for the word within that, and four for the value. */
#include <sys/mman.h>

#include "daemon/attempt.h"
#include "daemon/context.h"
#include "daemon/counters.h"
#include "daemon/look.h"
#include "util/base.h"

static void read_as_daemon(struct host *host)
{
    struct report report = {0};
    struct attempt attempt = {0, host->members[0].page->tickets[0].terms};
    look_at_ranks(host);
    counters_report(host, &report, PART_ALL);
    context_report(host, &report);
    report_free(&report);
    attempt_cancel(host, &attempt);
    attempt_status(host, &attempt);
    attempt_open(host, &attempt);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const size_t parts[] = {0,
                                   offsetof(struct page, tickets),
                                   offsetof(struct page, slots),
                                   offsetof(struct page, software_size),
                                   offsetof(struct page, environment),
                                   offsetof(struct page, environment.entries),
                                   offsetof(struct page, threads),
                                   offsetof(struct page, sites),
                                   offsetof(struct page, groups),
                                   offsetof(struct page, objects)};
    static struct handshake handshake;
    struct page *pages = mmap(NULL, 2 * sizeof *pages, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return 0;
    struct member members[2] = {{.page = pages}, {.page = pages + 1}};
    for (int rank = 0; rank < 2; rank++) {
        pages[rank].rank = rank;
        pages[rank].state = PAGE_RUNNING;
        pages[rank].threads_used = 1;
        pages[rank].slots_used = 4;
        pages[rank].slots[SLOT_WORLD].id = COMM_ID_WORLD;
    }
    for (; size >= 7; data += 7, size -= 7) {
        size_t word = data[1] | (data[0] & 128 ? (size_t)data[2] << 8 : 0);
        memcpy((char *)&pages[*data & 1] + parts[*data / 2 % COUNT_OF(parts)] + 4 * word, data + 3,
               4);
    }
    read_as_daemon(&(struct host){.handshake = &handshake, .members = members, .count = 2});
    munmap(pages, 2 * sizeof *pages);
    return 0;
}
