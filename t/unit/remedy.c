#include "launch/remedy.h"

#include "unit.h"

#define SET(name, value)                                                                           \
    {                                                                                              \
        NULL, REMEDY_SET, name, value                                                              \
    }
#define UNSET(name)                                                                                \
    {                                                                                              \
        NULL, REMEDY_UNSET, name, NULL                                                             \
    }
#define BIND(cores)                                                                                \
    {                                                                                              \
        NULL, REMEDY_BIND, NULL, cores                                                             \
    }
#define LAUNCHER(name, value)                                                                      \
    {                                                                                              \
        NULL, REMEDY_LAUNCHER, name, value                                                         \
    }

#define FIXES(library_, line, wanted, ...)                                                         \
    do {                                                                                           \
        const struct remedy remedies[] = {__VA_ARGS__};                                            \
        struct report job = {0};                                                                   \
        *REPORT_ADD(&job, jobs) =                                                                  \
            (struct job){.library = (library_), .launcher = (line), .command = "./a", .ranks = 4}; \
        ASSERT_TEXT(remedies_line(&job, remedies, COUNT_OF(remedies)), wanted);                    \
        report_free(&job);                                                                         \
    } while (0)

static void binding_replaces_the_users_own(void)
{
    FIXES("Open MPI", "mpirun --bind-to none -n 2 taskset -c 0 ./a 'x y' --bind-to z",
          "mpirun --map-by core --bind-to core -n 2 ./a 'x y' --bind-to z", BIND("1"));
    FIXES("Open MPI", "taskset 0x1 mpirun --map-by ppr:4:node:PE=1 ./a",
          "mpirun --map-by ppr:4:node:PE=8 --bind-to core ./a", BIND("8"));
    FIXES("Open MPI", "timeout 9 mpirun --mca hwloc_base_cpu_list 0 ./a",
          "timeout 9 mpirun --bind-to none ./a", BIND("none"), BIND("2"));
    FIXES("MPICH", "mpiexec -bind-to user:0,0 -n 1 numactl -C 0 ./a : -n 1 taskset -c 0 ./b",
          "mpiexec -bind-to core:2 -n 1 ./a : -n 1 ./b", BIND("2"));
    FIXES("Intel MPI", "mpirun -genv I_MPI_PIN_PROCESSOR_LIST=0,0 ./a",
          "mpirun -genv I_MPI_PIN_DOMAIN core ./a", BIND("1"));
    FIXES("MPICH", "srun -c1 --gpu-bind=closest --cpu-bind=map_cpu:0 ./a",
          "srun --cpus-per-task=4 --cpu-bind=cores --gpu-bind=closest ./a", BIND("4"));
    FIXES("MPICH", NULL, "mpiexec -bind-to core -n 4 ./a", BIND("1"));
    FIXES("MPICH", "./job.sh", "mpiexec -bind-to core -n 4 ./a", BIND("1"));
    FIXES("MPICH", "taskset -c 0 ./job.sh", "./job.sh", BIND("1"));
    FIXES("MPICH", "mpiexec ./a", NULL, BIND("some"));
}

static void variables_change_wherever_they_are_set(void)
{
    FIXES("Open MPI", "mpirun --mca btl tcp,self --mca pml ob1 ./a", "mpirun --mca pml ob1 ./a",
          UNSET("OMPI_MCA_btl"));
    FIXES("Open MPI", "mpirun -x UCX_TLS ./a", "env -u UCX_TLS mpirun ./a", UNSET("UCX_TLS"));
    FIXES("Open MPI", "mpirun -x A=1 -n 1 ./a : -n 1 ./b",
          "mpirun -x A=2 --mca btl self -n 1 ./a : -x A=2 -n 1 ./b", SET("A", "2"),
          SET("OMPI_MCA_btl", "self"));
    FIXES("MPICH", "env A=1 mpiexec -genv UCX_TLS tcp -env A=3 env A=4 B=5 ./a",
          "mpiexec -genv A 2 env B=5 ./a", SET("A", "2"), UNSET("UCX_TLS"));
    FIXES("Open MPI", "mpirun --mca mca_base_env_list 'A=1;B=2;C' ./a",
          "env A=3 mpirun --mca mca_base_env_list 'C;A' ./a", SET("A", "3"), UNSET("B"));
    FIXES("MPICH", "srun --export=B,A=1 ./a", "env A=2 srun --export=B,A ./a", SET("A", "2"));
    FIXES("MPICH", "mpiexec ./a", "mpiexec -genv A '$(x); y' ./a", SET("A", "$(x); y"));
}

static void another_launcher_gets_options_in_its_own_terms(void)
{
    FIXES("MPICH", "mpirun.openmpi --oversubscribe --mca btl self -x A=1 -H a,b -np 2 ./a",
          "mpiexec.mpich -genv A 1 -hosts a,b -np 2 ./a", LAUNCHER(NULL, "mpiexec.mpich"));
    FIXES("Open MPI", "srun --mpi=none -n 2 ./a", "srun --mpi=pmix -n 2 ./a",
          LAUNCHER("protocol", "pmix"));
}

SUITE("remedy", TEST(binding_replaces_the_users_own), TEST(variables_change_wherever_they_are_set),
      TEST(another_launcher_gets_options_in_its_own_terms))
