/* A report comes back whole from its packed form and from a log. */
#include <stdlib.h>
#include <unistd.h>

#include "model/pack.h"
#include "store/store.h"
#include "unit.h"

static void fill_field(struct report *report, void *row, const struct field *field, size_t index)
{
    if (same(field->name, "id") && field->type == FIELD_INTEGER) /* a key */
        FIELD_IN(row, field, int64_t) = (int64_t)index + 1;
    else if (unit_random() % 4 == 0)
        return;
    else if (field->type == FIELD_WORD)
        FIELD_IN(row, field, unsigned) = 1 + (unsigned)(unit_random() % 4);
    else if (field->type == FIELD_TEXT)
        FIELD_IN(row, field, const char *) =
            unit_random() % 4 ? report_printf(report, "x='%u\n\xff", (unsigned)unit_random()) : "";
    else if (field->type == FIELD_INTEGER)
        FIELD_IN(row, field, int64_t) = (int64_t)unit_random();
    else if (field->type == FIELD_REAL)
        FIELD_IN(row, field, double) = (double)unit_random() / 3e9;
    else
        FIELD_IN(row, field, bool) = true;
}

static struct buffer random_report(struct report *report, unsigned parts)
{
    struct buffer packed = {0};
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        for (size_t i = 0; i < (table == TABLE_jobs ? 1 : 9); i++) {
            void *row = report_add(report, table);
            for (const struct field *field = table_types[table].fields; field->name; field++)
                fill_field(report, row, field, i);
        }
    }
    pack_report(&packed, report, parts);
    return packed;
}

static void assert_packs_to(struct report *report, const struct buffer *wanted)
{
    struct buffer got = {0};
    pack_report(&got, report, PART_ALL);
    CU_ASSERT(got.size == wanted->size && memcmp(got.data, wanted->data, got.size) == 0);
    buffer_free(&got);
    report_free(report);
}

static void through_pack(void)
{
    struct report made = {0}, read = {0};
    struct buffer packed = random_report(&made, PART_ALL);
    CU_ASSERT_EQUAL(unpack_report(&read, packed.data, packed.size, NULL), 0);
    CU_ASSERT_EQUAL(read.ranks.count, 9);
    assert_packs_to(&read, &packed);
    CU_ASSERT_EQUAL(unpack_report(&read, packed.data, packed.size - 1, NULL), -1);
    buffer_free(&packed);
    report_free(&made);
}

static void from_a_later_version(void)
{
    static const char message[] = "gadgets\0size=1\0\0notes\0colour=red\0text=hello\0";
    struct report read = {0};
    CU_ASSERT_EQUAL(unpack_report(&read, message, sizeof message, NULL), 0);
    ASSERT_TEXT(read.notes.count == 1 ? read.notes.rows[0].text : NULL, "hello");
    report_free(&read);
}

static void words_from_a_later_version(void)
{
    static const char message[] =
        "jobs\0state=paused\0\0ranks\0state=died\0\0changes\0outcome=queued\0";
    struct report read = {0};
    CU_ASSERT_FATAL(unpack_report(&read, message, sizeof message, NULL) == 0);
    CU_ASSERT_EQUAL(read.jobs.rows[0].state, JOB_NO_STATE);
    CU_ASSERT_EQUAL(read.ranks.rows[0].state, RANK_DIED);
    CU_ASSERT_EQUAL(read.changes.rows[0].outcome, OUTCOME_UNKNOWN);
    report_free(&read);
}

/* Version 0.1.0 sends and expects these rows. */
static void a_request_keeps_its_form(void)
{
    static const char message[] =
        "settings\0change=0\0name=x\0value=1\0\0"
        "requests\0verb=set\0parts=0\0comm=world\0timeout=0\0dry_run=1\0force=0\0";
    struct report owner = {0};
    struct request request;
    struct buffer packed = {0};
    CU_ASSERT_FATAL(unpack_request(&request, &owner, message, sizeof message) == 0);
    CU_ASSERT(request.verb == VERB_SET && request.dry_run && request.settings.count == 1);
    pack_request(&packed, &request);
    CU_ASSERT(packed.size == sizeof message && memcmp(packed.data, message, packed.size) == 0);
    buffer_free(&packed);
    report_free(&owner);
    CU_ASSERT_EQUAL(unpack_request(&request, &owner, "notes\0", sizeof "notes\0"), -1);
    report_free(&owner);
}

static void through_a_log(void)
{
    const unsigned logged = LOGGED_PARTS;
    char path[] = "/tmp/mpit-unit-XXXXXX";
    struct report made = {0}, read = {0};
    struct mpit_error err = {""};
    struct buffer packed = random_report(&made, logged);
    close(mkstemp(path));
    struct store *store = store_open(path, &err);
    for (int twice = 0; twice < 2; twice++)
        CU_ASSERT(store && store_replace(store, &made, logged, &err) == 0);
    store_close(store);
    CU_ASSERT_EQUAL(store_read(path, &read, PART_ALL, &err), 0);
    ASSERT_TEXT(err.text, "");
    assert_packs_to(&read, &packed);
    unlink(path);
    buffer_free(&packed);
    report_free(&made);
}

SUITE("report", TEST(through_pack), TEST(from_a_later_version), TEST(words_from_a_later_version),
      TEST(a_request_keeps_its_form), TEST(through_a_log))
