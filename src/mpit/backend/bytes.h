/* The words of the BYTES column in calls.txt. They use the wrapper's `stats block` and `record`.
 *
 * A wrapper's quick path works the bytes out before the call, when no argument has been checked.
 * So where `quick` is true, a word that would have to ask MPI or read an array clears `known`. */
#ifndef MPIT_BACKEND_BYTES_H
#define MPIT_BACKEND_BYTES_H

#include "mpit/backend/comm.h"

/* With no elements the datatype need not be a valid one. */
HOT uint64_t bytes_of(struct thread_stats *stats, MPI_Count count, MPI_Datatype datatype,
                      bool quick, bool *known)
{
    if (UNLIKELY(count <= 0))
        return 0;
    size_t place = HANDLE_HASH(datatype, DATATYPE_BITS);
    if (!UNLIKELY(stats->datatypes[place] != (uintptr_t)datatype))
        return (uint64_t)count * stats->datatype_sizes[place];
    *known = false;
    return quick ? 0 : (uint64_t)count * thread_stats_learn_datatype(stats, datatype);
}

HOT const struct communicator *measured(struct communicator *comm, bool quick, bool *known)
{
    if (UNLIKELY(!comm->peers)) {
        *known = false;
        if (!quick)
            comm_measure(comm);
    }
    return comm;
}

#define ASKED(answer) (known = false, quick ? 0 : (answer))

#define data(count, datatype) bytes_of(stats, count, datatype, quick, &known)
#define in_place(buffer) ((buffer) == MPI_IN_PLACE) /* NOLINT(performance-no-int-to-ptr) */
#define takes_part(root) ((root) != MPI_PROC_NULL)
#define my_rank() (measured(record, quick, &known)->rank)
#define members() ((unsigned)measured(record, quick, &known)->size)
#define peers() ((unsigned)measured(record, quick, &known)->peers)
#define neighbors()                                                                                \
    ((unsigned)(UNLIKELY(record->neighbors < 0) ? ASKED(comm_count_neighbors(record))              \
                                                : record->neighbors))

/* Macros, because `counts` is an array of int or of MPI_Count. */
#define SUM_OVER(n, type, term)                                                                    \
    ASKED(({                                                                                       \
        type sum = 0;                                                                              \
        for (unsigned i = 0, end = (n); i < end; i++)                                              \
            sum += (term);                                                                         \
        sum;                                                                                       \
    }))
#define element(counts, i) ASKED((counts)[i])
#define total(counts, n) SUM_OVER(n, MPI_Count, (counts)[i])
#define mixed(counts, datatypes, n) SUM_OVER(n, uint64_t, data((counts)[i], (datatypes)[i]))

#endif
