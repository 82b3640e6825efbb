#include "diagnose/settings.h"

#include <math.h>

#include "launch/recorded.h"
#include "util/base.h"

enum { MOST_LINES = 6 };

struct buffer *lines_next(struct lines *lines, const char *ranks)
{
    lines->all_ranks |= !ranks;
    ranges_add(&lines->ranks, ranks);
    if (lines->count++ >= MOST_LINES)
        return NULL;
    buffer_printf(&lines->text, "%s", lines->count > 1 ? "\n" : "");
    return &lines->text;
}

void lines_add_finding(struct report *job, enum kind kind, struct lines *lines, const char *title,
                       const char *fix)
{
    struct buffer ranks = {0};
    ranges_text(&ranks, &lines->ranks);
    if (lines->count > MOST_LINES)
        buffer_printf(&lines->text, "\nThere are %zu more; mpit-log show has them all.",
                      lines->count - MOST_LINES);
    if (lines->count)
        finding_add(job, kind,
                    (struct finding){.title = title,
                                     .ranks = lines->all_ranks ? ranks_all(job) : ranks.data,
                                     .evidence = buffer_text(&lines->text),
                                     .fix = fix,
                                     .lost_share = NAN});
    buffer_free(&ranks);
    buffer_free(&lines->text);
}

bool setting_is_users(const struct env_variable *variable)
{
    return variable->name && !variable->by_launcher && variable->use != USE_LAUNCHER &&
           !recorded_is_for_a_launcher(variable->name);
}

bool setting_is_seldom_used(const char *name)
{
    return recorded_is_for_optional_part(name) || recorded_is_for_tools(name);
}

bool setting_has_remedy(const struct report *job, enum kind kind, const char *name)
{
    FOR_EACH (remedy, job->remedies) {
        if (same(remedy->kind, kind_name(kind)) && same(remedy->name, name))
            return true;
    }
    return false;
}

const char *settings_counted(struct report *job, size_t count)
{
    static const char *const words[] = {"No", "One", "Two", "Three", "Four", "Five", "Six"};
    return report_printf(job, "%s setting%s", count < COUNT_OF(words) ? words[count] : "Many",
                         count == 1 ? "" : "s");
}

void unchecked_if_unrecorded(struct report *job, enum kind kind)
{
    if (!job->software.count)
        unchecked_add(job, kind, "the environment was not recorded");
    else if (!job->variables.count)
        unchecked_add(job, kind, "the library's variables are not known");
}

bool setting_is_on_line(const struct report *job, const char *name)
{
    return strstr(text_or(job->jobs.rows->launcher, ""), name);
}
