/* The first screen: is it healthy, where does the time go, and who holds the others up? */
#include <math.h>

#include "model/comms.h"
#include "model/history.h"
#include "tui/views.h"
#include "util/base.h"
#include "vars/variable.h"

enum { MOST_PRINTED_RANKS = 64, MOST_PRINTED_COMMS = 20, MOST_SETTINGS = 4, TWO_COLUMNS = 150 };
enum { MOST_PRINTED_SITES = 10, PRINTED_PEERS_HEIGHT = 35 };

void draw_history(const struct scene *scene, struct area area, enum measure measure,
                  const char *name)
{
    const struct trace *trace = &scene->model->trace;
    double values[MOST_POINTS];
    area = cut_left(&area, MOST_POINTS);
    if (!scene->to || scene->printed || !area.width)
        return;
    double end = scene->to->time, start = trace->rows[0].time;
    if (model_is_live(scene->model) && !scene->in_past)
        start = end - area.width * scene->ui->interval;
    trace_plot(trace, measure, name, start, end, values, area.width);
    draw_graph(area, values, measure == MEASURE_SHARE && !name ? 1 : greatest(values, area.width),
               ROLE_ACCENT);
}

static void draw_meter(const struct scene *scene, struct area *area, enum measure measure)
{
    static const char *const labels[] = {"Calls/s", "Bytes/s", "In MPI"};
    struct pace pace = trace_pace(&scene->model->trace, scene->from, scene->to, NULL);
    struct balance balance = balance_of(&scene->model->now, scene->model->loads);
    struct area line = cut_top(area, 1), label = cut_left(&line, 10), figure = cut_left(&line, 22);
    double share = scene->in_past || !balance.ranks ? pace.share : balance.mean;
    put(&label, ROLE_HEADING, "%s", labels[measure]);
    if (measure == MEASURE_SHARE)
        draw_share(figure, share, role_of_share(share));
    else
        put(&figure, ROLE_STRONG, "%s",
            measure == MEASURE_CALLS ? text_count(pace.calls).s : text_bytes(pace.bytes).s);
    cut_left(&line, 2);
    draw_history(scene, line, measure, NULL);
}

static void draw_imbalance(const struct scene *scene, struct area line)
{
    struct balance balance = balance_of(&scene->model->now, scene->model->loads);
    struct area label = cut_left(&line, 10);
    put(&label, ROLE_HEADING, "Imbalance");
    if (balance.ranks < 2 || scene->in_past) {
        put(&line, ROLE_PLAIN, "-");
        return;
    }
    put(&line, ROLE_STRONG, "%-5s", text_percent(balance.imbalance).s);
    put(&line, ROLE_FAINT, "least in MPI: rank %s (%s); most: rank %s (%s)",
        text_number(balance.least_rank).s, text_percent(balance.least).s,
        text_number(balance.most_rank).s, text_percent(balance.most).s);
}

void draw_settings(const struct scene *scene, struct area area, const struct report *settings)
{
    int longest = 7, ranges = 0;
    FOR_EACH (setting, settings->settings) {
        longest = GREATER(longest, (int)strnlen(text_or(setting->name, ""), NAME_ROOM));
        ranges = GREATER(ranges, setting->sizes ? (int)strnlen(setting->sizes, 16) + 1 : 0);
    }
    const struct column columns[] = {
        {"SETTING", LESSER(longest + 1, area.width / 2), 0, LEFT},
        {"VALUE", 22, 0, LEFT},
        {"WHERE", 12 + ranges, 0, LEFT},
        {"AT START", 0, 78, LEFT},
        {0},
    };
    size_t count = settings->settings.count;
    if ((int)count >= area.height && area.height > 2) {
        struct area last = cut_bottom(&area, 1);
        put(&last, ROLE_FAINT, "and %d more", (int)count - area.height + 1);
    }
    for (struct grid grid = grid_begin(area, columns, count, NULL); grid_next(&grid);) {
        const struct setting *setting = &settings->settings.rows[grid.row];
        const struct variable *variable = variable_find(&scene->model->catalog, setting->name);
        const struct change *change = history_change(&scene->job, setting->change);
        grid_text(&grid, ROLE_PLAIN, setting->name);
        grid_text(&grid, ROLE_WARNING, value_describe(variable, setting->value).s);
        struct area where = grid_cell(&grid);
        if (setting->sizes)
            put(&where, ROLE_WARNING, "%s ", setting->sizes);
        put(&where, ROLE_PLAIN, "%s%s", change->outcome == OUTCOME_PARTIAL ? "part of " : "",
            comm_label(&scene->job, change->comm));
        grid_text(&grid, ROLE_FAINT, variable ? value_describe(variable, variable->value).s : NULL);
    }
}

