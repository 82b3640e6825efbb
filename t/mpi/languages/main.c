/* languages DIR BINDING: starts and ends MPI through that binding. In each step, each rank makes
 * the same MPI_Allreduce through a different one, so a binding that missed a change would hang.
 * With the word "only", all use BINDING. See ../steps.h. */
#include "../steps.h"

typedef void sum_function(const int *mine, int *sums, const int *count, const MPI_Fint *op);

/* Weak, because the build leaves out those that a library does not have. */
#define DECLARE(name)                                                                              \
    __attribute__((weak)) void name##_start(void), name##_end(void);                               \
    __attribute__((weak)) sum_function name##_sum
DECLARE(mpif);
DECLARE(f90);
DECLARE(f08);
DECLARE(cxx);

static void c_start(void)
{
    MPI_Init(NULL, NULL);
}

static void c_end(void)
{
    MPI_Finalize();
}

static void c_sum(const int *mine, int *sums, const int *count, const MPI_Fint *op)
{
    memcpy(sums, mine, (size_t)*count * sizeof *sums);
    void *in_place = MPI_IN_PLACE; /* NOLINT(performance-no-int-to-ptr) */
    MPI_Allreduce(in_place, sums, *count, MPI_INTEGER, MPI_Op_f2c(*op), MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    const struct binding {
        const char *name;
        void (*start)(void), (*end)(void);
        sum_function *sum;
    } all[] = {{"c", c_start, c_end, c_sum},
               {"mpif.h", mpif_start, mpif_end, mpif_sum},
               {"mpi", f90_start, f90_end, f90_sum},
               {"mpi_f08", f08_start, f08_end, f08_sum},
               {"c++", cxx_start, cxx_end, cxx_sum}},
      *bindings[5], *first = all;
    int count = 0, steps = 0;
    words = argv + (argc > 0);
    for (const struct binding *each = all; each < all + 5; each++) {
        if (each->sum && (!has("only") || has(each->name)))
            bindings[count++] = each;
        if (has(each->name))
            first = each;
    }
    EXPECT(first->start && count);
    first->start();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    struct watched world = {.name = "world"};
    for (bool stop = false; !stop; usleep(1000)) {
        for (int turn = 0; turn < count; turn++, steps++) {
            int mine[COUNT], sums[COUNT];
            fill(mine);
            MPI_Op op = witness_sum_begin();
            bindings[(turn + rank) % count]->sum(mine, sums, &(int){COUNT},
                                                 &(MPI_Fint){MPI_Op_c2f(op)});
            note(&world, witness_sum_end(op));
            stop = checked(sums);
        }
    }
    record_steps(steps);
    SAY("%d bindings\n", count);
    first->end();
    return 0;
}
