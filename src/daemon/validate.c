#include "daemon/validate.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/history.h"
#include "util/base.h"
#include "vars/effect.h"
#include "vars/limit.h"
#include "vars/variable.h"

#define LOWER_LEVEL "a lower thread level (for mpi4py, MPI4PY_RC_THREAD_LEVEL=funneled)"
#define RULE(validation, validity, ...) (error_set(&(validation)->why, __VA_ARGS__), validity)

/* Fills in those of an algorithm's prerequisites that the job did not start with. */
static size_t missing_needs(const struct record *record, const struct mpit_algorithm *algorithm,
                            enum collective collective, struct order_setting *setting)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(algorithm->needs) && algorithm->needs[i].name; i++) {
        char name[NAME_ROOM], value[VALUE_ROOM];
        plugin_expand(name, algorithm->needs[i].name, collective);
        const struct variable *needed = variable_find(&record->known, name);
        if (!needed || value_parse(needed, algorithm->needs[i].value, value, NULL) < 0 ||
            same(needed->value, value))
            continue;
        if (setting) {
            text_copy_or_empty(setting->needs[count].name, NAME_ROOM, name);
            setting->needs[count].value = (int32_t)strtol(value, NULL, 10);
        }
        count++;
    }
    return count;
}

/* A parameter that the job started with may have been harmless until an algorithm read it. */
static const struct mpit_restriction *restriction_from_launch(const struct record *record,
                                                              const struct variable *variable,
                                                              const struct order_setting *setting)
{
    struct choice choice;
    if (!value_name(variable, setting->value, &choice))
        return NULL;
    for (const struct mpit_restriction *row = record->plugin.ops->restrictions; row && row->name;
         row++) {
        enum collective collective;
        const struct mpit_parameter *parameter =
            same(row->algorithms, MPIT_UNLESS_ZERO)
                ? plugin_parameter(&record->plugin, row->name, &collective)
                : NULL;
        if (!parameter || collective != setting->collective ||
            (parameter->read_by && !text_in_list(parameter->read_by, choice.name)))
            continue;
        const struct variable *given = variable_find(&record->known, row->name);
        if (given && given->value && limit_restriction(&record->plugin, given, given->value) == row)
            return row;
    }
    return NULL;
}

void validate_describe(const struct validation *validation, const struct variable *variable,
                       const char *value, struct order_setting *setting)
{
    const struct record *record = validation->record;
    enum collective collective = COLLECTIVE_NONE;
    const struct mpit_algorithm *algorithm =
        plugin_algorithm(&record->plugin, variable->name, &collective);
    const struct mpit_parameter *parameter =
        plugin_parameter(&record->plugin, variable->name, &collective);
    *setting = (struct order_setting){
        .route = ROUTE_PROCESS, .collective = (uint8_t)collective, .sizes = SIZES_ALL};
    /* Ranks refuse a setting with no name, so a part of a value is never written. */
    if (text_copy(setting->value, sizeof setting->value, text_or(value, "")))
        text_copy_or_empty(setting->name, sizeof setting->name, variable->name);
    setting->neutral = same(value, variable->value);
    const struct mpit_restriction *restriction =
        limit_restriction(&record->plugin, variable, value);
    setting->conditions = restriction ? restriction->conditions : 0;
    if (algorithm) {
        restriction = restriction_from_launch(record, variable, setting);
        setting->route = (uint8_t)algorithm->route;
        setting->conditions |= restriction ? restriction->conditions : 0;
        if (!same(value, "0")) {
            setting->neutral = false;
            missing_needs(record, algorithm, collective, setting);
        }
    } else if (parameter) {
        setting->route = (uint8_t)parameter->route;
    }
}

void validate_add_limit(struct validation *validation)
{
    if (!strstr(buffer_text(&validation->limits), validation->why.text))
        buffer_item(&validation->limits, "; ", validation->why.text);
}

