/* The findings, as mpit-report prints them. */
#include "diagnose/describe.h"
#include "tui/views.h"
#include "util/base.h"

/* Gives the lines that are still to be skipped. Only a launch line can be too long for one row. */
static int draw_line(struct area *area, enum style style, const char *line, int skipped)
{
    static const enum role roles[STYLE_COUNT] = {
        [STYLE_PLAIN] = ROLE_PLAIN, [STYLE_HEADING] = ROLE_STRONG, [STYLE_WARNING] = ROLE_WARNING};
    if (skipped > 0)
        return skipped - 1;
    const char *words = line + strspn(line, " ");
    words += starts_with(words, "Fix: ") ? strlen("Fix: ") : 0;
    struct area rest = *area;
    put(&rest, roles[style], "%.*s", (int)(words - line), line);
    put_wrapped(&rest, roles[style], "%s", words);
    cut_top(area, GREATER(area->height - rest.height, 1));
    return 0;
}

static void draw_table(struct area *area, struct text_table *table, struct cursor *cursor)
{
    enum style style;
    size_t at = 0, height = 0;
    for (const char *line; cursor && (line = text_table_next(table, &at, &style));)
        height += (int)strlen(line) <= area->width
                      ? 1
                      : 2 + strlen(line) / (size_t)GREATER(area->width - 8, 1);
    int skipped = 0;
    if (cursor) {
        cursor->page = area->height;
        cursor->count = height - LESSER(height, (size_t)GREATER(area->height, 0)) + 1;
        cursor->selected = LESSER(cursor->selected, cursor->count - 1);
        skipped = (int)cursor->selected;
    }
    at = 0;
    for (const char *line; (line = text_table_next(table, &at, &style));)
        skipped = draw_line(area, style, line, skipped);
    text_table_free(table);
}

void draw_findings(const struct scene *scene, struct area *area)
{
    struct text_table table = {0};
    findings_describe(&table, &scene->job, area->width);
    text_table_gap(&table);
    draw_table(area, &table, NULL);
}

void view_findings(const struct scene *scene, struct area area)
{
    struct text_table table = {0};
    int width = LESSER(area.width, 120);
    if (scene->in_past)
        put_line(&area, ROLE_WARNING, "Findings have no history: these are for the whole run.");
    findings_describe(&table, &scene->job, width);
    text_table_gap(&table);
    efficiency_describe(&table, &scene->job, width);
    text_table_gap(&table);
    findings_describe_unchecked(&table, &scene->job, width);
    draw_table(&area, &table, scene->cursor);
}
