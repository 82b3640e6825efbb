#include "client/environment.h"

#include <inttypes.h>

#include "util/base.h"

enum { LONGEST_RANKS = 24, LONGEST_VALUE = 40, SHORT_BUILD_ID = 12 };

bool environment_is_setting(const struct env_variable *row)
{
    return row->name && !(row->by_launcher && row->use == USE_LAUNCHER);
}

static void add_ranks(struct buffer *out, const char *ranks, int64_t count)
{
    const char *cut = strlen(ranks) > LONGEST_RANKS ? memrchr(ranks, ',', LONGEST_RANKS) : NULL;
    if (!cut)
        buffer_printf(out, "rank%s %s", strpbrk(ranks, ",-") ? "s" : "", ranks);
    else if (count > 0)
        buffer_printf(out, "%" PRId64 " ranks: %.*s,...", count, (int)(cut - ranks), ranks);
    else
        buffer_printf(out, "ranks %.*s,...", (int)(cut - ranks), ranks);
}

void environment_ranks(struct buffer *out, const struct env_variable *row)
{
    if (row->ranks)
        add_ranks(out, row->ranks, row->rank_count);
}

void environment_value(struct buffer *out, const struct env_variable *row)
{
    const char *value = !row->value ? "(not set)" : *row->value ? row->value : "\"\"";
    buffer_printf(out, "%s%s", value, row->varies ? " and other values" : "");
}

void environment_why(struct buffer *out, const struct env_variable *row)
{
    if (!row->value)
        return;
    if (row->by_launcher && row->use != USE_LAUNCHER)
        buffer_printf(out, "mpit set it; ");
    if (row->use == USE_READ && row->read_by)
        buffer_printf(out, "by %s%s", row->read_by, row->why ? "; " : "");
    buffer_printf(out, "%s", text_or(row->why, ""));
    if (row->nearest)
        buffer_printf(out, "; did you mean %s?", row->nearest);
}

static void add_cell(struct text_table *table, struct buffer *text)
{
    text_table_cell(table, buffer_text(text));
    buffer_free(text);
}

/* One long value would push every verdict off the screen. */
static void shorten(struct buffer *text)
{
    if (text->size <= LONGEST_VALUE + 3)
        return;
    for (text->size = LONGEST_VALUE; text->size && (text->data[text->size] & 0xc0) == 0x80;)
        text->size--;
    buffer_printf(text, "...");
}

void describe_environment(struct text_table *table, const struct report *job)
{
    size_t count = 0;
    bool differs = false;
    FOR_EACH (row, job->environment) {
        count += environment_is_setting(row);
        differs |= environment_is_setting(row) && row->ranks;
    }
    text_table_gap(table);
    if (!count) {
        text_table_line(table, STYLE_HEADING, "%s",
                        job->software.count ? "No settings in the environment."
                                            : "The environment was not recorded.");
        return;
    }
    text_table_columns(table, differs ? "ENVIRONMENT|VALUE|ON|VERDICT|WHY"
                                      : "ENVIRONMENT|VALUE|VERDICT|WHY");
    FOR_EACH (row, job->environment) {
        struct buffer text = {0};
        if (!environment_is_setting(row))
            continue;
        text_table_cell(table, row->name);
        environment_value(&text, row);
        shorten(&text);
        add_cell(table, &text);
        if (differs) {
            environment_ranks(&text, row);
            text_table_cell(table, text_or(text.data, "all"));
            buffer_free(&text);
        }
        text_table_cell(table, row->value ? use_word(row->use) : NULL);
        environment_why(&text, row);
        add_cell(table, &text);
    }
    text_table_end_columns(table);
}

static void describe_modules(struct text_table *table, const struct report *job)
{
    struct buffer modules = {0};
    FOR_EACH (row, job->software) {
        if (!same(row->role, "module"))
            continue;
        buffer_item(&modules, ", ", text_or(row->name, "-"));
        if (row->version)
            buffer_printf(&modules, "/%s", row->version);
        if (row->ranks) {
            buffer_printf(&modules, " on ");
            add_ranks(&modules, row->ranks, 0);
        }
    }
    if (modules.size)
        text_table_line(table, STYLE_PLAIN, "modules: %s", modules.data);
    buffer_free(&modules);
}

void describe_software(struct text_table *table, const struct report *job)
{
    if (!job->software.count)
        return;
    text_table_gap(table);
    text_table_columns(table, "SOFTWARE|VERSION|BUILD ID|FILE");
    FOR_EACH (row, job->software) {
        struct buffer name = {0};
        if (same(row->role, "module"))
            continue;
        buffer_printf(&name, "%s%s", text_or(row->name, "-"), row->ranks ? " on " : "");
        if (row->ranks)
            add_ranks(&name, row->ranks, 0);
        add_cell(table, &name);
        text_table_cell(table, row->version);
        text_table_cellf(table, "%.*s", SHORT_BUILD_ID, text_or(row->build_id, "-"));
        text_table_cell(table, row->path);
    }
    text_table_end_columns(table);
    describe_modules(table, job);
}
