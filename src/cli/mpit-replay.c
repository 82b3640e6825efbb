/* mpit-replay: run a job again with the settings that it had. */
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/job.h"
#include "model/comms.h"
#include "model/history.h"
#include "model/json.h"
#include "model/sizes.h"
#include "replay/replay.h"
#include "settings/assignments.h"
#include "util/base.h"
#include "util/command.h"
#include "util/text-table.h"
#include "vars/inspect.h"
#include "vars/which-mpi.h"

/* Reads back what buffer_shell_word() wrote. No shell is involved, so nothing is expanded. */
static char **words_of(struct report *keep, const char *line)
{
    struct buffer words = {0}, word = {0};
    for (bool quoted = false;; line++) {
        if (!*line || (*line == ' ' && !quoted)) {
            const char *kept = report_text(keep, word.size ? word.data : "");
            buffer_add(&words, &kept, sizeof kept);
            word.size = 0;
            if (!*line)
                break;
        } else if (*line == '\'') {
            quoted = !quoted;
        } else {
            line += *line == '\\' && !quoted && line[1];
            buffer_add(&word, line, 1);
        }
    }
    buffer_free(&word);
    buffer_add(&words, &(char *){NULL}, sizeof(char *));
    if (words.failed)
        exit(command_fail("out of memory"));
    return (char **)words.data;
}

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

static void add_settings(struct text_table *table, const char *when, const struct report *report,
                         int64_t change)
{
    FOR_EACH (setting, report->settings) {
        if (!change || setting->change == change) {
            text_table_cell(table, when);
            text_table_cellf(table, "%s=%s%s", setting->name, setting->value,
                             sizes_suffix(setting->sizes).s);
        }
    }
}

static void print_plan(struct replay *replay, const char *command, const char *directory)
{
    struct text_table table = {0};
    text_table_line(&table, STYLE_HEADING, "a replay of job %s would run",
                    text_or(replay->job.jobs.rows[0].id, "?"));
    text_table_line(&table, STYLE_PLAIN, "  %s", command);
    if (directory)
        text_table_line(&table, STYLE_PLAIN, "  in %s", directory);
    text_table_gap(&table);
    text_table_columns(&table, "WHEN|SETTING");
    add_settings(&table, "at launch", &replay->environment, 0);
    add_settings(&table, "at launch", &replay->launch, 0);
    FOR_EACH (landing, replay->script.landings) {
        const char *when = report_printf(
            &replay->remarks, "collective %" PRId64 " of %s%s", landing->call,
            comm_label(&replay->job, landing->comm),
            history_change(&replay->script, landing->change)->comm ? "" : ", job-wide");
        add_settings(&table, when, &replay->script, landing->change);
    }
    text_table_end_columns(&table);
    FOR_EACH (note, replay->remarks.notes)
        text_table_line(&table, STYLE_WARNING, "note: %s", note->text);
    text_table_print(&table, stdout);
}

static void print_plan_as_json(struct replay *replay, const char *command, const char *directory)
{
    json_t *launch = json_object(), *changes = json_array();
    FOR_EACH (setting, replay->environment.settings)
        json_object_set_new(launch, setting->name, json_text(setting->value));
    FOR_EACH (setting, replay->launch.settings)
        json_object_set_new(launch, setting->name, json_text(setting->value));
    FOR_EACH (change, replay->script.changes)
        json_array_append_new(changes, json_change(&replay->script, change));
    json_print(json_pack("{so so so so so}", "command", json_text(command), "directory",
                         json_text(directory), "launch", launch, "changes", changes, "notes",
                         json_rows(&replay->remarks, TABLE_notes)),
               false);
}

/* Says what differs, unless the plan will, and gives how much of it --strict minds. */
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

struct options {
    struct words settings;
    const char *job, *mpi;
    char **command; /* NULL for the recorded one */
    bool dry_run, strict, trust, json;
};

static int replay_job(struct replay *replay, const struct options *options)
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

    /* Finding a program's library runs its loader, so a stranger's command is only shown. */
    static char **command;
    command = options->command  ? options->command
              : replay->trusted ? words_of(&replay->job, line)
                                : NULL;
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
        (options->json ? print_plan_as_json : print_plan)(replay, text_or(given.data, line),
                                                          directory);
    buffer_free(&given);
    if (options->strict && drift)
        return command_fail("%zu settings would not be as they were, so --strict runs nothing",
                            drift);
    return options->dry_run ? EXIT_DONE : replay_run(replay, command);
}

int main(int argc, char **argv)
{
    static struct replay replay;
    static struct options options;
    const struct command command = {
        .name = "mpit-replay",
        .usage = "JOB [OPTION]... [-- LAUNCHER [ARGUMENT]... PROGRAM [ARGUMENT]...]",
        .summary =
            "Run a job again with its settings: those at launch, and each change at the same call.",
        .flags =
            (const struct flag[]){
                {"set", 's', "NAME=VALUE", "use this value throughout instead",
                 .values = &options.settings},
                {"final", .help = "use the job's last settings from the start",
                 .given = &replay.final},
                {"dry-run", 'n', .help = "print the plan, and run nothing",
                 .given = &options.dry_run},
                {"strict", .help = "refuse if a setting is gone or has a new default",
                 .given = &options.strict},
                {"trust", .help = "run the command in a log that is not your own",
                 .given = &options.trust},
                {"mpi", 'm', "PATH", "the MPI library, if the command does not show it",
                 .value = &options.mpi},
                {"json", .help = "print the plan as JSON; implies --dry-run",
                 .given = &options.json},
                {0},
            },
        .examples = "mpit-replay last\nmpit-replay 7f3a --final -- mpirun -n 64 ./app big.in",
    };
    char **launch = command_split(&argc, argv);
    options.command = launch && *launch ? launch : NULL;
    int first = command_parse(&command, argc, argv);
    if (first + 1 != argc)
        command_misused("give one job, such as 'last', and any command after --");
    options.job = argv[first];
    options.dry_run |= options.json;
    for (size_t i = 0; i < options.settings.count; i++) {
        if (!strchr(options.settings.rows[i], '='))
            command_misused("'%s' is not NAME=VALUE", options.settings.rows[i]);
        assignments_add(&replay.overrides, options.settings.rows[i]);
    }
    char home[PATH_MAX];
    if (path_in_home(home, NULL, NULL) == 0) /* absolute, since the replay changes directory */
        setenv("MPIT_HOME", home, 1);
    return replay_job(&replay, &options);
}
