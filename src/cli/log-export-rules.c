/* A job's forced algorithms as a rules file for Open MPI's tuned component. Such a file picks by a
 * communicator's size, which is as near as any form comes to a communicator's own setting. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/log-export-state.h"
#include "cli/rules-format.h"
#include "core/base.h"
#include "core/comms.h"
#include "core/history.h"
#include "core/value.h"
#include "core/variable.h"

struct rule {
    int64_t algorithm, fanout, segment, requests;
};

struct block {
    const struct comm *comm; /* NULL for the sizes that have no block of their own */
    struct rule rules[COLLECTIVE_NONBLOCKING];
};

struct blocks {
    struct block *rows; /* the general one, then the others by ascending size */
    size_t count;
    bool with_requests;
};

static int64_t number_of(const struct final_state *state, const char *pattern,
                         enum collective collective)
{
    char name[NAME_ROOM];
    plugin_expand(name, pattern, collective);
    int64_t number = strtoll(text_or(final_value(state, name), "0"), NULL, 10);
    return GREATER(number, 0);
}

static struct block block_of(const struct final_state *state, const struct comm *comm)
{
    struct block block = {.comm = comm};
    for (enum collective each = 0; each < COLLECTIVE_NONBLOCKING; each++) {
        if (same(final_value(state, RULES_GATE), "1") && number_of(state, RULES_ALGORITHM, each))
            block.rules[each] = (struct rule){
                number_of(state, RULES_ALGORITHM, each),
                number_of(state, RULES_ALGORITHM "_chain_fanout", each),
                number_of(state, RULES_ALGORITHM "_segmentsize", each),
                number_of(state, RULES_ALGORITHM "_max_requests", each),
            };
    }
    return block;
}

static bool is_in_rule(const struct final_state *state, const struct final_setting *setting)
{
    return plugin_row_fits(state->plugin,
                           RULES_ALGORITHM "?(_chain_fanout|_segmentsize|_max_requests)", NULL,
                           setting->variable->name, NULL);
}

static bool has_own_settings(const struct report *job, const struct comm *comm)
{
    struct report own = {0};
    history_in_force(job, (struct history_scope){.comm = comm, .own_only = true}, &own);
    bool any = own.settings.count;
    report_free(&own);
    return any;
}

static void add_block(struct blocks *blocks, struct final_state *state, const struct comm *comm)
{
    struct final_state own = {.job = state->job, .plugin = state->plugin, .comm = comm};
    state->report.failed |= !final_state_make(&own);
    struct block block = block_of(&own, comm);
    const char *label = comm_label(state->job, comm->id);
    bool differs = memcmp(block.rules, blocks->rows->rules, sizeof block.rules) != 0;
    size_t place = 1;
    while (place < blocks->count && blocks->rows[place].comm->size < comm->size)
        place++;
    const struct comm *rival = place < blocks->count ? blocks->rows[place].comm : NULL;
    if (comm != state->comm && state->comm && state->comm->size == comm->size)
        rival = state->comm;

    if (differs && rival && rival->size == comm->size) {
        report_note(&state->report, "note",
                    "the own settings of %s are left out, as %s has the same size; to have them "
                    "instead: --comm %s",
                    label, comm_label(state->job, rival->id), comm->id);
    } else if (differs) {
        memmove(blocks->rows + place + 1, blocks->rows + place,
                (blocks->count++ - place) * sizeof block);
        blocks->rows[place] = block;
        report_note(&state->report, "note",
                    "the algorithms of %s hold on every communicator of %" PRId64 " ranks", label,
                    comm->size);
        FOR_EACH (note, own.report.notes)
            report_add_copy(&state->report, TABLE_notes, note);
    }
    FOR_EACH (setting, own) {
        if (comm != state->comm && setting->change && setting->change->comm &&
            !is_in_rule(state, setting))
            report_note(&state->report, "note", "the own %s of %s is left out: no rule can hold it",
                        setting->variable->name, label);
    }
    final_state_free(&own);
}

static void write_rule(struct buffer *out, const struct blocks *blocks, int64_t size,
                       const struct variable *variable, const struct rule *rule)
{
    buffer_printf(out, "%" PRId64 " # from this many ranks\n1 # message sizes\n", size);
    buffer_printf(out, "0 %" PRId64 " %" PRId64 " %" PRId64, rule->algorithm, rule->fanout,
                  rule->segment);
    if (blocks->with_requests)
        buffer_printf(out, " %" PRId64, rule->requests);
    buffer_add(out, " ", 1);
    char text[200];
    snprintf(text, sizeof text, "from 0 bytes: %s, fan-out, segment size%s",
             value_describe(variable, text_number(rule->algorithm).s).s,
             blocks->with_requests ? ", requests" : "");
    export_comment(out, text);
}

