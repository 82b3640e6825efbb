#include "site/totals.h"

#include <math.h>
#include <search.h>
#include <stdio.h>

#include "util/base.h"
#include "util/text.h"

enum { MOST_CAUSES = 64 };

struct cause {
    char kind[32];
    double lost_core_hours;
    size_t jobs;
};

static int by_key(const void *a, const void *b)
{
    return strcmp(((const struct total *)a)->key, ((const struct total *)b)->key);
}

static int by_address(const void *a, const void *b)
{
    return ORDER_OF((uintptr_t)a, (uintptr_t)b);
}

static struct total *total_for(struct totals *totals, const char *key)
{
    struct total **found = tfind(&(struct total){.key = key}, &totals->tree, by_key);
    if (found)
        return *found;
    size_t room = strlen(key) + 1;
    struct total *total = malloc(sizeof *total + room);
    if (total) {
        *total = (struct total){.key = memcpy(total + 1, key, room)};
        if (tsearch(total, &totals->tree, by_key)) {
            buffer_add(&totals->list, (const void *)&total, sizeof(struct total *));
            return total;
        }
    }
    free(total);
    totals->failed = true;
    return NULL;
}

static void add_cause(struct total *total, const char *kind, double lost_core_hours)
{
    struct cause *causes = (struct cause *)total->causes.data, fresh = {.jobs = 1};
    size_t count = total->causes.size / sizeof *causes;
    fresh.lost_core_hours = fmax(lost_core_hours, 0);
    text_shorten(fresh.kind, sizeof fresh.kind, kind);
    for (size_t i = 0; i < count; i++) {
        if (same(causes[i].kind, fresh.kind)) {
            causes[i].lost_core_hours += fresh.lost_core_hours;
            causes[i].jobs++;
            return;
        }
    }
    if (count < MOST_CAUSES)
        buffer_add(&total->causes, &fresh, sizeof fresh);
}

static bool has_unknown_loss(const struct job_summary *job)
{
    bool unknown = isnan(job->efficiency);
    FOR_EACH (finding, job->findings)
        unknown |= finding->at_fault && isnan(finding->lost_share);
    return unknown;
}

static struct summary_item whole_job(const struct job_summary *job, const char *name)
{
    double lost = has_unknown_loss(job) ? NAN : 0;
    FOR_EACH (finding, job->findings) {
        if (!isnan(finding->lost_share))
            lost = fmin(fmax(lost, 0) + finding->lost_share, 1);
    }
    return (struct summary_item){name, false, 1, lost};
}

static void add_job(struct total *total, const struct job_summary *job, uid_t owner,
                    struct summary_item part, bool unestimated)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the tree only compares its keys */
    const void *user = (const void *)((uintptr_t)owner + 1);
    double core_hours = job->core_hours * part.share;
    if (!tfind(user, &total->uids, by_address) && tsearch(user, &total->uids, by_address))
        total->users++;
    if (!total->jobs++)
        total->lost_core_hours = NAN;
    total->faulty_jobs += part.at_fault;
    total->unestimated_jobs += unestimated;
    total->core_hours += core_hours;
    if (!isnan(part.lost_share))
        total->lost_core_hours =
            fmax(total->lost_core_hours, 0) + job->core_hours * part.lost_share;
    if (!isnan(job->efficiency)) {
        total->timed_core_hours += core_hours;
        total->useful_core_hours += core_hours * job->efficiency;
    }
}

static void add_whole_job(struct totals *totals, const struct job_summary *job, uid_t owner,
                          const char *key)
{
    struct total *total = total_for(totals, key);
    if (!total)
        return;
    add_job(total, job, owner, whole_job(job, key), has_unknown_loss(job));
    FOR_EACH (finding, job->findings)
        add_cause(total, finding->name, job->core_hours * finding->lost_share);
}

static void add_items(struct totals *totals, const struct job_summary *job, uid_t owner,
                      const struct summary_items *items)
{
    bool is_host = totals->by == BY_HOST, unknown = is_host && has_unknown_loss(job);
    FOR_EACH (item, *items) {
        struct total *total = total_for(totals, item->name);
        struct summary_item part = *item;
        part.at_fault &= totals->by != BY_FINDING;
        if (unknown && !(part.lost_share > 0))
            part.lost_share = NAN;
        if (total)
            add_job(total, job, owner, part, is_host ? unknown : isnan(part.lost_share));
    }
}

void totals_add(struct totals *totals, const struct job_summary *job, uid_t owner)
{
    add_job(&totals->all, job, owner, whole_job(job, NULL), has_unknown_loss(job));
    totals->unchecked_jobs += job->has_unchecked;
    if (totals->by == BY_USER)
        add_whole_job(totals, job, owner, text_number(owner).s);
    else if (totals->by == BY_PROGRAM || totals->by == BY_LIBRARY)
        add_whole_job(totals, job, owner, totals->by == BY_PROGRAM ? job->program : job->library);
    else
        add_items(totals, job, owner,
                  totals->by == BY_FINDING ? &job->findings
                  : totals->by == BY_HOST  ? &job->hosts
                                           : &job->settings);
}

static int worst_first(const void *a, const void *b)
{
    const struct total *first = *(struct total *const *)a, *second = *(struct total *const *)b;
    int order = ORDER_OF(fmax(second->lost_core_hours, 0), fmax(first->lost_core_hours, 0));
    order = order ? order : ORDER_OF(second->faulty_jobs, first->faulty_jobs);
    order = order ? order : ORDER_OF(second->core_hours, first->core_hours);
    return order ? order : by_key(first, second);
}

void totals_sort(struct totals *totals)
{
    totals->failed |= totals->list.failed;
    totals->sorted.rows = (struct total **)totals->list.data;
    totals->sorted.count = totals->list.size / sizeof(struct total *);
    if (totals->sorted.count)
        qsort((void *)totals->sorted.rows, totals->sorted.count, sizeof(struct total *),
              worst_first);
}

const char *total_main_finding(const struct total *total)
{
    const struct cause *causes = (const struct cause *)total->causes.data, *worst = causes;
    for (size_t i = 1; i < total->causes.size / sizeof *causes; i++) {
        int order = ORDER_OF(causes[i].lost_core_hours, worst->lost_core_hours);
        order = order ? order : ORDER_OF(causes[i].jobs, worst->jobs);
        if ((order ? order : strcmp(worst->kind, causes[i].kind)) > 0)
            worst = &causes[i];
    }
    return worst ? worst->kind : NULL;
}

static void keep(void *uid)
{
    (void)uid;
}

static void free_total(void *data)
{
    struct total *total = data;
    tdestroy(total->uids, keep);
    buffer_free(&total->causes);
    free(total);
}

void totals_free(struct totals *totals)
{
    tdestroy(totals->tree, free_total);
    tdestroy(totals->all.uids, keep);
    buffer_free(&totals->list);
}
