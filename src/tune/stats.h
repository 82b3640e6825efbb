/* Estimates from timings, which have outliers and no known distribution. */
#ifndef MPIT_TUNE_STATS_H
#define MPIT_TUNE_STATS_H

#include <stddef.h>

enum { MOST_PAIRS = 512 };

struct estimate {
    double value;     /* NAN if there is nothing to go by */
    double low, high; /* infinite if there is too little for the confidence that was asked */
    size_t pairs;
};

/* The centre of paired differences (Hodges and Lehmann's estimate), with the interval that
 * Wilcoxon's signed-rank test gives. All that it needs is that the order within each pair was
 * random. It uses at most the first MOST_PAIRS. */
struct estimate stats_shift(const double *differences, size_t count, double confidence);

#endif
