#include "mpit/backend/replay.h"

#include <pthread.h>
#include <sched.h>

#include "model/replay-script.h"
#include "mpit/backend/handshake.h"

#define LONGEST_STOP (60 * NS_PER_S) /* for the other members to arrive */
#define SILENCE (5 * NS_PER_S)       /* after which the daemon is taken for dead */

static struct report script;
static _Atomic bool abandoned;
static bool is_shared;

static void load(void)
{
    if (!is_shared && (self.channel == MPI_COMM_NULL || script_load(&script) < 0))
        report_free(&script);
}

void replay_share(void)
{
    struct buffer own = {0}, shared = {0};
    struct piece {
        size_t size;
        char bytes[1000];
    } piece = {0};
    if (self.rank == 0)
        script_read(&own);
    for (size_t at = 0; !at || piece.size == sizeof piece.bytes; at += sizeof piece.bytes) {
        piece =
            (struct piece){.size = at < own.size ? LESSER(own.size - at, sizeof piece.bytes) : 0};
        if (piece.size)
            memcpy(piece.bytes, own.data + at, piece.size);
        /* Unlike a broadcast, this sends both ways; see wire.c. */
        LIBRARY(Allreduce)(MPI_IN_PLACE, &piece, sizeof piece, MPI_BYTE, MPI_BOR, self.channel);
        buffer_add(&shared, piece.bytes, piece.size);
    }
    if (script_parse(&script, &shared) < 0)
        report_free(&script);
    is_shared = true;
    buffer_free(&own);
    buffer_free(&shared);
}

uint64_t replay_next_stop(const struct communicator *comm)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    const struct landing *stop = script.landings.count && comm->switchable && !abandoned
                                     ? script_stop_from(&script, comm_id_text(comm->id).s,
                                                        (int64_t)comm->slot->collectives + 1)
                                     : NULL;
    return stop ? (uint64_t)stop->call : UINT64_MAX;
}

void replay_stop_if_due(struct communicator *comm)
{
    struct slot *slot = comm->slot;
    uint64_t call = slot->collectives + 1;
    if (replay_next_stop(comm) != call)
        return;
    slot->stopped_before = call;
    for (int64_t start = clock_ns(), now = start;
         slot->released != call && now - start < LONGEST_STOP; now = clock_ns()) {
        if (now - GREATER(start, handshake_shared()->heartbeat) > SILENCE) {
            abandoned = true;
            break;
        }
        /* Another member may need a message of ours to move before it can get here. */
        REAL(Iprobe)(MPI_ANY_SOURCE, MPI_ANY_TAG, self.channel, &(int){0}, MPI_STATUS_IGNORE);
        sched_yield();
    }
    slot->stopped_before = 0;
}
