/* From a job that the user names to the command and the library of its replay. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/job.h"
#include "launch/line.h"
#include "replay/replay.h"
#include "util/base.h"
#include "util/command.h"
#include "util/text.h"
#include "vars/inspect.h"
#include "vars/which-mpi.h"

/* A copy belongs to whoever made it, so a log is the user's own only where the shim put it. */
static bool is_own(const struct job_ref *job)
{
    char folder[PATH_MAX], path[PATH_MAX];
    struct stat file;
    return !*job->log ||
           (path_in_home(folder, "jobs/", NULL) == 0 && realpath(job->log, path) &&
            starts_with(path, folder) && stat(path, &file) == 0 && file.st_uid == geteuid());
}

/* A script hides which library it will use, so that is then taken to be the recorded one. */
static int inspect_target(struct replay *replay, char **command, const char *typed,
                          struct mpit_error *err)
{
    char library[PATH_MAX];
    const char *recorded = replay->job.jobs.rows[0].library_path;
    if (!typed && replay->trusted && recorded && access(recorded, R_OK) == 0)
        text_copy_or_empty(library, sizeof library, recorded);
    else
        *library = '\0';
    char found[PATH_MAX];
    if (!typed && command && which_mpi_of_command(found, command))
        text_copy_or_empty(library, sizeof library, found);
    if ((!*library && which_mpi(library, typed, err) < 0) ||
        inspect_library(&replay->library, library, NULL, err) < 0)
        return -1;
    struct plugin plugin = plugin_find(replay->library.jobs.rows[0].library_text);
    inspect_defaults(&replay->library, &plugin, true);
    return 0;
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

int replay_job(struct replay *replay, const struct replay_options *options)
{
    struct job_ref ref;
    struct mpit_error err;
    if (job_find(&ref, options->job, &err) < 0 ||
        job_read(&ref, &replay->job, PART_VARIABLES | PART_CHANGES | PART_COUNTERS, &err) < 0)
        return command_fail("%s", err.text);
    const struct job *job = replay->job.jobs.rows;
    const char *line = job->launcher ? job->launcher : job->ranks == 1 ? job->command : NULL;
    const char *directory = options->command ? NULL : job->directory;
    replay->trusted = options->trust || is_own(&ref);
    if (!options->command && !line)
        return command_fail(
            "the log does not say how the job was launched; give the command after --");
    if (!options->command && !replay->trusted && !options->dry_run)
        return command_fail("this is not one of your own logs, and its command is: %s; --trust "
                            "runs that, or give your own after --",
                            line);

    /* Finding a program's library runs its loader, so another user's command is only shown. */
    static char **command;
    command = options->command  ? options->command
              : replay->trusted ? launch_words(&replay->job, line)
                                : NULL;
    if (!command && replay->trusted)
        return command_fail("out of memory");
    if (command && directory && chdir(directory) < 0)
        return command_fail("cannot go to %s, where the job ran: %s; give the command after --",
                            directory, strerror(errno));
    if (inspect_target(replay, command, options->mpi, &err) < 0 || replay_plan(replay, &err) < 0)
        return command_fail("%s", err.text);

    size_t drift = count_drift(replay, !options->dry_run);
    struct buffer given = {0};
    for (char **word = options->command; word && *word; word++)
        buffer_shell_word(&given, *word);
    if (options->dry_run)
        (options->json ? replay_print_json : replay_print)(replay, text_or(given.data, line),
                                                           directory);
    buffer_free(&given);
    if (options->strict && drift)
        return command_fail("%zu settings would not be as they were, so --strict runs nothing",
                            drift);
    return options->dry_run ? EXIT_DONE : replay_run(replay, command);
}
