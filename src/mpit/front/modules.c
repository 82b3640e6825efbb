#include "mpit/front/modules.h"

#include <dlfcn.h>

#include "mpit/front/callers.h"
#include "mpit/front/objects.h"
#include "util/base.h"

static void *library; /* a handle that does not count as a use, so it is valid only while loaded */

static void link_module(void *module);

static void *module_dlsym(void *handle, const char *name)
{
    void *found = handle == RTLD_DEFAULT ? dlsym(library, name) : NULL;
    return found ? found : dlsym(handle, name);
}

static void *module_dlopen(const char *path, int mode)
{
    void *module = dlopen(path, mode);
    if (module && dlsym(module, "mpit_plugin"))
        link_module(module);
    return module;
}

static void *linked(const struct object *object, const struct reference *reference, void *context)
{
    (void)object, (void)context;
    const char *name = reference->name;
    if (!reference->undefined)
        return KEEP_SLOT;
    if (same(name, "dlsym"))
        return (void *)module_dlsym;
    if (same(name, "dlopen"))
        return (void *)module_dlopen;
    bool wanted = strcasestr(name, "mpi") || (reference->weak && *name != '_');
    char *found = wanted ? dlsym(library, name) : NULL;
    /* The names that the shim has lead to it, as they do when the program links the library. */
    for (enum call_id call = CALL_NONE + 1; found && call < CALL_COUNT; call++) {
        if (found == followed.functions[AS_PMPI][call])
            return (void *)entries[*name == 'P' ? AS_PMPI : AS_MPI][call];
    }
    return found ? found + reference->addend : KEEP_SLOT;
}

static void link_module(void *module)
{
    struct link_map *map = NULL;
    struct objects objects = objects_list();
    dlinfo(module, RTLD_DI_LINKMAP, (void *)&map);
    for (size_t i = 0; i < objects.count; i++) {
        if (objects.rows[i].base == map->l_addr)
            object_rewrite(&objects.rows[i], linked, NULL);
    }
    free(objects.rows);
}

void *module_open_backend(const char *path)
{
    Dl_info info;
    if (followed.linked)
        return dlopen(path, RTLD_LAZY);
    if (!dladdr(followed.get_library_version, &info) ||
        !(library = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD)))
        return NULL;
    dlclose(library);
    void *module = dlopen(path, RTLD_LAZY);
    if (module)
        link_module(module);
    return module;
}
