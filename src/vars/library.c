#include "vars/library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "abis.h"
#include "util/base.h"
#include "vars/plugin.h"

int library_identify(struct library *library, void *get_library_version)
{
    Dl_info object;
    int length = 0;
    if (!get_library_version || !dladdr(get_library_version, &object) ||
        !realpath(object.dli_fname, library->path))
        return -1;
    if (((int (*)(char *, int *))get_library_version)(library->text, &length) != 0)
        return -1;
    void *handle = dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    library->abi = handle ? abi_of(handle) : NULL;
    if (handle)
        dlclose(handle);
    size_t used = strnlen(library->text, sizeof library->text - 64);
    if (library->abi && !plugin_serves(library->text))
        snprintf(library->text + used, sizeof library->text - used, MPIT_ABI_MARK "%s",
                 library->abi);
    return 0;
}

static bool module_exists(char path[PATH_MAX], const char *kind, const char *abi, size_t length)
{
    char relative[NAME_MAX + 64];
    snprintf(relative, sizeof relative, "lib/mpit/%s-%.*s.so", kind, (int)length, abi);
    return path_in_tree(path, relative, NULL) == 0 && access(path, R_OK) == 0;
}

int library_module_path(char path[PATH_MAX], const struct library *library, const char *kind,
                        struct mpit_error *err)
{
    const char *file = strrchr(library->path, '/') + 1, *version = strstr(file, ".so.");
    size_t soname = version ? (size_t)(strchrnul(version + 4, '.') - file) : strlen(file);
    if (!module_exists(path, kind, file, soname) &&
        !(library->abi && module_exists(path, kind, library->abi, strlen(library->abi))))
        return FAIL(err,
                    NO_BACK_END " for %s; in mpit's sources, run make (or for an installed "
                                "tree, make install-backend) with MPICC=/path/to/its/mpicc",
                    library->path);
    return 0;
}

void *library_open_module(const struct library *library, const char *kind, struct mpit_error *err)
{
    char path[PATH_MAX];
    if (library_module_path(path, library, kind, err) < 0)
        return NULL;
    void *module = dlopen(library->path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL)
                       ? dlopen(path, RTLD_LAZY | RTLD_LOCAL)
                       : NULL;
    if (!module)
        error_set(err, "cannot load %s: %s", path, text_or(dlerror(), "the library is not loaded"));
    return module;
}
