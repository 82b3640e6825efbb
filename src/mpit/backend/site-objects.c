#include "mpit/backend/site-objects.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/auxv.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): ELF keeps addresses as integers */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for adding to the page's objects */
static struct traits {
    uint64_t identity;
    bool passes_on, has_cxx_bindings;
} known[PAGE_OBJECTS];

struct search {
    uintptr_t address;
    struct dl_phdr_info found;
};

static int match(struct dl_phdr_info *info, size_t size, void *context)
{
    struct search *search = context;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - (info->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
            memcpy(&search->found, info, LESSER(size, sizeof *info));
            return 1;
        }
    }
    return 0;
}

static const void *segment_of(const struct dl_phdr_info *info, uint32_t type)
{
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        if (info->dlpi_phdr[i].p_type == type)
            return (const void *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
    }
    return NULL;
}

static void read_segments(struct page_object *object, const struct dl_phdr_info *info)
{
    object->bias = info->dlpi_addr;
    object->start = UINTPTR_MAX;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD) {
            object->start = LESSER(object->start, start);
            object->end = GREATER(object->end, start + segment->p_memsz);
        }
    }
}

/* The loader has no name for the program, and a relative one depends on the folder of that time. */
static void read_path(struct page_object *object, const char *name, uintptr_t address)
{
    char line[sizeof object->path + 128];
    FILE *maps = *name == '/' ? NULL : fopen("/proc/self/maps", "re");
    while (maps && fgets(line, sizeof line, maps)) {
        char *rest, *path = strchr(line, '/');
        if (!path || strtoull(line, &rest, 16) > address || *rest != '-' ||
            strtoull(rest + 1, NULL, 16) <= address)
            continue;
        char *end = strstr(path, " (deleted)\n");
        *(end ? end : strchrnul(path, '\n')) = '\0';
        name = path;
        break;
    }
    if (strlen(name) < sizeof object->path)
        memcpy(object->path, name, strlen(name) + 1);
    if (maps)
        fclose(maps);
}

/* Whether a symbol that the object defines or uses has this in its name. */
static bool mentions(const struct dl_phdr_info *info, const char *part)
{
    uintptr_t names = 0;
    size_t size = 0;
    for (const ElfW(Dyn) *entry = segment_of(info, PT_DYNAMIC); entry && entry->d_tag; entry++) {
        if (entry->d_tag == DT_STRTAB)
            names = entry->d_un.d_ptr;
        else if (entry->d_tag == DT_STRSZ)
            size = entry->d_un.d_val;
    }
    if (names && names < info->dlpi_addr) /* some architectures leave it unrelocated */
        names += info->dlpi_addr;
    return names && memmem((const void *)names, size, part, strlen(part));
}

/* Only bindings and tools have a use for the profiling names of MPI_Init. */
static struct traits find_traits(const struct dl_phdr_info *info, uint64_t identity)
{
    bool is_program = (uintptr_t)info->dlpi_phdr == getauxval(AT_PHDR);
    return (struct traits){
        identity,
        !is_program && (mentions(info, "PMPI_Init") || mentions(info, "pmpi_init_")),
        mentions(info, "_ZNK3MPI"),
    };
}

/* The C++ bindings are inline functions, so copies of them can be in any object. */
static bool is_cxx_binding(uintptr_t address)
{
    static const char *const prefixes[] = {"_ZN3MPI", "_ZNK3MPI", "_ZN4PMPI", "_ZNK4PMPI"};
    Dl_info info;
    if (!dladdr((const void *)(address - 1), &info) || !info.dli_sname)
        return false;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (starts_with(info.dli_sname, prefixes[i]))
            return true;
    }
    return false;
}

struct code_kind site_object_find(uintptr_t address)
{
    struct search search = {.address = address - 1};
    struct page_object object = {0};
    if (!dl_iterate_phdr(match, &search))
        return (struct code_kind){UNLISTED};
    const struct dl_phdr_info *info = &search.found;
    const char *name = text_or(info->dlpi_name, "");
    read_segments(&object, info);
    if (!elf_build_id(object.build_id, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum))
        *object.build_id = '\0';
    uint64_t identity =
        hash_text(hash_text(hash_mix(object.start, object.end), name), object.build_id);

    pthread_mutex_lock(&lock);
    uint32_t place = self.page->last_object;
    while (place && known[place].identity != identity)
        place--;
    struct traits traits = place ? known[place] : find_traits(info, identity);
    if (!place && self.page->last_object + 1 < PAGE_OBJECTS) {
        place = self.page->last_object + 1;
        read_path(&object, name, search.address);
        known[place] = traits;
        self.page->objects[place] = object;
        self.page->last_object = place;
    }
    pthread_mutex_unlock(&lock);
    return (struct code_kind){
        (uint16_t)place,
        traits.passes_on || (traits.has_cxx_bindings && is_cxx_binding(address)),
        segment_of(info, PT_GNU_EH_FRAME),
    };
}
/* NOLINTEND(performance-no-int-to-ptr) */
