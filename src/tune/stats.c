#include "tune/stats.h"

#include <math.h>

#include "util/base.h"

enum { MOST_EXACT = 64 };

static int ascending(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* Both count the sums of ranks, from 0 up, that together are no likelier than `tail`. */
static size_t exact_tail(size_t n, double tail)
{
    double chance[MOST_EXACT * (MOST_EXACT + 1) / 2 + 1] = {1};
    for (size_t rank = 1; rank <= n; rank++) {
        for (size_t sum = rank * (rank + 1) / 2 + 1; sum-- > 0;)
            chance[sum] = (chance[sum] + (sum >= rank ? chance[sum - rank] : 0)) / 2;
    }
    size_t sums = 0;
    while ((tail -= chance[sums]) >= 0)
        sums++;
    return sums;
}

static size_t normal_tail(double n, double tail)
{
    double mean = n * (n + 1) / 4, spread = sqrt(n * (n + 1) * (2 * n + 1) / 24);
    size_t sums = (size_t)mean;
    while (sums && erfc((mean - (double)sums + 0.5) / spread * M_SQRT1_2) / 2 > tail)
        sums--;
    return sums;
}

struct estimate stats_shift(const double *differences, size_t count, double confidence)
{
    size_t n = LESSER(count, MOST_PAIRS), size = 0;
    struct estimate estimate = {NAN, -INFINITY, INFINITY, n};
    double *means = n ? malloc(n * (n + 1) / 2 * sizeof *means) : NULL;
    if (!means)
        return estimate;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = i; j < n; j++)
            means[size++] = (differences[i] + differences[j]) / 2;
    }
    qsort(means, size, sizeof *means, ascending);
    estimate.value = (means[(size - 1) / 2] + means[size / 2]) / 2;
    double tail = (1 - confidence) / 2;
    size_t outside = n <= MOST_EXACT ? exact_tail(n, tail) : normal_tail((double)n, tail);
    if (outside) {
        estimate.low = means[outside - 1];
        estimate.high = means[size - outside];
    }
    free(means);
    return estimate;
}
