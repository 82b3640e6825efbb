/* Which MPI a program uses, whether mpit can work with it, and whether the launcher is its own. */

#include <sys/stat.h>
#include <unistd.h>

#include "doctor/doctor.h"
#include "launch/launcher.h"
#include "util/base.h"
#include "util/spawn.h"
#include "util/text.h"
#include "vars/inspect.h"
#include "vars/library.h"
#include "vars/which-mpi.h"

/* Fills `links`. False, with a finding, if the file itself cannot be used. */
static bool read_subject(struct doctor *doctor, const char *topic, const char *path)
{
    links_free(doctor->links);
    const struct object *file = doctor->links = links_read(&doctor->image, path);
    doctor->text.failed |= !file;
    if (!file || object_loads(file))
        return file;
    if (file->missing && *doctor->image.root && access(path, F_OK) == 0)
        explain(doctor_find(doctor, GRADE_PROBLEM, topic, "%s is not in the image", path),
                "it is among this node's system files, which other nodes do not share",
                "install it in the image, or on a shared file system");
    else if (file->missing)
        explain(doctor_find(doctor, GRADE_PROBLEM, topic, "%s is not on this node", path),
                "there is no such file", "check the path, and that its file system is mounted");
    else if (strstr(file->flaw.text, "cut short") || strstr(file->flaw.text, "damaged"))
        explain(doctor_find(doctor, GRADE_PROBLEM, topic, "%s %s", path, file->flaw.text),
                "a copy or a link step may have been interrupted, or a disk was full",
                "copy or build it again");
    else if (strstr(file->flaw.text, "loader"))
        explain(doctor_find(doctor, GRADE_PROBLEM, topic, "%s %s", path, file->flaw.text),
                "this node's loader cannot load it or one of its libraries",
                "build it again, or run mpit-doctor on the kind of node that it was built for");
    else
        explain(doctor_find(doctor, GRADE_PROBLEM, topic, "%s %s", path, file->flaw.text),
                "mpit-doctor can only tell what a compiled program or a library needs",
                "name the program that it starts, or its MPI with --mpi");
    return false;
}

static const struct object *mpi_among(const struct object *links)
{
    for (const struct object *object = links; object; object = object->next) {
        bool is_library = object != links || object->elf.soname;
        if (!object->plugin && is_library && !strstr(object->name, "libmpit-shim") &&
            (object->elf.defines_mpi ||
             (!object_loads(object) && starts_with(object->name, "libmpi"))))
            return object;
    }
    return NULL;
}

static bool is_script(const char *path)
{
    struct elf_file file;
    struct mpit_error flaw;
    bool script = elf_file_read(&file, path, &flaw) < 0 && strstr(flaw.text, "script");
    elf_file_free(&file);
    return script;
}

static void check_privilege(struct doctor *doctor, const char *path)
{
    struct stat file;
    if (stat(path, &file) == 0 && file.st_mode & (S_ISUID | S_ISGID))
        explain(doctor_find(doctor, GRADE_PROBLEM, "program", "%s will not get the shim", path),
                "it is set-user-id or set-group-id, so the loader ignores LD_PRELOAD",
                SAY(doctor, "chmod ug-s %s", path));
}

/* Whether it is worth going on, to the program's library or the one that was named. */
static bool check_program(struct doctor *doctor, const char *typed, bool mpi_is_named)
{
    char found[PATH_MAX];
    const char *path = !strchr(typed, '/') && which_program(found, typed) ? found : typed;
    if (mpi_is_named && is_script(path))
        return true;
    if (!read_subject(doctor, "program", path))
        return false;
    const struct elf_file *elf = &doctor->links->elf;
    check_privilege(doctor, path);
    if (mpi_among(doctor->links))
        return true;
    if (elf->defines_mpi || elf->speaks_mpi) {
        explain(doctor_find(doctor, GRADE_PROBLEM, "mpi", "%s %s its MPI linked statically", typed,
                            elf->defines_mpi ? "has" : "seems to have"),
                "its MPI calls never pass through the loader, so a preloaded shim cannot see them",
                "link it to the shared MPI library: leave out -static and -static-mpi");
        return false;
    }
    if (!mpi_is_named)
        explain(doctor_find(doctor, GRADE_WARNING, "mpi", "%s links no MPI library", typed),
                "it may load one while it runs, as Python does, and mpit works with such programs",
                "name that library with --mpi to have it checked");
    return mpi_is_named;
}

static void check_back_end(struct doctor *doctor, const char *path)
{
    struct mpit_error err;
    if (inspect_library(&doctor->library, path, NULL, &err) < 0) {
        bool lacking = starts_with(err.text, NO_BACK_END);
        report_free(&doctor->library);
        explain(doctor_find(doctor, GRADE_PROBLEM, "mpi", "jobs on %s will not be watched", path),
                lacking ? "mpit has no back end for its ABI" : SAY(doctor, "%s", err.text),
                lacking ? SAY(doctor,
                              "in mpit's sources: make install-backend MPICC=/path/to/its/mpicc "
                              "PREFIX=%s (or, for a build tree, make MPICC=...)",
                              doctor->tree)
                        : "use a working library of MPI 3.0 or later");
        return;
    }
    const struct plugin *plugin = &doctor->plugin;
    doctor->plugin = plugin_find(doctor->library.jobs.rows->library_text);
    doctor_find(doctor, GRADE_OK, "mpi", "%s %s, with a back end and %zu variables: %s",
                plugin->library, plugin->version, doctor->library.variables.count, path);
    if (!plugin->ops->library || starts_with(plugin->ops->version_prefix, MPIT_ABI_MARK))
        explain(doctor_find(doctor, GRADE_WARNING, "mpi",
                            "mpit cannot switch this library's algorithms"),
                "no plugin describes this library", "write one: see mpit-plugin(7)");
}

