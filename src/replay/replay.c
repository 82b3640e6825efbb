/* From a job that the user names to the command and the library of its replay. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/job.h"
#include "diagnose/findings.h"
#include "launch/line.h"
#include "replay/environment.h"
#include "replay/fix.h"
#include "replay/replay.h"
#include "util/base.h"
#include "util/command.h"
#include "util/text.h"
#include "vars/inspect.h"
#include "vars/which-mpi.h"

#define PARTS (PART_VARIABLES | PART_CHANGES | PART_COUNTERS | PART_CONTEXT | PART_NOTES)

/* A script hides which library it will use, so that is then taken to be the recorded one. */
static int find_library(char library[PATH_MAX], const struct replay *replay, char **command,
                        const char *typed, struct mpit_error *err)
{
    const char *recorded = replay->job.jobs.rows[0].library_path;
    if (!typed && command && which_mpi_of_command(library, command))
        return 0;
    if (!typed && replay->trusted && recorded && realpath(recorded, library))
        return 0;
    return which_mpi(library, typed, err);
}

static int make_plan(struct replay *replay, char **command, const struct replay_options *options,
                     struct mpit_error *err)
{
    char library[PATH_MAX];
    if (find_library(library, replay, command, options->mpi, err) < 0)
        return -1;
    replay_restore_environment(replay, library);
    if (inspect_library(&replay->library, library, NULL, err) < 0)
        return -1;
    replay->plugin = plugin_find(replay->library.jobs.rows[0].library_text);
    inspect_defaults(&replay->library, &replay->plugin, true);
    replay_check_context(replay, library, options->command);
    return replay_plan(replay, err);
}

/* Says what differs, unless the plan will, and counts the differences that stop a --strict replay.
 */
static size_t count_drift(const struct replay *replay, bool aloud)
{
    size_t count = 0;
    FOR_EACH (note, replay->remarks.notes) {
        count += same(note->kind, "drift");
        if (aloud)
            command_fail("%s", note->text);
    }
    return count;
}

static const char *quoted(struct replay *replay, char **command)
{
    struct buffer line = {0};
    for (; *command; command++)
        buffer_shell_word(&line, *command);
    const char *kept = report_text(&replay->remarks, buffer_text(&line));
    buffer_free(&line);
    return kept;
}

/* Mends the command and its line, and says how. False if that leaves nothing to do. */
static bool take_fixes(struct replay *replay, const struct replay_options *options, char ***command,
                       const char **line)
{
    const char *before = *line;
    char **mended = fix_command(&replay->job, *command);
    if (!options->command)
        free(*command);
    if (!(*command = mended))
        exit(command_fail("out of memory"));
    *line = quoted(replay, mended);
    if (!options->json)
        fix_print(&replay->job, before, *line, options->dry_run ? stdout : stderr);
    return replay->job.remedies.count;
}

/* A script does its own redirecting, and a file that the user gives now counts first. */
static void restore_input(struct replay *replay, char **command)
{
    const char *input = replay->job.jobs.rows->input;
    struct stat own;
    if (!input || !launch_line_of_job(&replay->job, command).options ||
        (fstat(STDIN_FILENO, &own) == 0 && S_ISREG(own.st_mode)))
        return;
    int fd = open(input, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0 && dup2(fd, STDIN_FILENO) >= 0)
        report_note(&replay->remarks, "replay", "the standard input is %s, as it was for the job",
                    input);
    else
        report_note(&replay->remarks, "drift", "not restored: the standard input, which was %s: %s",
                    input, strerror(errno));
    if (fd > STDIN_FILENO)
        close(fd);
}

static int refuse_fix(const struct replay *replay)
{
    return command_fail("job %s has no finding that a new launch can fix, so nothing was run",
                        text_or(replay->job.jobs.rows->id, "?"));
}

int replay_job(struct replay *replay, const struct replay_options *options)
{
    struct job_ref ref;
    struct mpit_error err;
    unsigned parts = PARTS | (replay->fix ? FINDINGS_PARTS : 0);
    if (job_find(&ref, options->job, &err) < 0 || job_read(&ref, &replay->job, parts, &err) < 0)
        return command_fail("%s", err.text);
    const struct job *job = replay->job.jobs.rows;
    const char *line = job->launcher ? job->launcher : job->ranks == 1 ? job->command : NULL;
    const char *directory = options->command ? NULL : job->directory;
    replay->trusted = options->trust || job_is_own(&ref);
    if (!options->command && !line)
        return command_fail(
            "the log does not say how the job was launched; give the command after --");
    if (!options->command && !replay->trusted && !options->dry_run)
        return command_fail("this is not one of your own logs, and its command is: %s; --trust "
                            "runs that, or give your own after --",
                            line);

    static char **command;
    command = options->command ? options->command : launch_words(&replay->job, line);
    if (!command)
        return command_fail("out of memory");
    if (options->command)
        line = quoted(replay, command);
    /* Finding a program's library runs its loader, so another user's command is only shown. */
    bool may_run = options->command || replay->trusted;
    if (may_run && directory && chdir(directory) < 0)
        return command_fail("cannot go to %s, where the job ran: %s; give the command after --",
                            directory, strerror(errno));
    bool is_in_vain = replay->fix && !take_fixes(replay, options, &command, &line);
    if (is_in_vain && !options->json)
        return refuse_fix(replay);
    if (make_plan(replay, may_run ? command : NULL, options, &err) < 0)
        return command_fail("%s", err.text);
    if (replay->fix)
        fix_plan(replay, command);
    if (may_run && !options->command)
        restore_input(replay, command);

    size_t drift = count_drift(replay, !options->dry_run);
    if (options->dry_run)
        (options->json ? replay_print_json : replay_print)(replay, line, directory);
    if (is_in_vain)
        return refuse_fix(replay);
    if (options->strict && drift)
        return command_fail(
            "the run would differ from the job in %zu way%s, so --strict runs nothing", drift,
            drift == 1 ? "" : "s");
    return options->dry_run ? EXIT_DONE : replay_run(replay, command);
}
