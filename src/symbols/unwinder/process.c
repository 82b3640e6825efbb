/* A process's memory, and the objects that it has mapped. */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "symbols/unwinder/unwinder.h"
#include "util/base.h"

#define DELETED " (deleted)"

struct mapping {
    uint64_t start, end, offset;
    const char *key, *path;
};

static struct object *objects;

static char *after_field(char *text)
{
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static void add_mapping(struct process *process, char *line)
{
    char *at;
    struct mapping mapping = {.start = strtoull(line, &at, 16)};
    mapping.end = *at ? strtoull(at + 1, &at, 16) : 0;
    if (strlen(at) < sizeof " rwxp" || at[3] != 'x')
        return;
    at = after_field(at + 1);
    mapping.offset = strtoull(at, NULL, 16);
    mapping.key = at = after_field(at);
    mapping.path = after_field(after_field(at));
    buffer_add(&process->mappings, &mapping, sizeof mapping);
}

void process_open(struct process *process, const struct snapshot *snapshot)
{
    char path[64];
    *process = (struct process){.snapshot = snapshot};
    snprintf(path, sizeof path, "/proc/self/fd/%d/maps", snapshot->folder);
    buffer_read_file(&process->maps, path, 64 << 20);
    for (char *rest = process->maps.data, *line; (line = strsep(&rest, "\n"));)
        add_mapping(process, line);
}

void process_close(struct process *process)
{
    buffer_free(&process->maps);
    buffer_free(&process->mappings);
}

bool process_read(const struct process *process, uint64_t address, void *to, size_t size)
{
    const struct snapshot *snapshot = process->snapshot;
    uint64_t at = address - snapshot->start;
    if (at < snapshot->size && size <= snapshot->size - at)
        return memcpy(to, snapshot->stack + at, size);
    return address <= INT64_MAX &&
           pread(snapshot->memory, to, size, (off_t)address) == (ssize_t)size;
}

static const struct mapping *mapping_at(const struct process *process, uint64_t address)
{
    const struct mapping *each = (const struct mapping *)(void *)process->mappings.data;
    for (size_t i = 0; i < process->mappings.size / sizeof *each; i++) {
        if (address >= each[i].start && address < each[i].end)
            return &each[i];
    }
    return NULL;
}

bool process_has_code_at(const struct process *process, uint64_t address)
{
    return mapping_at(process, address);
}

static Elf *read_vdso(const struct process *process, const struct mapping *mapping)
{
    size_t size = mapping->end - mapping->start;
    char *image = malloc(size);
    Elf *elf = image && process_read(process, mapping->start, image, size) ? elf_memory(image, size)
                                                                           : NULL;
    if (!elf)
        free(image);
    return elf; /* NOLINT(clang-analyzer-unix.Malloc): the Elf points into the image */
}

/* The path is the process's own, which may be in a container. A program that has been rebuilt since
 * it started is still there as `exe`. */
static Elf *read_file(const struct process *process, const char *path)
{
    char name[PATH_MAX + 8] = "";
    int folder = process->snapshot->folder;
    if (readlinkat(folder, "exe", name, sizeof name - 1) > 0 && same(name, path))
        snprintf(name, sizeof name, "exe");
    else
        snprintf(name, sizeof name, "root%s", path);
    int fd = openat(folder, name, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (fd >= 0 && !elf)
        close(fd);
    return elf;
}

static const struct object *object_of(const struct process *process, const struct mapping *mapping)
{
    struct object *object = objects;
    while (object && !same(object->key, mapping->key))
        object = object->next;
    if (object || !(object = calloc(1, sizeof *object)))
        return object;
    object->next = objects;
    objects = object;
    object->key = strdup(mapping->key);
    const char *deleted = strstr(mapping->path, DELETED);
    buffer_add(&object->path, mapping->path,
               deleted ? (size_t)(deleted - mapping->path) : strlen(mapping->path));
    object->elf = same(mapping->path, "[vdso]") ? read_vdso(process, mapping)
                                                : read_file(process, mapping->path);
    const void *id = NULL;
    ssize_t size = object->elf ? dwelf_elf_gnu_build_id(object->elf, &id) : 0;
    for (ssize_t i = 0; i < size; i++)
        buffer_printf(&object->build_id, "%02x", ((const unsigned char *)id)[i]);
    object->cfi = object->elf ? dwarf_getcfi_elf(object->elf) : NULL;
    return object;
}

struct place process_place(const struct process *process, uint64_t address)
{
    const struct mapping *mapping = mapping_at(process, address);
    const struct object *object = mapping && *mapping->path ? object_of(process, mapping) : NULL;
    if (!object || !object->elf)
        return (struct place){0};
    uint64_t in_file = address - mapping->start + mapping->offset;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(object->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && in_file - segment.p_offset < segment.p_filesz)
            return (struct place){object, in_file - segment.p_offset + segment.p_vaddr};
    }
    return (struct place){0};
}
