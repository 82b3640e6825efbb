#include "daemon/replay.h"

#include "core/base.h"
#include "core/history.h"
#include "core/script.h"
#include "daemon/counters.h"

#define TIMEOUT 30.0

void replay_open(struct report *script, struct record *record)
{
    if (script_load(script) < 0) {
        report_free(script);
        return;
    }
    FOR_EACH (note, script->notes)
        report_add_copy(&record->known, TABLE_notes, note);
    record->unwritten |= PART_NOTES;
}

/* The call that all members have stopped before, or 0. */
static uint64_t common_stop(const struct circle *circle)
{
    uint64_t call = seat_slot(circle->seats)->stopped_before;
    for (size_t i = 0; i < circle->count; i++) {
        const struct slot *slot = seat_slot(&circle->seats[i]);
        if (slot->stopped_before != call || slot->released == call)
            return 0;
    }
    return (int64_t)circle->count == circle->size ? call : 0;
}

static const struct landing *landing_of(const struct report *report, int64_t change)
{
    FOR_EACH (landing, report->landings) {
        if (landing->change == change)
            return landing;
    }
    return NULL;
}

/* An undo is replayed as one only if it would take back the same change as it did then. Otherwise
 * its settings, which are the values that it brought back, are simply set. */
static bool undoes_the_same(const struct report *script, const struct record *record,
                            const struct change *change)
{
    const struct landing *then = change->undoes > 0 ? landing_of(script, change->undoes) : NULL;
    if (!then)
        return false;
    struct report job = {0};
    counters_report_comms(record->host, &job);
    report_merge(&job, &record->known, PART_CHANGES);
    const struct change *last = history_last_standing(&job);
    const struct landing *now = last ? landing_of(&job, last->id) : NULL;
    bool same_one = now && now->call == then->call && same(now->comm, then->comm);
    report_free(&job);
    return same_one;
}

const struct circle *replay_due(const struct report *script, const struct record *record,
                                const struct survey *survey, struct report *request)
{
    FOR_EACH (circle, *survey) {
        int64_t call = (int64_t)common_stop(circle);
        const struct landing *stop =
            call ? script_stop_from(script, comm_id_text(circle->id).s, call) : NULL;
        const struct change *change =
            stop && stop->call == call ? history_change(script, stop->change) : NULL;
        if (!change)
            continue;
        *REPORT_ADD(request, requests) =
            (struct request){.verb = undoes_the_same(script, record, change) ? "undo" : "set",
                             .comm = change->comm,
                             .timeout = TIMEOUT,
                             .force = change->forced};
        FOR_EACH (setting, script->settings) {
            if (setting->change == change->id)
                report_add_copy(request, TABLE_settings, setting);
        }
        return request->failed ? NULL : circle;
    }
    return NULL;
}

void replay_release(const struct circle *circle)
{
    for (size_t i = 0; i < circle->count; i++) {
        struct slot *slot = seat_slot(&circle->seats[i]);
        slot->released = slot->stopped_before;
    }
}
