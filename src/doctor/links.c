#include "doctor/links.h"

#include <dirent.h>
#include <elf.h>
#include <stdio.h>

#include "util/base.h"
#include "util/text.h"

/* Libraries that open plugins if they can, and where those lie from the library's own folder. */
static const struct {
    const char *library, *folder;
} plugin_hosts[] = {
    {"libopen-pal.so", "openmpi"}, {"libopen-pal.so", "openmpi/lib/openmpi3"},
    {"libhwloc.so", "hwloc"},      {"libuct.so", "ucx"},
    {"libucc.so", "ucc"},          {"libfabric.so", "libfabric"},
    {"libpmix.so", "pmix"},        {"libibverbs.so", "libibverbs"},
};

struct walk {
    const struct image *image;
    struct object *first, *last;
    bool failed;
};

static struct object *add(struct walk *walk, const struct object *parent, const char *name)
{
    struct object *object = calloc(1, sizeof *object);
    if (!object || !(object->name = strdup(name))) {
        free(object);
        walk->failed = true;
        return NULL;
    }
    object->parent = parent;
    object->plugin = parent ? parent->plugin : NULL;
    object->missing = true;
    *(walk->last ? &walk->last->next : &walk->first) = object;
    return walk->last = object;
}

static void set_origin(struct object *object, const char *path)
{
    const char *slash = strrchr(path, '/');
    text_part_or_empty(object->origin, sizeof object->origin, slash ? path : ".",
                       slash ? (size_t)(slash - path) : 1);
}

/* The loader passes over a file for another processor, and stops at any other, even a bad one. */
static bool try_path(const struct walk *walk, struct object *object, const char *path)
{
    const struct elf_file *wanted = &walk->first->elf;
    if (!image_find(walk->image, path, &object->place))
        return false;
    if (elf_file_read(&object->elf, object->place.file, &object->flaw) == 0 &&
        (object->elf.class != wanted->class || object->elf.machine != wanted->machine)) {
        elf_file_free(&object->elf);
        return false;
    }
    set_origin(object, object->parent ? path : object->place.path);
    object->missing = false;
    return true;
}

/* `folders` is joined by colons, and its $ORIGIN is the owner's. */
static bool try_folders(const struct walk *walk, struct object *object, const char *folders,
                        const struct object *owner)
{
    bool found = false;
    for (const char *at = folders && *folders ? folders : NULL; at && !found;) {
        struct buffer path = {0};
        size_t token = starts_with(at, "$ORIGIN") ? 7 : starts_with(at, "${ORIGIN}") ? 9 : 0;
        size_t length = strcspn(at, ":");
        buffer_printf(&path, "%s%.*s/%s",
                      token    ? owner->origin
                      : length ? ""
                               : ".",
                      (int)(length - token), at + token, object->name);
        found = path.size < PATH_MAX && try_path(walk, object, buffer_text(&path));
        at = at[length] ? at + length + 1 : NULL;
        buffer_free(&path);
    }
    return found;
}

static const char *system_folders(int machine)
{
#define FOLDERS(triplet) "/lib/" triplet ":/usr/lib/" triplet ":/lib64:/usr/lib64:/lib:/usr/lib"
    return machine == EM_AARCH64 ? FOLDERS("aarch64-linux-gnu")
           : machine == EM_PPC64 ? FOLDERS("powerpc64le-linux-gnu")
           : machine == EM_RISCV ? FOLDERS("riscv64-linux-gnu")
                                 : FOLDERS("x86_64-linux-gnu");
}

