#include "doctor/links.h"

#include <dirent.h>
#include <stdio.h>

#include "doctor/loader.h"
#include "util/base.h"
#include "util/text.h"
#include "vars/plugin.h"

#define NO_SUCH_LIBRARY "libmpit-is-asking.so"

/* Those of the libraries below MPI. An MPI library's own are in its mpit plugin. */
static const struct mpit_component_folder common_folders[] = {
    {"libhwloc.so", "hwloc"},
    {"libuct.so", "ucx"},
    {"libucc.so", "ucc"},
    {"libfabric.so", "libfabric"},
    {"libpmix.so", "pmix"},
    {"libibverbs.so", "libibverbs"},
    {0},
};

struct walk {
    const struct image *image;
    struct object *first, *last;
    const struct buffer *refusal; /* the answer in which the loader gave up */
    bool failed;
};

static struct object *add(struct walk *walk, struct object *parent, const char *name)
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

/* The length of the folder in an absolute path. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) : 0;
}

/* The loader passes over a file for another processor, and stops at any other, even a bad one. */
static bool try_path(const struct walk *walk, struct object *object, const char *path)
{
    if (!image_find(walk->image, path, &object->place))
        return false;
    if (elf_file_read(&object->elf, object->place.file, &object->flaw) == 0 &&
        object->elf.machine != loader_machine()) {
        elf_file_free(&object->elf);
        if (object->parent)
            return false;
        error_set(&object->flaw, "is for another kind of processor than this node's loader");
    }
    path = object->parent && *path == '/' ? path : object->place.path;
    text_part_or_empty(object->origin, sizeof object->origin, path, (size_t)folder_length(path));
    object->missing = false;
    return true;
}

/* On this node the loader makes the search itself. A plugin is preloaded, so that the program's
 * RPATH counts for it. */
static const char *ask_on_node(struct walk *walk, const struct object *parent, const char *name)
{
    struct object *asked = parent->plugin ? parent->plugin : walk->first;
    const char *file = asked->place.file;
    bool preloaded = asked->plugin && !strpbrk(file, " :");
    if (!asked->answer.data &&
        !loader_ask(&asked->answer, preloaded ? walk->first->place.file : file,
                    preloaded ? file : "", ""))
        walk->refusal = &asked->answer;
    return loader_search(&asked->answer, name);
}

static void take_last_try(const struct walk *walk, struct object *object, const char *search)
{
    char path[PATH_MAX] = "";
    while (loader_next_try(&search, path))
        ;
    try_path(walk, object, path);
}

/* Adds the RPATH that a file inherits from those that brought it in. */
static void add_inherited(struct buffer *folders, const struct object *file)
{
    for (const struct object *above = file->parent; above && !file->elf.has_runpath;
         above = above->parent) {
        for (const char *at = above->elf.has_runpath ? NULL : above->elf.rpath; at && *at;) {
            size_t token = starts_with(at, "$ORIGIN") ? 7 : starts_with(at, "${ORIGIN}") ? 9 : 0;
            size_t length = strcspn(at, ":");
            buffer_item(folders, ":", token ? above->origin : "");
            buffer_add(folders, at + token, length - token);
            at += length + (at[length] == ':');
        }
    }
}

/* Only root could run a loader inside an image. So this node's loader is asked for a library that
 * is nowhere, which makes it name every folder that it would try for the parent's libraries. */
static const char *ask_for_image(struct walk *walk, struct object *parent)
{
    struct buffer inherited = {0};
    add_inherited(&inherited, parent);
    if (!parent->answer.data)
        loader_ask(&parent->answer, parent->place.file, NO_SUCH_LIBRARY, buffer_text(&inherited));
    buffer_free(&inherited);
    const char *search = loader_search(&parent->answer, NO_SUCH_LIBRARY);
    walk->refusal = search ? walk->refusal : &parent->answer;
    return search;
}

