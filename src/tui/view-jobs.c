/* Running and recent jobs, to choose from. */
#include "client/describe.h"
#include "tui/views.h"
#include "util/base.h"

static enum role role_of_state(enum job_state state)
{
    return state == JOB_RUNNING ? ROLE_GOOD : state == JOB_FINISHED ? ROLE_PLAIN : ROLE_BAD;
}

static void draw_heading(const struct model *model, struct area *area)
{
    size_t running = 0;
    for (size_t i = 0; i < model->jobs.jobs.count; i++)
        running += model->job_refs[i].running;
    if (!model->has_jobs) {
        put_line(area, ROLE_FAINT, "Looking for jobs…");
    } else if (running || model->has_job) {
        put_line(area, ROLE_STRONG, "%zu %s running; Enter opens the marked one", running,
                 running == 1 ? "job is" : "jobs are");
    } else {
        put_line(area, ROLE_STRONG, "Waiting for a job");
        put_wrapped(area, ROLE_PLAIN,
                    "None is running here. Start one with: mpit-run -- mpirun ...");
    }
    cut_top(area, 1);
}

void view_jobs(const struct scene *scene, struct area area)
{
    static const struct column columns[] = {
        {"JOB", JOB_ID_LENGTH + 1, 0, LEFT},
        {"STATE", 9, 0, LEFT},
        {"STARTED", 19, 76, LEFT},
        {"TIME", 11, 0, RIGHT},
        {"RANKS", 6, 0, RIGHT},
        {"LIBRARY", 18, 110, LEFT},
        {"COMMAND", 0, 0, LEFT},
        {0},
    };
    const struct report *jobs = &scene->model->jobs;
    struct order order = order_begin(jobs->jobs.count);
    FOR_EACH (job, jobs->jobs) {
        const char *search = scene->cursor->search;
        if (search_finds(search, job->command) || search_finds(search, job->id) ||
            search_finds(search, job_state_word(job->state)))
            order_add(&order, (size_t)(job - jobs->jobs.rows), NULL, 0);
    }
    draw_heading(scene->model, &area);
    area.height *= jobs->jobs.count > 0;
    for (struct grid grid = grid_begin(area, columns, order.count, scene->cursor);
         grid_next(&grid);) {
        const struct job *job = &jobs->jobs.rows[order.rows[grid.row].index];
        grid_text(&grid, ROLE_STRONG, job->id);
        grid_text(&grid, role_of_state(job->state), job_state_word(job->state));
        grid_text(&grid, ROLE_FAINT, text_date(job->started).s);
        grid_text(&grid, ROLE_PLAIN, text_duration(job_seconds(job)).s);
        grid_text(&grid, ROLE_PLAIN, text_number(job->ranks).s);
        grid_text(&grid, ROLE_PLAIN, describe_library(job).s);
        grid_text(&grid, ROLE_PLAIN, job->command);
    }
    if (order.count)
        scene->ui->picked = order.rows[scene->cursor->selected].index;
    free(order.rows);
}
