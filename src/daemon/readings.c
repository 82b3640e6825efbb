#include "daemon/readings.h"

#include <stdlib.h>

#include "util/base.h"
#include "vars/pvar.h"

#define READ_TIMEOUT 0.25           /* seconds */
#define ACTION_GRACE (NS_PER_S / 4) /* for a rank that began just before the query expired */

static const enum verb verb_of_action[] = {[PVAR_READ] = VERB_READ,
                                           [PVAR_START] = VERB_START,
                                           [PVAR_STOP] = VERB_STOP,
                                           [PVAR_RESET] = VERB_RESET,
                                           [PVAR_WRITE] = VERB_SET};

static int check_action(struct pvar_query *query, const struct record *record,
                        const struct setting *typed, struct mpit_error *err)
{
    const struct pvar *pvar =
        pvar_resolve(&record->known, &record->plugin, text_or(typed->name, ""), err);
    if (!pvar)
        return -1;
    if (!text_copy(query->name, sizeof query->name, pvar->name))
        return FAIL(err, "the name %s is too long for mpit", pvar->name);
    if (pvar->unusable)
        return FAIL(err, "%s is left alone: %s", pvar->name, pvar->unusable);
    if (query->action == PVAR_STOP && pvar->continuous)
        return FAIL(err, "%s always runs; the library cannot stop it", pvar->name);
    if (query->action == PVAR_WRITE && pvar->read_only)
        return FAIL(err, "the library lets %s only be read", pvar->name);
    if (query->action != PVAR_WRITE)
        return 0;
    if (plugin_set_has(&record->plugin, record->plugin.ops->unwritable_pvars, pvar->name))
        return FAIL(err, "writing %s would crash %s; --reset works", pvar->name,
                    record->plugin.library);
    char *end;
    query->value = strtod(text_or(typed->value, ""), &end);
    if (end == typed->value || *end || !(query->value >= 0 && query->value <= UINT32_MAX))
        return FAIL(err, "%s takes a number from 0 to %u", pvar->name, UINT32_MAX);
    return 0;
}

static int check_object(struct pvar_query *query, const struct record *record, const char *typed,
                        struct mpit_error *err)
{
    struct report job = {0};
    cluster_report_comms(record->tree, &job);
    const struct comm *comm = comm_resolve(&job, typed, err);
    int status = comm ? 0 : -1;
    if (comm && !text_copy(query->object, sizeof query->object, comm->id))
        status = FAIL(err, "the id %s is too long for a communicator", comm->id);
    report_free(&job);
    return status;
}

bool readings_concern(const struct record *record, const struct request *request)
{
    enum verb verb = request->verb;
    if (verb != VERB_SET)
        return verb != VERB_REPORT && verb != VERB_UNDO && verb != VERB_TRY && verb != VERB_STACKS;
    FOR_EACH (setting, request->settings) {
        if (setting->name && pvar_resolve(&record->known, &record->plugin, setting->name, NULL))
            return true;
    }
    return false;
}

int readings_plan(struct pvar_query *query, const struct record *record,
                  const struct request *request, struct mpit_error *err)
{
    *query = (struct pvar_query){0};
    while (query->action < COUNT_OF(verb_of_action) &&
           verb_of_action[query->action] != request->verb)
        query->action++;
    if (query->action == COUNT_OF(verb_of_action))
        return FAIL(err, "the job's mpitd is too old for that request");
    double timeout = query->action != PVAR_READ && request->timeout > 0
                         ? LESSER(request->timeout, 60)
                         : READ_TIMEOUT;
    query->expires = clock_ns() + (int64_t)(timeout * 1e9);
    if (query->action == PVAR_READ)
        return 0;
    if (request->settings.count != 1)
        return FAIL(err, "performance variables are changed one at a time");
    if (check_action(query, record, request->settings.rows, err) < 0)
        return -1;
    return request->comm ? check_object(query, record, request->comm, err) : 0;
}

void readings_ask(struct poll *poll, struct tree *tree, const struct pvar_query *query)
{
    *poll = (struct poll){*query, .active = true};
    poll->query.number = tree->host->members[0].page->pvar_query.number + 1;
    struct question question = {
        .kind = ASK_POLL, .lifetime = query->expires - clock_ns(), .query = poll->query};
    poll->has_gaps = cluster_ask(tree, question, NULL, NULL).head.has_gaps;
    poll->query.expires = clock_ns() + question.lifetime; /* on the host that heard last */
}

bool readings_are_in(struct poll *poll, struct tree *tree)
{
    int64_t end = poll->query.expires + (poll->query.action == PVAR_READ ? 0 : ACTION_GRACE);
    bool in_time = clock_ns() < end;
    struct question question = {.kind = ASK_POLL_STATUS, .query = poll->query};
    struct answer_head head = cluster_ask(tree, question, NULL, NULL).head;
    poll->status = head.poll;
    poll->has_gaps |= head.has_gaps != 0;
    poll->active = poll->status.waiting && in_time;
    return !poll->active;
}

void readings_outcome(const struct poll *poll, const struct tree *tree, struct report *reply)
{
    struct change *change = REPORT_ADD(reply, changes);
    int64_t silent = cluster_ranks(tree) - poll->status.answered;
    int64_t refusing = poll->status.refusing, done = poll->status.done;
    bool unheard = poll->has_gaps && silent;
    change->comm = *poll->query.object ? report_text(reply, poll->query.object) : NULL;
    change->ranks = done + silent + refusing;
    change->ranks_changed = done;
    change->outcome = unheard ? OUTCOME_UNKNOWN
                      : done  ? (silent || refusing ? OUTCOME_PARTIAL : OUTCOME_APPLIED)
                      : silent && !refusing ? OUTCOME_TIMED_OUT
                                            : OUTCOME_REFUSED;
    if (refusing)
        change->reason = report_printf(reply, "the library would not %s %s",
                                       (poll->query.action == PVAR_WRITE
                                            ? "write"
                                            : verb_word(verb_of_action[poll->query.action])),
                                       poll->query.name);
    else if (silent)
        change->reason = unheard ? SILENT_HOSTS : "some ranks made no MPI call in time";
    else if (!done)
        change->reason =
            report_printf(reply, "the job has no object that %s can be bound to", poll->query.name);
}

static void add_to_spread(struct report *report, const struct reading *reading)
{
    struct spread *spread = NULL;
    FOR_EACH (each, report->spreads) {
        if (same(each->object, reading->object) && same(each->name, reading->name) &&
            same(each->class, reading->class))
            spread = each;
    }
    if (!spread) {
        spread = REPORT_ADD(report, spreads);
        *spread = (struct spread){reading->time,
                                  reading->name,
                                  reading->class,
                                  reading->object,
                                  .running = true,
                                  .minimum = reading->value,
                                  .maximum = reading->value};
    }
    spread->time = LESSER(spread->time, reading->time);
    spread->running &= reading->running;
    spread->minimum = LESSER(spread->minimum, reading->value);
    spread->maximum = GREATER(spread->maximum, reading->value);
    spread->mean += (reading->value - spread->mean) / (double)++spread->ranks;
    spread->rate += reading->rate;
}

void readings_sum_up(struct report *report)
{
    FOR_EACH (reading, report->readings)
        add_to_spread(report, reading);
}