void check_mpi(struct doctor *doctor, const char *program, const char *mpi)
{
    char named[PATH_MAX];
    struct mpit_error err;
    if (program && !check_program(doctor, program, mpi))
        return;
    const struct object *library = mpi_among(doctor->links);
    if ((mpi || !library) && which_mpi(named, mpi, &err) < 0) {
        explain(doctor_find(doctor, GRADE_PROBLEM, "mpi", "there is no MPI library to check"),
                SAY(doctor, "%s", err.text), "load your MPI's module, or name your program");
        return;
    }
    if (library && mpi && !same(library->place.path, named))
        explain(doctor_find(doctor, GRADE_WARNING, "mpi", "%s does not use %s", program, named),
                SAY(doctor, "the loader gives it %s",
                    library->missing ? library->name : library->place.path),
                "link it with that MPI's mpicc, or put that MPI first in LD_LIBRARY_PATH");
    if (!library) { /* with a program, this is what it is said to open as it runs */
        check_links(doctor);
        if (!read_subject(doctor, "mpi", named))
            return;
        library = doctor->links;
    }
    bool loads = true;
    for (const struct object *object = doctor->links; object; object = object->next)
        loads &= object->plugin || object_loads(object);
    if (loads && !*doctor->image.root)
        check_back_end(doctor, library->place.path);
    else if (object_loads(library))
        doctor_find(doctor, GRADE_NOTE, "mpi", "the library is %s", library->place.path);
}

/* As a launcher describes itself. */
struct make {
    const struct launcher *kind; /* NULL if it is none that we know */
    char version[24];
};

static struct make make_of(const char *launcher)
{
    struct make make = {0};
    const char *at = "";
    struct child child = {
        .argv = (const char *[]){launcher, "--version", NULL}, .captured = true, .seconds = 20};
    spawn_run(&child);
    make.kind = launcher_by_version(buffer_text(&child.output), &at);
    text_part_or_empty(make.version, sizeof make.version, at, strspn(at, "0123456789."));
    buffer_free(&child.output);
    return make;
}

static void compare_launchers(struct doctor *doctor, const char *used, const char *own)
{
    const struct plugin *plugin = &doctor->plugin;
    struct make theirs = make_of(used), ours = *own ? make_of(own) : (struct make){0};
    const struct launcher *wanted =
        plugin->ops->library ? launcher_of_library(plugin->library) : ours.kind;
    bool have_own = wanted && ours.kind == wanted;
    const char *fix = have_own ? SAY(doctor, "start jobs with %s", own)
                               : "start jobs with the launcher that came with the library";
    if (theirs.kind && theirs.kind->protocol_option)
        doctor_find(doctor, GRADE_NOTE, "launcher", "%s is %s's, and may need %s=%s", used,
                    theirs.kind->family, theirs.kind->protocol_option,
                    text_or(wanted ? wanted->protocol : NULL, "pmi2"));
    else if (!theirs.kind || !wanted)
        doctor_find(doctor, GRADE_NOTE, "launcher", "cannot tell which MPI %s belongs to", used);
    else if (theirs.kind != wanted)
        explain(doctor_find(doctor, GRADE_PROBLEM, "launcher", "%s is from a different MPI", used),
                SAY(doctor,
                    "it is %s %s, under which each rank of %s fails or runs as a job of its own",
                    theirs.kind->family, theirs.version, plugin->library),
                fix);
    else if (have_own && !same(theirs.version, ours.version))
        explain(doctor_find(doctor, wanted->needs_same_version ? GRADE_PROBLEM : GRADE_WARNING,
                            "launcher", "%s is from a different MPI", used),
                SAY(doctor, "it is %s %s, and the library came with %s", theirs.kind->family,
                    theirs.version, ours.version),
                fix);
    else
        doctor_find(doctor, GRADE_OK, "launcher", "%s is %s %s, which suits the library", used,
                    theirs.kind->family, theirs.version);
}

void check_launcher(struct doctor *doctor, const char *typed)
{
    char used[PATH_MAX], own[PATH_MAX];
    if (!doctor->library.jobs.count)
        return;
    if (which_launcher(own, doctor->library.jobs.rows->library_path, &doctor->plugin, NULL) < 0)
        *own = '\0';
    bool found = typed ? which_program(used, typed)
                       : which_program(used, "mpirun") || which_program(used, "mpiexec");
    if (found)
        compare_launchers(doctor, used, own);
    else
        explain(doctor_find(doctor, typed ? GRADE_PROBLEM : GRADE_WARNING, "launcher",
                            "there is no %s", text_or(typed, "mpirun or mpiexec")),
                "it is not on PATH",
                *own ? SAY(doctor, "start jobs with %s", own)
                     : "load your MPI's module, or name a launcher with --launcher");
    text_copy_or_empty(doctor->launcher, sizeof doctor->launcher,
                       !typed && *own ? own
                       : found        ? used
                                      : "");
}
