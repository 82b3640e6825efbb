/* The rows of context.h, over many ranks. */
#include "daemon/context.h"
#include "daemon/merge.h"
#include "launch/recorded.h"
#include "launch/script.h"
#include "util/base.h"
#include "util/ranges.h"
#include "util/text.h"

enum { MOST_VALUES = 8, LONGEST_RANKS = 1000, MOST_READERS = 4 };

/* NULL comes first. */
static int order_of(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) : !!a - !!b;
}

static int by_name_and_value(const void *a, const void *b)
{
    const struct env_variable *one = a, *other = b;
    int order = order_of(one->name, other->name);
    order = order ? order : one->varies - other->varies;
    return order || one->varies ? order : order_of(one->value, other->value);
}

/* What one rank saw outweighs what another did not. */
static int weight_of(const struct env_variable *row)
{
    static const int weights[] = {[USE_UNREAD] = 2,
                                  [USE_UNUSED] = 6,
                                  [USE_UNKNOWN] = 8,
                                  [USE_READ] = 10,
                                  [USE_LAUNCHER] = 12};
    /* "Nothing asked for any such variable" must be true of all. */
    return weights[row->use] + (row->use == USE_UNREAD ? !row->why + !!row->nearest : !!row->why);
}

static void add_readers(struct buffer *readers, size_t *count, const char *names)
{
    for (size_t length; names && *names; names += length + (names[length] == ',')) {
        char name[OBJECT_NAME_ROOM];
        length = strcspn(names, ",");
        text_part_or_empty(name, sizeof name, names, length);
        if (*name && !text_in_list(buffer_text(readers), name) && (*count)++ < MOST_READERS)
            buffer_item(readers, ",", name);
    }
}

static void fold_variables(struct report *report, void *data, size_t count)
{
    struct env_variable *rows = data, all = *rows;
    struct buffer ranks = {0}, readers = {0};
    size_t reader_count = 0;
    bool by_launcher = true;
    for (const struct env_variable *row = rows; row < rows + count; row++) {
        all = weight_of(row) > weight_of(&all) ? *row : all;
        by_launcher &= row->by_launcher;
        ranges_add(&ranks, row->ranks);
        add_readers(&readers, &reader_count, row->read_by);
    }
    all.by_launcher = by_launcher;
    all.ranks = merge_ranges(report, &ranks);
    all.read_by = report_text(report, readers.data);
    *rows = all;
    buffer_free(&readers);
}

static void fold_environment(struct report *report)
{
    report->environment.count =
        merge_fold(report, report->environment.rows, report->environment.count,
                   sizeof(struct env_variable), by_name_and_value, fold_variables);
}

static int by_name_and_count(const void *a, const void *b)
{
    const struct env_variable *one = a, *other = b;
    int order = order_of(one->name, other->name);
    order = order ? order : one->varies - other->varies;
    order = order ? order : !one->value - !other->value;
    order = order ? order
                  : (one->rank_count < other->rank_count) - (one->rank_count > other->rank_count);
    return order ? order : strverscmp(text_or(one->ranks, ""), text_or(other->ranks, ""));
}

static void sort_by_count(struct report *report)
{
    FOR_EACH (row, report->environment)
        row->rank_count = ranges_count(row->ranks);
    if (report->environment.count)
        qsort(report->environment.rows, report->environment.count, sizeof(struct env_variable),
              by_name_and_count);
}

static void fold_rare_values(struct report *report)
{
    const char *name = NULL;
    size_t values = 0;
    sort_by_count(report);
    FOR_EACH (row, report->environment) {
        values = row->name && same(row->name, name) ? values + 1 : 1;
        name = row->name;
        /* The last value of all may keep a row of its own. */
        bool has_more = row + 1 < report->environment.rows + report->environment.count &&
                        same(row[1].name, name);
        row->varies |= values > MOST_VALUES + (size_t)!has_more;
    }
    fold_environment(report);
}

static int place_of(const char *role)
{
    return same(role, "program") ? 0 : same(role, "mpi") ? 1 : same(role, "module") ? 3 : 2;
}

static int by_software(const void *a, const void *b)
{
    const struct software *one = a, *other = b;
    int order = place_of(one->role) - place_of(other->role);
    order = order ? order : order_of(one->role, other->role);
    order = order ? order : order_of(one->name, other->name);
    order = order ? order : order_of(one->version, other->version);
    order = order ? order : order_of(one->build_id, other->build_id);
    /* One build may be copied to a folder of each rank's own. */
    return order || one->build_id ? order : order_of(one->path, other->path);
}

static void fold_software(struct report *report, void *data, size_t count)
{
    struct software *rows = data;
    struct buffer ranks = {0};
    for (const struct software *row = rows; row < rows + count; row++) {
        ranges_add(&ranks, row->ranks);
        rows->path = order_of(row->path, rows->path) < 0 ? row->path : rows->path;
    }
    rows->ranks = merge_ranges(report, &ranks);
}

