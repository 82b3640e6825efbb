/* A preloaded name captures every reference to it in the process. So whenever objects have been
 * loaded, and before their code runs, this corrects their references and the shim's own symbols. */
#include "mpit/front/callers.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>

#include "mpit/front/env-reads.h"
#include "mpit/front/getenv.h"
#include "mpit/front/objects.h"
#include "mpit/front/sanitizers.h"
#include "util/base.h"

/* The start-up code of every object calls this function if there is one, before its constructors.
 * It exists for gprof. Unlike a wrapper of dlopen, it does not change where libraries are sought.
 */
#define LOAD_HOOK "__gmon_start__"
static void on_load(void);
EXPORTED void load_hook(void) __asm__(LOAD_HOOK) __attribute__((alias("on_load")));

struct followed followed;
static size_t linked_count; /* the objects that were loaded with the program come first */
static struct object library;
static void **library_hook; /* its slot for LOAD_HOOK */

struct update {
    struct objects objects;
    const struct object *shim;
    void *program; /* handles for dlsym: the global scope, */
    void *group;   /* and what the dlopen that loaded the object in hand added to it, or NULL */
    bool uses_mpi; /* the object in hand does */
};

struct name {
    enum name_form form;
    enum call_id call; /* CALL_NONE if the shim has no such name */
};

static struct name name_of(const char *text)
{
    static uint16_t calls[4 * CALL_COUNT]; /* a hash table */
    static bool filled;
    enum name_form form = *text == 'P' ? AS_PMPI : AS_MPI;
    text += form == AS_PMPI;
    if (*text != 'M' || !starts_with(text, "MPI_"))
        return (struct name){form, CALL_NONE};
    for (uint16_t call = CALL_NONE + 1; !filled && call < CALL_COUNT; call++) {
        size_t at = hash_text(0, call_types[call].name) % COUNT_OF(calls);
        while (calls[at])
            at = (at + 1) % COUNT_OF(calls);
        calls[at] = call;
    }
    filled = true;
    size_t at = hash_text(0, text) % COUNT_OF(calls);
    while (calls[at] && !same(call_types[calls[at]].name, text))
        at = (at + 1) % COUNT_OF(calls);
    return (struct name){form, calls[at]};
}

static bool is_hook(const struct reference *reference)
{
    return *reference->name == '_' && !reference->is_call && same(reference->name, LOAD_HOOK);
}

static void *note_hook_slot(const struct object *object, const struct reference *reference,
                            void *slot)
{
    (void)object;
    if (is_hook(reference))
        *(void ***)slot = reference->slot;
    return KEEP_SLOT;
}

static void **hook_slot(const struct object *object)
{
    void **slot = NULL;
    object_rewrite(object, note_hook_slot, (void *)&slot);
    return slot;
}

/* An object that no longer calls the hook has been dealt with. That tells it from a fresh copy of
 * the same file at the same address. */
static void *remove_hook(const struct object *object, const struct reference *reference, void *next)
{
    (void)object;
    return is_hook(reference) && *reference->slot == (void *)on_load ? next : KEEP_SLOT;
}

static void *in_group(const struct update *update, const char *name)
{
    void *found = update->group ? dlsym(update->group, name) : NULL;
    return object_contains(update->shim, found) ? NULL : found;
}

static void *corrected(const struct object *object, const struct reference *reference,
                       void *context)
{
    struct update *update = context;
    struct name name = name_of(reference->name);
    if (reference->addend)
        return KEEP_SLOT;
    if (!name.call)
        return getenv_corrected(object, reference, update->group);
    update->uses_mpi = true;
    void *now = *reference->slot, *ours = followed.functions[name.form][name.call];
    bool captured = object_contains(update->shim, now);
    /* A module that was opened with RTLD_DEEPBIND would go past the shim to a linked library. */
    if (followed.linked && ours && (captured || in_group(update, reference->name) != ours))
        return KEEP_SLOT;
    if (!captured) {
        bool unbound = reference->is_call && object_contains(object, now);
        if (!unbound && !(now && now == ours))
            return KEEP_SLOT;
        void *first = dlsym(update->program, reference->name);
        if (first && !object_contains(update->shim, first))
            return KEEP_SLOT;
    }
    void *global = dlsym(RTLD_NEXT, reference->name);
    void *meant = global ? global : in_group(update, reference->name);
    if (!meant)
        return captured && reference->weak ? NULL : KEEP_SLOT;
    if (meant != ours)
        return meant;
    return global && captured ? KEEP_SLOT : (void *)entries[name.form][name.call];
}

/* Shows the loader only those names of the shim that lead to the followed library. It passes over
 * a symbol whose value is 0. */
static void update_exports(const struct update *update, bool keep_hook)
{
    size_t count;
    const char *names;
    Elf64_Sym *symbols = object_symbols(update->shim, &count, &names);
    if (!object_allow_writes(update->shim, symbols, true))
        return;
    for (Elf64_Sym *symbol = symbols; symbol < symbols + count; symbol++) {
        const char *text = names + symbol->st_name;
        if (*text != 'M' && *text != 'P') {
            if (!keep_hook && same(text, LOAD_HOOK))
                symbol->st_value = 0;
            continue;
        }
        struct name name = followed.get_library_version ? name_of(text) : (struct name){0};
        void *ours = followed.functions[name.form][name.call];
        void *global = ours && !followed.linked ? dlsym(RTLD_NEXT, text) : NULL;
        bool shown = ours && (!global || global == ours);
        symbol->st_value =
            shown ? (uintptr_t)entries[name.form][name.call] - update->shim->base : 0;
    }
    object_allow_writes(update->shim, symbols, false);
}