/* The loader took $ORIGIN for the parent's folder as it is seen from here, which is undone. */
static void try_in_image(const struct walk *walk, struct object *object, const char *search)
{
    char tried[PATH_MAX], path[3 * PATH_MAX];
    const struct object *parent = object->parent;
    int seen = folder_length(parent->place.file);
    while (object->missing && loader_next_try(&search, tried)) {
        int skipped = strncmp(tried, parent->place.file, (size_t)seen + 1) == 0 ? seen : 0;
        snprintf(path, sizeof path, "%s%.*s%s", skipped ? parent->origin : "",
                 (int)(basename(tried) - tried) - skipped, tried + skipped, object->name);
        if (*tried)
            try_path(walk, object, path);
        for (const char *at = buffer_text(&walk->image->cache);
             !*tried && object->missing && image_cached(&at, object->name, path);)
            try_path(walk, object, path);
    }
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

/* A library that the loader did not get to is left out, since nothing is known of it. */
static void add_needed(struct walk *walk, struct object *parent, const char *name)
{
    if (is_known(walk, name))
        return;
    bool in_image = *walk->image->root;
    const char *path = strchr(name, '/')                     ? name
                       : same(name, basename(loader_path())) ? loader_path()
                                                             : NULL;
    const char *search = path       ? NULL
                         : in_image ? ask_for_image(walk, parent)
                                    : ask_on_node(walk, parent, name);
    struct object *object = path || search ? add(walk, parent, name) : NULL;
    if (object && path)
        try_path(walk, object, path);
    else if (object)
        (in_image ? try_in_image : take_last_try)(walk, object, search);
}

/* Breadth first, so that each library has the shortest chain. */
static void add_all_needed(struct walk *walk, struct object *from)
{
    for (struct object *object = from; object; object = object->next) {
        if (!object_loads(object))
            continue;
        FOR_EACH_STRING (name, object->elf.needed)
            add_needed(walk, object, name);
    }
}

static void add_plugin(struct walk *walk, struct object *host, const char *folder, const char *name)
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

static void add_plugins(struct walk *walk, struct object *host, const char *relative)
{
    char path[PATH_MAX + 32];
    struct place folder;
    struct dirent **entries = NULL;
    const char *file = host->place.path;
    snprintf(path, sizeof path, "%.*s/%s", folder_length(file), file, relative);
    int count = image_find(walk->image, path, &folder)
                    ? scandir(folder.file, &entries, NULL, alphasort)
                    : 0;
    for (int i = 0; i < count; i++) {
        add_plugin(walk, host, folder.path, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

static void add_components(struct walk *walk, const struct mpit_component_folder *folders)
{
    for (struct object *host = walk->first; folders && host; host = host->next) {
        for (const struct mpit_component_folder *row = folders; row->library; row++) {
            if (object_loads(host) && starts_with(text_or(host->elf.soname, ""), row->library))
                add_plugins(walk, host, row->folder);
        }
    }
}

static bool add_components_of_mpi(const struct mpit_plugin *ops, void *walk)
{
    add_components(walk, ops->component_folders);
    return false;
}

/* Has the loader load the very files that were found in the image. */
static void ask_with_image_files(struct object *first)
{
    struct buffer files = {0}, folders = {0};
    for (const struct object *object = first->next; object; object = object->next) {
        const char *file = object->place.file;
        if (!object_loads(object) || same(object->elf.soname, basename(loader_path())))
            continue;
        buffer_item(&files, ":", file);
        buffer_printf(&folders, "%s%.*s", folders.size ? ":" : "", folder_length(file), file);
    }
    buffer_free(&first->answer);
    if (files.size)
        loader_ask(&first->answer, first->place.file, files.data, buffer_text(&folders));
    buffer_free(&files);
    buffer_free(&folders);
}

/* Reads lines like "/app: /lib/libx.so: version `V2' not found (required by /app)". */
static void note_versions(struct object *first)
{
    char start[PATH_MAX + 4], library[4096], version[64], asker[4096], file[PATH_MAX];
    int length = snprintf(start, sizeof start, "\n%s: ", first->place.file);
    for (const char *at = buffer_text(&first->answer); (at = strstr(at, start));) {
        at += length;
        if (sscanf(at, "%4095[^:\n]: version `%63[^']' not found (required by %4095[^)\n]", library,
                   version, asker) != 3 ||
            !realpath(library, file))
            continue;
        for (struct object *object = first; object; object = object->next) {
            if (!*object->lacks && same(object->place.file, file))
                snprintf(object->lacks, sizeof object->lacks, "%.150s needs its version %s",
                         basename(asker), version);
        }
    }
}

/* A damaged library explains why the loader gave up. Without one, its own words are passed on. */
static void note_refusal(const struct walk *walk)
{
    static const char error[] = "error while loading shared libraries: ";
    for (const struct object *object = walk->first; object; object = object->next) {
        if (*object->flaw.text)
            return;
    }
    const char *why = strstr(buffer_text(walk->refusal), error);
    why = why ? why + strlen(error) : "it gave no reason";
    error_set(&walk->first->flaw, "is refused by the loader (%.*s)", (int)strcspn(why, "\n"), why);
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
    if (walk.refusal)
        note_refusal(&walk);
    if (*image->root)
        ask_with_image_files(first);
    note_versions(first);
    plugin_first(add_components_of_mpi, &walk);
    add_components(&walk, common_folders);
    if (walk.failed)
        links_free(first);
    return walk.failed ? NULL : first;
}

void links_free(struct object *first)
{
    for (struct object *next; first; first = next) {
        next = first->next;
        elf_file_free(&first->elf);
        buffer_free(&first->answer);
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
