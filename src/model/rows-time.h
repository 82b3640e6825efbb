/* The rows that say where a job's time and bytes went. rows.h has the conventions. */
#ifndef MPIT_MODEL_ROWS_TIME_H
#define MPIT_MODEL_ROWS_TIME_H

#include <stdbool.h>
#include <stdint.h>

/* The calls of one function whose bytes are from `size` to under twice that, summed over ranks.
 * Size 0 is for calls of 0 or 1 bytes. */
struct call_size {
    const char *name;
    const char *comm; /* only for a collective; NULL for all that have no row of their own */
    int64_t size;     /* unknown for all that have no row of their own */
    int64_t count, bytes;
    double seconds, seconds_error;
    double squares; /* the sum of the squares of each call's seconds */
};

/* One bar of a function's histogram, on its way to the head, where it goes into calls.sizes. */
struct size_count {
    int64_t call; /* enum call_id */
    int64_t size_class, count;
};

/* The calls of one function that a change touched, in the stretch before it or `after` it. */
struct change_time {
    int64_t change;
    bool after;
    const char *name;
    const char *comm;  /* NULL for all */
    const char *sizes; /* the change's, widened to powers of two; NULL for all */
    double began, ended;
    int64_t count, bytes; /* summed over ranks, like `seconds` */
    double seconds;
    double per_call, low, high; /* the mean of a call's seconds, and its 95% interval */
};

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
