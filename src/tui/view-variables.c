/* The library's control variables, by category, with the values now in force. */
#include <stdio.h>

#include "model/comms.h"
#include "model/history.h"
#include "model/sizes.h"
#include "tui/views.h"
#include "util/base.h"
#include "vars/job-settings.h"

enum { OWN_ORDER, BY_CATEGORY, BY_MARK, BY_NAME, BY_VALUE, BY_EFFECT };

static bool is_changeable(const struct variable *variable)
{
    return same(variable->effect, "live") || same(variable->effect, "new-comm");
}

static bool is_set(const struct scene *scene, const struct report *standing,
                   const struct variable *variable)
{
    return history_setting_newest(standing, variable->name) ||
           job_was_given(&scene->model->plugin, variable);
}

static void add_variables(struct order *order, const struct scene *scene,
                          const struct report *standing, bool by_name)
{
    const struct cursor *cursor = scene->cursor;
    struct order part = {order->rows + order->count, 0, order->room - order->count};
    FOR_EACH (variable, scene->model->catalog.variables) {
        enum showing showing = *cursor->search ? SHOWING_ALL : scene->ui->showing;
        bool found = search_finds(cursor->search, variable->name);
        if (!by_name)
            found = !found && (search_finds(cursor->search, variable->category) ||
                               search_finds(cursor->search, variable->description));
        if (!found || (variable->synonym_of && !*cursor->search) ||
            (showing == SHOWING_CHANGEABLE && !is_changeable(variable) &&
             !is_set(scene, standing, variable)) ||
            (showing == SHOWING_SET && !is_set(scene, standing, variable)))
            continue;
        const char *key = cursor->sort == BY_NAME     ? variable->name
                          : cursor->sort == BY_EFFECT ? variable->effect
                                                      : variable->category;
        double closeness = *cursor->search ? -(double)strlen(text_or(variable->name, "")) : 0;
        order_add(&part, (size_t)(variable - scene->model->catalog.variables.rows),
                  text_or(key, "~"), closeness);
    }
    order_sort(&part, cursor->reversed);
    order->count += part.count;
}

static enum role role_of_effect(const struct variable *variable)
{
    return is_changeable(variable)                 ? ROLE_GOOD
           : same(variable->effect, "before-init") ? ROLE_PLAIN
                                                   : ROLE_FAINT;
}

static void draw_value(const struct scene *scene, struct area cell, const struct report *standing,
                       const struct variable *variable)
{
    const struct setting *setting = history_setting_newest(standing, variable->name);
    const struct change *change = setting ? history_change(&scene->job, setting->change) : NULL;
    if (!change)
        put(&cell, ROLE_PLAIN, "%s", value_describe(variable, variable->value).s);
    else
        put(&cell, ROLE_WARNING, "%s%s%s%s", value_describe(variable, setting->value).s,
            change->comm ? " on " : "", change->comm ? comm_label(&scene->job, change->comm) : "",
            sizes_suffix(setting->sizes).s);
}

static const char *effect_in_words(const struct variable *variable)
{
    static const char *const words[][2] = {
        {"live", "is read as calls are made"},
        {"new-comm", "is read when a communicator is made"},
        {"before-init", "only takes effect when set before MPI_Init"},
        {"constant", "cannot be set"},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (same(variable->effect, words[i][0]))
            return words[i][1];
    }
    return "nothing shows when a change to it counts";
}

static void draw_details(const struct scene *scene, struct area area, const struct report *standing,
                         const struct variable *variable)
{
    draw_rule(&area, "%s", text_or(variable->name, "-"));
    struct area line = cut_top(&area, 1);
    put(&line, role_of_effect(variable), "%s", text_or(variable->effect, "unknown"));
    if (variable->evidence)
        put(&line, ROLE_FAINT, " (%s)", variable->evidence);
    put(&line, ROLE_PLAIN, ": %s", effect_in_words(variable));
    FOR_EACH (setting, standing->settings) {
        const struct change *change = history_change(&scene->job, setting->change);
        if (same(setting->name, variable->name))
            put_line(&area, ROLE_WARNING, "now %s %s%s%s%s",
                     value_describe(variable, setting->value).s, change->comm ? "on " : "",
                     comm_label(&scene->job, change->comm), sizes_suffix(setting->sizes).s,
                     change->outcome == OUTCOME_PARTIAL ? " (partial)" : "");
    }
    line = cut_top(&area, 1);
    put(&line, ROLE_PLAIN, "started as %s", value_describe(variable, variable->value).s);
    put(&line, ROLE_FAINT, "%s%s; %s", variable->source ? ", from: " : "",
        text_or(variable->source, ""), text_or(variable->type, "-"));
    if (variable->synonym_of)
        put(&line, ROLE_FAINT, "; another name for %s", variable->synonym_of);
    size_t differing = 0;
    FOR_EACH (other, scene->model->catalog.rank_values)
        differing += same(other->name, variable->name);
    if (differing)
        put_line(&area, ROLE_WARNING, "ranks that started with another value: %zu", differing);
    put_wrapped(&area, ROLE_PLAIN, "%s", text_or(variable->description, ""));
    if (variable->choices) {
        struct buffer choices = {0};
        choices_describe(&choices, variable);
        put_wrapped(&area, ROLE_FAINT, "values: %s", buffer_text(&choices));
        buffer_free(&choices);
    }
}

