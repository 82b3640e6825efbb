#include "symbols/symbols.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "util/base.h"
#include "util/paths.h"
#include "util/spawn.h"
#include "util/task.h"

enum { MOST_OBJECTS = 256, MOST_ADDRESSES = 8192, MOST_READERS = 4, READER_SECONDS = 120 };

struct entry {
    uint64_t address; /* inside the instruction */
    enum { ENTRY_WANTED, ENTRY_ASKED, ENTRY_KNOWN } state;
    struct buffer names; /* each a struct code_name, which owns its text */
};

struct symbol_object {
    struct symbol_object *next;
    char *path, *build_id;
    int fd;
    struct buffer entries; /* by address */
    bool has_wanted;
    struct task *task;
};

/* One run of the reader. It shares only the object's path and build id, which never change. */
struct lookup {
    const char *path, *build_id;
    double since;
    int fd;
    struct buffer addresses, output;
};

static struct entry *entries_of(const struct symbol_object *object, size_t *count)
{
    *count = object->entries.size / sizeof(struct entry);
    return (struct entry *)(void *)object->entries.data;
}

/* NULL if there is no such entry, and none may be added. */
static struct entry *entry_at(struct symbol_object *object, uint64_t address, bool may_add)
{
    size_t count, low = 0;
    struct entry *entries = entries_of(object, &count);
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (entries[middle].address == address)
            return &entries[middle];
        if (entries[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    if (!may_add || count >= MOST_ADDRESSES)
        return NULL;
    struct entry added = {.address = address};
    buffer_add(&object->entries, &added, sizeof added);
    if (object->entries.failed)
        return NULL;
    entries = entries_of(object, &count);
    memmove(entries + low + 1, entries + low, (count - 1 - low) * sizeof *entries);
    entries[low] = added;
    object->has_wanted = true;
    return &entries[low];
}

static void free_object(struct symbol_object *object)
{
    size_t count;
    struct entry *entries = entries_of(object, &count);
    for (size_t i = 0; i < count; i++) {
        struct code_name *names = (struct code_name *)(void *)entries[i].names.data;
        for (size_t j = 0; j < entries[i].names.size / sizeof *names; j++) {
            free((char *)names[j].symbol);
            free((char *)names[j].file);
        }
        buffer_free(&entries[i].names);
    }
    if (object->fd >= 0)
        close(object->fd);
    buffer_free(&object->entries);
    free(object->path);
    free(object->build_id);
    free(object);
}

static struct symbol_object *object_for(struct symbols *symbols, const char *path, const char *id)
{
    struct symbol_object **link = &symbols->objects;
    for (; *link; link = &(*link)->next) {
        if (same((*link)->path, path) && same((*link)->build_id, id))
            return *link;
    }
    struct symbol_object *object = symbols->count < MOST_OBJECTS ? malloc(sizeof *object) : NULL;
    if (!object)
        return NULL;
    *object = (struct symbol_object){.path = strdup(path), .build_id = strdup(id), .fd = -1};
    if (!object->path || !object->build_id) {
        free_object(object);
        return NULL;
    }
    symbols->count++;
    return *link = object;
}

struct code_names symbols_find(struct symbols *symbols, struct code_address address)
{
    if (!address.object || *address.object != '/' || address.offset <= 0)
        return (struct code_names){0};
    struct symbol_object *object =
        object_for(symbols, address.object, text_or(address.build_id, ""));
    const struct entry *entry =
        object ? entry_at(object, (uint64_t)address.offset - !address.is_exact, true) : NULL;
    if (!entry)
        return (struct code_names){0};
    return (struct code_names){(const struct code_name *)(void *)entry->names.data,
                               entry->names.size / sizeof(struct code_name),
                               entry->state != ENTRY_KNOWN};
}

static void run_lookup(void *data)
{
    struct lookup *it = data;
    char reader[PATH_MAX], since[32], held[16];
    struct mpit_error err;
    if (it->fd < 0)
        it->fd = open(it->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    snprintf(since, sizeof since, "%.0f", it->since);
    snprintf(held, sizeof held, "%d", it->fd);
    const char *argv[] = {reader, it->path, it->build_id, since, held, buffer_text(&it->addresses),
                          NULL};
    struct child child = {.argv = argv,
                          .environment = (const char *[]){"LD_PRELOAD", "DEBUGINFOD_URLS", NULL},
                          .captured = true,
                          .seconds = READER_SECONDS};
    if (path_in_tree(reader, "lib/mpit/symbols", &err) < 0 || spawn_start(&child, &err) < 0)
        buffer_printf(&child.output, "%s\n", err.text);
    else if (!spawn_finish(&child) && !child.output.size)
        buffer_printf(&child.output, "%s could not be read\n", it->path);
    it->output = child.output;
}

static void start_lookup(const struct symbols *symbols, struct symbol_object *object)
{
    struct lookup it = {object->path, object->build_id, symbols->since, object->fd, {0}, {0}};
    size_t count;
    struct entry *entries = entries_of(object, &count);
    for (size_t i = 0; i < count; i++) {
        if (entries[i].state != ENTRY_KNOWN)
            buffer_printf(&it.addresses, "%" PRIx64 " ", entries[i].address);
    }
    object->task = task_start(run_lookup, &it, sizeof it);
    object->has_wanted = false;
    for (size_t i = 0; i < count; i++) {
        if (entries[i].state != ENTRY_KNOWN)
            entries[i].state = object->task ? ENTRY_ASKED : ENTRY_KNOWN;
    }
    if (!object->task)
        buffer_free(&it.addresses);
}

/* The reader writes ADDRESS, LINE, SYMBOL and FILE with tabs between. Any other line is a
 * complaint, from it or from the loader. */
static void take_line(struct symbols *symbols, struct symbol_object *object, char *line)
{
    if (!strchr(line, '\t')) {
        error_set(&symbols->problem, "%s", line);
        return;
    }
    const char *address = strsep(&line, "\t"), *number = strsep(&line, "\t");
    const char *symbol = strsep(&line, "\t"), *file = line;
    struct entry *entry = file ? entry_at(object, strtoull(address, NULL, 16), false) : NULL;
    if (!entry || entry->state != ENTRY_ASKED)
        return;
    struct code_name name = {*symbol ? strdup(symbol) : NULL, *file ? strdup(file) : NULL,
                             strtoll(number, NULL, 10)};
    buffer_add(&entry->names, &name, sizeof name);
    if (entry->names.failed) {
        free((char *)name.symbol);
        free((char *)name.file);
    }
}

static void finish_lookup(struct symbols *symbols, struct symbol_object *object, int64_t deadline)
{
    struct lookup it;
    if (!task_finish(&object->task, &it, deadline))
        return;
    object->fd = it.fd;
    for (char *line = it.output.data, *end; line && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        take_line(symbols, object, line);
    }
    size_t count;
    struct entry *entries = entries_of(object, &count);
    for (size_t i = 0; i < count; i++) {
        if (entries[i].state == ENTRY_ASKED)
            entries[i].state = ENTRY_KNOWN;
    }
    buffer_free(&it.addresses);
    buffer_free(&it.output);
}

bool symbols_wait(struct symbols *symbols, int64_t deadline)
{
    for (;;) {
        size_t running = 0;
        struct symbol_object *first = NULL;
        for (struct symbol_object *object = symbols->objects; object; object = object->next) {
            finish_lookup(symbols, object, 0);
            running += object->task != NULL;
        }
        for (struct symbol_object *object = symbols->objects; object; object = object->next) {
            if (object->has_wanted && !object->task && running < MOST_READERS) {
                start_lookup(symbols, object);
                running += object->task != NULL;
            }
            first = first || !object->task ? first : object;
        }
        int64_t now = clock_ns();
        if (!first || now >= deadline)
            return !first;
        /* One slow object must not hold up those that wait for a reader. */
        finish_lookup(symbols, first,
                      running < MOST_READERS ? deadline : LESSER(deadline, now + NS_PER_MS));
    }
}

/* A lookup that is still running reads its object, so that one is left. */
void symbols_free(struct symbols *symbols)
{
    struct symbol_object **link = &symbols->objects;
    while (*link) {
        struct symbol_object *object = *link;
        finish_lookup(symbols, object, 0);
        if (object->task) {
            link = &object->next;
        } else {
            *link = object->next;
            free_object(object);
            symbols->count--;
        }
    }
}
