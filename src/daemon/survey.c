#include "daemon/survey.h"

#include <stdlib.h>

#include "core/base.h"

static int by_id_then_rank(const void *a, const void *b)
{
    const struct seat *first = a, *second = b;
    if (first->id != second->id)
        return first->id < second->id ? -1 : 1;
    return (first->member > second->member) - (first->member < second->member);
}

static void seat_in(struct circle *circle, const struct seat *seat)
{
    const struct slot *slot = seat_slot(seat);
    if (!circle->count)
        *circle = (struct circle){seat->id, seat, 0, slot->size, true, slot->job_change};
    circle->count++;
    circle->switchable &= slot->switchable && !slot->freed;
    circle->job_change = LESSER(circle->job_change, slot->job_change);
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

const struct circle *survey_find(const struct survey *survey, uint64_t id)
{
    FOR_EACH (circle, *survey) {
        if (circle->id == id)
            return circle;
    }
    return NULL;
}
