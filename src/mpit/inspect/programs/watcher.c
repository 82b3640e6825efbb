/* lib/mpit/watcher.so, which mpit-probe preloads into a user's own program to tell its phases
 * apart. It knows no mpi.h: every argument of these calls fits an integer register. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "mpit/inspect/module.h"
#include "util/base.h"
#include "vars/library.h"

#define PARAMETERS                                                                                 \
    uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g,     \
        uintptr_t h, uintptr_t i, uintptr_t j
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j

static const struct inspect_module *module;

/* Python loads its MPI library privately, where RTLD_NEXT cannot see it. */
static void *next(const char *name, const void *caller)
{
    Dl_info object;
    void *found = dlsym(RTLD_NEXT, name);
    void *handle = !found && dladdr(caller, &object)
                       ? dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                       : NULL;
    return handle ? dlsym(handle, name) : found;
}

static void begin(const void *caller)
{
    static struct library library;
    static struct plugin plugin;
    struct mpit_error err = {"this is not an MPI 3 library"};
    void *object = library_identify(&library, next("PMPI_Get_library_version", caller)) == 0
                       ? library_open_module(&library, "inspect", &err)
                       : NULL;
    if (!object || !(module = dlsym(object, "mpit_inspect_module"))) {
        fprintf(stderr, "mpit-probe: %s\n", err.text);
        return;
    }
    plugin = plugin_find(library.text);
    module->watch_begin(&plugin);
}

static int in_phase(enum phase phase, const char *name, const void *caller, PARAMETERS)
{
    static int depth; /* the library calls these too; only the thread of MPI_Init is watched */
    static __thread bool watched;
    int (*real)(PARAMETERS) = next(name, caller);
    if (phase == PHASE_INIT && !module && !depth) {
        begin(caller);
        watched = module != NULL;
    }
    if (!watched || depth)
        return real(ARGUMENTS);
    depth++;
    module->watch_phase(phase);
    int status = real(ARGUMENTS);
    if (phase == PHASE_FINALIZE)
        module->watch_end();
    else
        module->watch_phase(PHASE_CALLS);
    depth--;
    return status;
}

/* Fortran bindings call the PMPI_ names. */
#define WRAP_AS(symbol, phase)                                                                     \
    __attribute__((visibility("default"))) int symbol(PARAMETERS)                                  \
    {                                                                                              \
        return in_phase(phase, #symbol, __builtin_return_address(0), ARGUMENTS);                   \
    }
#define WRAP(name, phase) WRAP_AS(MPI_##name, phase) WRAP_AS(PMPI_##name, phase)

WRAP(Init, PHASE_INIT)
WRAP(Init_thread, PHASE_INIT)
WRAP(Finalize, PHASE_FINALIZE)
WRAP(Comm_dup, PHASE_COMM)
WRAP(Comm_dup_with_info, PHASE_COMM)
WRAP(Comm_split, PHASE_COMM)
WRAP(Comm_split_type, PHASE_COMM)
WRAP(Comm_create, PHASE_COMM)
WRAP(Comm_create_group, PHASE_COMM)
WRAP(Comm_free, PHASE_COMM)
WRAP(Intercomm_create, PHASE_COMM)
WRAP(Intercomm_merge, PHASE_COMM)
WRAP(Cart_create, PHASE_COMM)
WRAP(Cart_sub, PHASE_COMM)
WRAP(Graph_create, PHASE_COMM)
WRAP(Dist_graph_create, PHASE_COMM)
WRAP(Dist_graph_create_adjacent, PHASE_COMM)
WRAP(Win_create, PHASE_OBJECTS)
WRAP(Win_create_dynamic, PHASE_OBJECTS)
WRAP(Win_allocate, PHASE_OBJECTS)
WRAP(Win_allocate_shared, PHASE_OBJECTS)
WRAP(Win_free, PHASE_OBJECTS)
WRAP(File_open, PHASE_OBJECTS)
WRAP(File_close, PHASE_OBJECTS)