/* Many ranks get a heat map, and then the outliers in what room is left. */
static void draw_rank_summary(const struct scene *scene, struct area *area, int room)
{
    size_t count = scene->job.ranks.count;
    if (scene->in_past || !count)
        return;
    bool all_fit = count < (size_t)GREATER(room, 0);
    struct area part = cut_top(area, all_fit ? (int)count + 1 : room);
    if (!all_fit)
        draw_heat_map(scene, &part, scene->printed ? 16 : GREATER((room - 2) / 2, 1));
    draw_ranks(scene, cut_top(&part, scene->printed && !all_fit ? 9 : room), NULL);
    cut_top(area, 1);
}

static void draw_functions(const struct scene *scene, struct area area, int comms)
{
    int calls = (int)scene->model->trace.name_count + 1;
    if (calls > 1)
        draw_calls(scene, cut_top(&area, calls), NULL);
    cut_top(&area, 1);
    if (area.height >= 3 && scene->job.comms.count && !scene->in_past)
        draw_comms(scene, cut_top(&area, comms + 1), NULL);
    if (!scene->printed)
        return;
    cut_top(&area, 1);
    if (scene->job.sites.count)
        draw_sites(scene, cut_top(&area, MOST_PRINTED_SITES + 1), NULL, NULL);
    cut_top(&area, 1);
    if (scene->job.peers.count)
        draw_peers(scene, cut_top(&area, PRINTED_PEERS_HEIGHT), NULL);
}

void view_overview(const struct scene *scene, struct area area)
{
    draw_meter(scene, &area, MEASURE_SHARE);
    draw_meter(scene, &area, MEASURE_CALLS);
    draw_meter(scene, &area, MEASURE_BYTES);
    draw_imbalance(scene, cut_top(&area, 1));
    FOR_EACH (note, scene->job.notes) {
        if (scene->printed)
            put_wrapped(&area, ROLE_WARNING, "note: %s", text_or(note->text, ""));
        else if (note - scene->job.notes.rows < 2)
            put_line(&area, ROLE_WARNING, "note: %s", text_or(note->text, ""));
    }
    cut_top(&area, 1);

    struct report standing = {0};
    history_all_in_force(&scene->job, &standing);
    int settings = (int)LESSER(standing.settings.count, scene->printed ? 200U : MOST_SETTINGS);
    if (settings && area.height >= settings + 8) {
        draw_settings(scene, cut_top(&area, settings + 1), &standing);
        cut_top(&area, 1);
    }
    report_free(&standing);

    if (scene->printed) {
        draw_rank_summary(scene, &area, MOST_PRINTED_RANKS + 1);
    } else if (area.width >= TWO_COLUMNS && (int)scene->job.ranks.count > area.height / 2 &&
               !scene->in_past) {
        struct area left = cut_left(&area, area.width * 3 / 5);
        cut_left(&area, 3);
        draw_rank_summary(scene, &left, left.height);
    } else {
        draw_rank_summary(scene, &area, area.height - GREATER(area.height / 3, 4) - 1);
    }
    draw_functions(scene, area, scene->printed ? MOST_PRINTED_COMMS : area.height);
}
