/* dynamic DIR WORD: programs with many communicators, threads or processes. See steps.h.
 *
 *   threads  three threads each sum on a communicator, and on others that they keep making
 *   churn N  once DIR/stop exists, makes, uses and frees N communicators, and says by how many
 *            bytes the heap grew, and the whole rank, during the last four fifths
 *   spawn    starts one more process, and sums with it over a merged communicator */
#include <malloc.h>
#include <pthread.h>

#include "steps.h"

enum { THREADS = 3 };

static struct watched own[THREADS] = {{.name = "t0"}, {.name = "t1"}, {.name = "t2"}};
static struct watched gathered[THREADS] = {{.name = "g0"}, {.name = "g1"}, {.name = "g2"}};
static _Atomic long all_steps;

static void *work(void *argument)
{
    struct watched *mine = argument, *made = &gathered[mine - own];
    MPI_Group group;
    MPI_Comm_group(mine->comm, &group);
    for (bool stop = false; !stop; all_steps++) {
        for (int i = 0; i < 8; i++, usleep(2000))
            stop = sum_on(mine);
        MPI_Comm_create_group(mine->comm, group, (int)(mine - own), &made->comm);
        sum_on(made);
        MPI_Comm_free(&made->comm);
    }
    MPI_Group_free(&group);
    return NULL;
}

static void threads(void)
{
    pthread_t each[THREADS];
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &own[i].comm);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&each[i], NULL, work, &own[i]);
    struct watched world = {.name = "world", .comm = MPI_COMM_WORLD};
    long steps = 1;
    for (; !sum_on(&world); steps++)
        usleep(2000);
    for (int i = 0; i < THREADS; i++)
        pthread_join(each[i], NULL);
    record_steps(steps + 9 * all_steps);
}

static long heap(void)
{
    struct mallinfo2 now = mallinfo2();
    return (long)(now.uordblks + now.hblkhd);
}

static long resident(void)
{
    char line[128] = "", *second;
    FILE *file = fopen("/proc/self/statm", "r");
    EXPECT(file && fgets(line, sizeof line, file));
    fclose(file);
    strtol(line, &second, 10);
    return strtol(second, NULL, 10) * getpagesize();
}

static void churn(long count)
{
    struct watched world = {.name = "world", .comm = MPI_COMM_WORLD}, fresh = {.name = "fresh"};
    long before = 0, heap_before = 0;
    while (!sum_on(&world))
        usleep(1000);
    for (long i = 0; i < count; i++) {
        if (i == count / 5) {
            before = resident();
            heap_before = heap();
        }
        MPI_Comm_dup(MPI_COMM_WORLD, &fresh.comm);
        sum_on(&fresh);
        MPI_Comm_free(&fresh.comm);
    }
    long heap_growth = heap() - heap_before;
    SAY("%ld %ld\n", heap_growth, resident() - before);
}

static void spawn(char *program)
{
    struct watched world = {.name = "world", .comm = MPI_COMM_WORLD};
    MPI_Comm parent, inter, family;
    int members = 0;
    MPI_Comm_get_parent(&parent);
    inter = parent;
    if (parent == MPI_COMM_NULL)
        MPI_Comm_spawn(program, words, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter,
                       MPI_ERRCODES_IGNORE);
    MPI_Intercomm_merge(inter, parent != MPI_COMM_NULL, &family);
    MPI_Comm_set_name(family, "family");
    for (int stop = 0; !stop; usleep(1000)) {
        int mine[2] = {1, parent == MPI_COMM_NULL && sum_on(&world)}, sums[2];
        MPI_Allreduce(mine, sums, 2, MPI_INT, MPI_SUM, family);
        members = sums[0];
        stop = sums[1];
    }
    if (parent == MPI_COMM_NULL)
        SAY("a family of %d\n", members);
    MPI_Comm_free(&family);
    MPI_Comm_disconnect(&inter);
}

int main(int argc, char **argv)
{
    int level;
    words = argv + 1;
    MPI_Init_thread(&argc, &argv, has("threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (has("threads")) {
        MPI_Query_thread(&level);
        EXPECT(level == MPI_THREAD_MULTIPLE);
        threads();
    }
    if (has("churn"))
        churn(strtol(words[2], NULL, 10));
    if (has("spawn"))
        spawn(argv[0]);
    MPI_Finalize();
    return 0;
}
