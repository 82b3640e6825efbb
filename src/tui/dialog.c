#include "tui/dialog.h"

#include <inttypes.h>
#include <stdio.h>

#include "model/comms.h"
#include "model/history.h"
#include "tui/ui.h"
#include "util/base.h"
#include "vars/variable.h"

#define NOT_RUNNING "this job is not running; R replays its settings"

void dialog_close(struct dialog *dialog)
{
    report_free(&dialog->options);
    ui_request_clear(&dialog->request);
    memset(dialog, 0, sizeof *dialog);
}

static void open_at(struct dialog *dialog, unsigned step, const char *title)
{
    dialog_close(dialog);
    dialog->step = step;
    text_shorten(dialog->title, sizeof dialog->title, title);
}

void dialog_help(struct dialog *dialog)
{
    open_at(dialog, DIALOG_HELP, "Keys");
}

void dialog_replay(struct dialog *dialog)
{
    open_at(dialog, DIALOG_REPLAY, "Replay this job's settings");
}

static void add_option(struct dialog *dialog, const char *label, const char *value)
{
    report_add_copy(&dialog->options, TABLE_settings,
                    &(struct setting){.name = label, .value = value});
    dialog->cursor.count = dialog->options.settings.count;
}

static void add_choice(struct dialog *dialog, const struct variable *variable, int64_t number,
                       const char *present)
{
    char value[32];
    snprintf(value, sizeof value, "%" PRId64, number);
    if (same(value, present))
        dialog->cursor.selected = dialog->options.settings.count;
    add_option(dialog,
               report_printf(&dialog->options, "%-36s %s", value_describe(variable, value).s,
                             same(value, present) ? "job-wide now" : ""),
               value);
}

const char *dialog_edit(struct dialog *dialog, const struct model *model,
                        const struct variable *variable)
{
    if (!model_is_live(model))
        return NOT_RUNNING;
    if (!variable)
        return "the environment is set at launch: mpit-run -s NAME=VALUE";
    if (same(variable->effect, "constant"))
        return "this variable is constant: no setting of it counts";
    open_at(dialog, DIALOG_VALUE, text_or(variable->name, ""));
    text_copy_or_empty(dialog->name, sizeof dialog->name, text_or(variable->name, ""));

    struct report in_force = {0};
    history_in_force(&model->now, (struct history_scope){0}, &in_force);
    const struct setting *setting = history_setting(&in_force, variable->name);
    const char *present = setting ? setting->value : variable->value;
    const char *rest = text_or(variable->choices, "");
    for (struct choice choice; choice_next(&rest, &choice);)
        add_choice(dialog, variable, choice.number, present);
    for (int truth = 0; truth < 2 && !variable->choices && same(variable->type, "bool"); truth++)
        add_choice(dialog, variable, truth, present);
    dialog->takes_typing =
        !dialog->options.settings.count || strstr(text_or(variable->choices, ""), CHOICES_OPEN);
    text_shorten(dialog->value, sizeof dialog->value, value_describe(variable, present).s);
    report_free(&in_force);
    return NULL;
}

static void begin_ui_request(struct dialog *dialog, const char *job, enum verb verb)
{
    ui_request_clear(&dialog->request);
    text_copy_or_empty(dialog->request.job, sizeof dialog->request.job, text_or(job, ""));
    dialog->request.verb = verb;
}

static void send_ui_request(struct dialog *dialog, bool dry_run)
{
    dialog->request.dry_run = dry_run;
    dialog->step = dry_run ? DIALOG_CHECKING : DIALOG_WORKING;
    dialog->to_send = true;
}

const char *dialog_undo(struct dialog *dialog, const struct model *model)
{
    if (!model_is_live(model))
        return NOT_RUNNING;
    open_at(dialog, DIALOG_CHECKING, "Take the last change back");
    begin_ui_request(dialog, model->job.id, VERB_UNDO);
    ui_request_add(&dialog->request, NULL, (struct setting){0});
    send_ui_request(dialog, true);
    return NULL;
}

const char *dialog_pvar(struct dialog *dialog, const struct model *model, const struct pvar *pvar)
{
    bool running = false;
    if (!model_is_live(model))
        return NOT_RUNNING;
    if (pvar->continuous || pvar->unusable)
        return "this variable cannot be started or stopped";
    FOR_EACH (spread, model->pvars.spreads)
        running |= spread->running && same(spread->name, pvar->name);
    open_at(dialog, DIALOG_CONFIRM, text_or(pvar->name, ""));
    begin_ui_request(dialog, model->job.id, running ? VERB_STOP : VERB_START);
    ui_request_add(&dialog->request, NULL, (struct setting){.name = pvar->name});
    report_note(&dialog->request.told, "plain", "this would %s it on every rank",
                verb_word(dialog->request.verb));
    return NULL;
}

