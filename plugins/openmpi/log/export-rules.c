/* A job's forced algorithms as a rules file for Open MPI's tuned component. Such a file picks by a
 * communicator's size, which is as near as any form comes to a communicator's own setting. */
#include <inttypes.h>
#include <stdio.h>

#include "log/export-state.h"
#include "model/comms.h"
#include "model/history.h"
#include "model/sizes.h"
#include "model/value.h"
#include "openmpi/rules-format.h"
#include "util/base.h"
#include "vars/variable.h"

struct rule {
    int64_t algorithm, fanout, segment, requests;
};

enum { MOST_RULES = 40 };

/* One collective's rules, by ascending size. Unused ones are zero. */
struct ladder {
    uint64_t count;
    struct rung {
        uint64_t from; /* in bytes, as Open MPI counts them */
        struct rule rule;
    } rungs[MOST_RULES];
};

struct block {
    const struct comm *comm; /* NULL for the sizes that have no block of their own */
    struct ladder rules[COLLECTIVE_NONBLOCKING];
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

bool export_is_in_rule(const struct plugin *plugin, const char *name)
{
    return plugin_row_fits(plugin, RULES_ALGORITHM "?(_chain_fanout|_segmentsize|_max_requests)",
                           NULL, name, NULL);
}

/* coll_tuned_decision_dynamic.c sizes a scan without its count, and a gather or scatter by send
 * arguments that MPI lets some ranks leave meaningless. */
bool export_rule_has_sizes(const struct plugin *plugin, const char *name)
{
    return export_is_in_rule(plugin, name) && !variable_matches(name, "coll_tuned_gather_*") &&
           !variable_matches(name, "coll_tuned_scatter_*") &&
           !variable_matches(name, "coll_tuned_*scan_*");
}

static void add_rungs(struct block *block, struct final_state *band)
{
    int64_t ranks = band->comm ? band->comm->size : band->job->jobs.rows->ranks;
    for (enum collective each = 0; each < COLLECTIVE_NONBLOCKING; each++) {
        struct ladder *ladder = &block->rules[each];
        struct rung rung = {.from = band->bytes};
        if (same(final_value(band, RULES_GATE), "1") && number_of(band, RULES_ALGORITHM, each))
            rung.rule = (struct rule){
                number_of(band, RULES_ALGORITHM, each),
                number_of(band, RULES_ALGORITHM "_chain_fanout", each),
                number_of(band, RULES_ALGORITHM "_segmentsize", each),
                number_of(band, RULES_ALGORITHM "_max_requests", each),
            };
        if (ladder->count &&
            !memcmp(&ladder->rungs[ladder->count - 1].rule, &rung.rule, sizeof rung.rule))
            continue;
        /* Open MPI's size for an allgather is that of all ranks' shares. */
        if ((each == COLLECTIVE_allgather &&
             __builtin_mul_overflow(rung.from, GREATER(ranks, 1), &rung.from)) ||
            rung.from > INT32_MAX || ladder->count == MOST_RULES)
            report_note(&band->report, "missing",
                        "the largest ranges of %s are left out: a rules file has no room for them",
                        collective_name(each));
        else
            ladder->rungs[ladder->count++] = rung;
    }
}

/* For a communicator, or with NULL the general one. Adds to `notes` what the reader should know if
 * the block is used. */
static void make_block(struct block *block, const struct final_state *state,
                       const struct comm *comm, struct report *notes)
{
    struct report in_force = {0};
    const struct comm *source = comm ? comm : state->comm;
    history_in_force(state->job, (struct history_scope){.comm = source}, &in_force);
    *block = (struct block){.comm = comm};
    for (uint64_t bytes = 0; bytes != UINT64_MAX; bytes = history_band_end(&in_force, bytes)) {
        struct final_state band = {.job = state->job,
                                   .plugin = state->plugin,
                                   .comm = source,
                                   .everywhere = !comm,
                                   .by_size = true,
                                   .bytes = bytes};
        notes->failed |= !final_state_make(&band);
        add_rungs(block, &band);
        report_merge(notes, &band.report, PART_NOTES);
        final_state_free(&band);
    }
    report_free(&in_force);
}

/* A job-wide range may need a block for each size of communicator too. */
static bool needs_a_block(const struct report *job, const struct comm *comm)
{
    struct report in_force = {0};
    history_in_force(job, (struct history_scope){.comm = comm}, &in_force);
    bool any = false;
    FOR_EACH (setting, in_force.settings)
        any |= history_change(job, setting->change)->comm ||
               (setting->sizes && variable_matches(text_or(setting->name, ""), "*_allgather_*"));
    report_free(&in_force);
    return any;
}

static void note_unruled(struct final_state *state, const struct comm *comm)
{
    struct report own = {0};
    history_in_force(state->job, (struct history_scope){.comm = comm, .own_only = true}, &own);
    FOR_EACH (setting, own.settings) {
        if (!export_is_in_rule(state->plugin, setting->name))
            report_note(&state->report, "note", "the own %s of %s is left out: no rule can hold it",
                        text_or(setting->name, "?"), comm_label(state->job, comm->id));
    }
    report_free(&own);
}

static void add_block(struct blocks *blocks, struct final_state *state, const struct comm *comm)
{
    struct report notes = {0};
    struct block block;
    make_block(&block, state, comm, &notes);
    state->report.failed |= notes.failed;
    const char *label = comm_label(state->job, comm->id);
    bool differs = memcmp(block.rules, blocks->rows->rules, sizeof block.rules) != 0;
    size_t place = 1;
    while (place < blocks->count && blocks->rows[place].comm->size < comm->size)
        place++;
    const struct comm *rival = place < blocks->count ? blocks->rows[place].comm : NULL;
    if (rival && rival->size == comm->size)
        differs &= memcmp(block.rules, blocks->rows[place].rules, sizeof block.rules) != 0;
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
        report_merge(&state->report, &notes, PART_NOTES);
    }
    if (comm != state->comm)
        note_unruled(state, comm);
    report_free(&notes);
}

