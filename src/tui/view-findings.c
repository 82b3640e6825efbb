/* The findings, as mpit-report prints them. */
#include "diagnose/describe.h"
#include "tui/views.h"
#include "util/base.h"

/* A launch line is the only one that can be too long, and it is broken at the edge. */
static int draw_line(struct area *area, enum style style, const char *line, int skipped)
{
    static const enum role roles[STYLE_COUNT] = {
        [STYLE_PLAIN] = ROLE_PLAIN, [STYLE_HEADING] = ROLE_STRONG, [STYLE_WARNING] = ROLE_WARNING};
    if (skipped > 0)
        return skipped - 1;
    if (*line)
        put_wrapped(area, roles[style], "%s", line);
    else
        cut_top(area, 1);
    return 0;
}

static void draw_table(struct area *area, struct text_table *table, struct cursor *cursor)
{
    enum style style;
    size_t at = 0, height = 0;
    for (const char *line; cursor && (line = text_table_next(table, &at, &style));)
        height += 1 + (strlen(line) - !!*line) / (size_t)GREATER(area->width, 1);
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
