/* What a replay cannot restore, and so must tell of: builds, modules and binding. */
#include <sched.h>
#include <unistd.h>

#include "launch/line.h"
#include "replay/environment.h"
#include "replay/fix.h"
#include "util/base.h"
#include "util/file-build-id.h"
#include "util/ranges.h"
#include "vars/which-mpi.h"

static bool runs(char **command, const char *path)
{
    char found[PATH_MAX], real[PATH_MAX];
    for (; *command; command++) {
        if (which_program(found, *command) && realpath(found, real) && same(real, path))
            return true;
    }
    return false;
}

static void check_build(struct replay *replay, const struct software *row)
{
    const char *what = same(row->role, "program") ? "the program" : text_or(row->name, row->role);
    struct phrase now = file_build_id(row->path);
    if (access(row->path, F_OK) < 0)
        report_note_once(&replay->remarks, "drift", "not restored: %s is no longer at %s", what,
                         row->path);
    else if (row->build_id && !same(now.s, row->build_id))
        report_note_once(&replay->remarks, "drift",
                         "not restored: %s is another build now: %s has the build id %.12s, and "
                         "had %.12s",
                         what, row->path, *now.s ? now.s : "none", row->build_id);
}

/* LD_LIBRARY_PATH, which is not recorded, may lead to another copy. */
static bool check_copy(struct replay *replay, const struct software *then)
{
    FOR_EACH (now, replay->library.software) {
        if (!same(now->role, then->role) || !then->build_id ||
            same(file_build_id(now->path).s, then->build_id))
            continue;
        char real[PATH_MAX];
        if (realpath(then->path, real) && same(real, now->path))
            return true;
        report_note_once(&replay->remarks, "drift",
                         "not restored: %s is another build now: %s, where the job had %s",
                         now->name, now->path, then->path);
        return false;
    }
    return true;
}

static void check_builds(struct replay *replay, const char *library, char **command)
{
    const struct job *job = replay->job.jobs.rows;
    bool same_library = same(job->library_path, library);
    if (!same_library && job->library_path && same(job->library, replay->plugin.library) &&
        same(job->version, replay->plugin.version))
        report_note(&replay->remarks, "replay", "the job's %s was %s, and this is %s", job->library,
                    job->library_path, library);
    FOR_EACH (row, replay->job.software) {
        if (row->path && row->role &&
            (same(row->role, "program") ? !command || runs(command, row->path)
                                        : same_library && check_copy(replay, row)))
            check_build(replay, row);
    }
}

static const char *module_name(struct replay *replay, const struct software *row)
{
    return report_printf(&replay->remarks, "%s%s%s", text_or(row->name, ""),
                         row->version ? "/" : "", text_or(row->version, ""));
}

static void check_modules(struct replay *replay)
{
    struct buffer then = {0}, missing = {0}, added = {0};
    char *now = strdup(text_or(getenv("LOADEDMODULES"), ""));
    for (char *at = now; at && (at = strchr(at, ':'));)
        *at = ',';
    FOR_EACH (row, replay->job.software) {
        if (!same(row->role, "module"))
            continue;
        const char *name = module_name(replay, row);
        buffer_item(&then, ",", name);
        if (!text_in_list(now, name))
            buffer_item(&missing, " ", name);
    }
    for (char *rest = now, *name; (name = strsep(&rest, ","));) {
        if (*name && !text_in_list(then.data, name))
            buffer_item(&added, " ", name);
    }
    if (missing.size)
        report_note(&replay->remarks, "drift",
                    "not restored: the job had modules that are not loaded now: %s", missing.data);
    if (added.size)
        report_note(&replay->remarks, "drift",
                    "not restored: modules are loaded now that the job did not have: %s",
                    added.data);
    free(now);
    buffer_free(&then);
    buffer_free(&missing);
    buffer_free(&added);
}

static void check_binding_words(struct replay *replay, char **command)
{
    char **recorded = launch_words(&replay->job, replay->job.jobs.rows->launcher);
    struct buffer then = {0}, now = {0};
    launch_binding_words(&then, recorded);
    launch_binding_words(&now, command);
    if (!same(buffer_text(&then), buffer_text(&now)))
        report_note(&replay->remarks, "replay",
                    "the job's launch line had %s for binding, and this one has %s",
                    text_or(then.data, "nothing"), text_or(now.data, "nothing"));
    buffer_free(&then);
    buffer_free(&now);
    free(recorded);
}

static void add_own_cpus(struct buffer *out)
{
    struct buffer set = {0};
    cpu_set_t allowed[8];
    if (sched_getaffinity(0, sizeof allowed, allowed) < 0)
        return;
    for (size_t cpu = 0; cpu < 8 * sizeof allowed; cpu++) {
        if (CPU_ISSET_S(cpu, sizeof allowed, allowed))
            ranges_add(&set, text_number((int64_t)cpu).s);
    }
    ranges_text(out, &set);
}

/* Whether a taskset or the like comes before the launcher, and so gave it its CPUs. */
static bool binds_launcher(char **command)
{
    struct buffer words = {0};
    char **launcher = launch_skip_wrappers(command), *name = *launcher;
    *launcher = NULL;
    launch_binding_words(&words, command);
    *launcher = name;
    bool binds = words.size;
    buffer_free(&words);
    return binds;
}

/* Ranks inherit, or are bound within, the CPUs of whatever starts the launcher. */
static void check_own_cpus(struct replay *replay, char **command)
{
    const struct job *job = replay->job.jobs.rows;
    char **recorded = command ? NULL : launch_words(&replay->job, text_or(job->launcher, ""));
    struct buffer now = {0};
    add_own_cpus(&now);
    if (job->launch_cpus && now.size && !same(job->launch_cpus, now.data) &&
        (command || recorded) && !binds_launcher(command ? command : recorded))
        report_note(&replay->remarks, "drift",
                    "not restored: binding from outside the launch line: the job was started on "
                    "CPUs %s, and this has CPUs %s; try taskset -c %s mpit-replay ...",
                    job->launch_cpus, now.data, job->launch_cpus);
    buffer_free(&now);
    free(recorded);
}

void replay_check_context(struct replay *replay, const char *library, char **command)
{
    if (command && replay->job.jobs.rows->launcher)
        check_binding_words(replay, command);
    if (!replay->job.software.count)
        return;
    if (!fix_binds(replay))
        check_own_cpus(replay, command);
    check_builds(replay, library, command);
    check_modules(replay);
}
