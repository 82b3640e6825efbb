#include "daemon/sites-merge.h"

#include <math.h>

#include "daemon/merge.h"
#include "util/base.h"

static int compare_text(const char *a, const char *b)
{
    return a == b ? 0 : a && b ? strcmp(a, b) : a ? 1 : -1;
}

/* Hosts may have one object under different paths. */
static int by_place(const void *a, const void *b)
{
    const struct site *first = a, *second = b;
    int order = compare_text(first->file, second->file);
    if (!order && first->file)
        order = ORDER_OF(first->line, second->line);
    if (!order && !first->file)
        order = ORDER_OF(first->offset, second->offset);
    if (!order && !first->file)
        order = compare_text(text_or(first->build_id, first->object),
                             text_or(second->build_id, second->object));
    return order ? order : compare_text(first->function, second->function);
}

static int costliest_first(const void *a, const void *b)
{
    const struct site *first = a, *second = b;
    int order = ORDER_OF(fmax(second->seconds, 0), fmax(first->seconds, 0));
    order = order ? order : ORDER_OF(second->count, first->count);
    return order ? order : by_place(a, b);
}

/* The row keeps the first one's place. The head's own rows come first, and it can open that path.
 */
static void add_up(struct report *unused, void *rows, size_t count)
{
    (void)unused;
    struct site *sites = rows;
    for (size_t i = 1; i < count; i++) {
        sites->count = merge_sum(sites->count, sites[i].count);
        sites->bytes = merge_sum(sites->bytes, sites[i].bytes);
        sites->seconds += sites[i].seconds;
        sites->seconds_error += sites[i].seconds_error;
        sites->estimated |= sites[i].estimated;
    }
}

static void fold_and_sort(struct report *report)
{
    report->sites.count = merge_fold(report, report->sites.rows, report->sites.count,
                                     sizeof(struct site), by_place, add_up);
    if (report->sites.count)
        qsort(report->sites.rows, report->sites.count, sizeof(struct site), costliest_first);
}

void sites_merge(struct report *report, size_t most)
{
    fold_and_sort(report);
    if (report->sites.count <= most)
        return;
    for (size_t i = most; i < report->sites.count; i++) {
        struct site *site = &report->sites.rows[i];
        site->symbol = site->file = site->object = site->build_id = NULL;
        site->line = site->offset = UNKNOWN;
    }
    fold_and_sort(report);
}

bool sites_name(struct report *report, struct symbols *symbols)
{
    bool whole = true;
    FOR_EACH (site, report->sites) {
        struct code_names names = symbols_find(
            symbols, (struct code_address){site->object, site->build_id, site->offset, false});
        whole &= !names.is_pending;
        if (!names.count || site->symbol || site->file)
            continue;
        site->symbol = report_text(report, names.each->symbol);
        site->file = report_text(report, names.each->file);
        site->line = site->file ? names.each->line : UNKNOWN;
    }
    return whole;
}
