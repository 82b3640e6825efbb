/* mpit-vars: a library's variables, and when each one takes effect. */
#include "client/job.h"
#include "util/base.h"
#include "util/command.h"
#include "vars/inspect.h"
#include "vars/listing.h"
#include "vars/which-mpi.h"

static const char *job_typed, *mpi;
static bool pvars;
static struct listing asked;

static bool any_job_runs(void)
{
    struct job_list list = {0};
    bool runs = false;
    job_list(&list, NULL);
    FOR_EACH (entry, list)
        runs |= entry->running;
    free(list.rows);
    return runs;
}

static int open_subject(struct subject *subject, struct mpit_error *err)
{
    struct job_ref job;
    char library[PATH_MAX];
    struct report *report = &subject->report;
    if (!mpi && job_find(&job, job_typed, err) == 0) {
        if (job_read(&job, report, PART_VARIABLES | PART_CHANGES | PART_CONTEXT, err) < 0)
            return -1;
        if (!report->variables.count)
            return FAIL(err, "job %s did not list its variables", job.id);
        subject->is_trusted = job_is_own(&job);
        subject->job = report_text(report, job.id);
    } else if ((!mpi && (job_typed || any_job_runs())) || which_mpi(library, mpi, err) < 0 ||
               inspect_library(report, library, NULL, err) < 0) {
        return -1;
    }
    subject->plugin = plugin_find(report->jobs.rows->library_text);
    return 0;
}

static int list_pvars(const struct subject *subject)
{
    static struct report readings;
    struct job_ref job;
    if (subject->job && (job_find(&job, text_or(job_typed, subject->job), NULL) < 0 ||
                         job_read_pvars(&job, &readings, NULL) < 0))
        report_free(&readings);
    return listing_pvars(subject, &asked, &readings);
}

int main(int argc, char **argv)
{
    const struct command command = {
        .name = "mpit-vars",
        .usage = "[PATTERN] [OPTION]...\n--why NAME [OPTION]...",
        .summary = "List the variables of an MPI library and of its UCX and libfabric, and when "
                   "each takes effect. A PATTERN is a word or a glob.",
        .flags =
            (const struct flag[]){
                {"why", 'w', "NAME", "explain one variable", .value = &asked.why},
                {"effect", 'e', "EFFECT",
                 "only constant, before-init, new-comm, live or unknown ones",
                 .value = &asked.effect},
                {"changed", .help = "only those that are not at their default",
                 .given = &asked.changed},
                {"pvars", .help = "the performance variables instead", .given = &pvars},
                {"job", 'j', "JOB", "of this job, running or past", .value = &job_typed},
                {"mpi", 'm', "PATH", "of this prefix or library, with no job", .value = &mpi},
                {"json", .help = "report as JSON", .given = &asked.json},
                {0},
            },
        .examples = "mpit-vars bcast --effect live\nmpit-vars --why btl_self_eager_limit\n"
                    "mpit-vars 'UCX_*'\nmpit-vars --changed --job last",
    };
    int first = command_parse(&command, argc, argv);
    enum mpit_effect effect;
    asked.pattern = argv[first];
    if (argc - first > 1)
        command_misused("give one pattern, in quotes if it has a *");
    if (job_typed && mpi)
        command_misused("give --job or --mpi, not both");
    if (asked.effect && !effect_parse(asked.effect, &effect))
        command_misused("--effect takes constant, before-init, new-comm, live or unknown, not '%s'",
                        asked.effect);
    if ((asked.why || pvars) && (asked.effect || asked.changed))
        command_misused("--effect and --changed do not go with --why or --pvars");
    if (asked.why && (asked.pattern || pvars))
        command_misused("--why takes one control variable's name, and no pattern");

    static struct subject subject;
    struct mpit_error err;
    if (open_subject(&subject, &err) < 0)
        return command_fail("%s", err.text);
    return asked.why ? listing_why(&subject, &asked)
           : pvars   ? list_pvars(&subject)
                     : listing_variables(&subject, &asked);
}
