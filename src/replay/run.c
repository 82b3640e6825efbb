#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/job.h"
#include "model/comms.h"
#include "model/history.h"
#include "model/pack.h"
#include "model/replay-script.h"
#include "model/sizes.h"
#include "replay/environment.h"
#include "replay/fix.h"
#include "replay/replay.h"
#include "util/base.h"
#include "util/command.h"
#include "util/spawn.h"
#include "vars/variable.h"

#define FIRST_PAUSE (20 * NS_PER_MS) /* between looks for the new run */
#define LONGEST_PAUSE NS_PER_S

/* In MPIT_HOME, which ranks are likelier to share than /tmp. The log of the new run gets a note
 * with the file's unique ending, by which that run is found afterwards. */
static int write_script(struct replay *replay, const char *note, char path[PATH_MAX],
                        struct mpit_error *err)
{
    if (path_in_home(path, "", err) < 0 || path_make_directory(path, err) < 0 ||
        path_in_home(path, "replay-XXXXXX", err) < 0)
        return -1;
    int fd = mkstemp(path);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    if (!file)
        return FAIL(err, "cannot create %s: %s", path, strerror(errno));
    struct buffer packed = {0};
    report_note(&replay->script, "replay", "%s (%s)", note, strrchr(path, '/') + 1);
    pack_report(&packed, &replay->script, PART_ALL);
    bool written = !packed.failed && fwrite(packed.data, 1, packed.size, file) == packed.size;
    buffer_free(&packed);
    if (fclose(file) == 0 && written)
        return 0;
    error_set(err, "cannot write %s: %s", path, strerror(errno));
    unlink(path);
    return -1;
}

static int become_mpit_run(void *context)
{
    struct replay *replay = context;
    char **command = replay->command;
    char run[PATH_MAX], name[ENV_NAME_ROOM];
    struct mpit_error err;
    if (path_in_tree(run, "bin/mpit-run", &err) < 0)
        return command_fail("%s", err.text);
    FOR_EACH (setting, replay->environment.settings) {
        if (replay_has_restored(replay, setting->name))
            continue;
        if (plugin_env_name(&replay->plugin, variable_find(&replay->library, setting->name), 0,
                            name))
            setenv(name, setting->value, 1);
        else
            report_add_copy(&replay->launch, TABLE_settings, setting);
    }
    unsetenv("MPIT_SET");
    unsetenv("MPIT_SETTINGS");

    struct buffer words = {0};
    buffer_add(&words, &(char *){run}, sizeof(char *));
    FOR_EACH (setting, replay->launch.settings) {
        const char *word =
            report_printf(&replay->launch, "--set=%s=%s", setting->name, setting->value);
        buffer_add(&words, &word, sizeof word);
    }
    buffer_add(&words, &(const char *){"--"}, sizeof(char *));
    do
        buffer_add(&words, command, sizeof *command);
    while (*command++);
    if (!words.failed)
        execv(run, (char **)words.data);
    return command_fail("cannot run %s: %s", run, strerror(errno));
}

/* Fills in `job` and `run`, if the run that has this script has begun. */
static bool find_new_run(const struct replay *replay, double since, struct job_ref *job,
                         struct report *run)
{
    const char *mark = replay->script.notes.rows[0].text;
    struct job_list list = {0};
    bool found = false, older = false;
    job_list(&list, NULL);
    for (size_t i = 0; !found && !older && i < list.count; i++) {
        *job = job_from_entry(&list.rows[i]);
        report_free(run);
        if (job_read(job, run, PART_NOTES | PART_CHANGES | PART_COUNTERS, NULL) < 0)
            continue;
        older = run->jobs.rows[0].started < since - 60;
        FOR_EACH (note, run->notes)
            found |= same(note->text, mark);
    }
    free(list.rows);
    return found;
}

