#include "mpit/front/env-reads.h"

#include <errno.h>
#include <unistd.h>

#include "launch/env-readers.h"
#include "util/base.h"

enum { MOST_EDITS = 2 };

static struct env_log own_log;
struct env_log *_Atomic env_reads_log = &own_log;
static __thread bool for_mpit __attribute__((tls_model("initial-exec")));

/* Asking the loader whose code an address is would take its lock. */
static struct code {
    _Atomic uintptr_t start, end;
    bool is_mpit;
    char name[OBJECT_NAME_ROOM];
} codes[1024];
static _Atomic size_t code_count;

void env_reads_start(void)
{
    for (char **entry = environ; *entry; entry++)
        env_log_add(&own_log, *entry);
}

static void copy_name(char *to, size_t room, const char *name)
{
    size_t length = strnlen(name, room - 1);
    memcpy(to, name, length);
    to[length] = '\0';
}

static const char *name_of(const struct object *object)
{
    return *object->path ? basename(object->path) : program_invocation_short_name;
}

static bool is_mpit(const struct object *object)
{
    return object_contains(object, &own_log) || strstr(object->path, "/lib/mpit/");
}

static void add_reader(struct env_entry *entry, const char *name)
{
    uint32_t count = entry->reader_count;
    for (uint32_t i = 0; i < LESSER(count, ENV_READERS); i++) {
        if (same(entry->readers[i], name))
            return;
    }
    if (*name && count < ENV_READERS && (count = entry->reader_count++) < ENV_READERS)
        copy_name(entry->readers[count], OBJECT_NAME_ROOM, name);
}

/* An allocator reads its settings when the shim first lists the objects. */
static void name_earlier_reader(const struct code *code)
{
    for (struct env_entry *entry = own_log.entries; entry < own_log.entries + own_log.count;
         entry++) {
        if (!entry->reader_count && entry->last_caller - code->start < code->end - code->start)
            add_reader(entry, code->name);
    }
}

void env_reads_note_object(const struct object *object)
{
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (const Elf64_Phdr *each = object->segments; each < object->segments + object->segment_count;
         each++) {
        if (each->p_type == PT_LOAD && each->p_flags & PF_X) {
            start = LESSER(start, object->base + each->p_vaddr);
            end = GREATER(end, object->base + each->p_vaddr + each->p_memsz);
        }
    }
    if (!end)
        return;
    struct code *place = codes + code_count;
    for (struct code *code = codes; code < codes + code_count; code++) {
        if (code->start < end && start < code->end) /* so it has been unloaded */
            code->end = 0;
        if (!code->end)
            place = code;
    }
    if (place == codes + COUNT_OF(codes)) {
        env_reads_log->misses_reads = true;
        return;
    }
    place->is_mpit = is_mpit(object);
    copy_name(place->name, sizeof place->name, name_of(object));
    place->start = start;
    place->end = end;
    code_count += place == codes + code_count;
    name_earlier_reader(place);
}

void env_reads_note_reference(const struct object *object, const char *symbol)
{
    enum env_symbol kind = env_symbol_named(symbol);
    if (!kind || is_mpit(object))
        return;
    struct env_log *log = env_reads_log;
    uint32_t count = log->import_count;
    if (count >= ENV_IMPORTS) {
        log->misses_reads = true;
        return;
    }
    struct env_import *added = &log->imports[count];
    copy_name(added->object, sizeof added->object, name_of(object));
    added->symbol = kind;
    for (const struct env_import *each = log->imports; each < added; each++) {
        if (each->symbol == kind && same(each->object, added->object))
            return;
    }
    log->import_count++;
}

static const struct code *code_at(const void *address)
{
    static const struct code unknown;
    for (const struct code *code = codes, *end = codes + code_count; code < end; code++) {
        if ((uintptr_t)address < code->end && (uintptr_t)address >= code->start)
            return code;
    }
    return &unknown;
}

