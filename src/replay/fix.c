#include "replay/fix.h"

#include <math.h>

#include "client/describe.h"
#include "diagnose/describe.h"
#include "diagnose/findings.h"
#include "launch/remedy.h"
#include "model/history.h"
#include "model/json.h"
#include "replay/environment.h"
#include "util/base.h"

/* Runs whose traffic differs by less did the same work. Times that do are about the same. */
#define SAME_WORK 0.02
#define SAME_TIME 0.05

static bool is_mended(const struct report *job, const bool *applied, const char *kind)
{
    FOR_EACH (remedy, job->remedies) {
        if (same(remedy->kind, kind) && !applied[remedy - job->remedies.rows])
            return false;
    }
    return true;
}

char **fix_command(struct report *job, char **command)
{
    findings_add(job);
    bool *applied = calloc(job->remedies.count + 1, sizeof *applied);
    if (!applied)
        return NULL;
    /* Half of a finding's remedies might do harm, so it gets all of them or none. */
    free(remedies_apply(job, command, job->remedies.rows, job->remedies.count, applied));
    FOR_EACH (remedy, job->remedies)
        applied[remedy - job->remedies.rows] = is_mended(job, applied, remedy->kind);
    size_t kept = 0;
    FOR_EACH (remedy, job->remedies) {
        if (applied[remedy - job->remedies.rows])
            job->remedies.rows[kept++] = *remedy;
    }
    job->remedies.count = kept;
    free(applied);
    return remedies_apply(job, command, job->remedies.rows, kept, NULL);
}

void fix_plan(struct replay *replay, char **command)
{
    for (char **word = command + 1; same(*command, "env") && same(*word, "-u") && word[1];
         word += 2)
        replay_edit_variable(replay, word[1], NULL);
    /* Backwards, since of two remedies for one variable the first counts. */
    for (size_t i = replay->job.remedies.count; i-- > 0;) {
        const struct remedy *remedy = &replay->job.remedies.rows[i];
        if (remedy->action == REMEDY_SET || remedy->action == REMEDY_UNSET)
            replay_edit_variable(replay, remedy->name,
                                 remedy->action == REMEDY_SET ? remedy->value : NULL);
    }
    FOR_EACH (setting, replay->overrides.settings) {
        if (!history_setting(&replay->launch, setting->name))
            report_add_copy(&replay->launch, TABLE_settings, setting);
    }
}

bool fix_binds(const struct replay *replay)
{
    FOR_EACH (remedy, replay->job.remedies) {
        if (remedy->action == REMEDY_BIND)
            return true;
    }
    return false;
}

/* Only the first finding of a kind has remedies. */
static bool is_fixed(const struct report *job, const struct finding *finding)
{
    for (const struct finding *earlier = job->findings.rows; earlier < finding; earlier++) {
        if (same(earlier->kind, finding->kind))
            return false;
    }
    return finding_has_line(job, finding);
}

static void describe_remedy(struct text_table *table, const struct remedy *remedy)
{
    if (remedy->action == REMEDY_SET)
        text_table_line(table, STYLE_PLAIN, "  Set %s=%s.", remedy->name, remedy->value);
    else if (remedy->action == REMEDY_UNSET)
        text_table_line(table, STYLE_PLAIN, "  Unset %s.", remedy->name);
    else if (remedy->action == REMEDY_LAUNCHER)
        text_table_line(table, STYLE_PLAIN, "  Start the ranks with %s.", remedy->value);
    else if (same(remedy->value, "none"))
        text_table_line(table, STYLE_PLAIN, "  Bind no rank.");
    else
        text_table_line(table, STYLE_PLAIN, "  Bind each rank to %s core%s of its own.",
                        remedy->value, same(remedy->value, "1") ? "" : "s");
}

static void add_headline(struct text_table *table, const char *lead, const struct report *job,
                         const struct finding *finding, int width)
{
    struct buffer headline = {0};
    finding_headline(&headline, job, finding);
    text_table_wrap(table, STYLE_HEADING, lead, buffer_text(&headline), width);
    buffer_free(&headline);
}

void fix_print(const struct report *job, const char *before, const char *after, FILE *stream)
{
    struct text_table table = {0};
    int width = text_width_for(stream);
    FOR_EACH (finding, job->findings) {
        if (!is_fixed(job, finding))
            continue;
        add_headline(&table, "Fixing: ", job, finding, width);
        FOR_EACH (remedy, job->remedies) {
            if (same(remedy->kind, finding->kind))
                describe_remedy(&table, remedy);
        }
    }
    FOR_EACH (finding, job->findings) {
        if (is_fixed(job, finding))
            continue;
        add_headline(&table, "Cannot fix: ", job, finding, width);
        text_table_wrap(&table, STYLE_PLAIN, "  ", text_or(finding->fix, "No fix is known."),
                        width);
    }
    if (job->remedies.count) {
        text_table_line(&table, STYLE_PLAIN, "Before: %s", before);
        text_table_line(&table, STYLE_WARNING, "Now:    %s", after);
        text_table_line(&table, STYLE_PLAIN, "%s", "");
    } else {
        findings_describe_unchecked(&table, job, width);
    }
    text_table_print(&table, stream);
}

