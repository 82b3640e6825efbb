#include "daemon/comm-views.h"

#include <stdlib.h>

#include "util/base.h"

static int by_id_then_rank(const void *a, const void *b)
{
    const struct comm_member *first = a, *second = b;
    if (first->id != second->id)
        return first->id < second->id ? -1 : 1;
    return (first->member > second->member) - (first->member < second->member);
}

void progress_add(struct progress *sum, const struct progress *more)
{
    sum->count += more->count;
    sum->switchable &= more->switchable;
    sum->job_change = LESSER(sum->job_change, more->job_change);
    sum->furthest = GREATER(sum->furthest, more->furthest);
    sum->stop = sum->stop == more->stop ? sum->stop : 0;
}

static void comm_member_in(struct comm_view *view, const struct comm_member *comm_member)
{
    const struct slot *slot = comm_member_slot(comm_member);
    uint64_t stop = slot->stopped_before;
    struct progress own = {
        .id = comm_member->id,
        .count = 1,
        .size = (uint32_t)slot->size,
        .switchable = slot->switchable && !slot->freed,
        .job_change = slot->job_change,
        .furthest = slot_collectives(slot),
        .stop = slot->released == stop ? 0 : stop,
    };
    if (view->comm_members)
        progress_add(&view->progress, &own);
    else
        *view = (struct comm_view){own, comm_member};
}

struct comm_views comm_views_take(const struct host *host)
{
    struct buffer comm_members = {0};
    FOR_EACH_MEMBER (member, host) {
        for (uint32_t slot = SLOT_WORLD, end = member_slots(member); slot < end; slot++) {
            struct comm_member comm_member = {member->page->slots[slot].id, member, slot};
            if (comm_member.id)
                buffer_add(&comm_members, &comm_member, sizeof comm_member);
        }
    }
    size_t count = comm_members.failed ? 0 : comm_members.size / sizeof(struct comm_member);
    struct comm_views views = {.comm_members = (struct comm_member *)comm_members.data};
    if (!count || !(views.rows = calloc(count, sizeof *views.rows)))
        return views;
    qsort(views.comm_members, count, sizeof *views.comm_members, by_id_then_rank);
    for (size_t i = 0; i < count; i++) {
        views.count += !i || views.comm_members[i].id != views.comm_members[i - 1].id;
        comm_member_in(&views.rows[views.count - 1], &views.comm_members[i]);
    }
    return views;
}

void comm_views_free(struct comm_views *views)
{
    free(views->comm_members);
    free(views->rows);
    *views = (struct comm_views){0};
}

void comm_views_progress(const struct host *host, struct buffer *progress_list)
{
    struct comm_views views = comm_views_take(host);
    FOR_EACH (view, views)
        buffer_add(progress_list, &view->progress, sizeof view->progress);
    comm_views_free(&views);
}

void comm_views_release(const struct host *host, uint64_t id)
{
    FOR_EACH_MEMBER (member, host) {
        for (uint32_t i = SLOT_WORLD, end = member_slots(member); i < end; i++) {
            struct slot *slot = &member->page->slots[i];
            uint64_t stop = slot->stopped_before;
            if (stop && (!id || slot->id == id))
                slot->released = stop;
        }
    }
}

const struct progress *progress_find(const struct progress_list *progress_list, uint64_t id)
{
    FOR_EACH (progress, *progress_list) {
        if (progress->id == id)
            return progress;
    }
    return NULL;
}
