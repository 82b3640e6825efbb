/* At the first MPI call: fills in the tables for the followed library, and opens its back end. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "launch/rank-environment.h"
#include "mpit/front/callers.h"
#include "mpit/front/env-reads.h"
#include "mpit/front/getenv.h"
#include "mpit/front/modules.h"
#include "util/base.h"
#include "util/build-id.h"
#include "util/paths.h"
#include "vars/library.h"

static bool has_tool[CALL_COUNT];
static any_function onward[CALL_COUNT];

static struct link_map *object_at(const void *address)
{
    Dl_info info;
    struct link_map *object = NULL;
    dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP);
    return object;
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
    void *mpi = followed.functions[AS_MPI][call], *pmpi = followed.functions[AS_PMPI][call];
    bool foreign = mpi && pmpi && mpi != pmpi && object_at(mpi) != object_at(pmpi);
    has_tool[call] = foreign && comes_back(object_at(mpi), object_at(pmpi), pmpi_name);

    if (!pmpi && !mpi) {
        for_nested[call] = for_pmpi[call]; /* both still lead to bind_first_call() */
        return;
    }
    for_nested[call] = (any_function)(pmpi ? pmpi : mpi);
    onward[call] = foreign && !has_tool[call] ? (any_function)mpi : for_nested[call];
    for_pmpi[call] = for_nested[call];
    for_mpi[call] = foreign ? (any_function)mpi : for_nested[call];
}

static bool library_has(enum call_id call)
{
    return followed.functions[AS_MPI][call] || followed.functions[AS_PMPI][call];
}

static void divert(enum call_id call, any_function wrapper)
{
    if (!library_has(call))
        return;
    for_pmpi[call] = wrapper ? wrapper : for_nested[call];
    if (!has_tool[call])
        for_mpi[call] = wrapper ? wrapper : onward[call];
}

/* Serial stubs that were linked before the library look like a tool, but have no way to call on. */
static bool starts_with_stub(void)
{
    const struct link_map *first = object_at(followed.functions[AS_MPI][CALL_Init]);
    return first && first != object_at(followed.functions[AS_PMPI][CALL_Init]) &&
           !mentions(first, "PMPI_Init") && !mentions(first, "PMPI_Init_thread") &&
           !mentions(first, "dlsym") && !mentions(first, "dlvsym");
}

static void say_unserved(const char *why)
{
    if (launcher_rank() <= 0)
        dprintf(STDERR_FILENO, "mpit: this job is not watched%s: %s\n",
                getenv("MPIT_SET") || getenv("MPIT_SETTINGS") ? ", and gets no launch setting" : "",
                why);
}

/* A site's staff can stop the watching of all new jobs but those of mpit-run; see docs/site.md. */
static bool is_off_for_site(void)
{
    char path[PATH_MAX];
    return !getenv("MPIT_LAUNCHER") && path_in_tree(path, "lib/mpit/off", NULL) == 0 &&
           access(path, F_OK) == 0;
}

static void attach_backend(void)
{
    static struct library library;
    char path[PATH_MAX];
    struct mpit_error err = {"its MPI library does not say what it is"};
    if (is_switched_on("MPIT_DISABLE") || is_off_for_site() || starts_with_stub())
        return;
    if (library_identify(&library, followed.get_library_version) < 0 ||
        library_module_path(path, &library, "backend", &err) < 0) {
        say_unserved(err.text);
        return;
    }
    void *backend = module_open_backend(path);
    if (!backend)
        say_unserved(text_or(dlerror(), "its back end does not load"));
    __typeof__(&mpit_backend_attach) attach =
        backend ? dlsym(backend, "mpit_backend_attach") : NULL;
    static const struct front front = {build_id,       library.path,      library.text,
                                       onward,         for_nested,        divert,
                                       &env_reads_log, env_reads_for_mpit};
    getenv_settle(callers_see_new_objects());
    if (attach)
        attach(&front);
}

/* For a caller that was bound to the shim although the library lacks the function. If nothing else
 * has it either, the loader would have ended the program in the same way. */
static any_function find_elsewhere(enum name_form form, enum call_id call)
{
    char name[64];
    snprintf(name, sizeof name, "%s%s", form == AS_PMPI ? "P" : "", call_types[call].name);
    void *found = dlsym(RTLD_NEXT, name);
    if (found)
        return (any_function)found;
    fprintf(stderr, "mpit: the program called %s, which none of its libraries has\n", name);
    _exit(127);
}

any_function bind_first_call(enum name_form form, enum call_id call)
{
    static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    int saved = errno;
    pthread_mutex_lock(&lock);
    callers_start();
    if (followed.get_library_version && !followed.used) {
        followed.used = true;
        for (enum call_id each = CALL_NONE + 1; each < CALL_COUNT; each++)
            bind_call(each);
        attach_backend();
        dlerror();
    }
    pthread_mutex_unlock(&lock);
    errno = saved;
    if (!library_has(call))
        return find_elsewhere(form, call);
    return form == AS_MPI ? for_mpi[call] : for_pmpi[call];
}
