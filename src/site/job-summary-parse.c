/* Any user can write a summary, so every field is held to a range. */
#include <math.h>

#include "site/job-summary.h"
#include "util/base.h"

#define MOST_CORE_HOURS 1e10 /* ten million cores for six weeks */
#define LATEST_START 1e11

static bool take_number(double *number, const char *text, double most)
{
    char *end = NULL;
    if (!text || same(text, "-")) {
        *number = NAN;
        return text != NULL;
    }
    /* Most are one digit, for which strtod() would be most of the time of reading a summary. */
    bool is_digit = *text >= '0' && *text <= '9' && !text[1];
    *number = is_digit ? *text - '0' : strtod(text, &end);
    return (is_digit || (end != text && !*end)) && *number >= 0 && *number <= most;
}

static bool take_name(const char **name, const char *text)
{
    *name = text;
    return text && *text && strlen(text) <= LONGEST_SUMMARY_NAME;
}

static bool take_item(struct summary_items *items, const char *name, char *rest)
{
    double at_fault;
    if (items->count == COUNT_OF(items->rows))
        return false;
    struct summary_item *item = &items->rows[items->count++];
    strsep(&rest, "\t"); /* the verdict, which is for people */
    if (!take_name(&item->name, name) || !take_number(&at_fault, strsep(&rest, "\t"), 1) ||
        !take_number(&item->share, strsep(&rest, "\t"), 1) ||
        !take_number(&item->lost_share, strsep(&rest, "\t"), 1))
        return false;
    item->at_fault = at_fault > 0;
    return !isnan(item->share);
}

/* Lines and fields that a later release has added are passed over. */
static bool take_line(struct job_summary *summary, char *line)
{
    const char *key = strsep(&line, "\t"), *first = strsep(&line, "\t");
    if (same(key, "setting"))
        return take_item(&summary->settings, first, line);
    if (same(key, "host"))
        return take_item(&summary->hosts, first, line);
    if (same(key, "finding"))
        return take_item(&summary->findings, first, line);
    if (same(key, "program") || same(key, "library"))
        return take_name(*key == 'p' ? &summary->program : &summary->library, first);
    if (same(key, "started"))
        return take_number(&summary->started, first, LATEST_START);
    if (same(key, "core_hours"))
        return take_number(&summary->core_hours, first, MOST_CORE_HOURS);
    if (same(key, "efficiency"))
        return take_number(&summary->efficiency, first, 1);
    if (same(key, "state") && first)
        summary->state = (enum job_state)word_value(&job_states, first);
    summary->has_unchecked |= same(key, "unchecked");
    return first != NULL;
}

bool job_summary_parse(struct job_summary *summary, char *text, size_t size)
{
    size_t footer = strlen("\n" SUMMARY_FOOTER);
    if (size < strlen(SUMMARY_HEADER) + footer || strlen(text) != size ||
        !starts_with(text, SUMMARY_HEADER) || !same(text + size - footer, "\n" SUMMARY_FOOTER))
        return false;
    text[size - footer] = '\0';
    summary->program = summary->library = NULL;
    summary->state = JOB_LOST;
    summary->started = summary->core_hours = summary->efficiency = NAN;
    summary->has_unchecked = false;
    summary->findings.count = summary->settings.count = summary->hosts.count = 0;
    for (char *rest = text + strlen(SUMMARY_HEADER); rest;) {
        if (!take_line(summary, strsep(&rest, "\n")))
            return false;
    }
    return summary->program && summary->library && !isnan(summary->core_hours);
}
