#include "daemon/replay.h"

#include "model/history.h"
#include "model/replay-script.h"
#include "util/base.h"

#define TIMEOUT 30.0

void replay_open(struct report *script, struct record *record)
{
    if (script_load(script) < 0) {
        report_free(script);
        return;
    }
    FOR_EACH (note, script->notes)
        report_add_copy(&record->known, TABLE_notes, note);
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
    cluster_report_comms(record->tree, &job);
    report_merge(&job, &record->known, PART_CHANGES);
    const struct change *last = history_last_in_force(&job);
    const struct landing *now = last ? landing_of(&job, last->id) : NULL;
    bool same_one = now && now->call == then->call && same(now->comm, then->comm);
    report_free(&job);
    return same_one;
}

static uint64_t find_due(const struct report *script, const struct record *record,
                         const struct progress_list *progress_list, struct request *request)
{
    FOR_EACH (comm, *progress_list) {
        int64_t call = comm->count == comm->size ? (int64_t)comm->stop : 0;
        const struct landing *stop =
            call ? script_stop_from(script, comm_id_text(comm->id).s, call) : NULL;
        const struct change *change =
            stop && stop->call == call ? history_change(script, stop->change) : NULL;
        if (!change)
            continue;
        *request =
            (struct request){.verb = undoes_the_same(script, record, change) ? VERB_UNDO : VERB_SET,
                             .comm = change->comm,
                             .timeout = TIMEOUT,
                             .force = change->forced,
                             .tuned_in = change->tuned_in,
                             .settings = history_settings_of(script, change->id)};
        return comm->id;
    }
    return 0;
}

uint64_t replay_due(const struct report *script, const struct record *record,
                    struct request *request)
{
    struct progress_list progress_list = cluster_progress(record->tree);
    uint64_t comm = find_due(script, record, &progress_list, request);
    free(progress_list.rows);
    return comm;
}

void replay_release(struct tree *tree, uint64_t comm)
{
    cluster_ask(tree, (struct question){.kind = ASK_RELEASE, .attempt.terms.comm = comm}, NULL,
                NULL);
}
