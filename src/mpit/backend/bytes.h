/* The words of the BYTES column in calls.txt. They use the wrapper's `lane` and `record`. */
#ifndef MPIT_BACKEND_BYTES_H
#define MPIT_BACKEND_BYTES_H

#include "mpit/backend/comm.h"

/* With no elements the datatype need not be a valid one. */
HOT uint64_t bytes_of(struct lane *lane, MPI_Count count, MPI_Datatype datatype)
{
    return count > 0 ? (uint64_t)count * lane_datatype_size(lane, datatype) : 0;
}

HOT const struct communicator *measured(struct communicator *comm)
{
    if (UNLIKELY(!comm->peers))
        comm_measure(comm);
    return comm;
}

#define data(count, datatype) bytes_of(lane, count, datatype)
#define in_place(buffer) ((buffer) == MPI_IN_PLACE) /* NOLINT(performance-no-int-to-ptr) */
#define takes_part(root) ((root) != MPI_PROC_NULL)
#define my_rank() (measured(record)->rank)
#define members() ((unsigned)measured(record)->size)
#define peers() ((unsigned)measured(record)->peers)
#define neighbors()                                                                                \
    ((unsigned)(UNLIKELY(record->neighbors < 0) ? comm_count_neighbors(record) : record->neighbors))

/* Macros, because `counts` is an array of int or of MPI_Count. */
#define SUM_OVER(n, type, term)                                                                    \
    ({                                                                                             \
        type sum = 0;                                                                              \
        for (unsigned i = 0, end = (n); i < end; i++)                                              \
            sum += (term);                                                                         \
        sum;                                                                                       \
    })
#define total(counts, n) SUM_OVER(n, MPI_Count, (counts)[i])
#define mixed(counts, datatypes, n) SUM_OVER(n, uint64_t, data((counts)[i], (datatypes)[i]))

#endif
