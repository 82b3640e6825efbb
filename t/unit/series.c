#include "daemon/series.h"

#include <unistd.h>

#include "unit.h"

enum { FUNCTIONS = 50, WEEK = 7 * 86400, STEP = 60 };

static struct report counters(void)
{
    struct report now = {0};
    REPORT_ADD(&now, jobs);
    for (int i = 0; i < FUNCTIONS; i++) {
        const char *name = report_printf(&now, "MPI_%d", i);
        REPORT_ADD(&now, calls)->name = name;
    }
    return now;
}

static void add_change(struct series *series, const struct report *now, int64_t id,
                       enum outcome outcome, double time)
{
    struct report change = {0};
    *REPORT_ADD(&change, changes) =
        (struct change){.id = id, .outcome = outcome ? outcome : OUTCOME_UNKNOWN};
    series_add_change(series, &change, outcome != OUTCOME_NONE, now, time);
    report_free(&change);
}

/* The log is only appended to between thinnings, and must still end up with the very same rows. */
static void a_week_is_thinned_evenly(void)
{
    char path[] = "/tmp/mpit-unit-XXXXXX";
    struct report known = {0}, now = counters(), read = {0};
    struct series series;
    close(mkstemp(path));
    struct store *store = store_open(path, NULL);
    CU_ASSERT_PTR_NOT_NULL_FATAL(store);
    series_start(&series, &known);
    store_follow(store, &series.tables);
    for (int time = 0; time <= WEEK; time += STEP) {
        series_add_calls(&series, &now, time);
        if (time > WEEK - 200 * STEP && time % (20 * STEP) == 0)
            CU_ASSERT_EQUAL(store_replace(store, &now, PART_JOB, NULL), 0);
    }
    store_close(store);
    CU_ASSERT_EQUAL(store_read(path, &read, SERIES_PARTS, NULL), 0);
    unlink(path);

    size_t count = known.call_samples.count, unlike = 0;
    const struct call_sample *rows = known.call_samples.rows;
    CU_ASSERT_FATAL(count > MOST_CALL_SAMPLES / 4 && read.call_samples.count == count);
    CU_ASSERT(count <= MOST_CALL_SAMPLES + FUNCTIONS && count % FUNCTIONS == 0);
    double widest = 0;
    for (size_t i = 1; i < count; i++) {
        widest = GREATER(widest, rows[i].time - rows[i - 1].time);
        unlike += rows[i].time != read.call_samples.rows[i].time ||
                  !same(rows[i].name, read.call_samples.rows[i].name);
    }
    CU_ASSERT_EQUAL(unlike, 0);
    CU_ASSERT(rows[0].time == 0 && rows[count - 1].time == WEEK && widest < 3 * 3600);
    CU_ASSERT(rows[count - 1 - (size_t)90 * FUNCTIONS].time == WEEK - 90 * STEP);
    report_free(&known);
    report_free(&now);
    report_free(&read);
}

static void changes_have_two_moments(void)
{
    struct report known = {0}, now = counters();
    struct series series;
    series_start(&series, &known);
    add_change(&series, &now, 1, OUTCOME_NONE, 10);
    add_change(&series, &now, 1, OUTCOME_UNKNOWN, 11);
    add_change(&series, &now, 1, OUTCOME_APPLIED, 12);
    add_change(&series, &now, 2, OUTCOME_NONE, 20);
    add_change(&series, &now, 2, OUTCOME_TIMED_OUT, 21);
    CU_ASSERT_FATAL(known.change_samples.count == (size_t)2 * FUNCTIONS);
    CU_ASSERT(known.change_samples.rows[0].time == 10 &&
              known.change_samples.rows[FUNCTIONS].time == 12);

    for (int64_t id = 3; id <= 1000; id++) {
        add_change(&series, &now, id, OUTCOME_NONE, 30);
        add_change(&series, &now, id, OUTCOME_APPLIED, 30);
    }
    const struct change_sample *rows = known.change_samples.rows;
    CU_ASSERT(known.change_samples.count <= MOST_CHANGE_SAMPLES + FUNCTIONS);
    CU_ASSERT(!rows[0].done && rows[known.change_samples.count - 1].change == 1000);
    report_free(&known);
    report_free(&now);
}

SUITE("series", TEST(a_week_is_thinned_evenly), TEST(changes_have_two_moments))
