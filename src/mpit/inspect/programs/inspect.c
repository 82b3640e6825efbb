/* lib/mpit/inspect: a throw-away process with an MPI library loaded. Only mpit runs it.
 *
 *   inspect list LIBRARY [NAME[=VALUE]...]  its variables, with the environment changed so
 *   inspect defaults LIBRARY                the same, with every setting taken away
 *   inspect settings FILE                   the settings in a file, with no library loaded
 *   inspect ROLE PATH [[?]NAME[=VALUE]...]  the variables of a source in vars/source.h
 *   inspect workload LIBRARY                one rank of mpit-probe's job
 *
 * An answer is a packed report on descriptor 3, in which a failure is a note of kind "error". */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "model/pack.h"
#include "mpit/inspect/module.h"
#include "settings/assignments.h"
#include "util/base.h"
#include "vars/inspect.h"
#include "vars/library.h"
#include "vars/source-ask.h"

enum { ANSWER_FD = 3 };

static struct library library;
static struct plugin plugin;

static const struct inspect_module *load(const char *path, struct mpit_error *err)
{
    void *handle = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
    if (!handle) {
        error_set(err, "cannot load %s", dlerror());
        return NULL;
    }
    if (library_identify(&library, dlsym(handle, "PMPI_Get_library_version")) < 0 ||
        !dlsym(handle, "PMPI_T_init_thread")) {
        error_set(err, "%s is not an MPI library that has MPI_T (MPI 3.0 or later)", path);
        return NULL;
    }
    plugin = plugin_find(library.text);
    void *module = library_open_module(&library, "inspect", err);
    return module ? dlsym(module, "mpit_inspect_module") : NULL;
}

static void forget_settings(void)
{
    for (size_t i = 0; environ[i];) {
        char *name = strndup(environ[i], strcspn(environ[i], "="));
        bool gone = name && plugin_without_prefix(&plugin, name) != name && getenv(name) &&
                    unsetenv(name) == 0;
        i += !gone;
        free(name);
    }
    if (plugin.ops->no_files)
        putenv((char *)plugin.ops->no_files);
}

static int answer(const struct report *report)
{
    struct buffer packed = {0};
    pack_report(&packed, report, PART_ALL);
    FILE *out = packed.failed || report->failed ? NULL : fdopen(ANSWER_FD, "w");
    return out && fwrite(packed.data, packed.size, 1, out) == 1 && fclose(out) == 0 ? 0 : 1;
}

static int list(const char *path, bool defaults)
{
    struct report report = {0};
    struct mpit_error err = {"mpit's own files do not match each other; build it again"};
    source_unset_variables();
    const struct inspect_module *module = load(path, &err);
    if (module && defaults)
        forget_settings();
    if (!module || module->list(&report, &plugin, &err) < 0)
        report_note(&report, "error", "%s", err.text);
    else if (!defaults)
        source_find_copies(&report, library.path, &plugin);
    struct job *job = REPORT_ADD(&report, jobs);
    job->library = plugin.library;
    job->version = plugin.version;
    job->library_text = library.text;
    job->library_path = library.path;
    return answer(&report);
}

static int settings(const char *path)
{
    struct report report = {0};
    assignments_from_file(&report, path);
    REPORT_ADD(&report, jobs); /* so that even the answer for an empty file is not empty */
    return answer(&report);
}

static int list_source(const struct variable_source *source, const char *path, char **to_check)
{
    struct report report = {0};
    struct mpit_error err;
    if (source_ask(&report, source, path, to_check, &err) < 0)
        report_note(&report, "error", "%s", err.text);
    return answer(&report);
}

static int workload(const char *path)
{
    struct mpit_error err = {"mpit's own files do not match each other; build it again"};
    const struct inspect_module *module = load(path, &err);
    if (!module)
        fprintf(stderr, "mpit-probe: %s\n", err.text);
    return module ? module->workload(&plugin) : 1;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("this program is a part of mpit-vars and mpit-probe; run one of those\n", stderr);
        return 2;
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    int to_check = 3;
    for (int i = 3; i < argc; i++) {
        if (*argv[i] == INSPECT_TO_CHECK)
            argv[to_check++] = argv[i] + 1;
        else if (strchr(argv[i], '='))
            putenv(argv[i]);
        else
            unsetenv(argv[i]);
    }
    argv[to_check] = NULL;
    for (const struct variable_source *const *each = variable_sources; *each; each++) {
        if (same(argv[1], (*each)->role))
            _exit(list_source(*each, argv[2], argv + 3));
    }
    if (same(argv[1], "settings"))
        _exit(settings(argv[2]));
    /* Libraries crash in their exit handlers when MPI_T is still open. */
    if (!same(argv[1], "workload"))
        _exit(list(argv[2], same(argv[1], "defaults")));
    return workload(argv[2]);
}
