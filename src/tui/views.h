/* The views. Each lays the model out in an area of any size, for a running job or a past one. */
#ifndef MPIT_TUI_VIEWS_H
#define MPIT_TUI_VIEWS_H

#include "tui/health.h"
#include "tui/ui.h"

/* What one frame is drawn from. */
struct scene {
    const struct model *model;
    struct ui *ui;
    struct cursor *cursor;
    double clock;
    bool printed;                   /* one frame for a pipe: no graphs, and room for all rows */
    struct report job;              /* the model's, borrowed, less the changes after `to` */
    const struct moment *from, *to; /* what rates are taken over; NULL if there is no trace */
    bool in_past;
};

void view_overview(const struct scene *scene, struct area area);
void view_ranks(const struct scene *scene, struct area area);
void view_waits(const struct scene *scene, struct area area);
void view_stacks(const struct scene *scene, struct area area);
void view_calls(const struct scene *scene, struct area area);
void view_comms(const struct scene *scene, struct area area);
void view_variables(const struct scene *scene, struct area area);
void view_pvars(const struct scene *scene, struct area area);
void view_timeline(const struct scene *scene, struct area area);
void view_jobs(const struct scene *scene, struct area area);
void view_fabric(const struct scene *scene, struct area area);
void view_peers(const struct scene *scene, struct area area);
void view_sites(const struct scene *scene, struct area area);
void view_findings(const struct scene *scene, struct area area);
void view_dialog(const struct scene *scene, struct area area);

/* Parts that several views share. With no cursor, each shows the rows that matter most. */
void draw_ranks(const struct scene *scene, struct area area, struct cursor *cursor);
void draw_heat_map(const struct scene *scene, struct area *area, int most_lines);
void draw_calls(const struct scene *scene, struct area area, struct cursor *cursor);
void draw_comms(const struct scene *scene, struct area area, struct cursor *cursor);
/* The sites of the MPI function `first`, unless that is NULL, come before the others. */
void draw_sites(const struct scene *scene, struct area area, struct cursor *cursor,
                const char *first);
/* The job must have some. */
void draw_peers(const struct scene *scene, struct area area, struct cursor *cursor);
/* What to say in place of a part that has no rows. */
const char *why_empty(const struct scene *scene, unsigned part, const char *if_none);
/* The environment's rows in the Variables view. Their indices start at `first_index`. */
#define ENVIRONMENT_CATEGORY "environment"
void add_environment(struct order *order, const struct scene *scene, size_t first_index);
void draw_environment_cells(struct grid *grid, const struct env_variable *row);
void draw_environment_details(const struct scene *scene, struct area area,
                              const struct env_variable *row);
/* Cuts what it uses off the top. */
void draw_findings(const struct scene *scene, struct area *area);
/* `settings` has rows from history.h. */
void draw_settings(const struct scene *scene, struct area area, const struct report *settings);
/* A line of a measure up to the time on show, of one function or of all. */
void draw_history(const struct scene *scene, struct area area, enum measure measure,
                  const char *name);
/* Takes the rows for a pane about the selected row off the bottom, if there is room for both. */
struct area cut_pane(struct area *area, int height);

#endif
