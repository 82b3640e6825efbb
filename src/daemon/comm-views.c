#include "daemon/comm-views.h"

#include <stdlib.h>

#include "util/base.h"

static int by_id_then_rank(const void *a, const void *b)
{
    const struct seat *first = a, *second = b;
    if (first->id != second->id)
        return first->id < second->id ? -1 : 1;
    return (first->member > second->member) - (first->member < second->member);
}

void standing_add(struct standing *sum, const struct standing *more)
{
    sum->count += more->count;
    sum->switchable &= more->switchable;
    sum->job_change = LESSER(sum->job_change, more->job_change);
    sum->furthest = GREATER(sum->furthest, more->furthest);
    sum->stop = sum->stop == more->stop ? sum->stop : 0;
}

static void seat_in(struct circle *circle, const struct seat *seat)
{
    const struct slot *slot = seat_slot(seat);
    uint64_t stop = slot->stopped_before;
    struct standing own = {
        .id = seat->id,
        .count = 1,
        .size = (uint32_t)slot->size,
        .switchable = slot->switchable && !slot->freed,
        .job_change = slot->job_change,
        .furthest = slot_collectives(slot),
        .stop = slot->released == stop ? 0 : stop,
    };
    if (circle->seats)
        standing_add(&circle->standing, &own);
    else
        *circle = (struct circle){own, seat};
}

struct survey survey_take(const struct host *host)
{
    struct buffer seats = {0};
    FOR_EACH_MEMBER (member, host) {
        for (uint32_t slot = SLOT_WORLD, end = member_slots(member); slot < end; slot++) {
            struct seat seat = {member->page->slots[slot].id, member, slot};
            if (seat.id)
                buffer_add(&seats, &seat, sizeof seat);
        }
    }
    size_t count = seats.failed ? 0 : seats.size / sizeof(struct seat);
    struct survey survey = {.seats = (struct seat *)seats.data};
    if (!count || !(survey.rows = calloc(count, sizeof *survey.rows)))
        return survey;
    qsort(survey.seats, count, sizeof *survey.seats, by_id_then_rank);
    for (size_t i = 0; i < count; i++) {
        survey.count += !i || survey.seats[i].id != survey.seats[i - 1].id;
        seat_in(&survey.rows[survey.count - 1], &survey.seats[i]);
    }
    return survey;
}

void survey_free(struct survey *survey)
{
    free(survey->seats);
    free(survey->rows);
    *survey = (struct survey){0};
}

void survey_standings(const struct host *host, struct buffer *standings)
{
    struct survey survey = survey_take(host);
    FOR_EACH (circle, survey)
        buffer_add(standings, &circle->standing, sizeof circle->standing);
    survey_free(&survey);
}

void survey_release(const struct host *host, uint64_t id)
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

const struct standing *standings_find(const struct standings *standings, uint64_t id)
{
    FOR_EACH (standing, *standings) {
        if (standing->id == id)
            return standing;
    }
    return NULL;
}