/* A job may run another program on each rank. */
static bool limit_software(struct report *report)
{
    enum { MOST_OF_A_ROLE = 32, MOST_MODULES = 512 };
    size_t kept = 0, of_role = 0, count = report->software.count;
    const char *role = NULL;
    FOR_EACH (row, report->software) {
        of_role = same(row->role, role) ? of_role + 1 : 1;
        role = row->role;
        if (of_role <= (same(role, "module") ? MOST_MODULES : MOST_OF_A_ROLE))
            report->software.rows[kept++] = *row;
    }
    report->software.count = kept;
    return kept < count;
}

void context_merge(struct report *report)
{
    report->software.count = merge_fold(report, report->software.rows, report->software.count,
                                        sizeof(struct software), by_software, fold_software);
    if (limit_software(report))
        *REPORT_ADD(report, environment) = (struct env_variable){.value = RANKS_WITH_TOO_MUCH};
    fold_environment(report);
    fold_rare_values(report);
}

/* Takes out the rows with no name, and gives the ranks that were heard. */
static const char *take_markers(struct report *report, struct report *notes)
{
    const char *heard = NULL;
    size_t kept = 0;
    FOR_EACH (row, report->environment) {
        if (row->name)
            report->environment.rows[kept++] = *row;
        else if (same(row->value, RANKS_HEARD))
            heard = row->ranks;
        else if (same(row->value, RANKS_WITH_SECRETS))
            report_note_once(notes, "environment",
                             "variables that look like keys or tokens were not recorded");
        else
            report_note_once(notes, "environment",
                             "some variables or software were not recorded: they were too many, "
                             "or too long");
    }
    report->environment.count = kept;
    return heard;
}

/* What the launcher made for some ranks only is no setting of the job. */
static void drop_launchers_differences(struct report *report, const char *heard)
{
    size_t kept = 0;
    FOR_EACH (row, report->environment) {
        if (!row->by_launcher || row->use != USE_LAUNCHER ||
            (same(row->ranks, heard) && !row->varies))
            report->environment.rows[kept++] = *row;
    }
    report->environment.count = kept;
}

static void add_ranks_that_lack(struct report *report, const char *heard)
{
    for (size_t first = 0, end, count = report->environment.count; first < count; first = end) {
        const struct env_variable *rows = report->environment.rows;
        struct env_variable lacking = {.name = rows[first].name, .by_launcher = true};
        struct buffer set = {0}, having = {0}, ranks = {0};
        for (end = first; end < count && same(rows[end].name, lacking.name); end++) {
            ranges_add(&set, rows[end].ranks);
            lacking.by_launcher &= rows[end].by_launcher;
        }
        ranges_text(&having, &set);
        ranges_subtract(&ranks, heard, having.data);
        lacking.ranks = ranks.data;
        lacking.use = USE_UNKNOWN;
        lacking.why = "these ranks do not have it";
        /* The launcher had it, whichever ranks it passed it on to. */
        if (rows[first].use == USE_LAUNCHER && end == first + 1)
            report->environment.rows[first].ranks = heard;
        else if (ranks.size)
            report_add_copy(report, TABLE_environment, &lacking);
        buffer_free(&having);
        buffer_free(&ranks);
    }
}

static const char *final_ranks(struct report *report, const char *ranks, const char *heard)
{
    if (!ranks || same(ranks, heard))
        return NULL;
    const char *cut = strlen(ranks) > LONGEST_RANKS ? memrchr(ranks, ',', LONGEST_RANKS) : NULL;
    return cut ? report_printf(report, "%.*s,...", (int)(cut - ranks), ranks) : ranks;
}

/* The launcher's own environment tells what it made, as from an option, from what it was given. */
static bool is_launchers_own(struct report *report, const struct env_variable *row,
                             const struct host *host)
{
    bool usual = recorded_made_by_launcher(row->name);
    if (recorded_is_edited_by_mpit(row->name, row->value))
        return true;
    if (!host->launcher_environment || !(usual || row->use == USE_LAUNCHER))
        return usual;
    return !strstr(host->launcher_environment,
                   report_printf(report, "\n%s=%s\n", row->name, row->value));
}

void context_finish(struct report *report, const struct host *host, int64_t ranks,
                    struct report *notes)
{
    const char *heard = take_markers(report, notes);
    bool heard_all = ranges_count(heard) >= ranks;
    FOR_EACH (row, report->environment) {
        if (row->value && !row->by_launcher && is_launchers_own(report, row, host)) {
            row->by_launcher = true;
            row->use = USE_LAUNCHER;
        }
        row->by_script = !row->by_launcher && script_has_set(row->name, row->value);
        if (row->use == USE_LAUNCHER) {
            row->nearest = NULL;
            row->why = row->by_launcher ? "the launcher set it"
                                        : "it is for the launcher, which mpit does not watch";
        } else if (!heard_all && (row->use == USE_UNREAD || row->use == USE_UNUSED)) {
            row->use = USE_UNKNOWN;
            row->why = "nothing asked for it in the ranks that were watched, which were not all";
        }
    }
    drop_launchers_differences(report, heard);
    add_ranks_that_lack(report, heard);
    sort_by_count(report);
    FOR_EACH (row, report->environment)
        row->ranks = final_ranks(report, row->ranks, heard);
    FOR_EACH (row, report->software)
        row->ranks = final_ranks(report, row->ranks, heard);
}
