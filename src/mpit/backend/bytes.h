/* The words of the BYTES column in calls.txt. They use the wrapper's `stats`, `shape` and `record`.
 *
 * A wrapper works the bytes out before the call, when no argument has been checked. So where
 * `early` is true, a word that would have to ask MPI or read an array clears `known`. */
#ifndef MPIT_BACKEND_BYTES_H
#define MPIT_BACKEND_BYTES_H

#include "mpit/backend/comm.h"

/* The quick path has a shape, and knows only the datatype that the shape's last call had. With no
 * elements the datatype need not be a valid one. */
HOT uint64_t bytes_of(struct thread_stats *stats, const struct shape *shape, bool quick,
                      MPI_Count count, MPI_Datatype datatype, bool early, bool *known)
{
    if (quick) {
        *known &= shape->datatype == (uintptr_t)datatype;
        return (uint64_t)count * shape->datatype_size;
    }
    size_t place = HANDLE_HASH(datatype, DATATYPE_BITS);
    if (UNLIKELY(stats->datatypes[place] != (uintptr_t)datatype)) {
        *known &= count <= 0;
        stats->last.datatype = 0;
        return early || count <= 0 ? 0
                                   : (uint64_t)count * thread_stats_learn_datatype(stats, datatype);
    }
    stats->last.datatype = (uintptr_t)datatype;
    stats->last.datatype_size = stats->datatype_sizes[place];
    return count > 0 ? (uint64_t)count * stats->datatype_sizes[place] : 0;
}

HOT const struct communicator *measured(struct communicator *comm, bool early, bool *known)
{
    if (UNLIKELY(!comm->peers)) {
        *known = false;
        if (!early)
            comm_measure(comm);
    }
    return comm;
}

#define ASKED(answer) (known = false, early ? 0 : (answer))

#define data(count, datatype) bytes_of(stats, shape, quick, count, datatype, early, &known)
#define in_place(buffer) ((buffer) == MPI_IN_PLACE) /* NOLINT(performance-no-int-to-ptr) */
#define takes_part(root) ((root) != MPI_PROC_NULL)
#define my_rank() (measured(record, early, &known)->rank)
#define members() ((unsigned)measured(record, early, &known)->size)
#define peers() ((unsigned)measured(record, early, &known)->peers)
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
