#include "vars/source.h"

#include <fnmatch.h>
#include <strings.h>
#include <unistd.h>

#include "util/base.h"
#include "util/text.h"
#include "vars/inspect.h"
#include "vars/variable.h"

enum {
    LONGEST_VALUE = 16384, /* that is passed to the throw-away process */
};

extern const struct variable_source ucx_source, libfabric_source, prrte_source;
const struct variable_source *const variable_sources[] = {&libfabric_source, &ucx_source,
                                                          &prrte_source, NULL};

const struct variable_source *source_of_name(const char *name)
{
    const struct variable_source *const *each = variable_sources;
    while (*each && strncasecmp(name, (*each)->prefix, strlen((*each)->prefix)) != 0)
        each++;
    return *each;
}

bool source_is_location(const char *name)
{
    const struct variable_source *source = source_of_name(name);
    return source && text_in_list(source->locations, name);
}

const struct software *source_copy(const struct variable_source *source, const struct report *of)
{
    FOR_EACH (row, of->software) {
        if (same(row->role, source->role) && row->path)
            return row;
    }
    return NULL;
}

static void add_word(struct buffer *words, const char *word)
{
    if (strlen(word) <= LONGEST_VALUE)
        buffer_add(words, &word, sizeof word);
}

/* A value that only some ranks had is not the job's. */
static void add_environment_of(struct buffer *words, struct report *text, const char *prefix,
                               const struct report *job)
{
    for (char **entry = environ; *entry; entry++) {
        if (starts_with(*entry, prefix))
            add_word(words, report_printf(text, "%.*s", (int)strcspn(*entry, "="), *entry));
    }
    FOR_EACH (row, job->environment) {
        if (row->name && row->value && starts_with(row->name, prefix) &&
            (!row->ranks || strtol(row->ranks, NULL, 10) == 0))
            add_word(words, report_printf(text, "%s=%s", row->name, row->value));
    }
}

int source_list(struct report *listing, const struct variable_source *source,
                const struct software *copy, const struct report *job,
                const struct report *to_check, struct mpit_error *err)
{
    struct buffer words = {0};
    struct report text = {0};
    if (job)
        add_environment_of(&words, &text, source->prefix, job);
    for (size_t i = 0; to_check && i < to_check->settings.count; i++) {
        const struct setting *setting = &to_check->settings.rows[i];
        if (setting->value && starts_with(setting->name, source->prefix))
            add_word(&words, report_printf(&text, "%c%s=%s", INSPECT_TO_CHECK, setting->name,
                                           setting->value));
    }
    buffer_add(&words, &(char *){NULL}, sizeof(char *));
    int status = words.failed || text.failed
                     ? FAIL(err, "out of memory")
                     : inspect_source(listing, source->role, copy->path,
                                      (const char *const *)(void *)words.data, err);
    if (status < 0)
        report_free(listing);
    buffer_free(&words);
    report_free(&text);
    return status;
}

/* Writes the glob of the optional part that the name belongs to. */
static bool find_part(const struct variable_source *source, const char *name, char glob[NAME_ROOM])
{
    for (const char *at = text_or(source->optional_parts, ""); *at; at += *at == ',') {
        size_t length = strcspn(at, ",");
        text_part_or_empty(glob, NAME_ROOM, at, length);
        if (fnmatch(glob, name, 0) == 0)
            return true;
        at += length;
    }
    return false;
}

/* Among the names that match a glob. Gives the number of edits, or SIZE_MAX if none matches. */
static size_t find_nearest(const struct report *listing, const char *glob, const char *name,
                           const char **nearest)
{
    size_t least = SIZE_MAX;
    FOR_EACH (variable, listing->variables) {
        if (!variable_matches(variable->name, glob))
            continue;
        size_t distance = text_distance_within(name, variable->name, TEXT_SLIP);
        if (distance < least) {
            least = distance;
            *nearest = variable->name;
        }
    }
    return least;
}

enum source_verdict source_judge_unlisted(const struct variable_source *source,
                                          const struct report *listing, const char *name,
                                          struct mpit_error *why)
{
    char part[NAME_ROOM];
    const char *nearest = NULL, *version = text_or(listing->jobs.rows->version, "");
    bool optional = find_part(source, name, part);
    size_t distance = find_nearest(listing, optional ? part : "*", name, &nearest);
    if (distance <= TEXT_SLIP && 2 * distance < strlen(nearest) - strlen(source->prefix)) {
        error_set(why, "%s %s has no variable named '%.200s'; did you mean %s?", source->name,
                  version, name, nearest);
        return SOURCE_MISSPELT;
    }
    if (!optional) {
        error_set(why, "%s %s has no variable named '%.200s'; mpit-vars '%s*' lists them",
                  source->name, version, name, source->prefix);
        return SOURCE_UNKNOWN;
    }
    error_set(why, "%.200s is not checked: %s %s does not list %s on this host", name, source->name,
              version, nearest ? "it" : part);
    return SOURCE_UNCHECKED;
}

static const struct source_answer *answer_of(struct source_checker *checker,
                                             const struct variable_source *source)
{
    _Static_assert(COUNT_OF(checker->answers) >= COUNT_OF(variable_sources), "one for each");
    size_t index = 0;
    while (variable_sources[index] != source)
        index++;
    struct source_answer *answer = &checker->answers[index];
    const struct software *copy = source_copy(source, checker->library);
    if (!answer->tried && copy)
        source_list(&answer->listing, source, copy, NULL, &checker->asked, &answer->problem);
    else if (!answer->tried)
        error_set(&answer->problem, "it is for %s, which this build of %s does not use",
                  source->name, checker->library_name);
    answer->tried = true;
    return answer;
}

enum source_verdict source_judge(struct source_checker *checker, const char *name,
                                 const char *value, struct mpit_error *why)
{
    const struct variable_source *source = source_of_name(name);
    const struct source_answer *answer = answer_of(checker, source);
    const struct report *listing = &answer->listing;
    if (!listing->jobs.count) {
        error_set(why, "%.200s is not checked: %s", name, answer->problem.text);
        return SOURCE_UNCHECKED;
    }
    if (!variable_find(listing, name))
        return source_judge_unlisted(source, listing, name, why);
    FOR_EACH (wrong, listing->settings) {
        if (same(wrong->name, name) && same(wrong->value, value)) {
            error_set(why, "'%.200s' is not a value for %s: %s", value, name, wrong->previous);
            return SOURCE_BAD_VALUE;
        }
    }
    if (value && strlen(name) + strlen(value) + 2 > LONGEST_VALUE) {
        error_set(why, "the value of %s is not checked: it is too long", name);
        return SOURCE_UNCHECKED;
    }
    return SOURCE_GOOD;
}

void source_checker_free(struct source_checker *checker)
{
    report_free(&checker->asked);
    for (size_t i = 0; i < COUNT_OF(checker->answers); i++)
        report_free(&checker->answers[i].listing);
}
