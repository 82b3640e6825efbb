#include "mpit/inspect/module/exercise.h"

#include <stdio.h>
#include <stdlib.h>

#include "util/base.h"

enum { MOST_RANKS = 8, LONGEST = 1 << 16 };

/* Inline, eager and rendezvous, in most libraries. */
static const int lengths[] = {2, 512, LONGEST};

static int out[LONGEST * MOST_RANKS], in[LONGEST * MOST_RANKS], exposed[LONGEST];
static MPI_Win window;
static MPI_File file;
static int rank, size, next, previous;

static void look_at(MPI_Comm comm)
{
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    if (size > MOST_RANKS)
        MPI_Abort(comm, 1);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
}

/* Element i of what rank r sends is i + r. */
static void fill(int count)
{
    for (int i = 0; i < count; i++) {
        out[i] = i + rank;
        in[i] = -1;
    }
}

/* Checks that element i is first + i * step, and clears it. */
static void expect(const char *what, int *got, int count, int first, int step)
{
    for (int i = 0; i < count; got[i++] = -1) {
        if (got[i] != first + i * step) {
            fprintf(stderr, "mpit-probe: %s gave a wrong result\n", what);
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
    }
}

static void messages(MPI_Comm comm, int n)
{
    MPI_Request request;
    MPI_Datatype strided;
    MPI_Sendrecv(out, n, MPI_INT, next, 0, in, n, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE);
    expect("MPI_Sendrecv", in, n, previous, 1);
    MPI_Sendrecv(out, n, MPI_INT, rank, 0, in, n, MPI_INT, rank, 0, comm, MPI_STATUS_IGNORE);
    expect("a message to self", in, n, rank, 1);

    MPI_Type_vector(n / 2, 1, 2, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    MPI_Issend(out, 1, strided, next, 1, comm, &request);
    MPI_Probe(MPI_ANY_SOURCE, 1, comm, MPI_STATUS_IGNORE);
    MPI_Recv(in, n / 2, MPI_INT, MPI_ANY_SOURCE, 1, comm, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Type_free(&strided);
    expect("a strided message", in, n / 2, previous, 2);
}

/* Makes the blocking call, then the nonblocking one, and runs `check` after each. */
#define BOTH(blocking, nonblocking, check, ...)                                                    \
    do {                                                                                           \
        MPI_Request request;                                                                       \
        const char *what = #blocking;                                                              \
        blocking(__VA_ARGS__);                                                                     \
        check;                                                                                     \
        what = #nonblocking;                                                                       \
        nonblocking(__VA_ARGS__, &request);                                                        \
        MPI_Wait(&request, MPI_STATUS_IGNORE);                                                     \
        check;                                                                                     \
    } while (0)

/* Block r came from rank r, and starts at its element `offset`. */
static void expect_blocks(const char *what, int n, int offset)
{
    for (int from = 0; from < size; from++)
        expect(what, in + (ptrdiff_t)from * n, n, offset + from, 1);
}

static int sum_below(int ranks)
{
    return ranks * (ranks - 1) / 2;
}

static void rooted(MPI_Comm comm, int n, int root, const int *counts, const int *places)
{
    int mine = rank == root ? n : 0;
    BOTH(MPI_Bcast, MPI_Ibcast, expect(what, in, n - mine, root, 1), mine ? out : in, n, MPI_INT,
         root, comm);
    BOTH(MPI_Reduce, MPI_Ireduce, expect(what, in, mine, sum_below(size), size), out, in, n,
         MPI_INT, MPI_SUM, root, comm);
    BOTH(MPI_Gather, MPI_Igather, expect_blocks(what, mine, 0), out, n, MPI_INT, in, n, MPI_INT,
         root, comm);
    BOTH(MPI_Gatherv, MPI_Igatherv, expect_blocks(what, mine, 0), out, n, MPI_INT, in, counts,
         places, MPI_INT, root, comm);
    BOTH(MPI_Scatter, MPI_Iscatter, expect(what, in, n, rank * n + root, 1), out, n, MPI_INT, in, n,
         MPI_INT, root, comm);
    BOTH(MPI_Scatterv, MPI_Iscatterv, expect(what, in, n, rank * n + root, 1), out, counts, places,
         MPI_INT, in, n, MPI_INT, root, comm);
}

static void collectives(MPI_Comm comm, int n)
{
    int counts[MOST_RANKS], places[MOST_RANKS], my_sum = rank * n * size + sum_below(size);
    for (int each = 0; each < MOST_RANKS; each++) {
        counts[each] = n;
        places[each] = each * n;
    }
    for (int root = 0; root < size; root++)
        rooted(comm, n, root, counts, places);
    BOTH(MPI_Barrier, MPI_Ibarrier, (void)what, comm);
    BOTH(MPI_Allreduce, MPI_Iallreduce, expect(what, in, n, sum_below(size), size), out, in, n,
         MPI_INT, MPI_SUM, comm);
    BOTH(MPI_Allgather, MPI_Iallgather, expect_blocks(what, n, 0), out, n, MPI_INT, in, n, MPI_INT,
         comm);
    BOTH(MPI_Allgatherv, MPI_Iallgatherv, expect_blocks(what, n, 0), out, n, MPI_INT, in, counts,
         places, MPI_INT, comm);
    BOTH(MPI_Alltoall, MPI_Ialltoall, expect_blocks(what, n, rank * n), out, n, MPI_INT, in, n,
         MPI_INT, comm);
    BOTH(MPI_Alltoallv, MPI_Ialltoallv, expect_blocks(what, n, rank * n), out, counts, places,
         MPI_INT, in, counts, places, MPI_INT, comm);
    BOTH(MPI_Reduce_scatter, MPI_Ireduce_scatter, expect(what, in, n, my_sum, size), out, in,
         counts, MPI_INT, MPI_SUM, comm);
    BOTH(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, expect(what, in, n, my_sum, size),
         out, in, n, MPI_INT, MPI_SUM, comm);
    BOTH(MPI_Scan, MPI_Iscan, expect(what, in, n, sum_below(rank + 1), rank + 1), out, in, n,
         MPI_INT, MPI_SUM, comm);
    BOTH(MPI_Exscan, MPI_Iexscan, expect(what, in, rank ? n : 0, sum_below(rank), rank), out, in, n,
         MPI_INT, MPI_SUM, comm);
}

static void objects(int n)
{
    look_at(MPI_COMM_WORLD);
    fill(n);
    if (window != MPI_WIN_NULL) {
        MPI_Win_fence(0, window);
        MPI_Put(out, n, MPI_INT, next, 0, n, MPI_INT, window);
        MPI_Win_fence(0, window);
        MPI_Accumulate(out, n, MPI_INT, next, 0, n, MPI_INT, MPI_SUM, window);
        MPI_Win_fence(0, window);
        MPI_Get(in, n, MPI_INT, next, 0, n, MPI_INT, window);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
        expect("one-sided access", in, n, 2 * rank, 2);
    }
    MPI_Offset offset = (MPI_Offset)sizeof *out * n * rank;
    if (file != MPI_FILE_NULL &&
        MPI_File_write_at_all(file, offset, out, n, MPI_INT, MPI_STATUS_IGNORE) == MPI_SUCCESS &&
        MPI_File_read_at_all(file, offset, in, n, MPI_INT, MPI_STATUS_IGNORE) == MPI_SUCCESS)
        expect("reading a file back", in, n, rank, 1);
}

void exercise_calls(MPI_Comm comm)
{
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        look_at(comm);
        fill(lengths[i] * size);
        messages(comm, lengths[i]);
        collectives(comm, lengths[i]);
        objects(lengths[i]);
    }
}

void exercise_open(const char *path)
{
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (MPI_Win_create(exposed, sizeof exposed, sizeof *exposed, MPI_INFO_NULL, MPI_COMM_WORLD,
                       &window) != MPI_SUCCESS)
        window = MPI_WIN_NULL;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    if (MPI_File_open(MPI_COMM_WORLD, path,
                      MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                      &file) != MPI_SUCCESS)
        file = MPI_FILE_NULL;
}

void exercise_close(void)
{
    if (window != MPI_WIN_NULL)
        MPI_Win_free(&window);
    if (file != MPI_FILE_NULL)
        MPI_File_close(&file);
}

void exercise_communicators(void)
{
    MPI_Comm made[4];
    look_at(MPI_COMM_WORLD);
    MPI_Comm_dup(MPI_COMM_WORLD, &made[0]);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &made[1]);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &made[2]);
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){1}, 0, &made[3]);
    for (size_t i = 0; i < COUNT_OF(made); i++)
        MPI_Comm_free(&made[i]);
}

void exercise_across(void (*between)(const void *), const void *argument)
{
    MPI_Request requests[COUNT_OF(lengths)];
    look_at(MPI_COMM_WORLD);
    fill(LONGEST);
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        MPI_Isend(out, lengths[i], MPI_INT, next, 2, MPI_COMM_WORLD, &requests[i]);
    MPI_Barrier(MPI_COMM_WORLD);
    between(argument);
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        MPI_Recv(in, lengths[i], MPI_INT, previous, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        expect("a message that was under way", in, lengths[i], previous, 1);
    }
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
}