enum validity validate_unless_forced(struct validation *validation)
{
    if (!validation->force)
        return REFUSED;
    error_set(&validation->why, "forced, although %s", validation->why.text);
    validate_add_limit(validation);
    return GO_AHEAD;
}

static enum validity validate_sizes(struct validation *validation, const char *label,
                                    struct order_setting *setting)
{
    unsigned unmet = 0;
    size_t suited = 0;
    FOR_EACH (comm, validation->comms->comms) {
        if (!comm->switchable || (validation->comm && comm != validation->comm))
            continue;
        unsigned lacks = condition_unmet_by_size(setting->conditions, comm->size);
        unmet = lacks ? lacks : unmet;
        suited += !lacks;
    }
    if (!unmet)
        return GO_AHEAD;
    if (suited) {
        error_set(&validation->why, "%s is used only on communicators with %s", label,
                  condition_describe(unmet));
        validate_add_limit(validation);
        return GO_AHEAD;
    }
    if (validation->comm)
        error_set(&validation->why, "%s needs %s, and that communicator has %" PRId64, label,
                  condition_describe(unmet), validation->comm->size);
    else
        error_set(&validation->why, "%s needs %s, and no communicator has that", label,
                  condition_describe(unmet));
    setting->conditions &= ~(unsigned)SIZE_CONDITIONS;
    return validate_unless_forced(validation);
}

static enum validity validate_conditions(struct validation *validation,
                                         const struct variable *variable, const char *label,
                                         struct order_setting *setting)
{
    if (setting->conditions & MPIT_NEVER) {
        const struct mpit_restriction *row =
            limit_restriction(&validation->record->plugin, variable, setting->value);
        if (row && row->conditions & MPIT_NEVER) {
            error_set(&validation->why, "%s %s", label,
                      text_or(row->why, "is known to be harmful"));
        } else {
            row = restriction_from_launch(validation->record, variable, setting);
            error_set(&validation->why, "%s reads %s, whose value from the launch %s", label,
                      row->name, text_or(row->why, "is known to be harmful"));
        }
        setting->conditions &= ~(unsigned)MPIT_NEVER;
        if (validate_unless_forced(validation) != GO_AHEAD)
            return REFUSED;
    }
    struct buffer needs = {0};
    for (unsigned bit = 1; bit && bit <= setting->conditions; bit <<= 1) {
        if (setting->conditions & bit & ~(unsigned)SIZE_CONDITIONS)
            buffer_item(&needs, " and ", condition_describe(bit));
    }
    if (needs.size) {
        error_set(&validation->why, "%s is used only for calls with %s", label, needs.data);
        validate_add_limit(validation);
    }
    buffer_free(&needs);
    return validate_sizes(validation, label, setting);
}

static enum validity validate_algorithm(struct validation *validation,
                                        const struct variable *variable,
                                        const struct mpit_algorithm *algorithm,
                                        struct order_setting *setting)
{
    const struct record *record = validation->record;
    struct phrase label = value_describe(variable, setting->value);
    if (!variable->choices && !same(setting->value, "0")) {
        error_set(&validation->why, "the library does not say which values of %s are legal",
                  variable->name);
        if (validate_unless_forced(validation) != GO_AHEAD)
            return REFUSED;
    }
    const struct variable *rival = variable_find(&record->known, algorithm->overridden_by);
    if (rival && rival->value && *rival->value &&
        !missing_needs(record, algorithm, setting->collective, NULL)) {
        error_set(&validation->why, "the job started with %s=%.200s, whose rules win over %s",
                  rival->name, rival->value, variable->name);
        if (validate_unless_forced(validation) != GO_AHEAD)
            return REFUSED;
    }
    if (validate_owner(validation, setting) != GO_AHEAD ||
        validate_layout(validation, variable, setting->value) != GO_AHEAD)
        return REFUSED;
    return validate_conditions(validation, variable, label.s, setting);
}