/* A rule holds from its size up, so the general one comes again after each communicator's. */
static bool write_collective(struct buffer *out, const struct blocks *blocks,
                             const struct report *job, enum collective collective)
{
    char name[NAME_ROOM];
    plugin_expand(name, RULES_ALGORITHM, collective);
    const struct variable *variable = variable_find(job, name);
    const struct rule *general = &blocks->rows->rules[collective];
    struct buffer rules = {0};
    size_t count = 0;
    int64_t next = 1;
    for (const struct block *block = blocks->rows + 1; block < blocks->rows + blocks->count;
         block++) {
        if (memcmp(&block->rules[collective], general, sizeof *general) == 0)
            continue;
        if (next < block->comm->size && ++count)
            write_rule(&rules, blocks, next, variable, general);
        write_rule(&rules, blocks, block->comm->size, variable, &block->rules[collective]);
        next = block->comm->size + 1;
        count++;
    }
    bool wanted = count || general->algorithm;
    write_rule(&rules, blocks, next, variable, general);
    if (wanted)
        buffer_printf(out, "\n%u # %s\n%zu # communicator sizes\n%s", collective,
                      collective_name(collective), count + 1, buffer_text(&rules));
    out->failed |= rules.failed;
    buffer_free(&rules);
    return wanted;
}

static void choose_version(struct buffer *head, struct blocks *blocks, struct final_state *state)
{
    bool wanted = false;
    FOR_EACH (block, *blocks) {
        for (size_t i = 0; i < COUNT_OF(block->rules); i++)
            wanted |= block->rules[i].requests > 0;
    }
    blocks->with_requests = wanted && rules_has_version_2(state->plugin);
    if (blocks->with_requests)
        buffer_printf(head, RULES_HEADER "2\n");
    else if (wanted)
        report_note(&state->report, "missing",
                    "max_requests is left out: the rules of Open MPI %s have no column for it",
                    state->plugin->version);
}

static void write_environment(struct buffer *out, struct final_state *state)
{
    buffer_printf(out, "# The file is read only with the first two of these. The rest is what the "
                       "job had besides.\n#   export OMPI_MCA_" RULES_GATE "=1\n"
                       "#   export OMPI_MCA_" RULES_FILE "=THIS_FILE\n");
    FOR_EACH (setting, *state) {
        struct buffer line = {0};
        buffer_add(&line, "  ", 2);
        if (!is_in_rule(state, setting) && !same(setting->variable->name, RULES_GATE) &&
            !same(setting->variable->name, RULES_FILE) && !export_env_line(&line, state, setting) &&
            !line.failed) {
            line.data[line.size - 1] = '\0';
            export_comment(out, line.data);
        }
        buffer_free(&line);
    }
}

int export_rules(struct buffer *head, struct buffer *out, struct final_state *state, bool all_comms,
                 struct mpit_error *err)
{
    const struct report *job = state->job;
    struct blocks blocks = {.rows = calloc(job->comms.count + 1, sizeof *blocks.rows), .count = 1};
    if (!blocks.rows)
        return FAIL(err, "out of memory");
    *blocks.rows = block_of(state, NULL);
    FOR_EACH (comm, job->comms) {
        if (comm->size > 1 && comm->size < INT32_MAX &&
            (comm == state->comm || (all_comms && has_own_settings(job, comm))))
            add_block(&blocks, state, comm);
    }
    choose_version(head, &blocks, state);

    struct buffer rules = {0};
    size_t count = 0;
    for (enum collective each = 0; each < COLLECTIVE_NONBLOCKING; each++)
        count += write_collective(&rules, &blocks, job, each);
    write_environment(out, state);
    buffer_printf(out, "%zu # collectives\n%s", count, buffer_text(&rules));
    out->failed |= rules.failed;
    buffer_free(&rules);
    free(blocks.rows);

    const char *file = text_or(final_value(state, RULES_FILE), "");
    if (*file && count && same(final_value(state, RULES_GATE), "1"))
        report_note(&state->report, "missing", "the job's own rules, in %s, are not merged in",
                    file);
    return count ? 0
                 : FAIL(err,
                        "the job forced none of tuned's algorithms, so there is no rule to "
                        "write%s%s; --format env gives what it did set",
                        *file ? " beyond those in " : "", file);
}
