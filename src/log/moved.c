#include "log/moved.h"

#include <math.h>

#include "model/comms.h"
#include "model/json.h"
#include "model/sites.h"
#include "util/base.h"

#define LEAST_SHARE 0.01 /* of the longer job, for a change to be shown */

enum { MOST_SHOWN = 6 };

struct gatherer {
    struct report *text;
    struct buffer rows;
    int side;
    double ranks;
    bool by_line;
};

static void add(struct gatherer *gatherer, const char *key, const char *name, double seconds)
{
    struct move move = {
        report_text(gatherer->text, key), report_text(gatherer->text, name), {0, 0}};
    move.seconds[gatherer->side] = seconds / gatherer->ranks;
    if (move.key && move.name && seconds >= 0 && isfinite(move.seconds[gatherer->side]))
        buffer_add(&gatherer->rows, &move, sizeof move);
}

static void add_functions(struct gatherer *gatherer, const struct report *job)
{
    double outside = 0;
    FOR_EACH (rank, job->ranks)
        outside += rank->seconds - rank->mpi_seconds;
    add(gatherer, "", "outside MPI", outside);
    FOR_EACH (call, job->calls)
        add(gatherer, call->name, call->name, call->seconds);
}

static void add_sites(struct gatherer *gatherer, const struct report *job)
{
    FOR_EACH (site, job->sites) {
        const char *function = text_or(site->function, "?");
        const char *name =
            report_printf(gatherer->text, "%s in %s", function, symbol_short(site->symbol).s);
        if (!site->symbol)
            name = report_printf(gatherer->text, "%s at %s", function, site_place(site).s);
        else if (gatherer->by_line)
            name = report_printf(gatherer->text, "%s at %s", name, site_place(site).s);
        add(gatherer, name, name, site->seconds);
    }
}

static void add_comms(struct gatherer *gatherer, const struct report *job)
{
    FOR_EACH (comm, job->comms) {
        if (comm->id)
            add(gatherer, comm->id, comm_label(job, comm->id), comm->seconds);
    }
}

/* Lines move when a program is edited, so those of two builds go by the calling function. */
static bool has_one_build(const struct causes *causes)
{
    FOR_EACH (cause, *causes) {
        if (cause->kind == CAUSE_SOFTWARE && same(cause->name, "program"))
            return false;
    }
    return true;
}

static int by_key(const void *a, const void *b)
{
    return strcmp(((const struct move *)a)->key, ((const struct move *)b)->key);
}

static double change_of(const struct move *move)
{
    return move->seconds[1] - move->seconds[0];
}

static int largest_first(const void *a, const void *b)
{
    double first = fabs(change_of(a)), second = fabs(change_of(b));
    return first > second ? -1 : first < second ? 1 : by_key(a, b);
}

static void fold(struct moved *moved)
{
    size_t kept = 0;
    qsort(moved->rows, moved->count, sizeof *moved->rows, by_key);
    FOR_EACH (move, *moved) {
        if (kept && same(moved->rows[kept - 1].key, move->key)) {
            moved->rows[kept - 1].seconds[0] += move->seconds[0];
            moved->rows[kept - 1].seconds[1] += move->seconds[1];
        } else {
            moved->rows[kept++] = *move;
        }
    }
    moved->count = kept;
    qsort(moved->rows, moved->count, sizeof *moved->rows, largest_first);
}

struct moved moved_find(struct causes *causes, enum moved_by by)
{
    static const struct {
        const char *what;
        void (*add)(struct gatherer *, const struct report *);
        unsigned part;
    } ways[MOVED_WAYS] = {{"time by function", add_functions, PART_JOB},
                          {"time by call site", add_sites, PART_SITES},
                          {"time by communicator", add_comms, PART_SITES}};
    struct gatherer gatherer = {.text = &causes->report, .by_line = has_one_build(causes)};
    bool has[2];
    for (; gatherer.side < 2; gatherer.side++) {
        const struct report *job = &causes->sides[gatherer.side].job;
        size_t before = gatherer.rows.size;
        gatherer.ranks = (double)job->ranks.count;
        ways[by].add(&gatherer, job);
        has[gatherer.side] = gatherer.rows.size > before;
    }
    causes->report.failed |= gatherer.rows.failed;
    struct moved moved = {(struct move *)(void *)gatherer.rows.data, 0,
                          causes_both_have(causes, ways[by].what, has[0], has[1], ways[by].part)};
    moved.count = moved.is_known ? gatherer.rows.size / sizeof *moved.rows : 0;
    if (moved.count)
        fold(&moved);
    return moved;
}

void moved_describe(struct text_table *table, const struct moved *moved, enum moved_by by,
                    double span)
{
    static const char *const columns[MOVED_WAYS] = {"TIME OF THE MEAN RANK|>A|>B|>CHANGE",
                                                    "BY CALL SITE|>A|>B|>CHANGE",
                                                    "BY COMMUNICATOR|>A|>B|>CHANGE"};
    size_t shown = 0;
    FOR_EACH (move, *moved) {
        double change = change_of(move);
        if (shown == MOST_SHOWN || !(fabs(change) > LEAST_SHARE * span))
            break;
        if (!shown++) {
            text_table_gap(table);
            text_table_columns(table, columns[by]);
        }
        text_table_cell(table, move->name);
        text_table_cell(table, text_duration(move->seconds[0]).s);
        text_table_cell(table, text_duration(move->seconds[1]).s);
        text_table_cellf(table, "%c%s", change < 0 ? '-' : '+', text_duration(fabs(change)).s);
    }
    if (shown)
        text_table_end_columns(table);
}

json_t *moved_json(const struct moved *moved)
{
    json_t *array = moved->is_known ? json_array() : json_null();
    FOR_EACH (move, *moved)
        json_array_append_new(array, json_pack("{so so so so}", "name", json_text(move->name), "a",
                                               json_figure(move->seconds[0]), "b",
                                               json_figure(move->seconds[1]), "change",
                                               json_figure(change_of(move))));
    return array;
}
