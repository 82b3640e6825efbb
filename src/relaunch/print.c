/* What mpit-tune --relaunch shows: its plan, its progress, and its result as text or JSON. */
#include <math.h>
#include <unistd.h>

#include "client/describe.h"
#include "model/json.h"
#include "relaunch/relaunch.h"
#include "tune/show.h"
#include "util/base.h"

static const char *const origins[] = {[FROM_USER] = "--vary",
                                      [FROM_FINDING] = "a finding",
                                      [FROM_REMOVAL] = "your settings",
                                      [FROM_EVIDENCE] = "the first run"};
static const char *const effects[] = {[UNTESTED] = "unknown",
                                      [DEAD] = "dead",
                                      [NO_DIFFERENCE] = "no-difference",
                                      [NEEDED] = "needed",
                                      [CHANGED] = "changed"};

/* In a batch job's file, a line now and then. */
void relaunch_show_progress(const struct relaunch *relaunch, const char *doing)
{
    enum { SECONDS_BETWEEN_LINES = 30 };
    static double last_line;
    char line[512];
    double seconds = seconds_of(clock_ns() - relaunch->started);
    snprintf(line, sizeof line, "%.0f of at most %.0f s, run %zu: %s", seconds, relaunch->budget,
             relaunch->runs + 1, text_or(doing, ""));
    if (!show_progress(doing ? line : "") && doing && seconds > last_line + SECONDS_BETWEEN_LINES) {
        last_line = seconds;
        command_fail("%s", line);
    }
}

static void add_notes(struct text_table *table, const struct relaunch *relaunch, int width)
{
    FOR_EACH (note, relaunch->text.notes)
        text_table_wrap(table, STYLE_WARNING, "note: ", note->text, width);
}

/* One round of all, then two of each better half, and finals of 16 runs for a winner and for the
 * user's settings. */
static size_t likely_runs(const struct relaunch *relaunch)
{
    size_t count = relaunch->candidates.count;
    return count ? 3 * count + 16 * (1 + (size_t)(relaunch->settings.count > 0)) : 0;
}

void relaunch_print_plan(struct relaunch *relaunch)
{
    FILE *stream = relaunch->dry_run && !relaunch->json ? stdout : stderr;
    const struct run *first = &relaunch->first;
    const struct job *job = first->rows.jobs.rows;
    struct text_table table = {0};
    struct report *text = &relaunch->text;
    int width = text_width_for(stream);
    double steady = pace_time_at(&first->pace, relaunch->from_call), each = first->seconds;
    if (relaunch->each > 0)
        each += steady + relaunch->each - first->pace.rows[first->pace.count - 1].time;
    text_table_line(&table, STYLE_HEADING, "The plan, for %s ranks of %s:", describe_size(job).s,
                    describe_library(job).s);
    text_table_columns(&table, "CANDIDATE|FROM");
    FOR_EACH (candidate, relaunch->candidates) {
        text_table_cell(&table, candidate->label);
        text_table_cell(&table, origins[candidate->origin]);
    }
    text_table_end_columns(&table);
    FOR_EACH (row, text->unchecked)
        text_table_wrap(&table, STYLE_PLAIN,
                        "Left out: ", report_printf(text, "%s: %s", row->kind, row->why), width);
    text_table_wrap(
        &table, STYLE_PLAIN, "",
        report_printf(text, "That is about %zu more runs, or %s; the budget is %s%s. %s%s",
                      likely_runs(relaunch), text_duration(each * (double)likely_runs(relaunch)).s,
                      text_duration(relaunch->budget).s,
                      each * (double)likely_runs(relaunch) > relaunch->budget
                          ? ", which may be too little for a verdict"
                          : "",
                      relaunch->each > 0
                          ? report_printf(text,
                                          "Each is timed from MPI call %.0f, which came %s after "
                                          "MPI_Init, and is ended %s later with SIGTERM.",
                                          relaunch->from_call, text_duration(steady).s,
                                          text_duration(relaunch->each).s)
                          : "Each is timed whole; --each would end it early.",
                      relaunch->control ? " As a control, each candidate runs the original line."
                                        : ""),
        width);
    if (relaunch->dry_run)
        add_notes(&table, relaunch, width);
    text_table_gap(&table);
    text_table_print(&table, stream);
}

static void add_line(struct text_table *table, struct relaunch *relaunch)
{
    struct buffer line = {0};
    char **command = relaunch_command(relaunch, relaunch->winners);
    for (char **word = command; *word; word++)
        buffer_shell_word(&line, *word);
    if (relaunch->input) {
        buffer_printf(&line, " <");
        buffer_shell_word(&line, relaunch->input);
    }
    text_table_line(table, STYLE_HEADING, "  %s", buffer_text(&line));
    buffer_free(&line);
    free(command);
}

static bool is_kept(const struct relaunch *relaunch)
{
    FOR_EACH (note, relaunch->text.notes) {
        if (same(note->kind, "not-kept"))
            return false;
    }
    return !relaunch->control;
}

static void add_leader(struct text_table *table, const struct relaunch *relaunch)
{
    const char *label = NULL;
    double best = 0;
    FOR_EACH (candidate, relaunch->candidates) {
        if (candidate->rounds && !candidate->dropped &&
            candidate->log_sum / candidate->rounds < best) {
            best = candidate->log_sum / candidate->rounds;
            label = candidate->label;
        }
    }
    if (label)
        text_table_line(table, STYLE_PLAIN, "Ahead so far, by %s, which may be chance: %s",
                        text_percent(-expm1(best)).s, label);
}

