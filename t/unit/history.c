#include "model/history.h"
#include "model/sizes.h"
#include "unit.h"

static struct report job;

static void add_change(const char *comm, const char *value, enum outcome outcome, int64_t undoes)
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
    add_change("a", "1", OUTCOME_APPLIED, UNKNOWN);
    ASSERT_TEXT(value_on(NULL), "start");
    add_change(NULL, "2", OUTCOME_APPLIED, UNKNOWN);
    comm->job_change = 2;
    add_change(NULL, "3", OUTCOME_TIMED_OUT, UNKNOWN);
    ASSERT_TEXT(value_on(comm), "2");
    CU_ASSERT_PTR_EQUAL(history_last_in_force(&job), &job.changes.rows[1]);
    add_change(NULL, "0", OUTCOME_APPLIED, 2);
    comm->job_change = 4;
    ASSERT_TEXT(value_on(comm), "1");
    ASSERT_TEXT(value_on(NULL), "start");
    CU_ASSERT_PTR_EQUAL(history_last_in_force(&job), &job.changes.rows[0]);
    comm->freed = true;
    CU_ASSERT_PTR_NULL(history_last_in_force(&job));
}

static void doubt_stays_doubt(void)
{
    struct comm *comm = start();
    add_change(NULL, "1", OUTCOME_PARTIAL, UNKNOWN);
    ASSERT_TEXT(value_on(comm), "start");
    comm->job_change = 1;
    ASSERT_TEXT(value_on(comm), "1");
    add_change("a", "2", OUTCOME_UNKNOWN, UNKNOWN);
    ASSERT_TEXT(value_on(comm), "unknown");
}

static void add_range(const char *value, const char *sizes)
{
    add_change(NULL, value, OUTCOME_APPLIED, UNKNOWN);
    job.settings.rows[job.settings.count - 1].sizes = sizes;
}

/* The value in each band, as "FROM=VALUE ...". */
static const char *bands(void)
{
    struct report in_force = {0};
    const char *text = "";
    history_in_force(&job, (struct history_scope){0}, &in_force);
    for (uint64_t from = 0; from != UINT64_MAX; from = history_band_end(&in_force, from)) {
        const struct setting *setting = history_setting_at(&in_force, "x", from);
        text = report_printf(&job, "%s%s%d=%s", text, from ? " " : "", (int)from,
                             setting ? setting->value : "start");
    }
    report_free(&in_force);
    return text;
}

static void ranges_lie_on_one_another(void)
{
    start();
    add_range("a", "10:30");
    add_range("b", "20:");
    ASSERT_TEXT(bands(), "0=start 10=a 20=b 30=b");
    ASSERT_TEXT(value_on(NULL), "start");
    add_range("c", NULL);
    ASSERT_TEXT(bands(), "0=c");
    add_change(NULL, "0", OUTCOME_APPLIED, 3);
    add_range("d", ":30");
    ASSERT_TEXT(bands(), "0=d 20=d 30=b");
}

static void ranges_have_one_spelling(void)
{
    ASSERT_TEXT(sizes_spelt(sizes_of("0:65536")).s, ":64k");
    ASSERT_TEXT(sizes_spelt(sizes_of("1025:2MiB")).s, "1025:2m");
    ASSERT_TEXT(sizes_spelt(sizes_of_class(8)).s, "64k:256k");
    CU_ASSERT(sizes_are_all(sizes_of("0:")));
    const char *wrong[] = {"", "64k", "-1:", "4:4", ":0", "1:2:3", "a:", "99999999999999999999:"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        CU_ASSERT_EQUAL(sizes_parse(&(struct sizes){0}, wrong[i], NULL), -1);
}

SUITE("history", TEST(the_later_wins_until_undone), TEST(doubt_stays_doubt),
      TEST(ranges_lie_on_one_another), TEST(ranges_have_one_spelling))
