#include "tui/ui.h"

#include <math.h>

#include "util/base.h"
#include "util/text.h"

enum { CONTROL = 0x1f }; /* CONTROL & 'u' is Ctrl-U */

bool cursor_press(struct cursor *cursor, int key)
{
    size_t page = (size_t)GREATER(cursor->page - 1, 1), last = GREATER(cursor->count, 1) - 1;
    if (key == PRESS_UP || key == 'k')
        cursor->selected -= cursor->selected > 0;
    else if (key == PRESS_DOWN || key == 'j')
        cursor->selected++;
    else if (key == PRESS_PAGE_UP || key == (CONTROL & 'b'))
        cursor->selected -= LESSER(cursor->selected, page);
    else if (key == PRESS_PAGE_DOWN || key == (CONTROL & 'f'))
        cursor->selected += page;
    else if (key == PRESS_HOME || key == 'g')
        cursor->selected = 0;
    else if (key == PRESS_END || key == 'G')
        cursor->selected = last;
    else
        return false;
    cursor->selected = LESSER(cursor->selected, last);
    return true;
}

bool typing_press(char *text, size_t room, int key)
{
    size_t length = strlen(text);
    if (key == PRESS_ERASE) {
        for (size_t at = 0, step; text[at]; at += GREATER(step, 1)) {
            step = text_character(text + at, &(wchar_t){0});
            length = at;
        }
    } else if (key == (CONTROL & 'u')) {
        length = 0;
    } else if (key < ' ' || key >= PRESS_UP) {
        return false;
    } else if (length + 1 < room) {
        text[length++] = (char)key;
    }
    text[length] = '\0';
    return true;
}

static void search_press(struct ui *ui, struct cursor *cursor, int key)
{
    if (key == PRESS_ESCAPE)
        *cursor->search = '\0';
    if (key == PRESS_ESCAPE || key == PRESS_ENTER)
        ui->searching = false;
    else if (typing_press(cursor->search, sizeof cursor->search, key))
        cursor->selected = 0;
    else if (key >= PRESS_UP)
        cursor_press(cursor, key);
}

static void sort_by(struct cursor *cursor, int column)
{
    cursor->reversed = cursor->sort == column && !cursor->reversed;
    cursor->sort = column;
    cursor->selected = 0;
}

/* After the last column comes the view's own order again. */
static void sort_by_next(struct cursor *cursor)
{
    int column = cursor->sort + 1;
    while (column <= MOST_COLUMNS && !(cursor->sortable & 1U << column))
        column++;
    sort_by(cursor, column > MOST_COLUMNS ? 0 : column);
    cursor->reversed = false;
}

static void go_to(struct ui *ui, const struct trace *trace, ptrdiff_t place)
{
    place = GREATER(place, 1);
    ui->at = place + 1 < (ptrdiff_t)trace->count ? trace->rows[place].time : 0;
}

static void step(struct ui *ui, const struct trace *trace, ptrdiff_t steps)
{
    if (trace->count < 3)
        ui->hint = "there is no earlier sample to step to";
    else
        go_to(ui, trace, trace_at(trace, ui->at > 0 ? ui->at : INFINITY) - trace->rows + steps);
}

static void enter(struct ui *ui, const struct model *model)
{
    bool picked = ui->picked != NOTHING_PICKED;
    if (ui->view == VIEW_JOBS && picked) {
        ui->to_open = &model->job_refs[ui->picked];
    } else if (ui->view == VIEW_VARIABLES && picked &&
               ui->picked >= model->catalog.variables.count) {
        ui->hint = dialog_edit(&ui->dialog, model, NULL);
    } else if (ui->view == VIEW_VARIABLES && picked) {
        ui->hint = dialog_edit(&ui->dialog, model, &model->catalog.variables.rows[ui->picked]);
    } else if (ui->view == VIEW_PVARS && picked) {
        ui->hint = dialog_pvar(&ui->dialog, model, &model->catalog.pvars.rows[ui->picked]);
    } else if (ui->view == VIEW_TIMELINE && picked) {
        const struct change *change = &model->now.changes.rows[ui->picked];
        const struct moment *moment = trace_at(&model->trace, change->time);
        go_to(ui, &model->trace, moment ? moment - model->trace.rows : 0);
    } else if (tab_of(ui->view) == VIEW_CALLS) {
        ui->view = ui->view == VIEW_CALLS ? VIEW_SITES : VIEW_CALLS;
    } else if (tab_of(ui->view) == VIEW_WAITS) {
        ui->view = VIEW_STACKS;
        ui->stacks_asked++;
    } else if (ui->view == VIEW_OVERVIEW) {
        ui->view = VIEW_RANKS;
    }
}

static void start_search(struct ui *ui)
{
    if (ui->view == VIEW_OVERVIEW || tab_of(ui->view) == VIEW_WAITS)
        ui->view = VIEW_RANKS;
    ui->searching = true;
}

