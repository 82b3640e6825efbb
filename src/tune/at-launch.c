#include "tune/at-launch.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/describe.h"
#include "launch/forward.h"
#include "model/comms.h"
#include "model/history.h"
#include "model/sizes.h"
#include "replay/replay.h"
#include "settings/file.h"
#include "tune/launch-winners.h"
#include "tune/shape.h"
#include "util/base.h"
#include "util/command.h"
#include "util/spawn.h"
#include "vars/which-mpi.h"

static const struct run_tuning *asked;
static struct child tuner;

static bool found_winners(const struct report *job)
{
    FOR_EACH (change, job->changes) {
        if (change->tuned_in && same(change->tuned_in, job->jobs.rows->id) &&
            change->outcome == OUTCOME_APPLIED)
            return true;
    }
    return false;
}

/* The library is the same, so the old job's variables stand for the new one's. */
static bool plan_from(struct replay *replay, const struct job_ref *job, char **command,
                      const char *library)
{
    struct report *log = &replay->job;
    bool fits =
        job_read_log(job, log, PART_JOB, NULL) == 0 && shape_has_program(log->jobs.rows, command);
    report_free(log);
    fits = fits &&
           job_read_log(job, log, PART_VARIABLES | PART_CHANGES | PART_COUNTERS, NULL) == 0 &&
           found_winners(log) && shape_fits(log->jobs.rows, shape_hosts(log), command, library);
    replay->library = *log;
    replay->final = replay->only_tuned = true;
    if (fits && replay_plan(replay, NULL) == 0 && replay->script.changes.count)
        return true;
    report_free(log);
    report_free(&replay->script);
    report_free(&replay->remarks);
    *replay = (struct replay){0};
    return false;
}

static void tell_winners(const struct replay *replay)
{
    const struct job *job = replay->job.jobs.rows;
    command_fail("starting with the winners from job %s, of %s:", text_or(job->id, "?"),
                 text_date(job->started).s);
    FOR_EACH (setting, replay->script.settings)
        command_fail(
            "  %s=%s on %s%s", setting->name, setting->value,
            comm_label(&replay->job, history_change(&replay->script, setting->change)->comm),
            sizes_suffix(setting->sizes).s);
}

/* Those of --relaunch go into the command. True if there are any for the running job. */
static bool find_winners(struct replay *replay, char ***command)
{
    char path[PATH_MAX];
    struct job_list list = {0};
    const char *library = which_mpi_of_command(path, *command) ? path : NULL;
    bool found = false;
    char **tuned = launch_winners_apply(*command, library);
    job_list(&list, NULL);
    for (size_t i = 0; !found && i < list.count; i++) {
        struct job_ref job = job_from_entry(&list.rows[i]);
        found = plan_from(replay, &job, *command, library);
    }
    free(list.rows);
    *command = tuned ? tuned : *command;
    if (found)
        tell_winners(replay);
    else if (!tuned)
        command_fail("no log has winners for this program, library and number of ranks and hosts, "
                     "so it starts without%s",
                     asked->tune ? "" : "; --tune finds some, and so does mpit-tune --relaunch");
    return found;
}

static int become_launcher(void *replay)
{
    return launcher_become(((struct replay *)replay)->command, settings_file_value);
}

/* Its table goes to stderr, since stdout is the job's. */
static int become_tuner(void *job)
{
    char path[PATH_MAX];
    struct mpit_error err;
    if (path_in_tree(path, "bin/mpit-tune", &err) < 0)
        return command_fail("%s", err.text);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execl(path, path, "--follow", "--job", job, "--budget", text_or(asked->budget, "60"),
          asked->reductions ? "--reductions" : NULL, NULL);
    return command_fail("cannot run %s: %s", path, strerror(errno));
}

static void meet(struct replay *replay, const struct job_ref *job, const struct report *run)
{
    const struct job *then = replay->job.jobs.rows, *now = run->jobs.rows;
    if (then && (then->ranks != now->ranks || shape_hosts(&replay->job) != shape_hosts(run) ||
                 !same(then->library_text, now->library_text)))
        command_fail("those winners were for %s with %" PRId64 " ranks on %" PRId64
                     " hosts, but this job turns out to have %s with %" PRId64 " on %" PRId64
                     "; --tune finds its own",
                     describe_library(then).s, then->ranks, shape_hosts(&replay->job),
                     describe_library(now).s, now->ranks, shape_hosts(run));
    tuner = (struct child){.function = become_tuner, .context = (void *)job->id};
    if (asked->tune && spawn_start(&tuner, NULL) < 0)
        command_fail("cannot start mpit-tune: %s", strerror(errno));
}

int run_tuning(const struct run_tuning *tuning, char **command)
{
    static struct replay replay;
    asked = tuning;
    bool has_winners = tuning->tuned && find_winners(&replay, &command);
    if (!has_winners && !tuning->tune)
        return launcher_become(command, settings_file_value);
    const char *note = "started by mpit-run --tune";
    if (has_winners)
        note = report_printf(&replay.script, "started with the winners from job %s",
                             text_or(replay.job.jobs.rows->id, "?"));
    else
        REPORT_ADD(&replay.script, jobs);
    int status =
        replay_escort(&replay, command, &(struct replay_escort){note, become_launcher, meet});
    if (tuner.pid && kill(tuner.pid, SIGTERM) == 0) {
        while (waitpid(tuner.pid, NULL, 0) < 0 && errno == EINTR)
            ;
    } else if (tuning->tune && !tuner.function) {
        command_fail("nothing was tuned: no job was seen to be running");
    }
    return status;
}
