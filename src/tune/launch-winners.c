#include "tune/launch-winners.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "launch/remedy.h"
#include "model/json.h"
#include "tune/shape.h"
#include "util/base.h"
#include "util/command.h"
#include "util/paths.h"
#include "util/text.h"

int launch_winners_keep(const struct report *job, const struct report *winners,
                        struct mpit_error *err)
{
    const struct job *row = job->jobs.rows;
    char folder[PATH_MAX], path[PATH_MAX + 32], draft[PATH_MAX + 64];
    uint64_t hash = hash_mix((uint64_t)row->ranks, (uint64_t)shape_hosts(job));
    const char *const texts[] = {row->command, row->directory, row->library_path};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        hash = hash_text(hash, text_or(texts[i], ""));
    if (path_in_home(folder, "tuned", err) < 0 || path_make_directory(folder, err) < 0)
        return -1;
    snprintf(path, sizeof path, "%s/%016" PRIx64 ".json", folder, hash);
    snprintf(draft, sizeof draft, "%s.%d", path, getpid());
    json_t *all =
        json_pack("{so sI so}", "job", json_row(TABLE_jobs, row), "hosts",
                  (json_int_t)shape_hosts(job), "remedies", json_rows(winners, TABLE_remedies));
    int status = json_dump_file(all, draft, JSON_INDENT(2)) == 0 && rename(draft, path) == 0
                     ? 0
                     : FAIL(err, "cannot write %s: %s", path, strerror(errno));
    unlink(draft);
    json_decref(all);
    return status;
}

static bool read_if_fitting(struct report *kept, const char *path, char **command,
                            const char *library)
{
    json_error_t error;
    json_t *all = json_load_file(path, 0, &error), *remedy;
    size_t i;
    if (!all)
        command_fail("cannot read the winners in %s: %s", path, error.text);
    json_add_row(kept, TABLE_jobs, json_object_get(all, "job"));
    json_array_foreach (json_object_get(all, "remedies"), i, remedy)
        json_add_row(kept, TABLE_remedies, remedy);
    int64_t hosts = json_integer_value(json_object_get(all, "hosts"));
    json_decref(all);
    return !kept->failed && kept->remedies.count && shape_has_program(kept->jobs.rows, command) &&
           shape_fits(kept->jobs.rows, hosts, command, library);
}

static void find_newest(struct report *newest, char **command, const char *library)
{
    char folder[PATH_MAX];
    glob_t files;
    if (path_in_home(folder, "tuned", NULL) < 0)
        return;
    path_glob(&files, folder, "*.json");
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct report kept = {0};
        if (read_if_fitting(&kept, files.gl_pathv[i], command, library) &&
            (!newest->jobs.count || kept.jobs.rows->started > newest->jobs.rows->started)) {
            report_free(newest);
            *newest = kept;
        } else {
            report_free(&kept);
        }
    }
    globfree(&files);
}

char **launch_winners_apply(char **command, const char *library)
{
    static struct report kept;
    static char **tuned;
    find_newest(&kept, command, library);
    bool *applied = kept.jobs.count ? calloc(kept.remedies.count, sizeof *applied) : NULL;
    if (!applied)
        return NULL;
    for (char **entry = environ; *entry; entry++) {
        struct env_variable *row = REPORT_ADD(&kept, environment);
        row->name = report_printf(&kept, "%.*s", (int)strcspn(*entry, "="), *entry);
        row->value = "";
    }
    tuned = remedies_apply(&kept, command, kept.remedies.rows, kept.remedies.count, applied);
    command_fail("starting with what mpit-tune --relaunch found on %s:",
                 text_date(kept.jobs.rows->started).s);
    FOR_EACH (remedy, kept.remedies)
        command_fail("  %s%s", remedy_label(&kept, remedy),
                     applied[remedy - kept.remedies.rows] ? "" : " (not done: this line cannot)");
    struct buffer line = {0};
    for (char **word = tuned; word && *word; word++)
        buffer_shell_word(&line, *word);
    command_fail("the line is now: %s", buffer_text(&line));
    buffer_free(&line);
    free(applied);
    return tuned;
}