/* Stubs have no such function, and nothing to watch. */
static void follow_library(const struct update *update)
{
    void *scope = update->group ? update->group : RTLD_NEXT;
    void *version = dlsym(scope, "PMPI_Get_library_version");
    const struct object *found = objects_find(update->objects, version);
    if (!found)
        return;
    for (enum call_id call = CALL_NONE + 1; call < CALL_COUNT; call++) {
        char name[64];
        snprintf(name, sizeof name, "P%s", call_types[call].name);
        void *pmpi = dlsym(scope, name), *mpi = dlsym(scope, name + 1);
        if (update->group) { /* a module's own definitions are not for other modules */
            pmpi = object_contains(found, pmpi) ? pmpi : NULL;
            mpi = object_contains(found, mpi) ? mpi : pmpi;
        }
        followed.functions[AS_PMPI][call] = pmpi;
        followed.functions[AS_MPI][call] = mpi;
    }
    followed.get_library_version = version;
    followed.linked = !update->group;
    library = *found;
    library_hook = hook_slot(found);
    update_exports(update, true);
}

static void forget_if_unloaded(const struct update *update)
{
    if (!followed.get_library_version || followed.linked)
        return;
    const struct object *now = objects_find(update->objects, followed.get_library_version);
    if (now && now->base == library.base && now->segment_count == library.segment_count &&
        (!library_hook || (object_contains(now, library_hook) && !*library_hook)))
        return;
    followed = (struct followed){.used = followed.used};
    tables_reset();
    update_exports(update, true);
}

/* The object for whose sake this one was loaded, or NULL if it was named in a dlopen. */
static const struct object *parent_of(struct objects objects, const struct object *object)
{
    const struct object *parent = NULL;
    for (const struct object *each = objects.rows; each < object; each++) {
        if (same(basename(each->path), basename(object->path)))
            return NULL; /* whoever needs that name has the earlier one */
        if (!parent && each >= objects.rows + linked_count && object_needs(each, object->path))
            parent = each;
    }
    return parent;
}

static void update_opened(struct update *update, const struct object *object)
{
    void **hook = hook_slot(object);
    if (hook && !*hook)
        return;
    env_reads_note_object(object);
    const struct object *named = object;
    for (const struct object *parent; (parent = parent_of(update->objects, named));)
        named = parent;
    /* Opening any other object of the group would run its constructors out of turn. */
    update->group = dlopen(named->path, RTLD_LAZY | RTLD_NOLOAD);
    if (!update->group)
        return;
    if (!followed.get_library_version && !followed.used)
        follow_library(update);
    update->uses_mpi = object_contains(object, followed.get_library_version);
    object_rewrite(object, corrected, update);
    if (update->uses_mpi)
        object_rewrite(object, remove_hook, NULL);
    dlclose(update->group);
}

static void update_linked(struct update *update)
{
    /* Of two copies of the shim, the one nearer to the library does everything. */
    void *other_copy = dlsym(RTLD_NEXT, "mpit_lane") ? dlsym(RTLD_NEXT, LOAD_HOOK) : NULL;
    linked_count = update->objects.count;
    if (!other_copy)
        follow_library(update);
    for (size_t i = 0; i < linked_count; i++) {
        env_reads_note_object(&update->objects.rows[i]);
        object_rewrite(&update->objects.rows[i], corrected, update);
        if (other_copy)
            object_rewrite(&update->objects.rows[i], remove_hook, other_copy);
    }
    if (!followed.get_library_version)
        update_exports(update, !other_copy);
}

/* It needs no lock: the loader holds its own, or the program has not begun. */
static void update_objects(void)
{
    static unsigned long long seen;
    static bool busy;
    unsigned long long loaded = objects_loaded();
    if (busy || loaded == seen)
        return;
    busy = true;
    int saved = errno;
    sanitizers_started();
    getenv_start();
    struct update update = {.objects = objects_list(), .program = dlopen(NULL, RTLD_LAZY)};
    size_t count = update.objects.count;
    update.shim = objects_find(update.objects, &followed);
    if (update.shim && !linked_count) {
        update_linked(&update);
    } else if (update.shim) {
        forget_if_unloaded(&update);
        for (size_t i = count - LESSER(loaded - seen, count - linked_count); i < count; i++)
            update_opened(&update, &update.objects.rows[i]);
    }
    seen = loaded;
    free(update.objects.rows);
    dlerror();
    errno = saved;
    busy = false;
}

BEFORE_SANITIZERS static void on_load(void)
{
#ifdef __SANITIZE_ADDRESS__ /* in `make sanitize`: this runs before any constructor */
    void start_asan(void) __asm__("__asan_init");
    start_asan();
#endif
    update_objects();
}

bool callers_see_new_objects(void)
{
    return dlsym(RTLD_DEFAULT, LOAD_HOOK) == (void *)on_load;
}

/* A program that was built for gprof has the hook itself. */
__attribute__((constructor)) void callers_start(void)
{
    if (!linked_count)
        on_load();
}
