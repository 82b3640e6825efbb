/* sweep DIR: runs one collective through its edge cases on 2 ranks, 3, and so on up to all, and
 * checks every element, and every gap between them.
 *
 * Each line of the FIFO DIR/../orders is "COLLECTIVE LARGEST_COUNT", such as "ibcast 301", with
 * "plain" after it for built-in operations and no empty arguments, or "dense" for MPI_INT only. It
 * is answered in the FIFO DIR/../answers with "= CALLS WRONG". Wrong calls are described in
 * DIR/wrong, and the call under way in DIR/call.RANK. Between orders the job is in barriers, and
 * can be changed. */
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "idle-sleep.h"
#include "model/collective.h"

enum { MOST_RANKS = 8, LARGEST = 9001, GROUP = 3, GAP = -7, LINE = 128 };
enum { ROOM = MOST_RANKS * (4 * LARGEST + 1) * GROUP }; /* ints */

/* Data is counted in ints. MIXED has the same ints as DENSE, but odd ranks group them. In the rest,
 * each rank's send datatype is not its receive datatype. */
enum shape { DENSE, STRIDED, MIXED, SENDS_GROUPED, TAKES_GROUPED, SENDS_STRIDED, SHAPES };
enum operation { BUILTIN, COMMUTATIVE, ORDERED, OPERATIONS };

static struct call {
    enum collective collective;
    bool nonblocking, plain, dense, in_place, ragged;
    enum shape shape;
    enum operation operation;
    int size, count, root;
} call;

/* One rank's side of a call: a block for each peer, in elements of `type`. */
static struct side {
    int counts[MOST_RANKS], starts[MOST_RANKS], offsets[MOST_RANKS], end;
    MPI_Aint addresses[MOST_RANKS];
    MPI_Datatype type, types[MOST_RANKS];
    int data[ROOM];
} out, in, wanted;

static int rank;
static MPI_Datatype strided, grouped, type, send_type;
static MPI_Op operations[OPERATIONS];

#define IS(name) (call.collective == COLLECTIVE_##name)
#define ANY_FORM(name) (IS(name) || IS(name##v))

static bool gathers_to_all(void)
{
    return ANY_FORM(allgather) || ANY_FORM(neighbor_allgather);
}

static bool scatters_sums(void)
{
    return IS(reduce_scatter) || IS(reduce_scatter_block);
}

static bool reduces(void)
{
    return IS(reduce) || IS(allreduce) || IS(scan) || IS(exscan) || scatters_sums();
}

static bool has_root(void)
{
    return IS(bcast) || IS(reduce) || ANY_FORM(gather) || ANY_FORM(scatter);
}

/* Composes maps x -> ax + b, held as two 16-bit halves: associative, and not commutative. */
static int combine(enum operation operation, int left, int right)
{
    unsigned a = (unsigned)left >> 16, c = (unsigned)right >> 16;
    if (operation != ORDERED)
        return left + right;
    return (int)(a * c << 16 | ((a * (unsigned)right + (unsigned)left) & 0xffff));
}

static void apply(void *left, void *right, int *count, MPI_Datatype *datatype)
{
    int step = *datatype == MPI_INT ? 1 : 2;
    for (int i = step - 1; i < *count * step; i += step)
        ((int *)right)[i] = combine(call.operation, ((int *)left)[i], ((int *)right)[i]);
}

static int value(int from, int to, int i)
{
    return (2 * from + 3) << 16 | ((from * 1009 + to * 101 + i * 7) & 0xffff);
}

static int reduced(int last_rank, int to, int i)
{
    int sum = value(0, to, i);
    for (int from = 1; from <= last_rank; from++)
        sum = combine(call.operation, sum, value(from, to, i));
    return sum;
}

/* In a ragged call, rank 1 has twice the others' share and rank 2 has none. */
static int ints_between(int from, int to)
{
    int ints = call.count * (call.shape >= MIXED && call.shape <= TAKES_GROUPED ? GROUP : 1);
    if (call.ragged && !IS(scatterv) && !IS(reduce_scatter))
        ints *= (from + 1) % 3;
    if (call.ragged && !IS(gatherv) && !gathers_to_all())
        ints *= (to + 1) % 3;
    return ints;
}

static int *place(struct side *side, int block, int i)
{
    int at = side->starts[block] * (side->type == grouped ? GROUP : 1) + i;
    return &side->data[side->type == strided ? 2 * at + 1 : at];
}

