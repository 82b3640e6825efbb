#include "client/set.h"

#include "client/ask.h"
#include "client/describe.h"
#include "client/job.h"
#include "model/json.h"
#include "util/base.h"
#include "util/command.h"

static void move_line(struct text_table *table, struct buffer *line)
{
    text_table_line(table, STYLE_PLAIN, "%s", buffer_text(line));
    buffer_free(line);
}

static void tell(const struct report *reply, int status, bool dry_run)
{
    const struct change *change = reply->changes.rows;
    struct text_table table = {0};
    struct buffer line = {0};
    for (size_t i = 0; status != EXIT_FAILED && i < reply->settings.count; i++) {
        describe_setting(&line, reply, &reply->settings.rows[i]);
        move_line(&table, &line);
    }
    if (status == EXIT_UNSETTLED && (reply->landings.count || change->ranks_changed > 0)) {
        describe_reach(&line, reply);
        move_line(&table, &line);
    }
    describe_outcome(&line, reply, dry_run);
    if (status == EXIT_DONE)
        move_line(&table, &line);
    if (status == EXIT_DONE && change->reason)
        text_table_line(&table, STYLE_WARNING, "note: %s", change->reason);
    text_table_print(&table, stdout);
    if (status != EXIT_DONE)
        command_fail("%s", buffer_text(&line));
    buffer_free(&line);
    if (change->outcome == OUTCOME_NEEDS_RESTART) {
        struct text_table advice = {0};
        describe_restart(&line, reply);
        move_line(&advice, &line);
        text_table_print(&advice, stderr);
    }
}

static int status_of(const struct report *reply, bool dry_run)
{
    enum outcome outcome = reply->changes.rows->outcome;
    if (outcome == OUTCOME_APPLIED || (dry_run && dry_run_passed(reply)))
        return EXIT_DONE;
    return outcome_may_have_effect(outcome) ? EXIT_UNSETTLED : EXIT_FAILED;
}

int set_and_tell(const char *job, const struct request *request, bool json)
{
    struct job_ref ref = {0};
    struct report reply = {0};
    struct mpit_error err;
    if (job_await(&ref, job, &err) == 0) {
        daemon_change(ref.id, request, &reply);
    } else {
        struct change *change = REPORT_ADD(&reply, changes);
        change->outcome = OUTCOME_REFUSED;
        change->reason = err.text;
    }
    if (reply.failed)
        return command_fail("out of memory");

    int status = status_of(&reply, request->dry_run);
    if (json) {
        json_t *result = json_change(&reply, reply.changes.rows);
        json_object_set_new(result, "job", json_text(*ref.id ? ref.id : NULL));
        json_object_set_new(result, "dry_run", json_boolean(request->dry_run));
        json_print(result, false);
    } else {
        tell(&reply, status, request->dry_run);
    }
    report_free(&reply);
    return status;
}
