#include "complete/offers.h"

#include <ctype.h>
#include <regex.h>
#include <stdio.h>

#include "client/job.h"
#include "model/comms.h"
#include "model/value.h"
#include "util/base.h"
#include "vars/effect.h"
#include "vars/inspect.h"
#include "vars/source.h"
#include "vars/variable.h"
#include "vars/which-mpi.h"

enum { MOST_JOBS = 30, ABOUT_WIDTH = 70 };

void offer(const struct cursor *cursor, const char *word, const char *about)
{
    struct buffer line = {0};
    char brief[ABOUT_WIDTH + 1];
    if (!word || !starts_with(word, cursor->typed))
        return;
    about = text_or(about, "");
    snprintf(brief, sizeof brief, "%.*s", (int)strcspn(about, "\n"), about);
    buffer_add(&line, cursor->word, (size_t)(cursor->typed - cursor->word));
    text_printable(&line, word);
    buffer_add(&line, "\t", 1);
    text_printable(&line, brief);
    puts(buffer_text(&line));
    buffer_free(&line);
}

void offer_jobs(const struct cursor *cursor)
{
    struct job_list list = {0};
    size_t offered = 0;
    job_list(&list, NULL);
    FOR_EACH (entry, list) {
        if ((cursor->changes && !entry->running) || !starts_with(entry->log.id, cursor->typed) ||
            ++offered > MOST_JOBS)
            continue;
        struct job_ref job = job_from_entry(entry);
        struct report log = {0};
        bool read = job_read_log(&job, &log, PART_JOB, NULL) == 0;
        offer(cursor, job.id, read ? log.jobs.rows->command : NULL);
        report_free(&log);
    }
    if (list.count && !cursor->changes)
        offer(cursor, "last", "the newest job");
    free(list.rows);
}

static bool read_job(const struct cursor *cursor, struct report *report, unsigned parts)
{
    struct job_ref job;
    return !cursor->mpi && (cursor->job || !cursor->launches) &&
           job_find(&job, cursor->job, NULL) == 0 && job_read(&job, report, parts, NULL) == 0;
}

void offer_comms(const struct cursor *cursor)
{
    struct report job = {0};
    if (!read_job(cursor, &job, PART_COUNTERS))
        offer(cursor, "world", NULL);
    FOR_EACH (comm, job.comms) {
        if (!cursor->changes || (comm->switchable && !comm->freed))
            offer(cursor, comm_label(&job, comm->id),
                  report_printf(&job, "ranks %s", text_or(comm->members, "unknown")));
    }
    report_free(&job);
}

void offer_collectives(const struct cursor *cursor)
{
    for (enum collective each = 0; each < COLLECTIVE_NONBLOCKING; each++)
        offer(cursor, collective_name(each), NULL);
}

/* Those of the job that is meant, or else of the library. */
static struct plugin read_variables(const struct cursor *cursor, struct report *report)
{
    char library[PATH_MAX];
    if (!read_job(cursor, report, PART_VARIABLES) &&
        (which_mpi(library, cursor->mpi, NULL) < 0 ||
         inspect_library(report, library, NULL, NULL) < 0))
        report_free(report);
    return plugin_find(report->jobs.count ? text_or(report->jobs.rows->library_text, "") : "");
}