static void offer_comms(struct dialog *dialog, const struct report *job)
{
    report_free(&dialog->options);
    dialog->cursor = (struct cursor){0};
    dialog->takes_typing = false;
    dialog->step = DIALOG_COMM;
    add_option(dialog, "job-wide             every communicator, and later ones", NULL);
    FOR_EACH (comm, job->comms) {
        if (comm->switchable && !comm->freed && comm->size > 1)
            add_option(dialog,
                       report_printf(&dialog->options, "%-20s ranks %.20s, %s collectives",
                                     comm_label(job, comm->id), text_or(comm->members, "-"),
                                     text_count((double)comm->collectives).s),
                       comm->id);
    }
}

static const char *chosen(const struct dialog *dialog)
{
    size_t place = dialog->cursor.selected;
    return place < dialog->options.settings.count ? dialog->options.settings.rows[place].value
                                                  : NULL;
}

static void take_value(struct dialog *dialog, const struct model *model)
{
    const struct variable *variable = variable_find(&model->catalog, dialog->name);
    const char *typed = *dialog->typed ? dialog->typed : text_or(chosen(dialog), "");
    char value[VALUE_ROOM];
    if (!variable || value_parse(variable, typed, value, &dialog->problem) < 0)
        return;
    text_copy_or_empty(dialog->value, sizeof dialog->value, value);
    snprintf(dialog->title, sizeof dialog->title, "%s = %.60s", dialog->name,
             value_describe(variable, value).s);
    offer_comms(dialog, &model->now);
}

const struct job *dialog_target(const struct model *model, size_t nth)
{
    for (size_t i = 0; i < model->jobs.jobs.count; i++) {
        if (model->job_refs[i].running && !same(model->job_refs[i].id, model->job.id) && !nth--)
            return &model->jobs.jobs.rows[i];
    }
    return NULL;
}

static void start_replay(struct dialog *dialog, const struct model *model)
{
    const struct job *target = dialog_target(model, dialog->cursor.selected);
    struct report standing = {0};
    if (!target)
        return;
    begin_ui_request(dialog, target->id, VERB_SET);
    history_all_in_force(&model->now, &standing);
    history_oldest_first(&standing);
    FOR_EACH (setting, standing.settings) {
        if (setting->value)
            ui_request_add(&dialog->request, history_change(&model->now, setting->change)->comm,
                           *setting);
    }
    report_free(&standing);
    if (!dialog->request.plan.changes.count)
        return;
    snprintf(dialog->title, sizeof dialog->title, "Replay onto job %s", dialog->request.job);
    send_ui_request(dialog, true);
}

static void go_on(struct dialog *dialog, const struct model *model)
{
    switch (dialog->step) {
    case DIALOG_VALUE:
        take_value(dialog, model);
        break;
    case DIALOG_COMM:
        begin_ui_request(dialog, model->job.id, VERB_SET);
        ui_request_add(&dialog->request, chosen(dialog),
                       (struct setting){.name = dialog->name, .value = dialog->value});
        send_ui_request(dialog, true);
        break;
    case DIALOG_REPLAY:
        start_replay(dialog, model);
        break;
    case DIALOG_HELP:
    case DIALOG_VERDICT:
        dialog_close(dialog);
        break;
    default: /* Enter never confirms, since it may be one too many from the steps before */
        break;
    }
}

bool dialog_can_undo(const struct dialog *dialog, const struct model *model)
{
    const struct ui_request *request = &dialog->request;
    return dialog->step == DIALOG_VERDICT && !request->dry_run && request->passed == 1 &&
           request->verb == VERB_SET && same(request->job, model->job.id);
}

void dialog_press(struct dialog *dialog, const struct model *model, int key)
{
    *dialog->problem.text = '\0';
    if (dialog->step == DIALOG_VALUE && dialog->takes_typing &&
        typing_press(dialog->typed, sizeof dialog->typed, key))
        return;
    if (key == PRESS_ESCAPE || key == 'q' || key == 'n' || key == '?')
        dialog_close(dialog);
    else if (key == PRESS_ENTER)
        go_on(dialog, model);
    else if (key == 'y' && dialog->step == DIALOG_CONFIRM)
        send_ui_request(dialog, false);
    else if (key == 'u' && dialog_can_undo(dialog, model))
        dialog_undo(dialog, model);
    else
        cursor_press(&dialog->cursor, key);
}

void dialog_hear(struct dialog *dialog, struct ui_request *request)
{
    if (request->dry_run && dialog->step != DIALOG_CHECKING) {
        ui_request_clear(request);
        return;
    }
    if (!request->dry_run && dialog->step != DIALOG_WORKING)
        open_at(dialog, DIALOG_VERDICT, "The change that was under way");
    ui_request_clear(&dialog->request);
    dialog->request = *request;
    dialog->step = request->dry_run && request->passed ? DIALOG_CONFIRM : DIALOG_VERDICT;
    *request = (struct ui_request){0};
}