static void find_groups(const struct order *order, size_t selected, size_t groups[2])
{
    size_t before = selected - (selected > 0), after = selected;
    while (before && same(order->rows[before - 1].text, order->rows[before].text))
        before--;
    while (after < order->count && same(order->rows[after].text, order->rows[selected].text))
        after++;
    groups[0] = before;
    groups[1] = after < order->count ? after : selected;
}

/* The environment's rows are numbered on from the variables. */
static const struct env_variable *environment_at(const struct scene *scene, size_t index)
{
    size_t first = scene->model->catalog.variables.count;
    return index < first ? NULL : &scene->model->context.environment.rows[index - first];
}

static void draw_list(const struct scene *scene, struct area area, const struct report *standing,
                      const struct order *order)
{
    const struct variable *variables = scene->model->catalog.variables.rows;
    const struct column columns[] = {
        {"CATEGORY", area.width >= 110 ? 26 : 11, 72, SORTS},
        {"", 1, 0, LEFT},
        {"VARIABLE", 0, 0, SORTS},
        {"VALUE", area.width >= 110 ? 30 : 16, 0, LEFT},
        {"EFFECT", 11, 50, SORTS},
        {0},
    };
    const char *category = NULL;
    for (struct grid grid = grid_begin(area, columns, order->count, scene->cursor);
         order->rows && grid_next(&grid);) {
        const struct env_variable *row = environment_at(scene, order->rows[grid.row].index);
        if (row) {
            grid_text(&grid, ROLE_ACCENT,
                      same(category, ENVIRONMENT_CATEGORY) ? "" : ENVIRONMENT_CATEGORY);
            category = ENVIRONMENT_CATEGORY;
            draw_environment_cells(&grid, row);
            continue;
        }
        const struct variable *variable = &variables[order->rows[grid.row].index];
        bool changed = history_setting_newest(standing, variable->name) != NULL;
        const char *shown = same(category, variable->category) ? "" : variable->category;
        category = variable->category;
        if (shown && area.width < 110 && strchr(shown, '_') && variable->name &&
            strncmp(shown, variable->name, strcspn(shown, "_")) != 0)
            shown = strchr(shown, '_') + 1; /* Open MPI's start with the project's name */
        grid_text(&grid, ROLE_ACCENT, shown);
        grid_text(&grid, ROLE_WARNING,
                  changed                             ? "*"
                  : is_set(scene, standing, variable) ? "+"
                                                      : "");
        grid_text(&grid, changed ? ROLE_STRONG : ROLE_PLAIN, variable->name);
        draw_value(scene, grid_cell(&grid), standing, variable);
        grid_text(&grid, role_of_effect(variable), text_or(variable->effect, "unknown"));
    }
}

void view_variables(const struct scene *scene, struct area area)
{
    static const char *const shown[SHOWING_COUNT] = {" that are live, new-comm or set; f shows all",
                                                     "", " that were set"};
    const struct report *catalog = &scene->model->catalog;
    size_t in_environment = scene->model->context.environment.count;
    if (!catalog->variables.count && !in_environment) {
        put_line(&area, ROLE_FAINT, "%s",
                 catalog->jobs.count ? "No variables are known of this job."
                                     : "Reading the variables…");
        return;
    }
    struct report standing = {0};
    struct order order = order_begin(catalog->variables.count + in_environment);
    history_all_in_force(&scene->job, &standing);
    if (order.rows && !*scene->cursor->search)
        add_environment(&order, scene, catalog->variables.count);
    for (int by_name = 1; order.rows && by_name >= !*scene->cursor->search; by_name--)
        add_variables(&order, scene, &standing, by_name);
    if (order.rows && *scene->cursor->search)
        add_environment(&order, scene, catalog->variables.count);

    struct area pane = area.width >= 170 ? cut_right(&area, area.width / 3)
                                         : cut_pane(&area, GREATER(area.height / 4, 7));
    cut_right(&area, pane.x > area.x ? 2 : 0);
    struct area line = cut_top(&area, 1);
    put(&line, ROLE_FAINT, "%zu variable%s%s", order.count, order.count == 1 ? "" : "s",
        *scene->cursor->search ? " found" : shown[scene->ui->showing]);
    put_right(&line, ROLE_FAINT, " * changed + given");
    draw_list(scene, area, &standing, &order);
    if (order.rows && order.count) {
        scene->ui->picked = order.rows[scene->cursor->selected].index;
        find_groups(&order, scene->cursor->selected, scene->ui->groups);
        const struct env_variable *row = environment_at(scene, scene->ui->picked);
        if (row)
            draw_environment_details(scene, pane, row);
        else
            draw_details(scene, pane, &standing, &catalog->variables.rows[scene->ui->picked]);
    }
    free(order.rows);
    report_free(&standing);
}
