#include "mpit/backend/channel.h"

enum { TAG = 1 };

/* Sends are synchronous, so that one that has completed is known to have been received. */
static struct outgoing {
    bool used;
    MPI_Request request;
    struct message message;
} outbox[128];

void channel_open(void)
{
    /* MPI_Comm_dup would count as a collective on world, and MPICH changes its algorithms after
     * the first few of those. */
    MPI_Comm channel;
    if (LIBRARY(Comm_create_group)(MPI_COMM_WORLD, self.world, TAG, &channel) != MPI_SUCCESS)
        return;
    PMPI_Comm_set_errhandler(channel, MPI_ERRORS_RETURN);
    LIBRARY(Allreduce)(MPI_IN_PLACE, &self.thread_level, 1, MPI_INT, MPI_MAX, channel);
    self.channel = channel;
}

static size_t free_places(void)
{
    size_t count = 0;
    for (struct outgoing *each = outbox; each < outbox + COUNT_OF(outbox); each++) {
        int done = 0;
        if (each->used)
            LIBRARY(Test)(&each->request, &done, MPI_STATUS_IGNORE);
        each->used &= !done;
        count += !each->used;
    }
    return count;
}

bool channel_has_room(size_t messages)
{
    return free_places() >= messages;
}

void channel_send(int world_rank, const struct message *message)
{
    struct outgoing *place = outbox;
    while (place->used)
        place++;
    place->message = *message;
    place->used = LIBRARY(Issend)(&place->message, sizeof *message, MPI_BYTE, world_rank, TAG,
                                  self.channel, &place->request) == MPI_SUCCESS;
}

bool channel_receive(struct message *message)
{
    int waiting = 0;
    MPI_Status from;
    LIBRARY(Iprobe)(MPI_ANY_SOURCE, TAG, self.channel, &waiting, &from);
    return waiting && LIBRARY(Recv)(message, sizeof *message, MPI_BYTE, from.MPI_SOURCE, TAG,
                                    self.channel, MPI_STATUS_IGNORE) == MPI_SUCCESS;
}

void channel_close(void)
{
    MPI_Request all_delivered = MPI_REQUEST_NULL;
    struct message stale;
    for (int done = 0, turn = 0; !done; turn += turn < 1000) {
        if (all_delivered != MPI_REQUEST_NULL)
            done = LIBRARY(Test)(&all_delivered, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || done;
        else if (channel_has_room(COUNT_OF(outbox)))
            done = LIBRARY(Ibarrier)(self.channel, &all_delivered) != MPI_SUCCESS;
        if (!done && !channel_receive(&stale) && turn > 20)
            sleep_ns(turn * 1000L); /* another rank may have hours of work left */
    }
    LIBRARY(Comm_free)(&self.channel);
}
