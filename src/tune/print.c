/* What mpit-tune shows: its progress, and its results as a table or as JSON. */
#include "model/json.h"
#include "tune/show.h"
#include "tune/tune.h"
#include "util/base.h"
#include "util/text-table.h"
#include "vars/variable.h"

static const char *const verdicts[] = {
    [RACE_UNFINISHED] = "unfinished",         [RACE_UNSUITED] = "no candidate",
    [RACE_NO_DIFFERENCE] = "no difference",   [RACE_SLOWER] = "none is as fast",
    [RACE_NO_PROGRESS] = "program no faster", [RACE_FASTER] = "faster, not applied",
};

static const char *sizes_label(struct report *keep, const struct target *target)
{
    return sizes_are_all(target->sizes) ? NULL : report_text(keep, sizes_spelt(target->sizes).s);
}

static const char *target_label(struct report *keep, const struct target *target)
{
    return report_printf(keep, "%s on %s%s", collective_name(target->collective),
                         target->group.label, sizes_suffix(sizes_label(keep, target)).s);
}

/* While it follows a job, the terminal is the job's. */
void tune_show_progress(const struct tuner *tuner, const struct target *target, const char *doing)
{
    if (tuner->follow)
        return;
    struct buffer line = {0};
    struct report keep = {0};
    if (doing)
        buffer_printf(&line, "%.0f of %.0f s: ", seconds_of(clock_ns() - tuner->started),
                      tuner->budget);
    if (target)
        buffer_printf(&line, "(%td of %zu) %s: ", target - tuner->targets.rows + 1,
                      tuner->targets.count, target_label(&keep, target));
    buffer_printf(&line, "%s", text_or(doing, ""));
    show_progress(buffer_text(&line));
    buffer_free(&line);
    report_free(&keep);
}

/* "pipeline segmentsize=8192": a parameter's name goes without what it shares with the algorithm's.
 */
static void describe_best(struct buffer *out, const struct tuner *tuner,
                          const struct target *target)
{
    const struct setting *first = target->best.settings.rows;
    FOR_EACH (setting, target->best.settings) {
        struct choice choice;
        size_t shared = 0;
        for (size_t i = 0; first->name[i] && first->name[i] == setting->name[i]; i++)
            shared = setting->name[i] == '_'                              ? i + 1
                     : setting->name[i + 1] == '_' && !first->name[i + 1] ? i + 2
                                                                          : shared;
        if (setting != first)
            buffer_printf(out, " %s=%s", setting->name + shared, setting->value);
        else if (value_name(variable_find(&tuner->job, setting->name), setting->value, &choice))
            buffer_printf(out, "%s", choice.number ? choice.name : "the library's choice");
    }
}

static void add_row(struct text_table *table, struct tuner *tuner, const struct target *target)
{
    struct buffer best = {0};
    if (target->result.verdict > RACE_UNSUITED)
        describe_best(&best, tuner, target);
    text_table_cell(table, collective_name(target->collective));
    text_table_cell(table, target->group.label);
    text_table_cell(table, text_or(sizes_label(&tuner->told, target), "all"));
    text_table_cell(table, text_percent(target->share).s);
    text_table_cell(table, target->raced ? text_number((int64_t)target->candidates).s : NULL);
    text_table_cell(table, best.data);
    text_table_cell(table, show_gain(target->result.in_calls).s);
    text_table_cell(table, show_gain(target->result.overall).s);
    text_table_cell(table, target->applied ? "applied" : verdicts[target->result.verdict]);
    buffer_free(&best);
}

static void print_table(struct tuner *tuner)
{
    struct text_table table = {0};
    size_t applied = 0;
    if (tuner->targets.count) {
        text_table_columns(&table,
                           "CALL|ON|SIZES|>TIME|>TRIED|BEST|>SAVED IN CALLS|>SAVED IN ALL|RESULT");
        FOR_EACH (target, tuner->targets) {
            add_row(&table, tuner, target);
            applied += target->applied;
        }
        text_table_end_columns(&table);
        text_table_line(
            &table, STYLE_PLAIN,
            "Savings are of time, against the settings in force, with %.0f%% intervals.",
            100 * RACE_CONFIDENCE);
    }
    FOR_EACH (note, tuner->told.notes)
        text_table_line(&table, STYLE_WARNING, "note: %s", note->text);
    struct phrase took = text_duration(seconds_of(clock_ns() - tuner->started));
    if (applied)
        text_table_line(&table, STYLE_PLAIN,
                        "job %s: %zu applied (%s); mpit-run --tuned starts the next run with %s",
                        tuner->ref.id, applied, took.s, applied > 1 ? "them" : "it");
    else
        text_table_line(&table, STYLE_PLAIN, "job %s: %s (%s)", tuner->ref.id,
                        tuner->control   ? "a control, with no candidate but the settings in force"
                        : tuner->dry_run ? "dry run; nothing was changed"
                                         : "no winner was applied",
                        took.s);
    text_table_print(&table, stdout);
}

static json_t *json_candidate(const struct tuner *tuner, const struct target *target, size_t number)
{
    json_t *settings = json_object();
    FOR_EACH (setting, target->tried.settings) {
        struct choice choice;
        bool named = value_name(variable_find(&tuner->job, setting->name), setting->value, &choice);
        if ((size_t)setting->change == number)
            json_object_set_new(settings, setting->name,
                                json_text(named ? choice.name : setting->value));
    }
    return settings;
}

static json_t *json_target(struct tuner *tuner, const struct target *target)
{
    json_t *comms = json_array(), *tried = json_array();
    json_t *best = target->result.verdict > RACE_UNSUITED
                       ? json_candidate(tuner, target, target->result.challenger)
                       : json_null();
    for (size_t i = 0; i < target->group.count; i++)
        json_array_append_new(comms, json_text(target->group.ids[i]));
    for (size_t number = 1; target->raced && number <= target->candidates; number++)
        json_array_append_new(tried, json_candidate(tuner, target, number));
    return json_pack(
        "{ss so so so so so so so so ss sb so}", "collective", collective_name(target->collective),
        "comms", comms, "sizes", json_text(sizes_label(&tuner->told, target)), "share",
        json_figure(target->share), "seconds_per_call", json_figure(target->per_call), "candidates",
        tried, "best", best, "saved_in_calls", show_gain_json(target->result.in_calls),
        "saved_in_all", show_gain_json(target->result.overall), "verdict",
        show_verdict(target->result.verdict), "applied", target->applied, "reason",
        json_text(target->problem));
}

static void print_json(struct tuner *tuner)
{
    json_t *results = json_array();
    FOR_EACH (target, tuner->targets)
        json_array_append_new(results, json_target(tuner, target));
    json_print(json_pack("{so sb sb sf sf so so}", "job", json_text(tuner->ref.id), "dry_run",
                         tuner->dry_run, "control", tuner->control, "seconds",
                         seconds_of(clock_ns() - tuner->started), "confidence", RACE_CONFIDENCE,
                         "results", results, "notes", json_rows(&tuner->told, TABLE_notes)),
               false);
}

void tune_print(struct tuner *tuner, bool json)
{
    FOR_EACH (target, tuner->targets) {
        if (target->problem)
            report_note_once(&tuner->told, "tune", "%s: %s", target_label(&tuner->told, target),
                             target->problem);
        else if (target->result.verdict == RACE_UNFINISHED && !race_interrupted &&
                 !tuner->job_is_gone)
            report_note_once(&tuner->told, "tune",
                             "the budget ran out before there were calls enough to tell; give a "
                             "larger --budget, or name fewer collectives");
    }
    (json ? print_json : print_table)(tuner);
}
