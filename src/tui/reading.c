#include "tui/reading.h"

#include "diagnose/findings.h"
#include "util/base.h"

#define STANDING_PARTS (PART_VARIABLES | PART_CONTEXT)
#define LONGEST_PAUSE (30 * NS_PER_S)

/* They change most while a job starts, so the pause between two readings of them doubles. */
static void refresh(struct standing_rows *standing, const struct job_ref *job, bool is_last)
{
    struct report fresh = {0};
    if (!is_last && clock_ns() < standing->next_read)
        return;
    if (job_read(job, &fresh, STANDING_PARTS, NULL) < 0) {
        report_free(&fresh);
        return;
    }
    report_free(&standing->rows);
    standing->rows = fresh;
    standing->pause = LESSER(GREATER(2 * standing->pause, NS_PER_S), LONGEST_PAUSE);
    standing->next_read = clock_ns() + standing->pause;
}

static void swap_tables(struct report *a, struct report *b)
{
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        struct table *first = (struct table *)report_table(a, table), kept = *first;
        struct table *second = (struct table *)report_table(b, table);
        if (table_types[table].part & STANDING_PARTS) {
            *first = *second;
            *second = kept;
        }
    }
}

int reading_take(struct standing_rows *standing, const struct job_ref *job, struct report *reading,
                 unsigned parts, struct mpit_error *err)
{
    if (job_read(job, reading, parts | (FINDINGS_PARTS & ~(unsigned)STANDING_PARTS), err) < 0)
        return -1;
    refresh(standing, job, job_has_ended(reading->jobs.rows->state));
    swap_tables(reading, &standing->rows);
    findings_add(reading); /* which copies the text that it takes from them */
    swap_tables(reading, &standing->rows);
    return 0;
}

void reading_forget(struct standing_rows *standing)
{
    report_free(&standing->rows);
    *standing = (struct standing_rows){0};
}