/* Ragged blocks lie in reverse, with a gap after each. A single block is block 0. */
static void lay_out(struct side *side, bool per_peer, bool sending)
{
    int blocks = per_peer ? call.size : 1, next = 0;
    side->type = sending ? send_type : type;
    int group = side->type == grouped ? GROUP : 1, extent = side->type == strided ? 2 : group;
    bool scattered = call.ragged && !reduces();
    for (int i = 0; i < blocks; i++) {
        int block = scattered ? blocks - 1 - i : i;
        int ints = sending ? ints_between(rank, block) : ints_between(block, rank);
        side->counts[block] = ints / group;
        side->starts[block] = next;
        side->addresses[block] = side->offsets[block] = next * extent * (int)sizeof(int);
        side->types[block] = side->type;
        next += side->counts[block] + scattered;
    }
    side->end = (next + 1) * extent;
    for (int i = 0; i < side->end; i++)
        side->data[i] = GAP;
}

static void fill(struct side *side, int block, int from, int to)
{
    for (int i = 0, ints = ints_between(from, to); i < ints; i++)
        *place(side, block, i) = value(from, gathers_to_all() || IS(bcast) ? 0 : to, i);
}

/* Gives the side that holds this rank's input. */
static struct side *prepare_reduction(void)
{
    struct side *input = call.in_place && (!IS(reduce) || rank == call.root) ? &in : &out;
    lay_out(&in, false, false);
    lay_out(&wanted, false, false);
    lay_out(input, scatters_sums(), true);
    for (int to = 0; to < (scatters_sums() ? call.size : 1); to++)
        fill(input, to, rank, to);
    int last = IS(scan) ? rank : IS(exscan) ? rank - 1 : call.size - 1;
    for (int i = 0; i < wanted.counts[0]; i++)
        *place(&wanted, 0, i) = reduced(last, scatters_sums() ? rank : 0, i);
    if (last < 0 || (IS(reduce) && rank != call.root))
        wanted.end = 0;
    else if (input == &in && scatters_sums()) /* what lies after the result is undefined */
        wanted.end = wanted.counts[0] * (type == strided ? 2 : 1);
    return input;
}

static void prepare_transfer(void)
{
    bool from_root = IS(bcast) || ANY_FORM(scatter), to_root = ANY_FORM(gather);
    bool sends_one = IS(bcast) || to_root || gathers_to_all();
    lay_out(&out, !sends_one, true);
    lay_out(&in, !from_root, false);
    lay_out(&wanted, !from_root, false);
    for (int peer = 0; peer < (sends_one ? 1 : call.size); peer++)
        fill(&out, peer, rank, to_root ? call.root : peer);
    for (int peer = 0; peer < (from_root ? 1 : call.size); peer++) {
        fill(&wanted, peer, from_root ? call.root : peer, rank);
        if (IS(bcast) ? rank == call.root : call.in_place && !from_root)
            if (!sends_one || peer == rank || IS(bcast))
                fill(&in, peer, rank, IS(bcast) ? rank : peer);
    }
    if (to_root ? rank != call.root : ANY_FORM(scatter) && call.in_place && rank == call.root)
        wanted.end = 0;
}

#define CALL(Name, name, ...)                                                                      \
    case COLLECTIVE_##name:                                                                        \
        return call.nonblocking ? MPI_I##name(__VA_ARGS__, request) : MPI_##Name(__VA_ARGS__)