static void note_read(struct env_entry *entry, bool has_own_value, const void *caller)
{
    if (entry->last_caller == (uintptr_t)caller)
        return;
    const struct code *code = code_at(caller);
    if (code->is_mpit)
        return;
    entry->marks |= !has_own_value ? ENV_CHANGED : for_mpit ? ENV_READ_FOR_MPIT : ENV_READ;
    if (has_own_value && !for_mpit) {
        add_reader(entry, code->name);
        entry->last_caller = (uintptr_t)caller;
    }
}

static bool alike(char a, char b)
{
    return a == b || ((a ^ b) == 0x20 && (a | 0x20) >= 'a' && (a | 0x20) <= 'z');
}

/* Unlike text_distance(), this gives up at once on names that are far apart, as nearly all are. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than `edits` */
static bool within_edits(const char *a, const char *b, unsigned edits)
{
    while (*a && alike(*a, *b))
        a++, b++;
    if (!edits || (!*a && !*b))
        return !*a && !*b;
    return (*a && *b && within_edits(a + 1, b + 1, edits - 1)) ||
           (*a && within_edits(a + 1, b, edits - 1)) || (*b && within_edits(a, b + 1, edits - 1)) ||
           (*a && *b && alike(*a, b[1]) && alike(a[1], *b) &&
            within_edits(a + 2, b + 2, edits - 1));
}

/* The length of the words of `set` in which it differs from `asked`. */
static size_t differing_length(const char *set, const char *asked)
{
    size_t first = 0, end = strlen(set), other_end = strlen(asked);
    while (set[first] && alike(set[first], asked[first]))
        first++;
    while (end > first && other_end > first && alike(set[end - 1], asked[other_end - 1]))
        end--, other_end--;
    while (first && set[first - 1] != '_')
        first--;
    return end + strcspn(set + end, "_") - first;
}

/* 0 unless it looks like a slip of typing: "ucx" is two edits from "cm", but no slip for it. */
static uint32_t nearness_of(const char *set, const char *asked)
{
    if (!within_edits(set, asked, MOST_EDITS))
        return 0;
    unsigned edits = 0;
    while (!within_edits(set, asked, edits))
        edits++;
    size_t length = GREATER(differing_length(set, asked), differing_length(asked, set));
    return !edits || length > 2 * (size_t)edits ? MOST_EDITS + 1 - edits : 0;
}

static void note_near_miss(struct env_entry *entry, const char *set, const char *asked,
                           const void *caller)
{
    uint32_t nearness = nearness_of(set, asked), known = entry->nearness;
    /* The greatest nearness keeps other threads out meanwhile. */
    if (nearness <= known || code_at(caller)->is_mpit ||
        !atomic_compare_exchange_strong(&entry->nearness, &known, UINT32_MAX))
        return;
    copy_name(entry->nearest, sizeof entry->nearest, asked);
    entry->nearness = nearness;
}

void env_reads_note(const char *name, const char *value, const void *caller)
{
    struct env_log *log = env_reads_log;
    size_t length = 0;
    for (struct env_entry *entry = log->entries, *end = entry + env_log_count(log); entry < end;
         entry++) {
        const char *set = log->text + entry->name;
        if (*set != *name)
            continue;
        length = length ? length : strlen(name);
        uint32_t marks = entry->marks;
        if (length == entry->length && memcmp(set, name, length) == 0) {
            note_read(entry, same(value, log->text + entry->value), caller);
        } else if (!(marks & ENV_READ)) {
            if (!(marks & ENV_PREFIX_ASKED) && strncmp(set, name, entry->prefix_length) == 0 &&
                !code_at(caller)->is_mpit)
                entry->marks |= ENV_PREFIX_ASKED;
            if (length + MOST_EDITS >= entry->length &&
                length <= entry->length + (size_t)MOST_EDITS)
                note_near_miss(entry, set, name, caller);
        }
    }
}

void env_reads_note_assignment(const char *assignment, const void *caller)
{
    struct env_entry *entry = env_log_find(env_reads_log, assignment);
    if (entry)
        note_read(entry, true, caller);
}

void env_reads_for_mpit(bool on)
{
    for_mpit = on;
}
