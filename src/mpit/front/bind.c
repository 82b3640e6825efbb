/* At the first MPI call: finds the library that the process really loaded, and its back end.
 * Nothing runs before that, so a process that never uses MPI is left entirely alone. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base.h"
#include "core/library.h"
#include "mpit/front/tables.h"

/* For a library that was loaded privately, as Python loads mpi4py's: RTLD_NEXT cannot see it. */
static void *private_library;
static bool has_tool[CALL_COUNT];
static any_function onward[CALL_COUNT];

static void *next(const char *name)
{
    void *found = dlsym(RTLD_NEXT, name);
    return found || !private_library ? found : dlsym(private_library, name);
}

/* dl_iterate_phdr holds a lock that dlopen must not be called under, so it only lists. */
static int list_object(struct dl_phdr_info *object, size_t size, void *names)
{
    (void)size;
    if (object->dlpi_name && *object->dlpi_name)
        buffer_add(names, object->dlpi_name, strlen(object->dlpi_name) + 1);
    return 0;
}

static struct link_map *object_at(const void *address)
{
    Dl_info info;
    struct link_map *object = NULL;
    dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP);
    return object;
}

static void *object_with(const char *symbol)
{
    struct buffer names = {0};
    void *handle = NULL;
    dl_iterate_phdr(list_object, &names);
    for (size_t at = 0; !handle && at < names.size; at += strlen(names.data + at) + 1) {
        handle = dlopen(names.data + at, RTLD_LAZY | RTLD_NOLOAD);
        void *found = handle ? dlsym(handle, symbol) : NULL;
        if (handle && (!found || object_at(found) == object_at(has_tool))) {
            dlclose(handle);
            handle = NULL;
        }
    }
    buffer_free(&names);
    return handle;
}

/* Whether the object's dynamic string table has this name, as it does for a symbol it imports. */
static bool mentions(const struct link_map *object, const char *symbol)
{
    uintptr_t strings = 0;
    size_t size = 0;
    for (const ElfW(Dyn) *entry = object->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr;
        else if (entry->d_tag == DT_STRSZ)
            size = entry->d_un.d_val;
    }
    if (strings < object->l_addr) /* some architectures leave it unrelocated */
        strings += object->l_addr;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): ELF keeps addresses as integers */
    return strings && memmem((const void *)strings, size, symbol, strlen(symbol) + 1);
}

static bool defines(const struct link_map *object, const char *symbol)
{
    void *handle = dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
    void *found = handle ? dlsym(handle, symbol) : NULL;
    if (handle)
        dlclose(handle);
    return found && object_at(found) == object;
}

/* Whether a call that enters `tool` comes back to us by its PMPI_ name. A tool that looks up the
 * next MPI_ name instead may be handing it to another that does. */
static bool comes_back(const struct link_map *tool, const struct link_map *library,
                       const char *pmpi_name)
{
    for (; tool && tool != library; tool = tool->l_next) {
        if (mentions(tool, pmpi_name) && defines(tool, pmpi_name + 1))
            return true;
    }
    return false;
}

/* A tool that was preloaded after ours gets the program's call first, and we get the PMPI_ call
 * that it makes. So we are nearest to the library, and the tool never sees a twin. Only one that
 * goes to the library by itself has to come after our wrapper. */
static void bind_call(enum call_id call)
{
    char pmpi_name[64];
    snprintf(pmpi_name, sizeof pmpi_name, "P%s", call_types[call].name);
    void *mpi = next(pmpi_name + 1), *pmpi = next(pmpi_name);
    bool foreign = mpi && pmpi && mpi != pmpi && object_at(mpi) != object_at(pmpi);
    has_tool[call] = foreign && comes_back(object_at(mpi), object_at(pmpi), pmpi_name);

    void *library = pmpi ? pmpi : mpi;
    for_nested[call] = library ? (any_function)library : (any_function)bind_absent;
    onward[call] = foreign && !has_tool[call] ? (any_function)mpi : for_nested[call];
    for_pmpi[call] = for_nested[call];
    for_mpi[call] = foreign ? (any_function)mpi : for_nested[call];
}

static void divert(enum call_id call, any_function wrapper)
{
    if (for_nested[call] == (any_function)bind_absent)
        return;
    for_pmpi[call] = wrapper ? wrapper : for_nested[call];
    if (!has_tool[call])
        for_mpi[call] = wrapper ? wrapper : onward[call];
}

static void attach_backend(void)
{
    static struct library library;
    bool another_copy = next("mpit_lane"); /* of the shim, nearer to the library: it will watch */
    if (is_switched_on("MPIT_DISABLE") || another_copy ||
        library_identify(&library, next("PMPI_Get_library_version")) < 0)
        return;
    void *backend = library_open_module(&library, "backend", NULL);
    __typeof__(&mpit_backend_attach) attach =
        backend ? dlsym(backend, "mpit_backend_attach") : NULL;
    static const struct front front = {MPIT_VERSION, library.path, library.text,
                                       onward,       for_nested,   divert};
    if (attach)
        attach(&front);
}

bool bind_library(void)
{
    static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    static bool bound;
    int saved = errno;
    pthread_mutex_lock(&lock);
    if (!bound && !next("MPI_Init"))
        private_library = object_with("PMPI_Get_library_version");
    if (!bound && !next("MPI_Init"))
        private_library = object_with("MPI_Init"); /* a serial stub, with no profiling names */
    if (!bound && next("MPI_Init")) {
        for (enum call_id call = CALL_NONE + 1; call < CALL_COUNT; call++)
            bind_call(call);
        bound = true;
        attach_backend();
    }
    dlerror();
    pthread_mutex_unlock(&lock);
    errno = saved;
    return bound;
}

int bind_absent(void)
{
    fputs("mpit: the program called an MPI function that its MPI library does not have\n", stderr);
    return 1; /* anything but MPI_SUCCESS, which is 0 in every ABI */
}