static void add_verdict(struct text_table *table, struct relaunch *relaunch)
{
    const struct race_result *result = &relaunch->result;
    struct phrase gain = show_gain(result->overall);
    if (relaunch->winners)
        text_table_line(table, STYLE_HEADING, "%s saves %s of the time:",
                        relaunch->control ? "A false winner: it seems that this" : "This", gain.s);
    else if (result->verdict == RACE_UNFINISHED)
        text_table_line(table, STYLE_HEADING, "Unfinished: there is no verdict.");
    else if (result->verdict == RACE_UNSUITED)
        text_table_line(table, STYLE_HEADING, "No candidate could be timed.");
    else
        text_table_line(table, STYLE_HEADING, "%s. The best candidate saved %s of the time:",
                        result->verdict == RACE_SLOWER ? "None is as fast as the original"
                                                       : "No difference was shown",
                        gain.s);
    FOR_EACH (candidate, relaunch->candidates) {
        if (relaunch->best & set_of(relaunch, candidate) && result->verdict > RACE_UNSUITED)
            text_table_line(table, STYLE_PLAIN, "  %s", candidate->label);
    }
    if (!relaunch->winners && result->verdict == RACE_UNFINISHED)
        add_leader(table, relaunch);
    if (!relaunch->winners || relaunch->control)
        return;
    text_table_line(table, STYLE_PLAIN, "The launch line%s:",
                    is_kept(relaunch) ? ", which mpit-run --tuned makes from the old one" : "");
    add_line(table, relaunch);
}

static void add_settings(struct text_table *table, const struct relaunch *relaunch)
{
    if (!relaunch->settings.count || relaunch->control)
        return;
    text_table_gap(table);
    text_table_columns(table, "YOUR SETTING|EFFECT|EVIDENCE");
    FOR_EACH (setting, relaunch->settings) {
        text_table_cellf(table, "%s=%s", setting->name, setting->value);
        text_table_cell(table, effects[setting->effect]);
        if (setting->effect == NO_DIFFERENCE)
            text_table_cellf(table, "removing all such saved %s",
                             show_gain(relaunch->without_settings.overall).s);
        else
            text_table_cell(table, setting->why);
    }
    text_table_end_columns(table);
}

static void print_text(struct relaunch *relaunch)
{
    struct text_table table = {0};
    struct report *text = &relaunch->text;
    int width = text_width_for(stdout);
    add_verdict(&table, relaunch);
    add_settings(&table, relaunch);
    text_table_gap(&table);
    FOR_EACH (candidate, relaunch->candidates) {
        if (candidate->dropped)
            text_table_wrap(&table, STYLE_WARNING, "Dropped: ",
                            report_printf(text, "%s: %s", candidate->label, candidate->dropped),
                            width);
    }
    add_notes(&table, relaunch, width);
    text_table_wrap(&table, STYLE_PLAIN, "",
                    report_printf(text,
                                  "%zu runs in %s. Intervals are %.0f%%. Not looked at: the "
                                  "program's results%s.",
                                  relaunch->runs,
                                  text_duration(seconds_of(clock_ns() - relaunch->started)).s,
                                  100 * RACE_CONFIDENCE,
                                  relaunch->each > 0 ? ", its start-up, and all that it does after "
                                                       "the calls that were timed"
                                                     : ""),
                    width);
    text_table_print(&table, stdout);
}

static json_t *json_winner(struct relaunch *relaunch)
{
    if (!relaunch->winners)
        return json_null();
    struct report own = {0};
    json_t *words = json_array();
    char **command = relaunch_command(relaunch, relaunch->winners);
    for (char **word = command; *word; word++)
        json_array_append_new(words, json_text(*word));
    relaunch_remedies(relaunch, relaunch->winners, &own);
    json_t *winner = json_pack("{so sf so so}", "command", words, "saved",
                               -expm1(relaunch->result.overall.value), "interval",
                               show_gain_json(relaunch->result.overall), "remedies",
                               json_rows(&own, TABLE_remedies));
    report_free(&own);
    free(command);
    return winner;
}

static void print_json(struct relaunch *relaunch)
{
    json_t *candidates = json_array(), *settings = json_array(), *left_out = json_array();
    FOR_EACH (candidate, relaunch->candidates)
        json_array_append_new(candidates,
                              json_pack("{so ss sb so}", "change", json_text(candidate->label),
                                        "from", origins[candidate->origin], "best",
                                        !!(relaunch->best & set_of(relaunch, candidate)), "dropped",
                                        json_text(candidate->dropped)));
    FOR_EACH (setting, relaunch->settings)
        json_array_append_new(settings,
                              json_pack("{so so ss so}", "name", json_text(setting->name), "value",
                                        json_text(setting->value), "effect",
                                        effects[setting->effect], "why", json_text(setting->why)));
    FOR_EACH (row, relaunch->text.unchecked)
        json_array_append_new(left_out, json_pack("{so so}", "change", json_text(row->kind), "why",
                                                  json_text(row->why)));
    json_print(
        json_pack("{so so so so so so so so sI sf sf sb sb so}", "winner", json_winner(relaunch),
                  "verdict",
                  json_text(relaunch->dry_run ? NULL : show_verdict(relaunch->result.verdict)),
                  "best_saved", show_gain_json(relaunch->result.overall), "candidates", candidates,
                  "left_out", left_out, "settings", settings, "saved_without_settings",
                  show_gain_json(relaunch->without_settings.overall), "each",
                  json_figure(relaunch->each > 0 ? relaunch->each : NAN), "runs",
                  (json_int_t)relaunch->runs, "seconds", seconds_of(clock_ns() - relaunch->started),
                  "confidence", RACE_CONFIDENCE, "dry_run", relaunch->dry_run, "control",
                  relaunch->control, "notes", json_rows(&relaunch->text, TABLE_notes)),
        false);
}

void relaunch_print(struct relaunch *relaunch)
{
    (relaunch->json ? print_json : print_text)(relaunch);
}
