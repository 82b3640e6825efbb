/* mpit-tune: find the best collective algorithms inside one running job. */
#include "tune/at-launch.h"
#include "tune/tune.h"
#include "util/command.h"

static void name_collective(struct tuner *tuner, const char *typed)
{
    enum collective collective = collective_named(typed);
    if (collective == COLLECTIVE_NONE)
        command_misused("'%s' is not a collective, such as bcast, allreduce or alltoall", typed);
    if (collective >= COLLECTIVE_NONBLOCKING)
        command_misused("%s is nonblocking, so its calls cannot be timed; mpit-set can still "
                        "change its algorithm",
                        typed);
    if (!sizes_are_all(tuner->sizes) && !sizes_are_shared(collective))
        command_misused("a call of %s has no size that is sure to be the same on all its ranks; "
                        "leave out --size",
                        typed);
    tuner->named |= UINT64_C(1) << collective;
}

int main(int argc, char **argv)
{
    static struct tuner tuner;
    const char *job = NULL, *budget = "60", *sizes = NULL;
    bool json = false;
    const struct command command = {
        .name = "mpit-tune",
        .usage = "[COLLECTIVE]... [OPTION]...",
        .summary = "Try a running MPI job's collective algorithms on its own calls, and keep those "
                   "that make it faster.",
        .flags =
            (const struct flag[]){
                {"comm", 'c', "C", "only on this communicator: world, a name or an id",
                 .value = &tuner.comm},
                {"size", 0, "RANGE",
                 "only calls of FROM:BEFORE bytes, such as 64k:", .value = &sizes},
                {"job", 'j', "JOB", "the job, if several are running", .value = &job},
                {"budget", 'b', "S", "take at most S seconds (60)", .value = &budget},
                {"reductions", .help = "also tune reductions, whose rounding may then change",
                 .given = &tuner.reductions},
                {"dry-run", 'n', .help = "measure, but leave the settings as they were",
                 .given = &tuner.dry_run},
                {"follow", .help = "stay until the job ends, and tune its later phases too",
                 .given = &tuner.follow},
                {"control", .help = "race copies of the settings in force, to see the noise",
                 .given = &tuner.control},
                {"json", .help = "report as JSON", .given = &json},
                {0},
            },
        .examples = "mpit-tune\nmpit-tune allreduce --comm solver --budget 20",
    };
    int first = command_parse(&command, argc, argv);
    struct mpit_error err;
    if (sizes_parse(&tuner.sizes, sizes, &err) < 0)
        command_misused("%s", err.text);
    for (int i = first; i < argc; i++)
        name_collective(&tuner, argv[i]);
    tuner.budget = command_number("budget", budget, LEAST_BUDGET, MOST_BUDGET);
    return tune_job(&tuner, job, json);
}
