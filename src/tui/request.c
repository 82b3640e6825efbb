#include "tui/request.h"

#include "client/ask.h"
#include "client/describe.h"
#include "model/history.h"
#include "util/base.h"

#define TIMEOUT 10.0

void ui_request_add(struct ui_request *request, const char *comm, struct setting setting)
{
    struct report *plan = &request->plan;
    setting.change = (int64_t)plan->changes.count;
    if (!plan->changes.count || !same(plan->changes.rows[plan->changes.count - 1].comm, comm) ||
        history_clashes(plan, &setting)) {
        struct change *change = REPORT_ADD(plan, changes);
        change->id = ++setting.change;
        change->comm = report_text(plan, comm);
    }
    if (setting.name)
        report_add_copy(plan, TABLE_settings, &setting);
}

static void tell_line(struct ui_request *request, const char *kind, struct buffer *line)
{
    report_note(&request->told, kind, "%s", buffer_text(line));
    buffer_free(line);
}

static void tell(struct ui_request *request, const struct report *reply)
{
    const struct change *change = reply->changes.rows;
    struct buffer line = {0};
    FOR_EACH (setting, reply->settings) {
        if (!setting->value)
            continue;
        describe_setting(&line, reply, setting);
        tell_line(request, "plain", &line);
    }
    bool passed = request->dry_run ? dry_run_passed(reply) : change->outcome == OUTCOME_APPLIED;
    bool unsettled = !request->dry_run && outcome_may_have_effect(change->outcome);
    request->passed += passed;
    if (passed && request->dry_run) {
        report_note(&request->told, "plain", "this would be tried %s",
                    describe_place(reply, change->comm).s);
    } else {
        describe_outcome(&line, reply, request->dry_run);
        tell_line(request, passed ? "good" : unsettled ? "warning" : "bad", &line);
    }
    if (passed && change->reason)
        report_note(&request->told, "warning", "note: %s", change->reason);
    if (change->outcome == OUTCOME_NEEDS_RESTART) {
        describe_restart(&line, reply);
        tell_line(request, "plain", &line);
    }
}

void ui_request_run(struct ui_request *request)
{
    FOR_EACH (change, request->plan.changes) {
        struct report reply = {0};
        struct request one = {.verb = request->verb,
                              .comm = change->comm,
                              .timeout = TIMEOUT,
                              .dry_run = request->dry_run,
                              .settings = history_settings_of(&request->plan, change->id)};
        if (!request->plan.failed)
            daemon_change(request->job, &one, &reply);
        if (reply.changes.count)
            tell(request, &reply);
        else
            report_note(&request->told, "bad", "out of memory");
        report_free(&reply);
    }
}

struct ui_request *ui_request_copy(const struct ui_request *request)
{
    struct ui_request *copy = calloc(1, sizeof *copy);
    if (copy) {
        memcpy(copy->job, request->job, sizeof copy->job);
        copy->verb = request->verb;
        copy->dry_run = request->dry_run;
        report_merge(&copy->plan, &request->plan, PART_CHANGES);
    }
    return copy;
}

void ui_request_clear(struct ui_request *request)
{
    report_free(&request->plan);
    report_free(&request->told);
    *request = (struct ui_request){0};
}
