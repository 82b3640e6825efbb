/* Ranks grouped by what they wait in, and who has not reached a collective. */
#include "diagnose/findings.h"
#include "diagnose/wait-words.h"
#include "model/comms.h"
#include "tui/views.h"
#include "util/base.h"

enum { MOST_BEHIND = 4, MOST_LINES = 4 };

static bool is_waited_on(const struct rank_groups *groups, const struct comm *comm)
{
    FOR_EACH (group, *groups) {
        if (group->longest >= 1 && same(group->like->comm, comm->id))
            return true;
    }
    return false;
}

static void draw_finding(struct area *area, const struct finding *finding)
{
    const char *line = text_or(finding->evidence, "");
    put_wrapped(area, ROLE_BAD, "%s", finding->title);
    for (int told = 0; *line && told < MOST_LINES; told++) {
        size_t length = strcspn(line, "\n");
        put_wrapped(area, ROLE_PLAIN, "%.*s", (int)length, line);
        line += length + (line[length] != '\0');
    }
    cut_top(area, 1);
}

static void draw_causes(const struct scene *scene, struct area *area,
                        const struct rank_groups *groups)
{
    const struct finding *cause = scene->job.findings.count ? scene->job.findings.rows : NULL;
    if (cause && finding_is_fatal(cause)) {
        draw_finding(area, cause);
        return;
    }
    int told = 0;
    FOR_EACH (comm, scene->job.comms) {
        if (comm->behind && is_waited_on(groups, comm) && told++ < MOST_BEHIND)
            put_wrapped(area, ROLE_WARNING, "Not yet in collective %s of %s: %s %.200s%s",
                        text_number(comm->collectives).s, comm_label(&scene->job, comm->id),
                        rank_or_ranks(comm->behind), comm->behind,
                        strlen(comm->behind) > 200 ? "…" : "");
    }
    cut_top(area, told > 0);
}

static void draw_wait(struct area *area, const struct report *job, int64_t rank)
{
    struct wait_graph graph;
    struct buffer text = {0};
    if (!wait_graph_make(&graph, job))
        return;
    if (rank >= 0 && (size_t)rank < graph.count) {
        wait_describe_rank(&text, &graph, rank);
        put_wrapped(area, ROLE_PLAIN, "%s", buffer_text(&text));
    }
    buffer_free(&text);
    wait_graph_free(&graph);
}

static void draw_members(struct area area, const struct report *job, const struct rank_group *group)
{
    struct buffer list = {0};
    if (group->like->rank >= 0)
        text_ranges(&list, (const int64_t *)group->ranks.data,
                    LESSER(rank_group_size(group), 20000));
    draw_rule(&area, "%zu rank%s", rank_group_size(group), rank_group_size(group) == 1 ? "" : "s");
    draw_wait(&area, job, group->like->rank);
    if (group->longest >= 1 && rank_group_size(group) > 1)
        put_line(&area, ROLE_FAINT, "the first came %s ago, and the last %s ago",
                 text_duration(group->longest).s, text_duration(group->shortest).s);
    for (char *at = list.data; at && (at = strchr(at, ','));) /* so that lines break there */
        *at = ' ';
    put_wrapped(&area, ROLE_PLAIN, "%s", buffer_text(&list));
    buffer_free(&list);
}

void view_waits(const struct scene *scene, struct area area)
{
    const struct column columns[] = {
        {"WHO", scene->job.ranks.count > 16 ? 24 : 16, 0, LEFT},
        {"FOR", 11, 0, RIGHT},
        {"", 1, 60, LEFT},
        {"WHAT", 0, 0, LEFT},
        {0},
    };
    struct rank_groups groups = rank_groups_find(&scene->job);
    if (scene->in_past)
        put_line(&area, ROLE_WARNING, "Waits have no history: these are the latest.");
    draw_causes(scene, &area, &groups);
    struct area pane = cut_pane(&area, 5);
    for (struct grid grid = grid_begin(area, columns, groups.count, scene->cursor);
         grid_next(&grid);) {
        const struct rank_group *group = &groups.rows[grid.row];
        enum role role = group->like->state == RANK_DIED ? ROLE_BAD
                         : group->shortest >= LONG_WAIT  ? ROLE_WARNING
                                                         : ROLE_PLAIN;
        struct buffer who = {0}, what = {0};
        rank_group_name(&who, group);
        describe_activity(&what, &scene->job, group->like, !group->mixed_peers);
        grid_text(&grid, ROLE_STRONG, buffer_text(&who));
        grid_text(&grid, role,
                  group->shortest < 0.1 ? "a moment" : text_duration(group->shortest).s);
        grid_cell(&grid);
        grid_text(&grid, role, buffer_text(&what));
        buffer_free(&who);
        buffer_free(&what);
    }
    if (groups.count)
        draw_members(pane, &scene->job, &groups.rows[scene->cursor->selected]);
    rank_groups_free(&groups);
}
