/* The job's environment variables, as rows of the Variables view. */
#include "client/environment.h"
#include "tui/views.h"
#include "util/base.h"

void add_environment(struct order *order, const struct scene *scene, size_t first_index)
{
    const struct report *context = &scene->model->context;
    FOR_EACH (row, context->environment) {
        const char *search = scene->cursor->search;
        if (environment_is_setting(row) &&
            (search_finds(search, row->name) || search_finds(search, ENVIRONMENT_CATEGORY) ||
             same(search, use_word(row->use))))
            order_add(order, first_index + (size_t)(row - context->environment.rows),
                      ENVIRONMENT_CATEGORY, 0);
    }
}

static enum role role_of_use(enum use use)
{
    return use == USE_USED                          ? ROLE_GOOD
           : use == USE_UNUSED || use == USE_UNREAD ? ROLE_WARNING
           : use == USE_READ                        ? ROLE_PLAIN
                                                    : ROLE_FAINT;
}

static void put_value(struct buffer *text, const struct env_variable *row)
{
    environment_value(text, row);
    if (row->ranks)
        buffer_printf(text, " on ");
    environment_ranks(text, row);
}

void draw_environment_cells(struct grid *grid, const struct env_variable *row)
{
    struct buffer value = {0};
    put_value(&value, row);
    grid_text(grid, ROLE_WARNING, "+");
    grid_text(grid, ROLE_PLAIN, row->name);
    grid_text(grid, row->ranks ? ROLE_WARNING : ROLE_PLAIN, buffer_text(&value));
    grid_text(grid, role_of_use(row->use), row->value ? use_word(row->use) : NULL);
    buffer_free(&value);
}

void draw_environment_details(const struct scene *scene, struct area area,
                              const struct env_variable *row)
{
    struct buffer why = {0}, value = {0};
    environment_why(&why, row);
    put_value(&value, row);
    draw_rule(&area, "%s", row->name);
    bool may_change = model_is_live(scene->model) && row->use != USE_USED &&
                      row->use != USE_LAUNCHER && row->use != USE_UNKNOWN;
    if (row->value)
        put_wrapped(&area, role_of_use(row->use), "%s%s: %s",
                    text_or(use_word(row->use), "unknown"), may_change ? " so far" : "",
                    buffer_text(&why));
    put_wrapped(&area, ROLE_PLAIN, "started as %s", buffer_text(&value));
    if (row->read_by)
        put_wrapped(&area, ROLE_FAINT, "read by %s", row->read_by);
    buffer_free(&why);
    buffer_free(&value);
}