static int run_and_wait(struct replay *replay, char **command, const struct replay_escort *escort,
                        double started)
{
    int status = 0;
    fflush(NULL);
    replay->command = command;
    struct child child = {.function = escort->become, .context = replay};
    if (spawn_start(&child, NULL) < 0)
        return command_fail("cannot start the job: %s", strerror(errno));
    spawn_pass_signals(child.pid);

    pid_t ended = 0;
    bool looking = escort->meet != NULL;
    for (int64_t pause = FIRST_PAUSE; !ended || (ended < 0 && errno == EINTR);
         pause = LESSER(pause + pause / 4, LONGEST_PAUSE)) {
        struct job_ref job;
        struct report run = {0};
        if (looking && find_new_run(replay, started, &job, &run)) {
            looking = false;
            escort->meet(replay, &job, &run);
        } else if (looking) {
            sleep_ns(pause);
        }
        report_free(&run);
        ended = waitpid(child.pid, &status, looking ? WNOHANG : 0);
    }
    spawn_pass_signals(0);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static bool has_landing(const struct report *run, const struct landing *planned)
{
    FOR_EACH (landing, run->landings) {
        if (landing->call == planned->call && same(landing->comm, planned->comm))
            return true;
    }
    return false;
}

static void report_missed(const struct replay *replay, const struct report *run,
                          const struct landing *planned)
{
    struct buffer settings = {0};
    FOR_EACH (setting, replay->script.settings) {
        if (setting->change == planned->change)
            buffer_printf(&settings, "%s%s=%s%s", settings.size ? " " : "", setting->name,
                          setting->value, sizes_suffix(setting->sizes).s);
    }
    const struct comm *comm = comm_with_id(run, planned->comm);
    const char *label = comm_label(&replay->job, planned->comm);
    if (comm && comm->collectives >= planned->call)
        command_fail("not made at collective %" PRId64 " of %s: %s; see mpit-log show %s",
                     planned->call, label, buffer_text(&settings),
                     text_or(run->jobs.rows[0].id, "last"));
    else if (comm)
        command_fail("never reached: %s at collective %" PRId64 " of %s, which made only %" PRId64,
                     buffer_text(&settings), planned->call, label, comm->collectives);
    else
        command_fail("never reached: %s on %s, which this run did not make", buffer_text(&settings),
                     label);
    buffer_free(&settings);
}

/* A launcher may bind by what it finds, which no plan can foresee. */
static void report_moved(const struct report *job, const struct report *run)
{
    for (size_t i = 0; job->ranks.count == run->ranks.count && i < job->ranks.count; i++) {
        const struct rank *then = &job->ranks.rows[i], *now = &run->ranks.rows[i];
        if (then->rank != now->rank || !then->cpus || !now->cpus || same(then->cpus, now->cpus))
            continue;
        command_fail("ranks were bound in another way: rank %" PRId64
                     " had CPUs %s, and in the job "
                     "%s; see mpit-log diff %s %s",
                     now->rank, now->cpus, then->cpus, text_or(job->jobs.rows->id, "?"),
                     text_or(run->jobs.rows->id, "last"));
        return;
    }
}

int replay_escort(struct replay *replay, char **command, const struct replay_escort *escort)
{
    char script[PATH_MAX];
    struct mpit_error err;
    if (write_script(replay, escort->note, script, &err) < 0)
        return command_fail("%s", err.text);
    setenv(SCRIPT_VARIABLE, script, 1);
    double started = clock_wall();
    int status = run_and_wait(replay, command, escort, started);
    unlink(script);

    struct report run = {0};
    struct job_ref ref;
    bool found = find_new_run(replay, started, &ref, &run);
    if (!found && replay->script.landings.count)
        command_fail(
            "the new run left no log, so none of its %zu changes is known to have been made",
            replay->script.landings.count);
    FOR_EACH (planned, replay->script.landings) {
        if (found && !has_landing(&run, planned))
            report_missed(replay, &run, planned);
    }
    if (found && replay->job.jobs.count && !replay->only_tuned &&
        same(run.jobs.rows->launcher, replay->job.jobs.rows->launcher))
        report_moved(&replay->job, &run);
    if (replay->fix)
        fix_conclude(replay, found ? &ref : NULL);
    report_free(&run);
    return status;
}

int replay_run(struct replay *replay, char **command)
{
    const char *note = report_printf(&replay->script, "a replay of job %s",
                                     text_or(replay->job.jobs.rows[0].id, "?"));
    return replay_escort(replay, command, &(struct replay_escort){note, become_mpit_run, NULL});
}
