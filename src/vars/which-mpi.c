#include "vars/which-mpi.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base.h"
#include "util/file-symbols.h"
#include "util/spawn.h"
#include "util/text.h"

enum { LDD_SECONDS = 120 };

static bool is_program(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

bool which_program(char path[PATH_MAX], const char *name)
{
    for (const char *at = strchr(name, '/') ? "" : text_or(getenv("PATH"), ""); *at;) {
        int length = (int)strcspn(at, ":");
        snprintf(path, PATH_MAX, "%.*s/%s", length, at, name);
        if (length && is_program(path))
            return true;
        at += length + (at[length] == ':');
    }
    snprintf(path, PATH_MAX, "%s%s", *name == '/' ? "" : "./", name);
    return is_program(path);
}

static bool is_elf(const char *path)
{
    char start[SELFMAG] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool elf = fd >= 0 && read(fd, start, SELFMAG) == SELFMAG && !memcmp(start, ELFMAG, SELFMAG);
    if (fd >= 0)
        close(fd);
    return elf;
}

static bool add_file_name(const struct mpit_plugin *ops, void *names)
{
    if (ops->file_name && !text_in_list(buffer_text(names), ops->file_name))
        buffer_item(names, ",", ops->file_name);
    return false;
}

/* The names that an MPI library may have before ".so", joined by commas. */
static const char *file_names(void)
{
    static struct buffer names;
    if (!names.size) {
        buffer_printf(&names, "libmpi");
        plugin_first(add_file_name, &names);
        buffer_item(&names, ",", "libmpi_abi");
    }
    return buffer_text(&names);
}

/* Reads lines of ldd, such as "libmpi.so.40 => /usr/lib/libmpi.so.40 (0x7f00)". */
static bool linked_by(char library[PATH_MAX], const char *program)
{
    struct child ldd = {.argv = (const char *[]){"ldd", "--", program, NULL},
                        .captured = true,
                        .seconds = LDD_SECONDS};
    bool found = false;
    if (!is_elf(program) || spawn_start(&ldd, NULL) < 0)
        return false;
    for (const char *line; !found && (line = spawn_line(&ldd));) {
        char *path = strstr(line, " => /"), *end = strrchr(line, '(');
        if (path && end > path) {
            end[-1] = '\0';
            path += strlen(" => ");
            found = file_defines(path, "PMPI_Get_library_version") && realpath(path, library);
        }
    }
    spawn_finish(&ldd);
    buffer_free(&ldd.output);
    return found;
}

bool which_mpi_of_command(char library[PATH_MAX], char **command)
{
    char program[PATH_MAX];
    for (; *command; command++) {
        if (**command != '-' && which_program(program, *command) && linked_by(library, program))
            return true;
    }
    return false;
}

static bool library_under(char library[PATH_MAX], const char *prefix)
{
    glob_t files;
    bool found = false;
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "{lib,lib64,lib/release,lib/*-linux-*,.}/{%s}.so{,.[0-9]*}",
             file_names());
    path_glob(&files, prefix, pattern);
    for (size_t i = 0; !found && i < files.gl_pathc; i++)
        found = realpath(files.gl_pathv[i], library) != NULL;
    globfree(&files);
    return found;
}

static int library_on_path(char library[PATH_MAX], struct mpit_error *err)
{
    static const char *const tools[] = {"mpicc", "mpiexec", "mpirun"};
    char path[PATH_MAX + 4];
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (!which_program(path, tools[i]))
            continue;
        memcpy(strrchr(path, '/'), "/..", 4);
        if (library_under(library, path))
            return 0;
    }
    return FAIL(err, "found no MPI library through PATH; name one with --mpi PREFIX_OR_LIBRARY");
}

int which_mpi(char library[PATH_MAX], const char *typed, struct mpit_error *err)
{
    struct stat file;
    if (!typed)
        return library_on_path(library, err);
    if (stat(typed, &file) < 0)
        return FAIL(err, "--mpi %s: %s", typed, strerror(errno));
    if (S_ISDIR(file.st_mode))
        return library_under(library, typed) ? 0
                                             : FAIL(err,
                                                    "there is no libmpi.so or other MPI library "
                                                    "under %s; give the library's path",
                                                    typed);
    if (!S_ISREG(file.st_mode) || !is_elf(typed))
        return FAIL(err, "%s is not a prefix, a shared library or a compiled MPI program", typed);
    if ((!strstr(basename(typed), ".so") && linked_by(library, typed)) || realpath(typed, library))
        return 0;
    return FAIL(err, "--mpi %s: %s", typed, strerror(errno));
}

int which_launcher(char launcher[PATH_MAX], const char *library, const struct plugin *plugin,
                   struct mpit_error *err)
{
    static const char *const usual[] = {"mpiexec", "mpirun", NULL};
    const char *const *names = plugin->ops->launchers ? plugin->ops->launchers : usual;
    for (int length = (int)strlen(library); length-- > 0;) {
        for (size_t i = 0; library[length] == '/' && names[i]; i++) {
            snprintf(launcher, PATH_MAX, "%.*s/bin/%s", length, library, names[i]);
            if (is_program(launcher))
                return 0;
        }
    }
    return FAIL(err, "found no %s in a bin/ above %s; name the launcher with --launcher", *names,
                library);
}
