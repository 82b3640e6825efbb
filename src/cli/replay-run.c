#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/replay.h"
#include "client/job.h"
#include "core/base.h"
#include "core/comms.h"
#include "core/history.h"
#include "core/pack.h"
#include "core/script.h"
#include "core/variable.h"

static volatile pid_t child;

static void pass_on(int number)
{
    if (child > 0)
        kill(child, number);
}

/* In MPIT_HOME, which ranks are likelier to share than /tmp. The log of the new run gets a note
 * with the file's unique ending, by which that run is found afterwards. */
static int write_script(struct replay *replay, char path[PATH_MAX], struct mpit_error *err)
{
    if (path_in_home(path, NULL, err) < 0 || path_make_directory(path, err) < 0 ||
        path_in_home(path, "replay-XXXXXX", err) < 0)
        return -1;
    int fd = mkstemp(path);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    if (!file)
        return FAIL(err, "cannot create %s: %s", path, strerror(errno));
    struct buffer packed = {0};
    report_note(&replay->script, "replay", "a replay of job %s (%s)",
                text_or(replay->job.jobs.rows[0].id, "?"), strrchr(path, '/') + 1);
    pack_report(&packed, &replay->script, PART_ALL);
    bool written = !packed.failed && fwrite(packed.data, 1, packed.size, file) == packed.size;
    buffer_free(&packed);
    if (fclose(file) == 0 && written)
        return 0;
    error_set(err, "cannot write %s: %s", path, strerror(errno));
    unlink(path);
    return -1;
}

static _Noreturn void become_mpit_run(struct replay *replay, char **command)
{
    char run[PATH_MAX], name[ENV_NAME_ROOM];
    struct mpit_error err;
    if (path_in_tree(run, "bin/mpit-run", &err) < 0)
        _exit(command_fail("%s", err.text));
    FOR_EACH (setting, replay->environment.settings) {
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
    _exit(command_fail("cannot run %s: %s", run, strerror(errno)));
}

/* The terminal's interrupt reaches the launcher by itself; it must not get it twice. */
static int run_and_wait(struct replay *replay, char **command)
{
    int status = 0;
    fflush(NULL);
    child = fork();
    if (child == 0)
        become_mpit_run(replay, command);
    if (child < 0)
        return command_fail("cannot start the job: %s", strerror(errno));
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, pass_on);
    signal(SIGHUP, pass_on);
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static bool find_new_run(const struct replay *replay, double since, struct report *run)
{
    const char *mark = replay->script.notes.rows[0].text;
    struct job_list list = {0};
    bool found = false, older = false;
    job_list(&list, NULL);
    for (size_t i = 0; !found && !older && i < list.count; i++) {
        struct job_ref job = job_from_entry(&list.rows[i]);
        report_free(run);
        if (job_read(&job, run, PART_NOTES | PART_CHANGES | PART_COUNTERS, NULL) < 0)
            continue;
        older = run->jobs.rows[0].started < since - 60;
        FOR_EACH (note, run->notes)
            found |= same(note->text, mark);
    }
    free(list.rows);
    return found;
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
            buffer_printf(&settings, "%s%s=%s", settings.size ? " " : "", setting->name,
                          setting->value);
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

int replay_run(struct replay *replay, char **command)
{
    char script[PATH_MAX];
    struct mpit_error err;
    if (write_script(replay, script, &err) < 0)
        return command_fail("%s", err.text);
    setenv(SCRIPT_VARIABLE, script, 1);
    double started = clock_wall();
    int status = run_and_wait(replay, command);
    unlink(script);

    struct report run = {0};
    bool found = find_new_run(replay, started, &run);
    if (!found && replay->script.landings.count)
        command_fail(
            "the new run left no log, so none of its %zu changes is known to have been made",
            replay->script.landings.count);
    FOR_EACH (planned, replay->script.landings) {
        if (found && !has_landing(&run, planned))
            report_missed(replay, &run, planned);
    }
    report_free(&run);
    return status;
}
