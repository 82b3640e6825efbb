/* The rows of the plugin's `candidates` that fit the first run. */
#include <math.h>

#include "model/call.h"
#include "model/sizes.h"
#include "relaunch/relaunch.h"
#include "util/base.h"
#include "vars/inspect.h"
#include "vars/job-settings.h"
#include "vars/variable.h"

/* The time of a nonblocking send shows in a wait, which has no size. So a message also counts for
 * what it usually takes. */
#define SECONDS_PER_MESSAGE 1e-6
#define SECONDS_PER_BYTE 2e-10
#define LEAST_WEIGHT 0.15 /* of all messages', for a size to matter */

enum { POWERS = 64, MOST_SIZES = 2 };

/* A bit for each power of two at which the sizes that take most time start. */
static uint64_t costly_sizes(const struct report *job)
{
    double weights[POWERS] = {0}, all = 0;
    uint64_t sizes = 0;
    FOR_EACH (row, job->call_sizes) {
        const struct call_type *type = &call_types[call_named(row->name)];
        if (row->size <= 0 || !(type->awaits == AWAITS_RECEIVER || type->awaits == AWAITS_BOTH ||
                                type->is_collective))
            continue;
        double weight = fmax(row->seconds, (double)row->count * SECONDS_PER_MESSAGE +
                                               (double)row->bytes * SECONDS_PER_BYTE);
        weights[size_bit_of((uint64_t)row->size >> (type->awaits == AWAITS_BOTH))] += weight;
        all += weight;
    }
    for (int taken = 0; taken < MOST_SIZES; taken++) {
        size_t top = 0;
        for (size_t bit = 0; bit < POWERS; bit++)
            top = weights[bit] > weights[top] ? bit : top;
        if (weights[top] > (taken ? LEAST_WEIGHT * all : 0))
            sizes |= UINT64_C(1) << top;
        weights[top] = 0;
    }
    return sizes;
}

static bool fits(const struct report *job, const struct mpit_candidate *row, uint64_t sizes)
{
    bool has_layer = !row->layer, has_transport = !row->transport || !job->transports.count;
    FOR_EACH (software, job->software)
        has_layer |= same(software->role, row->layer);
    FOR_EACH (transport, job->transports)
        has_transport |= !transport->name || same(transport->name, row->transport);
    return has_layer && has_transport && sizes >= (uint64_t)row->if_bytes &&
           (!row->if_one_host || job->hosts.count == 1) &&
           (!row->if_listed || variable_find(job, row->if_listed)) &&
           (!row->unless_listed || !variable_find(job, row->unless_listed));
}

/* Gives the next of some words, or NULL. */
static const char *next_word(struct report *text, const char **at)
{
    if (!*at || !**at)
        return NULL;
    int length = (int)strcspn(*at, " ");
    const char *word = report_printf(text, "%.*s", length, *at);
    *at += length + !!(*at)[length];
    return word;
}

/* A value that this build refuses is passed over. */
static void offer(struct relaunch *relaunch, const struct mpit_candidate *row,
                  const struct variable *variable, const char *value)
{
    struct candidate candidate = candidate_begin(relaunch, FROM_EVIDENCE);
    struct report *text = &relaunch->text;
    for (const char *at = row->with, *pair; (pair = next_word(text, &at));)
        candidate_add(relaunch, REMEDY_SET,
                      report_printf(text, "%.*s", (int)strcspn(pair, "="), pair),
                      strchr(pair, '=') + 1);
    candidate_offer_value(relaunch, candidate, variable, row->name, value, NULL);
}

/* Each size is put on the other side of the limit, with room for a message's header. */
static void offer_limits(struct relaunch *relaunch, const struct mpit_candidate *row,
                         const struct variable *variable, uint64_t sizes)
{
    const struct env_variable *set = job_environment_row(&relaunch->first.rows, row->name);
    int64_t limit = strtoll(text_or(variable ? variable->value
                                    : set    ? set->value
                                             : "",
                                    ""),
                            NULL, 0);
    limit = limit > 0 ? limit : row->usual;
    for (int64_t size = 1; size < row->most; size *= 2) {
        int64_t other = limit < 2 * size ? LESSER(GREATER(4 * size, row->least), row->most) : size;
        if (sizes & (uint64_t)size && other >= row->least && other != limit)
            offer(relaunch, row, variable, text_number(other).s);
    }
}

void relaunch_offer_plugins(struct relaunch *relaunch)
{
    const struct report *job = &relaunch->first.rows;
    const struct plugin *plugin = &relaunch->plugin;
    struct report built = {0};
    uint64_t sizes = costly_sizes(job);
    if (!plugin->ops->candidates)
        report_note(&relaunch->text, "plugin",
                    "mpit knows no settings of %s to try; --vary gives your own", plugin->library);
    for (const struct mpit_candidate *row = plugin->ops->candidates; row && row->name; row++) {
        const struct variable *variable =
            row->layer ? NULL : variable_spelt(job, plugin, row->name);
        bool is_unlisted = plugin_set_has(plugin, plugin->ops->unlisted, row->name);
        variable = is_unlisted ? NULL : variable;
        if (!plugin_version_in(plugin, row->versions) || !(variable || row->layer || is_unlisted) ||
            !fits(job, row, sizes))
            continue;
        if (row->if_built && !built.jobs.count && job->jobs.rows->library_path)
            inspect_library(&built, job->jobs.rows->library_path, NULL, NULL);
        if (row->if_built && !variable_find(&built, row->if_built))
            continue;
        if (!row->values)
            offer_limits(relaunch, row, variable, sizes);
        for (const char *at = row->values, *value; (value = next_word(&relaunch->text, &at));)
            offer(relaunch, row, variable, value);
    }
    report_free(&built);
}