static bool view_press(struct ui *ui, int key)
{
    static const char keys[TAB_COUNT + 1] = TAB_KEYS;
    const char *found = key > 0 && key < PRESS_ERASE ? strchr(keys, key) : NULL;
    if (key == 'f') /* which only Vars has another use for */
        ui->view = VIEW_FINDINGS;
    else if (found)
        ui->view = (enum view)(found - keys);
    else if (key == PRESS_RIGHT || key == 'l' || key == '\t')
        ui->view = (tab_of(ui->view) + 1) % TAB_COUNT;
    else if (key == PRESS_LEFT || key == 'h')
        ui->view = (tab_of(ui->view) + TAB_COUNT - 1) % TAB_COUNT;
    else
        return false;
    return true;
}

static void job_press(struct ui *ui, const struct model *model, int key)
{
    struct cursor *cursor = &ui->cursors[ui->view];
    if (key == 'p' || key == ' ') {
        ui->paused = !ui->paused;
    } else if (key == '+' || key == '-') {
        ui->interval = fmin(fmax(ui->interval * (key == '+' ? 2 : 0.5), 0.05), 3600);
    } else if (key == '[' || key == ']') {
        step(ui, &model->trace, key == '[' ? -1 : 1);
    } else if (key == '{' || key == '}') {
        step(ui, &model->trace, key == '{' ? -10 : 10);
    } else if (key == 'u') {
        ui->hint = dialog_undo(&ui->dialog, model);
    } else if (key == 'R') {
        dialog_replay(&ui->dialog);
    } else if (key == 'f' && ui->view == VIEW_VARIABLES) {
        ui->showing = (ui->showing + 1) % SHOWING_COUNT;
        cursor->selected = 0;
    } else if ((key == 'c' || key == 'C') && ui->view == VIEW_VARIABLES) {
        cursor->selected = cursor->top = ui->groups[key == 'c'];
    } else {
        view_press(ui, key);
    }
}

void ui_press(struct ui *ui, const struct model *model, int key)
{
    struct cursor *cursor = &ui->cursors[ui->view];
    ui->hint = NULL;
    if (ui->dialog.step != DIALOG_CLOSED) {
        dialog_press(&ui->dialog, model, key);
    } else if (ui->searching) {
        search_press(ui, cursor, key);
    } else if (key == 'q') {
        ui->quit = true;
    } else if (key == '?') {
        dialog_help(&ui->dialog);
    } else if (key == '/') {
        start_search(ui);
    } else if (key == PRESS_ESCAPE) {
        if (!*cursor->search && !(ui->at > 0))
            ui->view = tab_of(ui->view);
        ui->at = *cursor->search ? ui->at : 0;
        *cursor->search = '\0';
    } else if (key == PRESS_ENTER) {
        enter(ui, model);
    } else if (key == 's') {
        sort_by_next(cursor);
    } else if (key == 'r') {
        sort_by(cursor, cursor->sort);
    } else if (!cursor_press(cursor, key) && model->has_job) {
        job_press(ui, model, key);
    }
}

void ui_click(struct ui *ui, const struct model *model, struct click click)
{
    bool in_dialog = ui->dialog.step != DIALOG_CLOSED;
    struct cursor *cursor = in_dialog ? &ui->dialog.cursor : &ui->cursors[ui->view];
    ui->searching &= click.kind == CLICK_KEY && click.value < ' ';
    if (click.kind == CLICK_KEY)
        ui_press(ui, model, (int)click.value);
    else if (click.kind == CLICK_COLUMN)
        sort_by(cursor, (int)click.value);
    else if (click.kind == CLICK_ROW && cursor->selected == click.value)
        ui_press(ui, model, PRESS_ENTER);
    else if (click.kind == CLICK_ROW)
        cursor->selected = click.value;
}

void ui_reset(struct ui *ui)
{
    memset(ui->cursors, 0, sizeof ui->cursors);
    ui->view = VIEW_OVERVIEW;
    ui->paused = ui->searching = false;
    ui->at = 0;
    ui->to_open = NULL;
}

static unsigned parts_on_show(const struct ui *ui, const struct model *model)
{
    switch (tab_of(ui->view)) {
    case VIEW_RANKS:
        return model->now.ranks.count <= MOST_DETAILED ? PART_RANK_CALLS : 0;
    case VIEW_FABRIC:
        return model->now.ports.count <= MOST_DETAILED ? PART_PORT_COUNTERS : 0;
    case VIEW_CALLS:
        return PART_SITES;
    case VIEW_PEERS:
        return PART_PEERS;
    case VIEW_TIMELINE:
        return PART_CHANGE_TIMES;
    default:
        return 0;
    }
}

struct wish ui_wish(const struct ui *ui, const struct model *model)
{
    bool replaying = ui->dialog.step == DIALOG_REPLAY;
    return (struct wish){
        .interval = ui->interval,
        .paused = ui->paused,
        .jobs = ui->view == VIEW_JOBS || replaying,
        .pvars = ui->view == VIEW_PVARS,
        .stacks_asked = ui->view == VIEW_STACKS ? ui->stacks_asked : 0,
        .parts = parts_on_show(ui, model),
        .catalog = ui->view == VIEW_VARIABLES || ui->view == VIEW_PVARS || replaying,
    };
}
