#include "tui/request.h"

#include "client/ask.h"
#include "client/describe.h"
#include "model/comms.h"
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

static void tell_as(struct report *told, const char *kind, const struct report *reply,
                    void (*describe)(struct buffer *, const struct report *))
{
    struct buffer line = {0};
    describe(&line, reply);
    report_note(told, kind, "%s", buffer_text(&line));
    buffer_free(&line);
}

static void tell(struct ui_request *request, const struct report *reply)
{
    const struct change *change = reply->changes.rows;
    const char *where = comm_label(reply, change->comm), *reason = text_or(change->reason, "");
    struct report *told = &request->told;
    bool unknown = change->outcome == OUTCOME_UNKNOWN, applied = change->outcome == OUTCOME_APPLIED;
    bool would_try = request->dry_run && unknown && reply->jobs.count;
    FOR_EACH (setting, reply->settings) {
        struct buffer line = {0};
        describe_setting(&line, reply, setting);
        if (setting->value)
            report_note(told, "plain", "%s", buffer_text(&line));
        buffer_free(&line);
    }
    request->passed += would_try || applied;
    if (would_try)
        report_note(told, "plain", "this would be tried %s%s", change->comm ? "on " : "", where);
    else if (applied)
        tell_as(told, "good", reply, describe_applied);
    else if (change->outcome == OUTCOME_PARTIAL)
        report_note(told, "warning", "partial: %s", reason);
    else if (unknown && !request->dry_run)
        report_note(told, "warning", "the outcome is not known yet: %s; the timeline will show it",
                    text_or(change->reason, "some ranks have not confirmed the change"));
    else
        report_note(told, "bad", "%s%s; nothing was changed",
                    change->outcome == OUTCOME_TIMED_OUT ? "timed out: " : "",
                    change_reason(change));
    if ((would_try || applied) && change->reason)
        report_note(told, "warning", "note: %s", reason);
    if (change->outcome == OUTCOME_NEEDS_RESTART)
        tell_as(told, "plain", reply, describe_restart);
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