static int start(MPI_Comm comm, const struct side *input, MPI_Request *request)
{
    bool here = call.in_place && (!has_root() || rank == call.root);
    void *from = here && !ANY_FORM(scatter) ? MPI_IN_PLACE : out.data;
    void *to = here && ANY_FORM(scatter) ? MPI_IN_PLACE : in.data;
    int sent = out.counts[0], got = in.counts[0], root = call.root;
    MPI_Op op = operations[call.operation];
    /* What MPI says is ignored is left empty, as many programs leave it. */
    bool empties = !call.plain && !reduces();
    if (empties && (from == MPI_IN_PLACE || (ANY_FORM(scatter) && rank != root))) {
        sent = 0;
        send_type = MPI_DATATYPE_NULL;
    }
    if (empties && (to == MPI_IN_PLACE || (ANY_FORM(gather) && rank != root))) {
        got = 0;
        type = MPI_DATATYPE_NULL;
    }
    switch (call.collective) {
        CALL(Barrier, barrier, comm);
        CALL(Bcast, bcast, to, got, type, root, comm);
        CALL(Reduce, reduce, from, to, got, type, op, root, comm);
        CALL(Allreduce, allreduce, from, to, got, type, op, comm);
        CALL(Scan, scan, from, to, got, type, op, comm);
        CALL(Exscan, exscan, from, to, got, type, op, comm);
        CALL(Reduce_scatter, reduce_scatter, from, to, input->counts, type, op, comm);
        CALL(Reduce_scatter_block, reduce_scatter_block, from, to, got, type, op, comm);
#define EVEN from, sent, send_type, to, got, type
#define GATHERED from, sent, send_type, to, in.counts, in.starts, type
#define VARIED from, out.counts, out.starts, send_type, to, in.counts, in.starts, type
#define TYPED(at) from, out.counts, out.at, out.types, to, in.counts, in.at, in.types
        CALL(Gather, gather, EVEN, root, comm);
        CALL(Gatherv, gatherv, GATHERED, root, comm);
        CALL(Scatter, scatter, EVEN, root, comm);
        CALL(Scatterv, scatterv, from, out.counts, out.starts, send_type, to, got, type, root,
             comm);
        CALL(Allgather, allgather, EVEN, comm);
        CALL(Allgatherv, allgatherv, GATHERED, comm);
        CALL(Alltoall, alltoall, EVEN, comm);
        CALL(Alltoallv, alltoallv, VARIED, comm);
        CALL(Alltoallw, alltoallw, TYPED(offsets), comm);
        CALL(Neighbor_allgather, neighbor_allgather, EVEN, comm);
        CALL(Neighbor_allgatherv, neighbor_allgatherv, GATHERED, comm);
        CALL(Neighbor_alltoall, neighbor_alltoall, EVEN, comm);
        CALL(Neighbor_alltoallv, neighbor_alltoallv, VARIED, comm);
        CALL(Neighbor_alltoallw, neighbor_alltoallw, TYPED(addresses), comm);
    default:
        return MPI_ERR_OTHER;
    }
}

static const char *const names[] = {
#define X(name) #name,
    COLLECTIVES(X)
#undef X
};

static bool is_legal(void)
{
    const char *name = names[call.collective];
    bool can_be_ragged = strchr("vw", name[strlen(name) - 1]) || IS(reduce_scatter);
    if ((call.ragged && !can_be_ragged) || (call.root && !has_root()))
        return false;
    if (call.in_place && (IS(bcast) || strstr(name, "neighbor")))
        return false;
    if ((call.plain && call.operation != BUILTIN) || (call.dense && call.shape != DENSE))
        return false;
    if (IS(barrier))
        return !call.shape && !call.operation && !call.in_place;
    if (reduces())
        return call.shape == DENSE || (call.shape == STRIDED && call.operation != BUILTIN);
    return !call.operation && (call.shape <= MIXED || !IS(bcast));
}

static int call_file, wrong_file;

static bool is_right(MPI_Comm comm)
{
    char line[LINE] = "";
    int length = snprintf(line, sizeof line, "ranks=%d count=%d root=%d %s %s %s %s\n", call.size,
                          call.count, call.root,
                          (char *[]){"dense", "strided", "mixed", "sends-grouped", "takes-grouped",
                                     "sends-strided"}[call.shape],
                          (char *[]){"builtin", "commutative", "ordered"}[call.operation],
                          call.in_place ? "in-place" : "apart", call.ragged ? "ragged" : "even");
    if (pwrite(call_file, line, sizeof line, 0) < 0)
        return false;

    type = call.shape == STRIDED ? strided : call.shape == MIXED && rank % 2 ? grouped : MPI_INT;
    send_type = call.shape == SENDS_GROUPED   ? grouped
                : call.shape == SENDS_STRIDED ? strided
                                              : type;
    type = call.shape == TAKES_GROUPED ? grouped : type;
    const struct side *input = reduces() ? prepare_reduction() : (prepare_transfer(), &out);
    MPI_Request request = MPI_REQUEST_NULL;
    bool right = start(comm, input, &request) == MPI_SUCCESS;
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    right &= IS(barrier) || !memcmp(in.data, wanted.data, sizeof(int) * (size_t)wanted.end);
    if (!right && write(wrong_file, line, (size_t)length) < 0)
        perror("sweep");
    return right;
}

/* Adds to the calls made and the wrong ones. The roots are the first rank, the last and the second.
 */
static void sweep(MPI_Comm comm, int largest, int totals[2])
{
    static const int counts[] = {0, 1, 3, 8, 301, LARGEST};
    enum { KINDS = SHAPES * OPERATIONS * 2 * 2 * 2 };
    MPI_Comm_size(comm, &call.size);
    for (int i = 0; i < 6 && counts[i] <= largest; i++) {
        for (int kind = 0; kind < KINDS; kind++) {
            call.count = counts[i];
            call.in_place = kind & 1;
            call.ragged = kind & 2;
            call.root = !(kind & 4) ? 0 : i % 2 ? call.size - 1 : 1;
            call.shape = (enum shape)(kind / 8 % SHAPES);
            call.operation = (enum operation)(kind / 8 / SHAPES);
            if (is_legal()) {
                totals[0]++;
                totals[1] += !is_right(comm);
            }
        }
    }
}

