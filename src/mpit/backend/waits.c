#include "mpit/backend/waits.h"

#include <errno.h>
#include <sys/stat.h>

#include "mpit/backend/sites.h"

_Static_assert(offsetof(struct thread_state, bytes) == offsetof(struct call_note, bytes),
               "a call_note is the start of a thread_state");

static int threads_before_init;

static int count_active(int count, const MPI_Request *requests)
{
    int active = 0;
    for (int i = 0; requests && i < count; i++)
        active += requests[i] != MPI_REQUEST_NULL;
    return active;
}

static void note_probe(struct thread_stats *stats, uint32_t mark)
{
    const struct thread_state *now = &stats->now;
    struct call_note *probe = stats->waits.probes, *last = probe + THREAD_PROBES - 1;
    while (probe < last && probe->shape == (uint16_t)mark &&
           (probe->slot != now->slot || probe->peer != now->peer || probe->tag != now->tag))
        probe++;
    memcpy(probe, now, sizeof *probe);
    probe->shape = (uint16_t)mark;
}

int waits_before_poll(struct thread_stats *stats, int count, const MPI_Request *requests)
{
    struct thread_waits *waits = &stats->waits;
    uint32_t mark = waits->asked;
    waits->poll_call = stats->now.call;
    if (call_types[stats->now.call].has_peer)
        note_probe(stats, mark);
    for (int i = 0; requests && i < count; i++) {
        struct request_note *note = request_note_of(stats, requests[i]);
        if (note->handle == (uint32_t)(uintptr_t)requests[i]) {
            waits->polled += note->mark != mark;
            note->mark = mark;
        } else if (requests[i] != MPI_REQUEST_NULL) {
            waits->unknown = mark;
        }
    }
    return count_active(count, requests);
}

/* A persistent request or a probe that succeeds is followed by a call that is no poll. */
void waits_after_poll(struct thread_stats *stats, int count, const MPI_Request *requests,
                      int active)
{
    if (count_active(count, requests) != active)
        stats->waits.asked = 0;
    else if (++stats->waits.polls < POLLS_NOTED)
        stats->now.attention = 1;
}

/* A folder has a link from each folder in it. */
static int count_threads(void)
{
    struct stat folder;
    int saved = errno, count = stat("/proc/self/task", &folder) == 0 ? (int)folder.st_nlink : 0;
    errno = saved;
    return count;
}

__attribute__((noinline)) void waits_enter(enum call_id call)
{
    struct frame_at at = CALLERS_FRAME();
    site_find_caller(&at);
    self.page->waits.outer_caller = at.address;
    self.page->waits.outer_call = call;
    if (call != CALL_Finalize)
        threads_before_init = count_threads();
}

void waits_leave(void)
{
    self.page->waits.outer_call = CALL_NONE;
}

/* A library that gives one handle for two requests at once has it for all that are complete. */
void waits_learn_library(void)
{
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        LIBRARY(Isend)(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_SELF, &requests[i]);
    if (requests[0] == requests[1])
        self.page->waits.complete_handle = (uint32_t)(uintptr_t)requests[0];
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        LIBRARY(Wait)(&requests[i], MPI_STATUS_IGNORE);
    if (self.thread_level != MPI_THREAD_MULTIPLE)
        self.page->waits.library_threads = -1;
    else
        self.page->waits.library_threads = GREATER(count_threads() - threads_before_init, 0);
}
