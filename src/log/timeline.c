#include "log/timeline.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "client/describe.h"
#include "log/timing.h"
#include "model/json.h"
#include "model/sizes.h"
#include "util/base.h"

/* Besides the collectives that a change is about. */
enum { MOST_OTHERS = 3 };

static void show_change(struct text_table *table, const struct report *report,
                        const struct change *change)
{
    struct buffer line = {0};
    describe_landings(&line, report, change);
    if (change->undoes > 0)
        buffer_printf(&line, ", undoing change %" PRId64, change->undoes);
    text_table_line(table, STYLE_PLAIN, "%3" PRId64 "  after %s: %s%s %s%s", change->id,
                    text_duration(change->time - report->jobs.rows[0].started).s,
                    text_or(outcome_word(change->outcome), "unknown"),
                    change->forced ? " with --force" : "", describe_place(report, change->comm).s,
                    buffer_text(&line));
    FOR_EACH (setting, report->settings) {
        if (setting->change != change->id)
            continue;
        line.size = 0;
        describe_setting(&line, report, setting);
        text_table_line(table, STYLE_PLAIN, "       %s", buffer_text(&line));
    }
    if (change->reason)
        text_table_line(table, STYLE_PLAIN, "       (%s)", change->reason);
    buffer_free(&line);
}

/* The functions that its settings choose or tune an algorithm for, as "bcast,allreduce". */
static void list_concerned(struct buffer *out, const struct report *job,
                           const struct plugin *plugin, const struct change *change)
{
    FOR_EACH (setting, job->settings) {
        enum collective collective = COLLECTIVE_NONE;
        if (setting->change == change->id && setting->name &&
            (plugin_algorithm(plugin, setting->name, &collective) ||
             plugin_parameter(plugin, setting->name, &collective)) &&
            collective != COLLECTIVE_NONE)
            buffer_item(out, ",", collective_name(collective));
    }
}

static bool is_concerned(const struct buffer *concerned, const char *function)
{
    char name[64];
    if (!starts_with(function, "MPI_") || !text_copy(name, sizeof name, function + strlen("MPI_")))
        return false;
    *name = (char)tolower((unsigned char)*name);
    return text_in_list(concerned->data, name);
}

/* Returns whether it showed any function. */
static bool show_timing(struct text_table *table, const struct report *job,
                        const struct plugin *plugin, const struct change *change)
{
    struct timing timing = timing_of_change(job, change);
    struct buffer concerned = {0};
    size_t others = 0, shown = 0;
    list_concerned(&concerned, job, plugin, change);
    FOR_EACH (timed, timing) {
        bool measured = !isnan(timed->side[0].per_call) || !isnan(timed->side[1].per_call);
        bool may_stand_in = timed->touched || !timing.rows->touched;
        if (!may_stand_in ||
            (!is_concerned(&concerned, timed->name) && !(measured && others++ < MOST_OTHERS)))
            continue;
        struct phrase verdict = timing_verdict(timed);
        text_table_line(table, STYLE_PLAIN, "       time per %s: %s before, %s after%s%s",
                        timed->name, timing_per_call(&timed->side[0]).s,
                        timing_per_call(&timed->side[1]).s, *verdict.s ? ", " : "", verdict.s);
        if (timed->touched)
            text_table_line(table, STYLE_PLAIN, "         from %s and %s calls %s%s",
                            text_count(timed->side[0].calls).s, text_count(timed->side[1].calls).s,
                            timed->comm ? describe_place(job, timed->comm).s
                                        : "on all communicators",
                            sizes_suffix(timed->sizes).s);
        shown++;
    }
    if (!shown && outcome_took_effect(change->outcome))
        text_table_line(table, STYLE_PLAIN, "       time per call: unknown");
    buffer_free(&concerned);
    free(timing.rows);
    return shown > 0;
}

void timeline_describe(struct text_table *table, const struct report *job,
                       const struct plugin *plugin)
{
    bool timed = false;
    text_table_gap(table);
    text_table_line(table, STYLE_HEADING, "%s", job->changes.count ? "CHANGES" : "No changes.");
    FOR_EACH (change, job->changes) {
        show_change(table, job, change);
        timed |= show_timing(table, job, plugin, change);
    }
    if (timed)
        text_table_line(
            table, STYLE_PLAIN, "In brackets are 95%% intervals. %s",
            report_lacks(job, PART_CHANGE_TIMES)
                ? "The release that wrote this log sampled its times, over all communicators."
                : "They do not cover a change in the program's work or the machine's load.");
}

json_t *timeline_json(const struct report *job)
{
    json_t *changes = json_array();
    FOR_EACH (change, job->changes) {
        json_t *object = json_change(job, change);
        struct timing timing = timing_of_change(job, change);
        json_object_set_new(object, "seconds_before", json_figure(timing.span[0]));
        json_object_set_new(object, "seconds_after", json_figure(timing.span[1]));
        json_object_set_new(object, "calls", timing_json(&timing, "before", "after"));
        json_array_append_new(changes, object);
        free(timing.rows);
    }
    return changes;
}
