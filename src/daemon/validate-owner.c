/* Whether the library would really use an algorithm: which of its components has the calls, and
 * whether it would fall back on these hosts. */
#include <inttypes.h>

#include "daemon/validate.h"
#include "model/comms.h"
#include "model/owners.h"
#include "util/base.h"
#include "vars/limit.h"

/* A twin is given to the right component, and the ranks check that. A value that is held in a call
 * counts only where that component has the call already. */
enum validity validate_owner(struct validation *validation, const struct order_setting *setting)
{
    const struct plugin *plugin = &validation->record->plugin;
    const struct mpit_setting *component = PLUGIN_ROW(plugin, components, setting->name);
    const struct comm *other = NULL;
    size_t own = 0, unknown = 0;
    if (!component || setting->neutral)
        return GO_AHEAD;
    FOR_EACH (comm, validation->comms->comms) {
        if (!comm->switchable || (validation->comm && comm != validation->comm))
            continue;
        struct phrase owner = owner_in(comm->owners, setting->collective);
        unknown += !*owner.s;
        own += same(owner.s, component->value);
        other = *owner.s && !same(owner.s, component->value) && !other ? comm : other;
    }
    if (unknown && !own && !other) {
        error_set(&validation->why, UNKNOWN_OWNER, plugin->library,
                  collective_name(setting->collective));
        validate_add_limit(validation);
    }
    if (!other || setting->route == MPIT_ROUTE_TWIN)
        return GO_AHEAD;
    struct phrase owner = owner_in(other->owners, setting->collective);
    error_set(&validation->why, "%s runs %s on %s, so %s, which only %s reads, does nothing there",
              owner.s, collective_name(setting->collective),
              comm_label(validation->comms, other->id), setting->name, component->value);
    if (own) {
        validate_add_limit(validation);
        return GO_AHEAD;
    }
    error_set(&validation->why, "%s; start the job without %s, or with a lower priority for it",
              validation->why.text, owner.s);
    return REFUSED;
}

/* The head knows the whole job's layout, but not that of each communicator. */
enum validity validate_layout(struct validation *validation, const struct variable *variable,
                              const char *value)
{
    const struct record *record = validation->record;
    int64_t hosts = record->host ? GREATER(record->host->tree_place.nodes, 1) : 1;
    unsigned conditions = limit_layout(&record->plugin, variable, value);
    unsigned unmet = condition_unmet_by_layout(conditions, record->known.jobs.rows->ranks, hosts);
    struct phrase label = value_describe(variable, value);
    if (unmet) {
        error_set(&validation->why,
                  "%s needs %s, which this job lacks, so %s would silently use another algorithm",
                  label.s, condition_describe(unmet), record->plugin.library);
        return validate_unless_forced(validation);
    }
    const struct mpit_restriction *row = PLUGIN_ROW(&record->plugin, layouts, variable->name);
    if (conditions && row && row->why) {
        error_set(&validation->why, "%s %s", label.s, row->why);
        validate_add_limit(validation);
    }
    if (conditions && hosts > 1 &&
        !(validation->comm && validation->comm->size == record->known.jobs.rows->ranks)) {
        error_set(&validation->why, "%s is used only on communicators with %s", label.s,
                  condition_describe(conditions));
        validate_add_limit(validation);
    }
    return GO_AHEAD;
}