void fix_json(json_t *plan, const struct report *job)
{
    json_t *fixes = json_array(), *not_fixed = json_array();
    FOR_EACH (finding, job->findings) {
        json_t *object = json_row(TABLE_findings, finding);
        if (is_fixed(job, finding)) {
            json_t *remedies = json_array();
            FOR_EACH (remedy, job->remedies) {
                if (same(remedy->kind, finding->kind))
                    json_array_append_new(remedies, json_row(TABLE_remedies, remedy));
            }
            json_object_set_new(object, "remedies", remedies);
        }
        json_array_append_new(is_fixed(job, finding) ? fixes : not_fixed, object);
    }
    json_object_set_new(plan, "fixes", fixes);
    json_object_set_new(plan, "not_fixed", not_fixed);
}

/* Calls would not do as a measure of work, since a program that polls makes more while it waits. */
static double bytes_of(const struct report *job)
{
    double bytes = 0;
    FOR_EACH (call, job->calls)
        bytes += (double)GREATER(call->bytes, 0);
    return bytes;
}

static void compare_times(struct buffer *out, const struct report *old, const struct report *new)
{
    const struct job *then = old->jobs.rows, *now = new->jobs.rows;
    double time = job_seconds(now) / job_seconds(then), work = bytes_of(new) / bytes_of(old);
    buffer_printf(out, "Job %s took %s, where job %s took %s", text_or(now->id, "?"),
                  text_duration(job_seconds(now)).s, text_or(then->id, "?"),
                  text_duration(job_seconds(then)).s);
    if (then->state != JOB_FINISHED || now->state != JOB_FINISHED)
        buffer_printf(out, ". %s did not finish, so the times cannot be compared.",
                      now->state == JOB_FINISHED ? "The old one" : "The new one");
    else if (then->ranks != now->ranks || !isfinite(time) || isinf(work))
        buffer_printf(out, ". The two are too unlike for their times to be compared.");
    else if (fabs(work - 1) > SAME_WORK)
        buffer_printf(
            out,
            ". Their work differed, so compare their pace: the new one passed %.2f times as many "
            "bytes to MPI each second.",
            work / time);
    else if (fabs(time - 1) < SAME_TIME)
        buffer_printf(out, ": about the same.");
    else
        buffer_printf(out, ": %s %s.", text_percent(fmin(fabs(time - 1), time < 1 ? 0.99 : time)).s,
                      time < 1 ? "less" : "more");
}

static bool has_finding(const struct report *job, const char *kind)
{
    FOR_EACH (finding, job->findings) {
        if (same(finding->kind, kind))
            return true;
    }
    return false;
}

static const char *why_unchecked(const struct report *job, const char *kind)
{
    FOR_EACH (unchecked, job->unchecked) {
        if (same(unchecked->kind, kind))
            return unchecked->why;
    }
    return NULL;
}

static void compare_findings(struct text_table *table, struct report *old, const struct report *new,
                             int width)
{
    FOR_EACH (finding, old->findings) {
        const char *why = why_unchecked(new, finding->kind);
        if (!is_fixed(old, finding) || has_finding(new, finding->kind))
            continue;
        if (why)
            text_table_wrap(table, STYLE_PLAIN, "Not checked again: ",
                            report_printf(old, "%s (%s)", finding->title, why), width);
        else
            text_table_wrap(table, STYLE_PLAIN, "No longer found: ", finding->title, width);
    }
    FOR_EACH (finding, new->findings)
        add_headline(table, has_finding(old, finding->kind) ? "Still found: " : "Found now: ", new,
                     finding, width);
}

void fix_conclude(struct replay *replay, const struct job_ref *run)
{
    struct report new = {0};
    struct text_table table = {0};
    struct buffer times = {0};
    struct mpit_error err = {"it left no log"};
    int width = text_width_for(stderr);
    text_table_line(&table, STYLE_PLAIN, "%s", "");
    if (run && job_read(run, &new, FINDINGS_PARTS, &err) == 0) {
        findings_add(&new);
        compare_times(&times, &replay->job, &new);
        text_table_wrap(&table, STYLE_HEADING, "", buffer_text(&times), width);
        compare_findings(&table, &replay->job, &new, width);
    } else {
        text_table_line(&table, STYLE_WARNING, "What the fixes did to the new run is unknown: %s",
                        err.text);
    }
    text_table_print(&table, stderr);
    buffer_free(&times);
    report_free(&new);
}
