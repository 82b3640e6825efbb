#include "mpit/backend/handshake-hosts.h"

#include <stdio.h>

#include "mpit/backend/kvs.h"
#include "mpit/backend/rank.h"

#define OPEN "open"
#define VERDICT "verdict"
#define COMPLETE "complete"
#define CHILD_WAIT (NS_PER_S / 2)

/* In a job that is not complete, the program may already be sending on world. Its messages are
 * only ever probed, and are told from ours by this unlikely tag and length. */
enum { MESSAGE_TAG = 32749, MESSAGE_BYTES = 61 };

/* Ranks at even steps. It is posted under its first, which is how the root host finds it. */
struct run {
    long first, step, count;
};

static int64_t timeout(void)
{
    return 5 * NS_PER_S + self.size * (NS_PER_MS / 4);
}

int64_t handshake_hosts_longest(void)
{
    return 4 * timeout();
}

/* Looks ever less often, and in a large job less often still, to spare the key-value store. */
int64_t handshake_hosts_pause(int64_t waited)
{
    return LESSER(NS_PER_MS / 2 + waited / 4, 50 * NS_PER_MS + self.size * (NS_PER_MS / 200));
}

static bool await_kvs_entry(const char *name, char text[KVS_ENTRY_ROOM])
{
    for (int64_t start = clock_ns(), waited = 0; !kvs_read(name, text);
         waited = clock_ns() - start) {
        if (waited > timeout() || kvs_is_stalled())
            return false;
        sleep_ns(handshake_hosts_pause(waited));
    }
    return true;
}

void handshake_hosts_post_ranks(const int32_t *ranks, size_t count)
{
    for (size_t first = 0, end; first < count; first = end) {
        int32_t step = first + 1 < count ? ranks[first + 1] - ranks[first] : 1;
        for (end = first + 1; end < count && ranks[end] - ranks[end - 1] == step;)
            end++;
        char name[16], text[KVS_ENTRY_ROOM];
        snprintf(name, sizeof name, "%d", ranks[first]);
        snprintf(text, sizeof text, "%d.%zu", step, end - first);
        kvs_post(name, text);
    }
}

bool handshake_hosts_await_opening(void)
{
    char text[KVS_ENTRY_ROOM];
    return await_kvs_entry(OPEN, text) && !kvs_read(VERDICT, text);
}

enum handshake_verdict handshake_hosts_read_verdict(void)
{
    char text[KVS_ENTRY_ROOM];
    if (!kvs_read(VERDICT, text))
        return HANDSHAKE_UNDECIDED;
    return same(text, COMPLETE) ? HANDSHAKE_COMPLETE : HANDSHAKE_PARTIAL;
}

static bool await_run(struct run *run)
{
    char name[24], text[KVS_ENTRY_ROOM], *end;
    snprintf(name, sizeof name, "%ld", run->first);
    if (!await_kvs_entry(name, text))
        return false;
    run->step = strtol(text, &end, 10);
    run->count = *end == '.' ? strtol(end + 1, NULL, 10) : 0;
    return run->step > 0 && run->count > 0 &&
           run->count - 1 <= (self.size - 1 - run->first) / run->step;
}

bool handshake_hosts_count(const int32_t *ranks, size_t count)
{
    int64_t deadline = clock_ns() + handshake_hosts_longest() / 2;
    bool *present = calloc((size_t)self.size, sizeof *present);
    bool complete = present && kvs_post(OPEN, "yes");
    for (size_t i = 0; present && i < count; i++)
        present[ranks[i]] = true;
    for (struct run run = {0}; complete && run.first < self.size; run.first++) {
        if (present[run.first])
            continue;
        complete = await_run(&run) && clock_ns() < deadline;
        for (long i = 0; complete && i < run.count; i++)
            present[run.first + i * run.step] = true;
    }
    free(present);
    return complete && clock_ns() < deadline;
}

void handshake_hosts_post_verdict(bool complete)
{
    if (kvs_post(VERDICT, complete ? COMPLETE : "partial") || complete)
        return;
    kvs_clear(false); /* which may make room */
    kvs_post(VERDICT, "partial");
}

/* The tree is binomial, so that ranks send only to those a power of two away; see wire.c. */
static int parent(void)
{
    return self.rank & (self.rank - 1);
}

static bool has_message_from(int rank)
{
    int waiting = 0, bytes = 0;
    MPI_Status status;
    LIBRARY(Iprobe)(rank, MESSAGE_TAG, MPI_COMM_WORLD, &waiting, &status);
    return waiting && PMPI_Get_count(&status, MPI_BYTE, &bytes) == MPI_SUCCESS &&
           bytes == MESSAGE_BYTES;
}

bool handshake_hosts_has_message(void)
{
    return has_message_from(parent());
}

static bool has_child_at(int64_t step)
{
    return !(self.rank & step) && self.rank + step < self.size;
}

/* A child that has read the verdict sends first, so that connections are opened towards rank 0, as
 * in the first step of a reduction. Open MPI's TCP may fail in the other direction when rank 0's
 * interface has several addresses. */
void handshake_hosts_pass_message(void)
{
    static const char message[MESSAGE_BYTES];
    char got[MESSAGE_BYTES];
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Request sent = MPI_REQUEST_NULL;
    MPI_Status status;
    if (self.rank)
        LIBRARY(Isend)(message, MESSAGE_BYTES, MPI_BYTE, parent(), MESSAGE_TAG, world, &sent);
    int64_t deadline = clock_ns() + CHILD_WAIT;
    for (int64_t step = 1; has_child_at(step); step *= 2) {
        int child = self.rank + (int)step;
        while (!has_message_from(child) && clock_ns() < deadline)
            sleep_ns(NS_PER_MS / 10);
        LIBRARY(Send)(message, MESSAGE_BYTES, MPI_BYTE, child, MESSAGE_TAG, world);
    }
    for (int64_t step = 1; has_child_at(step); step *= 2) {
        int child = self.rank + (int)step;
        LIBRARY(Recv)(got, MESSAGE_BYTES, MPI_BYTE, child, MESSAGE_TAG, world, &status);
    }
    if (self.rank)
        LIBRARY(Recv)(got, MESSAGE_BYTES, MPI_BYTE, parent(), MESSAGE_TAG, world, &status);
    LIBRARY(Wait)(&sent, &status);
}