/* The value of a collective's algorithm that will count at this size. */
static const char *algorithm_at(const struct validation *validation,
                                const struct variable *variable, uint64_t bytes)
{
    const struct record *record = validation->record;
    enum collective collective;
    const struct mpit_algorithm *algorithm =
        plugin_algorithm(&record->plugin, variable->name, &collective);
    const struct setting *changed = history_setting_at(validation->values, variable->name, bytes);
    bool dormant = missing_needs(record, algorithm, collective, NULL) > 0;
    return changed ? changed->value : dormant ? "0" : variable->value;
}

static enum validity validate_parameter(struct validation *validation,
                                        const struct mpit_parameter *parameter,
                                        const struct order_setting *setting)
{
    int64_t number = strtoll(setting->value, NULL, 10);
    if (!setting->neutral && (number < parameter->least || number > parameter->most))
        return RULE(validation, REFUSED,
                    "'%s' is not a value for %s: it takes a number from %" PRId64 " to %" PRId64,
                    setting->value, setting->name, parameter->least, parameter->most);
    if (setting->neutral || !parameter->read_by)
        return GO_AHEAD;
    const char *value = NULL;
    const struct variable *algorithm = variable_for_algorithm(
        &validation->record->known, &validation->record->plugin, setting->collective);
    for (uint64_t bytes = setting->sizes.from; algorithm && bytes < setting->sizes.before;
         bytes = history_band_end(validation->values, bytes)) {
        struct choice choice;
        value = algorithm_at(validation, algorithm, bytes);
        if (value_name(algorithm, value, &choice) && text_in_list(parameter->read_by, choice.name))
            return GO_AHEAD;
    }
    if (!*parameter->read_by || !algorithm)
        error_set(&validation->why, "the library offers %s, but none of its algorithms reads it",
                  setting->name);
    else
        error_set(&validation->why,
                  "%s is read only when %s is one of %s, and it is %s; give both in one command",
                  setting->name, algorithm->name, parameter->read_by,
                  value_describe(algorithm, value).s);
    return validate_unless_forced(validation);
}

static bool has_other_jobs(const struct report *comms)
{
    FOR_EACH (comm, comms->comms) {
        if (text_in_list("MPI_Comm_spawn,MPI_Comm_spawn_multiple,MPI_Comm_accept,MPI_Comm_connect,"
                         "MPI_Comm_join",
                         comm->made_by))
            return true;
    }
    return false;
}

/* A variable that belongs to no collective has one value for the whole process. */
static enum validity validate_process_wide(struct validation *validation,
                                           const struct variable *variable)
{
    if (validation->comm)
        return RULE(validation, REFUSED, "%s has one value for the whole job; leave out --comm",
                    variable->name);
    if (same(variable->effect, "new-comm")) {
        error_set(&validation->why, "%s counts only for communicators made from now on",
                  variable->name);
        validate_add_limit(validation);
    } else if (!same(variable->effect, "live")) {
        error_set(&validation->why,
                  "there is no evidence that %s is read after MPI_Init (mpit-probe can measure it)",
                  variable->name);
        if (validate_unless_forced(validation) != GO_AHEAD)
            return REFUSED;
    }
    if (same(variable->scope, "local") || !has_other_jobs(validation->comms))
        return GO_AHEAD;
    error_set(&validation->why,
              "%s must agree between processes, and this job is connected to others "
              "that would keep the old value",
              variable->name);
    return validate_unless_forced(validation);
}

/* Ranks that put one call in different ranges would run different algorithms, and hang. */
static enum validity validate_range(struct validation *validation,
                                    const struct order_setting *setting)
{
    if (sizes_are_all(setting->sizes))
        return GO_AHEAD;
    if (setting->route == ROUTE_PROCESS)
        return RULE(validation, REFUSED,
                    "%s is not a collective's algorithm or parameter that mpit can switch call by "
                    "call; leave out --size",
                    setting->name);
    if (!sizes_are_shared(setting->collective))
        return RULE(
            validation, REFUSED,
            "a call of %s has no size that is sure to be the same on all its ranks, so they "
            "cannot choose by it; leave out --size",
            collective_name(setting->collective));
    return GO_AHEAD;
}

