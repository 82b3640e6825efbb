#include "diagnose/check.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/base.h"

enum { LONGEST_RANK_LIST = 32 };

void finding_add(struct report *job, enum kind kind, struct finding finding)
{
    finding.kind = kind_name(kind);
    finding.lost_share = isfinite(finding.lost_share) ? fmin(fmax(finding.lost_share, 0), 1) : NAN;
    report_add_copy(job, TABLE_findings, &finding);
}

void remedy_add(struct report *job, enum kind kind, enum remedy_action action, const char *name,
                const char *value)
{
    struct remedy remedy = {kind_name(kind), action, report_text(job, name),
                            report_text(job, value)};
    *REPORT_ADD(job, remedies) = remedy;
}

void unchecked_add(struct report *job, enum kind kind, const char *format, ...)
{
    char why[512];
    va_list args;
    va_start(args, format);
    vsnprintf(why, sizeof why, format, args);
    va_end(args);
    struct unchecked unchecked = {kind_name(kind), report_text(job, why)};
    *REPORT_ADD(job, unchecked) = unchecked;
}

bool unchecked_if_short(struct report *job, enum kind kind)
{
    FOR_EACH (rank, job->ranks) {
        if (rank->seconds >= SHORT_JOB)
            return false;
    }
    unchecked_add(job, kind, "under %.0f s of the run was timed", SHORT_JOB);
    return true;
}

bool unchecked_if_partial(struct report *job, enum kind kind)
{
    int64_t watched = 0;
    FOR_EACH (rank, job->ranks)
        watched += rank->state != RANK_STALE;
    if (watched >= job->jobs.rows->ranks)
        return false;
    unchecked_add(job, kind, "only %" PRId64 " of the %" PRId64 " ranks were watched", watched,
                  job->jobs.rows->ranks);
    return true;
}

const struct finding *finding_of_kind(const struct report *job, enum kind kind)
{
    FOR_EACH (finding, job->findings) {
        if (same(finding->kind, kind_name(kind)))
            return finding;
    }
    return NULL;
}

void rank_list_add(struct rank_list *list, int64_t rank)
{
    if (rank >= 0)
        buffer_add(&list->numbers, &rank, sizeof rank);
}

size_t rank_list_count(const struct rank_list *list)
{
    return list->numbers.size / sizeof(int64_t);
}

static int ascending(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

const char *rank_list_take(struct report *job, struct rank_list *list)
{
    int64_t *numbers = (int64_t *)list->numbers.data;
    size_t count = rank_list_count(list), distinct = 0;
    struct buffer ranges = {0};
    if (count)
        qsort(numbers, count, sizeof *numbers, ascending);
    for (size_t i = 0; i < count; i++) {
        if (!distinct || numbers[i] != numbers[distinct - 1])
            numbers[distinct++] = numbers[i];
    }
    text_ranges(&ranges, numbers, distinct);
    const char *text = report_text(job, buffer_text(&ranges));
    buffer_free(&ranges);
    buffer_free(&list->numbers);
    return text;
}

const char *ranks_all(struct report *job)
{
    int64_t ranks = job->jobs.rows->ranks;
    return ranks > 1 ? report_printf(job, "0-%" PRId64, ranks - 1) : "0";
}

struct phrase ranks_phrase(const char *ranks)
{
    struct phrase made;
    ranks = text_or(ranks, "?");
    if (strlen(ranks) <= LONGEST_RANK_LIST) {
        snprintf(made.s, sizeof made.s, "rank%s %s", strpbrk(ranks, ",-") ? "s" : "", ranks);
        return made;
    }
    const char *cut = memrchr(ranks, ',', LONGEST_RANK_LIST / 2);
    snprintf(made.s, sizeof made.s, "%" PRId64 " ranks (%.*s,...)", ranges_count(ranks),
             cut ? (int)(cut - ranks) : LONGEST_RANK_LIST / 2, ranks);
    return made;
}

struct phrase ranks_subject(const char *ranks)
{
    struct phrase made = ranks_phrase(ranks);
    *made.s = (char)toupper((unsigned char)*made.s);
    return made;
}