static void write_rule(struct buffer *out, const struct blocks *blocks, int64_t size,
                       const struct variable *variable, const struct ladder *ladder)
{
    buffer_printf(out, "%" PRId64 " # from this many ranks\n%" PRIu64 " # message sizes\n", size,
                  ladder->count);
    for (const struct rung *rung = ladder->rungs; rung < ladder->rungs + ladder->count; rung++) {
        const struct rule *rule = &rung->rule;
        buffer_printf(out, "%" PRIu64 " %" PRId64 " %" PRId64 " %" PRId64, rung->from,
                      rule->algorithm, rule->fanout, rule->segment);
        if (blocks->with_requests)
            buffer_printf(out, " %" PRId64, rule->requests);
        buffer_add(out, " ", 1);
        char text[200];
        snprintf(text, sizeof text, "from %" PRIu64 " bytes: %s, fan-out, segment size%s",
                 rung->from, value_describe(variable, text_number(rule->algorithm).s).s,
                 blocks->with_requests ? ", requests" : "");
        export_comment(out, text);
    }
}

/* A rule holds from its size up, so the general one comes again after each communicator's. */
static bool write_collective(struct buffer *out, const struct blocks *blocks,
                             const struct report *job, enum collective collective)
{
    char name[NAME_ROOM];
    plugin_expand(name, RULES_ALGORITHM, collective);
    const struct variable *variable = variable_find(job, name);
    const struct ladder *general = &blocks->rows->rules[collective];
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
    bool wanted = count || general->count > 1 || general->rungs->rule.algorithm;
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
        for (size_t i = 0; i < COUNT_OF(block->rules) * MOST_RULES; i++)
            wanted |= block->rules[i / MOST_RULES].rungs[i % MOST_RULES].rule.requests > 0;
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
        if (!export_is_in_rule(state->plugin, setting->variable->name) &&
            !same(setting->variable->name, RULES_GATE) &&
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
    make_block(blocks.rows, state, NULL, &state->report);
    FOR_EACH (comm, job->comms) {
        if (comm->size > 1 && comm->size < INT32_MAX &&
            (comm == state->comm || (all_comms && needs_a_block(job, comm))))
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
