/* The MPI_ and PMPI_ symbols. Open MPI's Fortran bindings and other PMPI tools call the second.
 *
 * Every argument of these functions is an integer, a handle or a pointer, and takes one register
 * or stack slot whatever the ABI makes of it. So they can be passed on as words. */
#include "mpit/front/tables.h"

typedef uintptr_t word;
_Static_assert(sizeof(word) == 8, "MPI_Offset and MPI_Count must fit in a word");

static _Alignas(struct thread_stats) struct thread_state no_thread_stats = {.attention = 1};
__thread struct thread_state *mpit_thread __attribute__((tls_model("initial-exec"))) =
    &no_thread_stats;

/* NOLINTBEGIN(bugprone-macro-parentheses): `words` and `values` bring their own */
#define JUMP(function, words, values) ((int(*) words)(function)) values
#define DEFINE(name, words, values, nested)                                                        \
    static int mpi_##name words                                                                    \
    {                                                                                              \
        return JUMP(for_mpi[CALL_##name], words, values);                                          \
    }                                                                                              \
    static int pmpi_##name words                                                                   \
    {                                                                                              \
        return JUMP(((nested) ? for_nested : for_pmpi)[CALL_##name], words, values);               \
    }                                                                                              \
    EXPORTED int MPI_##name words __attribute__((alias("mpi_" #name)));                            \
    EXPORTED int PMPI_##name words __attribute__((alias("pmpi_" #name)));                          \
    static int first_mpi_##name words                                                              \
    {                                                                                              \
        return JUMP(bind_first_call(AS_MPI, CALL_##name), words, values);                          \
    }                                                                                              \
    static int first_pmpi_##name words                                                             \
    {                                                                                              \
        return JUMP(bind_first_call(AS_PMPI, CALL_##name), words, values);                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define FORWARD(name, words, values) DEFINE(name, words, values, mpit_thread->call)
#define FORWARD_ALWAYS(name, words, values) DEFINE(name, words, values, false)
#include "gen/calls-front.inc"

any_function for_mpi[CALL_COUNT] = {
#define CALL(name, ...) [CALL_##name] = (any_function)first_mpi_##name,
#include "gen/calls-names.inc"
#undef CALL
};

any_function for_pmpi[CALL_COUNT] = {
#define CALL(name, ...) [CALL_##name] = (any_function)first_pmpi_##name,
#include "gen/calls-names.inc"
#undef CALL
};

any_function for_nested[CALL_COUNT];

const any_function entries[NAME_FORMS][CALL_COUNT] = {
#define CALL(name, ...)                                                                            \
    [AS_MPI][CALL_##name] = (any_function)mpi_##name,                                              \
    [AS_PMPI][CALL_##name] = (any_function)pmpi_##name,
#include "gen/calls-names.inc"
#undef CALL
};

void tables_reset(void)
{
#define CALL(name, ...)                                                                            \
    for_mpi[CALL_##name] = (any_function)first_mpi_##name;                                         \
    for_pmpi[CALL_##name] = for_nested[CALL_##name] = (any_function)first_pmpi_##name;
#include "gen/calls-names.inc"
#undef CALL
}
