#include "model/peers.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "util/base.h"

static int by_rank(const void *a, const void *b)
{
    const struct peer_unit *first = a, *second = b;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

static void find_merged_units(struct peer_matrix *matrix, const struct report *job)
{
    struct peer_unit *units = matrix->merged = calloc(2 * job->peers.count, sizeof *units);
    size_t count = 0;
    if (!units)
        return;
    FOR_EACH (peer, job->peers) {
        if (peer->from >= 0 && (peer == job->peers.rows || peer[-1].from != peer->from))
            units[count++] = (struct peer_unit){peer->from, peer->from_host};
        if (peer->to >= 0)
            units[count++] = (struct peer_unit){peer->to, peer->to_host};
    }
    qsort(units, count, sizeof *units, by_rank);
    for (size_t i = 0; i < count; i++) {
        if (!matrix->units || units[matrix->units - 1].rank != units[i].rank)
            units[matrix->units++] = units[i];
    }
}

static size_t count_ranks(const struct report *job)
{
    int64_t last = job->jobs.count && job->jobs.rows->ranks > 0 ? job->jobs.rows->ranks - 1 : 0;
    FOR_EACH (peer, job->peers)
        last = GREATER(last, GREATER(peer->from, peer->to));
    return (size_t)LESSER(last, INT32_MAX) + 1;
}

struct peer_matrix peer_matrix_make(const struct report *job, size_t longest_side)
{
    struct peer_matrix matrix = {.each = 1};
    if (!job->peers.count || !longest_side)
        return matrix;
    matrix.hosts = GREATER(job->peers.rows->hosts, 0);
    if (matrix.hosts)
        find_merged_units(&matrix, job);
    else
        matrix.units = count_ranks(job);
    matrix.each = GREATER((matrix.units + longest_side - 1) / longest_side, 1);
    size_t side = (matrix.units + matrix.each - 1) / matrix.each;
    matrix.bytes = calloc(side * side + 1, sizeof *matrix.bytes);
    matrix.side = matrix.bytes ? side : 0;
    FOR_EACH (peer, job->peers) {
        size_t from = peer_matrix_place(&matrix, peer->from);
        size_t to = peer_matrix_place(&matrix, peer->to);
        if (from < matrix.side && to < matrix.side && peer->bytes > 0)
            matrix.most = fmax(matrix.most, matrix.bytes[from * side + to] += (double)peer->bytes);
    }
    return matrix;
}

size_t peer_matrix_place(const struct peer_matrix *matrix, int64_t rank)
{
    size_t unit = (size_t)rank;
    if (matrix->merged) {
        const struct peer_unit *found = bsearch(&(struct peer_unit){.rank = rank}, matrix->merged,
                                                matrix->units, sizeof *found, by_rank);
        unit = found ? (size_t)(found - matrix->merged) : SIZE_MAX;
    }
    return unit < matrix->units ? unit / matrix->each : matrix->side;
}

static struct phrase name_of(int64_t rank, const char *host, int64_t hosts)
{
    struct phrase made = {"others"};
    if (host && hosts > 1)
        snprintf(made.s, sizeof made.s, "%.64s +%" PRId64, host, hosts - 1);
    else if (host)
        text_shorten(made.s, sizeof made.s, host);
    else if (rank >= 0)
        made = text_number(rank);
    return made;
}

struct phrase peer_matrix_label(const struct peer_matrix *matrix, size_t place)
{
    size_t unit = place * matrix->each;
    return matrix->merged ? name_of(matrix->merged[unit].rank, matrix->merged[unit].host, 1)
                          : text_number((int64_t)unit);
}

void peer_matrix_free(struct peer_matrix *matrix)
{
    free(matrix->bytes);
    free(matrix->merged);
}

struct phrase peer_from(const struct peer *peer)
{
    return name_of(peer->from, peer->from_host, peer->hosts);
}

struct phrase peer_to(const struct peer *peer)
{
    return name_of(peer->to, peer->to_host, peer->hosts);
}

double peers_total(const struct report *job)
{
    double total = 0;
    FOR_EACH (peer, job->peers)
        total += (double)GREATER(peer->bytes, 0);
    return total;
}
