#include "vars/listing-sources.h"

#include "util/base.h"
#include "util/file-build-id.h"
#include "vars/variable.h"

static int explain_absence(const struct variable_source *source, const struct subject *of,
                           struct mpit_error *err)
{
    if (!of->job)
        return FAIL(err, "this build of %s does not use %s", of->plugin.library, source->name);
    if (!of->report.software.count)
        return FAIL(err, "the log of job %s does not say which %s it had; use --mpi instead",
                    of->job, source->name);
    return FAIL(err, "job %s did not load %s", of->job, source->name);
}

/* The listing has the first rank's values. */
static void note_other_ranks(struct subject *subject, const struct report *job)
{
    FOR_EACH (row, job->environment) {
        struct variable *variable = (struct variable *)variable_find(&subject->report, row->name);
        if (variable && row->ranks && strtol(row->ranks, NULL, 10) != 0)
            variable->source = report_printf(&subject->report, "%s; but %s on ranks %s",
                                             text_or(variable->source, "-"),
                                             text_or(row->value, "not set"), row->ranks);
    }
}

int subject_of_source(struct subject *subject, const struct variable_source *source,
                      const struct subject *of, struct mpit_error *err)
{
    const struct software *copy = source_copy(source, &of->report);
    if (!copy)
        return explain_absence(source, of, err);
    if (of->job && !of->is_trusted)
        return FAIL(err, "%s is not loaded, since the log that names it is not one of your own",
                    copy->path);
    if (copy->build_id && !same(file_build_id(copy->path).s, copy->build_id))
        return FAIL(err, "%s is gone, or is no longer the build that job %s had", copy->path,
                    of->job);
    if (source_list(&subject->report, source, copy, of->job ? &of->report : NULL, NULL, err) < 0)
        return -1;
    static const struct mpit_plugin no_tables = {.version_prefix = ""};
    subject->plugin.ops = &no_tables;
    subject->source = source;
    subject->job = of->job;
    text_shorten(subject->plugin.library, sizeof subject->plugin.library, source->name);
    text_shorten(subject->plugin.version, sizeof subject->plugin.version,
                 text_or(subject->report.jobs.rows->version, ""));
    note_other_ranks(subject, &of->report);
    return 0;
}
