/* The rows that say where a job's time and bytes went. rows.h has the conventions. */
#ifndef MPIT_MODEL_ROWS_TIME_H
#define MPIT_MODEL_ROWS_TIME_H

#include <stdbool.h>
#include <stdint.h>

/* One place in the program that calls one MPI function, summed over ranks. */
struct site {
    const char *function;
    const char *symbol; /* the program's function that makes the call */
    const char *file;
    int64_t line;
    const char *object; /* the program or shared library */
    const char *build_id;
    int64_t offset; /* of the return address in the object */
    int64_t count, bytes;
    double seconds;
    bool estimated;       /* `seconds` is, since not all calls were timed; the counts are exact */
    double seconds_error; /* by which it may be off */
};

/* Bytes that one world rank sent to another. If there are too many pairs, each row is for a pair of
 * hosts, or of groups of hosts, and its ranks are the lowest of each. `to` is unknown in a row for
 * the receivers that have no row of their own. */
struct peer {
    int64_t from, to;
    int64_t bytes;
    const char *from_host, *to_host; /* only in a merged row: the first host of each end */
    int64_t hosts;                   /* likewise: how many each end has, at most */
};

#endif
