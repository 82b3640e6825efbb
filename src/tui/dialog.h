/* The box in front of a view: help, and the steps of a change. A change is first checked with a
 * dry run, and is made only once the user has seen that and said yes. */
#ifndef MPIT_TUI_DIALOG_H
#define MPIT_TUI_DIALOG_H

#include "model/value.h"
#include "tui/model.h"
#include "tui/request.h"
#include "tui/widgets.h"

struct dialog {
    enum {
        DIALOG_CLOSED,
        DIALOG_HELP,
        DIALOG_VALUE,
        DIALOG_COMM,
        DIALOG_REPLAY,
        DIALOG_CHECKING,
        DIALOG_CONFIRM,
        DIALOG_WORKING,
        DIALOG_VERDICT,
    } step;
    char title[160];
    struct report options; /* `setting` rows: what is shown, and what it stands for */
    struct cursor cursor;
    bool takes_typing;
    char name[NAME_ROOM], typed[VALUE_ROOM], value[VALUE_ROOM];
    struct mpit_error problem; /* with what was typed */
    struct ui_request request;
    bool to_send; /* for the caller to run a copy of the request, and clear */
};

void dialog_help(struct dialog *dialog);
void dialog_replay(struct dialog *dialog);
/* Each gives NULL once it is open, or else why it cannot be. A NULL variable stands for one of the
 * environment. */
const char *dialog_edit(struct dialog *dialog, const struct model *model,
                        const struct variable *variable);
const char *dialog_undo(struct dialog *dialog, const struct model *model);
const char *dialog_pvar(struct dialog *dialog, const struct model *model, const struct pvar *pvar);

void dialog_press(struct dialog *dialog, const struct model *model, int key);
/* Takes over a request that has been run, and leaves it empty. */
void dialog_hear(struct dialog *dialog, struct ui_request *request);
void dialog_close(struct dialog *dialog);
/* Whether the verdict on show is of one change, to the model's job, that `u` would take back. */
bool dialog_can_undo(const struct dialog *dialog, const struct model *model);
/* The nth running job, from 0, that the model's settings could be replayed onto, or NULL. */
const struct job *dialog_target(const struct model *model, size_t nth);

#endif