/* MPIR_CVAR_BCAST_... may be typed as bcast_..., and is then offered in that form. */
static const char *as_typed(const struct cursor *cursor, struct report *report,
                            const struct plugin *plugin, const char *name)
{
    if (starts_with(name, cursor->typed))
        return name;
    char *brief = (char *)report_printf(report, "%s", plugin_without_prefix(plugin, name));
    for (char *at = brief; !report->failed && islower((unsigned char)*cursor->typed) && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return brief;
}

/* Loading a library below MPI takes a moment, so that waits until its first letter is typed. */
static void offer_from_sources(const struct cursor *cursor, const struct report *of,
                               const char *ending)
{
    for (const struct variable_source *const *each = variable_sources; *each; each++) {
        struct report listing = {0};
        const struct software *copy = source_copy(*each, of);
        if (copy && *cursor->typed &&
            (starts_with(cursor->typed, (*each)->prefix) ||
             starts_with((*each)->prefix, cursor->typed)))
            source_list(&listing, *each, copy, NULL, NULL, NULL);
        FOR_EACH (variable, listing.variables) {
            if (!variable->synonym_of)
                offer(cursor, report_printf(&listing, "%s%s", variable->name, ending),
                      variable->description);
        }
        report_free(&listing);
    }
}

static void offer_names(const struct cursor *cursor, const char *ending)
{
    struct report report = {0};
    struct plugin plugin = read_variables(cursor, &report);
    if (*ending && report.jobs.count)
        effect_fill(&report, &plugin);
    FOR_EACH (variable, report.variables) {
        bool live = same(variable->effect, "live") || same(variable->effect, "new-comm");
        if (variable->synonym_of || (cursor->changes && !live) ||
            (*ending && same(variable->effect, "constant")))
            continue;
        const char *name = as_typed(cursor, &report, &plugin, variable->name);
        offer(cursor, report_printf(&report, "%s%s", name, ending), variable->description);
    }
    if (!cursor->changes)
        offer_from_sources(cursor, &report, ending);
    report_free(&report);
}

void offer_variables(const struct cursor *cursor)
{
    offer_names(cursor, "");
}

void offer_pvars(const struct cursor *cursor)
{
    struct report report = {0};
    read_variables(cursor, &report);
    FOR_EACH (pvar, report.pvars) {
        if (!pvar->unusable)
            offer(cursor, pvar->name, pvar->description);
    }
    report_free(&report);
}

static void offer_values(const struct cursor *cursor, const struct plugin *plugin,
                         const struct variable *variable)
{
    struct choice choice;
    for (const char *at = variable->choices; choice_next(&at, &choice);) {
        const struct mpit_restriction *restriction =
            plugin_restriction(plugin, variable->name, choice.name);
        if (!restriction || !(restriction->conditions & MPIT_NEVER))
            offer(cursor, choice.name, NULL);
    }
    if (!variable->choices && same(variable->type, "bool")) {
        offer(cursor, "false", NULL);
        offer(cursor, "true", NULL);
    }
    const struct mpit_limit *limit = PLUGIN_ROW(plugin, limits, variable->name);
    char *words = limit && limit->kind == MPIT_ONE_OF ? strdup(limit->words) : NULL;
    for (char *rest = words, *word; (word = strsep(&rest, ","));)
        offer(cursor, word, NULL);
    free(words);
}

void offer_settings(const struct cursor *cursor)
{
    const char *equals = strchr(cursor->typed, '=');
    if (!equals) {
        offer_names(cursor, "=");
        return;
    }
    struct report report = {0};
    struct plugin plugin = read_variables(cursor, &report);
    const char *name = report_printf(&report, "%.*s", (int)(equals - cursor->typed), cursor->typed);
    const struct variable *variable = variable_resolve(&report, &plugin, name, NULL);
    struct cursor value = *cursor;
    value.typed = equals + 1;
    if (variable)
        offer_values(&value, &plugin, variable);
    report_free(&report);
}

void offer_listed(const struct cursor *cursor, const char *sentence)
{
    regex_t pattern;
    regmatch_t found;
    if (regcomp(&pattern, "([a-z-]+, )+[a-z-]+ or [a-z-]+", REG_EXTENDED) != 0)
        return;
    char *list = regexec(&pattern, sentence, 1, &found, 0) == 0
                     ? strndup(sentence + found.rm_so, (size_t)(found.rm_eo - found.rm_so))
                     : NULL;
    for (char *rest = list, *word; (word = strsep(&rest, ", "));) {
        if (*word && !same(word, "or"))
            offer(cursor, word, NULL);
    }
    free(list);
    regfree(&pattern);
}