/* A value that is held during a call is the whole process's; backend/route.c keeps other threads
 * out meanwhile, which it can do only for a blocking call. */
static enum validity validate_threads(struct validation *validation,
                                      const struct order_setting *setting)
{
    const struct record *record = validation->record;
    if (setting->route != MPIT_ROUTE_CALL || setting->neutral ||
        !same(record->known.jobs.rows[0].thread_level, "multiple"))
        return GO_AHEAD;
    bool has_threads = record->tree && tree_rank_counts(record->tree).threaded;
    if (has_threads || setting->collective >= COLLECTIVE_NONBLOCKING)
        return RULE(validation, sizes_are_all(setting->sizes) ? NEEDS_RESTART : REFUSED,
                    "%s has one value for all threads, and %s, so it is only safe to set before "
                    "MPI_Init%s",
                    setting->name,
                    has_threads ? "several threads of a rank have called MPI"
                                : "this job uses MPI_THREAD_MULTIPLE and the call is nonblocking",
                    has_threads ? "" : ", or in a job with " LOWER_LEVEL);
    error_set(&validation->why,
              "under MPI_THREAD_MULTIPLE each such call first waits for all ranks, in two small "
              "reductions, and runs as before once a second thread has called MPI; a job with "
              "%s is spared both",
              LOWER_LEVEL);
    validate_add_limit(validation);
    return GO_AHEAD;
}

const char *validate_obstacle(const struct report *job, const char *kind)
{
    FOR_EACH (note, job->notes) {
        if (same(note->kind, kind))
            return note->text;
    }
    return NULL;
}

enum validity validate_setting(struct validation *validation, const struct variable *variable,
                               struct order_setting *setting)
{
    const struct record *record = validation->record;
    const struct mpit_algorithm *algorithm =
        plugin_algorithm(&record->plugin, variable->name, NULL);
    bool fixed = (same(variable->scope, "readonly") || same(variable->scope, "constant")) &&
                 !effect_is_held_anyway(&record->plugin, variable);
    if (same(variable->effect, "constant"))
        return RULE(validation, REFUSED, "%s is a constant", variable->name);
    if (validate_range(validation, setting) != GO_AHEAD)
        return REFUSED;
    if (fixed || (setting->route == ROUTE_PROCESS && same(variable->effect, "before-init")))
        return RULE(validation, sizes_are_all(setting->sizes) ? NEEDS_RESTART : REFUSED,
                    "%s only takes effect before MPI_Init", variable->name);
    if (!variable->value)
        return RULE(validation, REFUSED, "%s cannot be touched safely in this library",
                    variable->name);
    if (setting->route == ROUTE_PROCESS && limit_check(&record->known, &record->plugin, variable,
                                                       setting->value, &validation->why) < 0)
        return REFUSED;
    if (setting->route == ROUTE_PROCESS)
        return validate_process_wide(validation, variable);
    enum validity for_threads = validate_threads(validation, setting);
    if (for_threads != GO_AHEAD)
        return for_threads;
    if (!setting->neutral && plugin_unswept(&record->plugin, variable->name, &validation->why))
        validate_add_limit(validation);

    const char *doubt = validate_obstacle(&record->known, NOTE_NO_TWINS);
    if (setting->route == MPIT_ROUTE_TWIN && doubt) {
        error_set(&validation->why, "%s; give the setting at launch with mpit-run -s", doubt);
        if (validate_unless_forced(validation) != GO_AHEAD)
            return REFUSED;
    }
    if (algorithm)
        return validate_algorithm(validation, variable, algorithm, setting);
    if (validate_parameter(validation, plugin_parameter(&record->plugin, variable->name, NULL),
                           setting) != GO_AHEAD)
        return REFUSED;
    char label[NAME_ROOM + VALUE_ROOM];
    snprintf(label, sizeof label, "%s=%s", setting->name, setting->value);
    return validate_conditions(validation, variable, label, setting);
}
