#include "core/history.h"
#include "unit.h"

static struct report job;

static void add_change(const char *comm, const char *value, const char *outcome, int64_t undoes)
{
    struct change *change = REPORT_ADD(&job, changes);
    *change = (struct change){
        .id = (int64_t)job.changes.count, .comm = comm, .outcome = outcome, .undoes = undoes};
    *REPORT_ADD(&job, settings) = (struct setting){change->id, "x", value, NULL, NULL};
}

static struct comm *start(void)
{
    report_free(&job);
    struct comm *comm = REPORT_ADD(&job, comms);
    comm->id = "a";
    comm->job_change = 0;
    return comm;
}

static const char *value_on(const struct comm *comm)
{
    struct report in_force = {0};
    history_in_force(&job, (struct history_scope){.comm = comm}, &in_force);
    const struct setting *setting = history_setting(&in_force, "x");
    const char *value = report_text(&job, setting ? text_or(setting->value, "unknown") : "start");
    report_free(&in_force);
    return value;
}

static void the_later_wins_until_undone(void)
{
    struct comm *comm = start();
    add_change("a", "1", "applied", UNKNOWN);
    ASSERT_TEXT(value_on(NULL), "start");
    add_change(NULL, "2", "applied", UNKNOWN);
    comm->job_change = 2;
    add_change(NULL, "3", "timed-out", UNKNOWN);
    ASSERT_TEXT(value_on(comm), "2");
    CU_ASSERT_PTR_EQUAL(history_last_standing(&job), &job.changes.rows[1]);
    add_change(NULL, "0", "applied", 2);
    comm->job_change = 4;
    ASSERT_TEXT(value_on(comm), "1");
    ASSERT_TEXT(value_on(NULL), "start");
    CU_ASSERT_PTR_EQUAL(history_last_standing(&job), &job.changes.rows[0]);
    comm->freed = true;
    CU_ASSERT_PTR_NULL(history_last_standing(&job));
}

static void doubt_stays_doubt(void)
{
    struct comm *comm = start();
    add_change(NULL, "1", "partial", UNKNOWN);
    ASSERT_TEXT(value_on(comm), "start");
    comm->job_change = 1;
    ASSERT_TEXT(value_on(comm), "1");
    add_change("a", "2", "unknown", UNKNOWN);
    ASSERT_TEXT(value_on(comm), "unknown");
}

SUITE("history", TEST(the_later_wins_until_undone), TEST(doubt_stays_doubt))
