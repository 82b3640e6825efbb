#include "tui/view.h"

#include "client/describe.h"
#include "core/base.h"
#include "core/comms.h"
#include "core/history.h"
#include "core/value.h"
#include "core/variable.h"

#define STALE_AFTER 3.0
#define LONG_CALL 0.5 /* seconds, from which a call's duration is worth showing */

enum { BAR_WIDTH = 10 };

static void view_heading(struct sheet *sheet, const struct model *model)
{
    const struct job *job = model->now.jobs.rows;
    double age = clock_wall() - job->updated;
    sheet_line(sheet, STYLE_HEADING, "job %s  %s  %s  %s ranks  %s", text_or(job->id, "?"),
               text_or(job->state, "?"), text_duration(job_seconds(job)).s, describe_size(job).s,
               describe_library(job).s);
    sheet_line(sheet, STYLE_PLAIN, "%s", text_or(job->command, ""));
    if (*model->problem.text)
        sheet_line(sheet, STYLE_WARNING, "%s", model->problem.text);
    if (same(job->state, "lost") || (same(job->state, "running") && age > STALE_AFTER))
        sheet_line(sheet, STYLE_WARNING, "mpitd is not answering; these figures are %s old",
                   text_duration(age).s);
    describe_notes(sheet, &model->now);
}

static void add_activity(struct sheet *sheet, const struct report *job, const struct rank *rank)
{
    struct buffer text = {0};
    if (!same(rank->state, "running"))
        buffer_printf(&text, "%s%s", text_or(rank->state, "-"), rank->call ? " in " : "");
    else if (!rank->call)
        buffer_printf(&text, "outside MPI");
    buffer_printf(&text, "%s", text_or(rank->call, ""));
    if (rank->comm)
        buffer_printf(&text, " on %s", comm_label(job, rank->comm));
    if (rank->peer != UNKNOWN)
        buffer_printf(&text, ", peer %s", rank->peer < 0 ? "any" : text_number(rank->peer).s);
    if (rank->call_seconds >= LONG_CALL)
        buffer_printf(&text, ", for %s", text_duration(rank->call_seconds).s);
    sheet_cell(sheet, buffer_text(&text));
    buffer_free(&text);
}

static void view_ranks(struct sheet *sheet, const struct model *model)
{
    sheet_gap(sheet);
    sheet_table(sheet, ">RANK|HOST|IN MPI|>CALLS/S|>BYTES/S|NOW");
    FOR_EACH (rank, model->now.ranks) {
        struct rates rates = model_rates(model, rank);
        int filled = rates.mpi_share > 0 ? (int)(LESSER(rates.mpi_share, 1) * BAR_WIDTH + 0.5) : 0;
        sheet_cell(sheet, text_number(rank->rank).s);
        sheet_cellf(sheet, "%.12s", text_or(rank->host, "-"));
        sheet_cellf(sheet, "%.*s%.*s %4s", filled, "##########", BAR_WIDTH - filled, "..........",
                    text_percent(rates.mpi_share).s);
        sheet_cell(sheet, text_count(rates.calls).s);
        sheet_cell(sheet, text_bytes(rates.bytes).s);
        add_activity(sheet, &model->now, rank);
    }
    sheet_end_table(sheet);
}

static void view_settings(struct sheet *sheet, const struct model *model)
{
    struct report standing = {0};
    history_standing(&model->now, &standing);
    sheet_gap(sheet);
    if (!standing.settings.count) {
        sheet_line(sheet, STYLE_PLAIN,
                   "Settings are as the job started with them; mpit-set changes them.");
        return;
    }
    sheet_table(sheet, "SETTING|VALUE|WHERE|AT START");
    FOR_EACH (setting, standing.settings) {
        const struct variable *variable = variable_find(&model->variables, setting->name);
        const struct change *change = history_change(&model->now, setting->change);
        sheet_cell(sheet, setting->name);
        sheet_cell(sheet, value_describe(variable, setting->value).s);
        sheet_cellf(sheet, "%s%s", comm_label(&model->now, change->comm),
                    same(change->outcome, "partial") ? " (partial)" : "");
        sheet_cell(sheet, value_describe(variable, variable ? variable->value : NULL).s);
    }
    sheet_end_table(sheet);
    report_free(&standing);
}

void view_job(struct sheet *sheet, const struct model *model, size_t most_functions)
{
    view_heading(sheet, model);
    view_settings(sheet, model);
    view_ranks(sheet, model);
    describe_calls(sheet, &model->now, most_functions);
    describe_comms(sheet, &model->now, !same(model->now.jobs.rows[0].state, "running"));
}

void view_candidates(struct sheet *sheet, const struct model *model, size_t selected)
{
    if (!model->candidates.jobs.count || model->has_job) {
        sheet_line(sheet, STYLE_HEADING, "Waiting for a job");
        sheet_line(sheet, STYLE_PLAIN, "%s", model->problem.text);
        return;
    }
    sheet_line(sheet, STYLE_HEADING, "Several jobs are running; Enter opens the marked one");
    sheet_gap(sheet);
    sheet_table(sheet, "|JOB|>TIME|>RANKS|COMMAND");
    FOR_EACH (job, model->candidates.jobs) {
        sheet_cell(sheet, (size_t)(job - model->candidates.jobs.rows) == selected ? ">" : "");
        sheet_cell(sheet, job->id);
        sheet_cell(sheet, text_duration(job_seconds(job)).s);
        sheet_cell(sheet, describe_size(job).s);
        sheet_cell(sheet, job->command);
    }
    sheet_end_table(sheet);
}