/* In the order of ld.so(8). */
static bool search(const struct walk *walk, struct object *object)
{
    const struct object *parent = object->parent;
    if (strchr(object->name, '/'))
        return try_path(walk, object, object->name);
    for (const struct object *above = parent; above && !parent->elf.runpath;
         above = above->parent) {
        if (!above->elf.runpath && try_folders(walk, object, above->elf.rpath, above))
            return true;
    }
    if (try_folders(walk, object, getenv("LD_LIBRARY_PATH"), walk->first) ||
        try_folders(walk, object, parent->elf.runpath, parent))
        return true;
    size_t at = 0;
    for (const char *path; (path = image_cached(walk->image, object->name, &at));) {
        if (strlen(path) < PATH_MAX && try_path(walk, object, path))
            return true;
    }
    return try_folders(walk, object, system_folders(walk->first->elf.machine), parent);
}

static bool is_known(const struct walk *walk, const char *name)
{
    for (const struct object *object = walk->first; object; object = object->next) {
        if (same(object->name, name) || same(object->elf.soname, name) ||
            (!object->missing && same(object->place.path, name)))
            return true;
    }
    return false;
}

static void add_needed(struct walk *walk, const struct object *parent, const char *name)
{
    struct object *object = is_known(walk, name) ? NULL : add(walk, parent, name);
    if (object)
        search(walk, object);
}

/* Breadth first, so that each library has the shortest chain. */
static void add_all_needed(struct walk *walk, const struct object *from)
{
    for (const struct object *object = from; object; object = object->next) {
        FOR_EACH_STRING (name, object->elf.needed)
            add_needed(walk, object, name);
    }
}

static void add_plugin(struct walk *walk, const struct object *host, const char *folder,
                       const char *name)
{
    char path[PATH_MAX];
    struct place place;
    if (!strstr(name, ".so") ||
        (size_t)snprintf(path, sizeof path, "%s/%s", folder, name) >= sizeof path ||
        !image_find(walk->image, path, &place) || is_known(walk, place.path))
        return;
    struct object *plugin = add(walk, host, name);
    if (plugin) {
        plugin->plugin = plugin;
        try_path(walk, plugin, path);
        add_all_needed(walk, plugin);
    }
}

static void add_plugins(struct walk *walk, const struct object *host, const char *relative)
{
    char path[PATH_MAX + 32];
    struct place folder;
    struct dirent **entries = NULL;
    const char *file = host->place.path;
    snprintf(path, sizeof path, "%.*s/%s", (int)(strrchr(file, '/') - file), file, relative);
    int count = image_find(walk->image, path, &folder)
                    ? scandir(folder.file, &entries, NULL, alphasort)
                    : 0;
    for (int i = 0; i < count; i++) {
        add_plugin(walk, host, folder.path, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

struct object *links_read(const struct image *image, const char *path)
{
    struct walk walk = {.image = image};
    struct object *first = add(&walk, NULL, path);
    if (!first || !try_path(&walk, first, path) || !object_loads(first))
        return first;
    if (first->elf.interpreter)
        add_needed(&walk, first, first->elf.interpreter);
    add_all_needed(&walk, first);
    for (const struct object *host = first; host; host = host->next) {
        for (size_t i = 0; object_loads(host) && i < COUNT_OF(plugin_hosts); i++) {
            if (starts_with(text_or(host->elf.soname, ""), plugin_hosts[i].library))
                add_plugins(&walk, host, plugin_hosts[i].folder);
        }
    }
    if (walk.failed)
        links_free(first);
    return walk.failed ? NULL : first;
}

void links_free(struct object *first)
{
    for (struct object *next; first; first = next) {
        next = first->next;
        elf_file_free(&first->elf);
        free(first->name);
        free(first);
    }
}

void links_chain(struct buffer *out, const struct object *object)
{
    size_t depth = 0;
    for (const struct object *above = object->parent; above; above = above->parent)
        depth++;
    do {
        const struct object *link = object;
        for (size_t i = 0; i < depth; i++)
            link = link->parent;
        buffer_printf(out, "%s%s",
                      !link->parent          ? ""
                      : link->plugin == link ? " ~> "
                                             : " -> ",
                      basename(link->name));
    } while (depth--);
}
