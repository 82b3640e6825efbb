/* mpit-tune: find the best collective algorithms in a running job, or the best launch settings. */
#include "relaunch/relaunch.h"
#include "tune/at-launch.h"
#include "tune/tune.h"
#include "util/base.h"
#include "util/command.h"

#define RELAUNCH "mpit-tune --relaunch --each 2 -- mpirun -n 4 ./app"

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

static int tune_launch(struct relaunch *relaunch, const char *each, const char *budget)
{
    if (!relaunch->command || !*relaunch->command)
        command_misused("give the command that starts the job after --, such as: " RELAUNCH);
    FOR_EACH (typed, relaunch->varied) {
        size_t name = strcspn(*typed, "= \t");
        if (!name || (*typed)[name] != '=' || !(*typed)[name + 1])
            command_misused("'%s' is not NAME=A,B,...", *typed);
    }
    if (relaunch->only_varied && !relaunch->varied.count)
        command_misused("--only-varied needs --vary");
    relaunch->each = each ? command_number("each", each, LEAST_BUDGET, MOST_BUDGET) : 0;
    relaunch->budget = command_number("budget", text_or(budget, "3600"), LEAST_BUDGET, MOST_BUDGET);
    return relaunch_tune(relaunch);
}

int main(int argc, char **argv)
{
    static struct tuner tuner;
    static struct relaunch relaunch;
    const char *job = NULL, *budget = NULL, *sizes = NULL, *each = NULL;
    bool json = false, relaunches = false;
    const struct command command = {
        .name = "mpit-tune",
        .usage = "[COLLECTIVE]... [OPTION]...\n--relaunch [OPTION]... -- LAUNCHER [ARGUMENT]...",
        .summary = "Try a running MPI job's collective algorithms on its own calls, and keep those "
                   "that make it faster. With --relaunch, try launch settings by running a "
                   "program many times.",
        .flags =
            (const struct flag[]){
                {"comm", 'c', "C", "only on this communicator: world, a name or an id",
                 .value = &tuner.comm},
                {"size", 0, "RANGE",
                 "only calls of FROM:BEFORE bytes, such as 64k:", .value = &sizes},
                {"job", 'j', "JOB", "the job, if several are running", .value = &job},
                {"budget", 'b', "S", "take at most S seconds (60; 3600 with --relaunch)",
                 .value = &budget},
                {"reductions", .help = "also tune reductions, whose rounding may then change",
                 .given = &tuner.reductions},
                {"dry-run", 'n', .help = "change nothing; with --relaunch, stop at the plan",
                 .given = &tuner.dry_run},
                {"follow", .help = "stay until the job ends, and tune its later phases too",
                 .given = &tuner.follow},
                {"control", .help = "race copies of the settings in force, to see the noise",
                 .given = &tuner.control},
                {"relaunch", .help = "tune what only counts at launch, by running the job again",
                 .given = &relaunches},
                {"each", 0, "S", "with --relaunch: end each run after S seconds of steady work",
                 .value = &each},
                {"vary", 0, "NAME=A,B", "with --relaunch: also try these values",
                 .values = &relaunch.varied},
                {"only-varied", .help = "with --relaunch: try nothing but those of --vary",
                 .given = &relaunch.only_varied},
                {"json", .help = "report as JSON", .given = &json},
                {0},
            },
        .examples = "mpit-tune\nmpit-tune allreduce --comm solver --budget 20\n" RELAUNCH,
    };
    relaunch.command = command_split(&argc, argv);
    int first = command_parse(&command, argc, argv);
    if (relaunches && first < argc)
        command_misused("put -- before the command that starts the job, as in: " RELAUNCH);
    if (relaunches && (job || sizes || tuner.comm || tuner.reductions || tuner.follow))
        command_misused("--job, --comm, --size, --reductions and --follow are for a running job, "
                        "and do not go with --relaunch");
    relaunch.dry_run = tuner.dry_run, relaunch.control = tuner.control, relaunch.json = json;
    if (relaunches)
        return tune_launch(&relaunch, each, budget);
    if (each || relaunch.varied.count || relaunch.only_varied)
        command_misused("--each, --vary and --only-varied go only with --relaunch");
    struct mpit_error err;
    if (sizes_parse(&tuner.sizes, sizes, &err) < 0)
        command_misused("%s", err.text);
    for (int i = first; i < argc; i++)
        name_collective(&tuner, argv[i]);
    for (char **word = relaunch.command; word && *word; word++)
        name_collective(&tuner, *word);
    tuner.budget = command_number("budget", text_or(budget, "60"), LEAST_BUDGET, MOST_BUDGET);
    return tune_job(&tuner, job, json);
}
