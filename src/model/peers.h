/* Who talks to whom, from a job's `peers` rows. */
#ifndef MPIT_MODEL_PEERS_H
#define MPIT_MODEL_PEERS_H

#include "model/report.h"
#include "util/text.h"

/* A square of cells with senders down and receivers across. Its units are the job's ranks or, if
 * the rows are merged, the hosts or groups of hosts that have any traffic. */
struct peer_matrix {
    size_t side;
    size_t units, each; /* a cell sums `each` units by `each` */
    int64_t hosts;      /* in a unit, or 0 if units are ranks */
    double *bytes;      /* [from * side + to] */
    double most;        /* in one cell */
    struct peer_unit {
        int64_t rank;
        const char *host;
    } * merged; /* the units, if they are not ranks */
};

/* It has no cells if there are no rows, or no memory. It borrows the report's text. */
struct peer_matrix peer_matrix_make(const struct report *job, size_t longest_side);
/* The line or column for a row's `from` or `to`. It is `side` if there is none. */
size_t peer_matrix_place(const struct peer_matrix *matrix, int64_t rank);
/* The first rank or host of a line or column. */
struct phrase peer_matrix_label(const struct peer_matrix *matrix, size_t place);
void peer_matrix_free(struct peer_matrix *matrix);

/* One end of a row: "3", "node01", "node08 +7" for a group of 8 hosts, or "others". */
struct phrase peer_from(const struct peer *peer);
struct phrase peer_to(const struct peer *peer);
double peers_total(const struct report *job);

#endif