/* The first `size` ranks, each a neighbour of all, so that neighbours' results are the usual. */
static MPI_Comm first_ranks(int size)
{
    static const int all[MOST_RANKS] = {0, 1, 2, 3, 4, 5, 6, 7};
    MPI_Comm part, graph = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank < size ? 0 : MPI_UNDEFINED, rank, &part);
    if (rank < size) {
        MPI_Dist_graph_create_adjacent(part, size, all, all, size, all, all, MPI_INFO_NULL, 0,
                                       &graph);
        MPI_Comm_free(&part);
    }
    return graph;
}

/* Orders and totals go point to point, since any collective may be the one under test. */
static void obey(const char *order, const MPI_Comm *comms, int size, int answers)
{
    int totals[2] = {0}, theirs[2];
    call.plain = strstr(order, "plain");
    call.dense = strstr(order, "dense");
    size_t length = strcspn(order, " ") - (call.nonblocking = *order == 'i');
    for (call.collective = 0; call.collective < COLLECTIVE_NONBLOCKING - 1; call.collective++) {
        const char *name = names[call.collective];
        if (strlen(name) == length && !strncmp(name, order + call.nonblocking, length))
            break;
    }
    for (int each = rank < 2 ? 2 : rank + 1; each <= size; each++)
        sweep(comms[each], (int)strtol(order + strcspn(order, " "), NULL, 10), totals);
    if (rank)
        MPI_Send(totals, 2, MPI_INT, 0, 0, MPI_COMM_WORLD);
    for (int from = 1; !rank && from < size; from++) {
        MPI_Recv(theirs, 2, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        totals[1] += theirs[1];
    }
    if (!rank)
        dprintf(answers, "= %d %d\n", totals[0], totals[1]);
}

#ifdef MPICH
static void yield(int signal_number)
{
    (void)signal_number;
    syscall(SYS_sched_yield);
}

/* An MPICH without UCX calls nothing that idle-sleep.h could replace, so a timer makes it yield. */
static void yield_often(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMIN};
    const struct timespec period = {0, 50000};
    timer_t timer;
    if (dlsym(RTLD_NEXT, "ucp_worker_progress"))
        return;
    event._sigev_un._tid = getpid();
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = yield, .sa_flags = SA_RESTART}, NULL);
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
}
#endif

int main(int argc, char **argv)
{
    int size;
    char order[LINE];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size > MOST_RANKS || chdir(argv[1]) < 0)
        MPI_Abort(MPI_COMM_WORLD, 2);
    snprintf(order, sizeof order, "call.%d", rank);
    call_file = open(order, O_WRONLY | O_CREAT, 0600);
    wrong_file = open("wrong", O_WRONLY | O_CREAT | O_APPEND, 0600);
    int orders = open("../orders", O_RDWR | O_NONBLOCK), answers = open("../answers", O_RDWR);

#ifdef MPICH
    yield_often();
#endif
    MPI_Datatype second;
    MPI_Type_create_indexed_block(1, 1, (int[]){1}, MPI_INT, &second);
    MPI_Type_create_resized(second, 0, 2 * sizeof(int), &strided);
    MPI_Type_free(&second);
    MPI_Type_contiguous(GROUP, MPI_INT, &grouped);
    MPI_Type_commit(&strided);
    MPI_Type_commit(&grouped);
    operations[BUILTIN] = MPI_SUM;
    MPI_Op_create(apply, 1, &operations[COMMUTATIVE]);
    MPI_Op_create(apply, 0, &operations[ORDERED]);
    MPI_Comm comms[MOST_RANKS + 1] = {0};
    for (int each = 2; each <= size; each++)
        comms[each] = first_ranks(each);

    do {
        memset(order, 0, sizeof order);
        if (!rank && access("stop", F_OK) == 0)
            *order = '.';
        else if (!rank && read(orders, order, sizeof order - 1) < 1)
            *order = 0;
        for (int to = 1; !rank && to < size; to++)
            MPI_Send(order, LINE, MPI_CHAR, to, 0, MPI_COMM_WORLD);
        if (rank)
            MPI_Recv(order, LINE, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (strchr(order, ' '))
            obey(order, comms, size, answers);
        else
            usleep(1000);
        MPI_Barrier(MPI_COMM_WORLD);
    } while (*order != '.');
    MPI_Type_free(&strided);
    MPI_Type_free(&grouped);
    MPI_Finalize();
    return 0;
}
