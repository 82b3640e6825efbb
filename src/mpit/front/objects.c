#include "mpit/front/objects.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include "util/base.h"
#include "util/buffer.h"

static void *pointer(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr): ELF keeps addresses as integers */
}

static int read_count(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = info->dlpi_adds;
    return 1;
}

unsigned long long objects_loaded(void)
{
    unsigned long long count = 0;
    dl_iterate_phdr(read_count, &count);
    return count;
}

static int add_object(struct dl_phdr_info *info, size_t size, void *list)
{
    (void)size;
    struct object object = {text_or(info->dlpi_name, ""), info->dlpi_addr, info->dlpi_phdr,
                            info->dlpi_phnum};
    buffer_add(list, &object, sizeof object);
    return 0;
}

struct objects objects_list(void)
{
    struct buffer list = {0};
    dl_iterate_phdr(add_object, &list);
    return (struct objects){(void *)list.data, list.failed ? 0 : list.size / sizeof(struct object)};
}

/* The first segment of this type; with an address, the one that holds it. */
static const Elf64_Phdr *segment(const struct object *object, uint32_t type, const void *address)
{
    for (size_t i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *each = &object->segments[i];
        if (each->p_type == type &&
            (!address || (uintptr_t)address - object->base - each->p_vaddr < each->p_memsz))
            return each;
    }
    return NULL;
}

bool object_contains(const struct object *object, const void *address)
{
    return address && segment(object, PT_LOAD, address);
}

const struct object *objects_find(struct objects objects, const void *address)
{
    for (size_t i = 0; i < objects.count; i++) {
        if (object_contains(&objects.rows[i], address))
            return &objects.rows[i];
    }
    return NULL;
}

static const Elf64_Dyn *dynamic_section(const struct object *object)
{
    static const Elf64_Dyn empty = {DT_NULL, {0}};
    const Elf64_Phdr *found = segment(object, PT_DYNAMIC, NULL);
    return found ? pointer(object->base + found->p_vaddr) : &empty;
}

static uintptr_t dynamic_value(const struct object *object, int64_t tag)
{
    for (const Elf64_Dyn *entry = dynamic_section(object); entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    }
    return 0;
}

/* The loader adds the base to these only where the section is writable. */
static void *dynamic_table(const struct object *object, int64_t tag)
{
    uintptr_t value = dynamic_value(object, tag);
    return pointer(value && value < object->base ? value + object->base : value);
}

bool object_needs(const struct object *object, const char *path)
{
    const char *names = dynamic_table(object, DT_STRTAB);
    for (const Elf64_Dyn *entry = dynamic_section(object); entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_NEEDED && same(basename(names + entry->d_un.d_val), basename(path)))
            return true;
    }
    return false;
}

Elf64_Sym *object_symbols(const struct object *object, size_t *count, const char **names)
{
    const uint32_t *hash_table = dynamic_table(object, DT_HASH);
    *count = hash_table ? hash_table[1] : 0;
    *names = dynamic_table(object, DT_STRTAB);
    return dynamic_table(object, DT_SYMTAB);
}

bool object_allow_writes(const struct object *object, const void *address, bool allow)
{
    const Elf64_Phdr *relro = segment(object, PT_GNU_RELRO, address);
    const Elf64_Phdr *part = relro ? relro : segment(object, PT_LOAD, address);
    if (!part || part->p_flags & PF_X)
        return false;
    if (!relro && part->p_flags & PF_W)
        return true;
    /* The loader protects only whole pages of RELRO: the rest shares a page with other data. */
    uintptr_t page = getauxval(AT_PAGESZ), start = object->base + part->p_vaddr;
    uintptr_t end = (start + part->p_memsz + (relro ? 0 : page - 1)) & -page;
    start &= -page;
    return mprotect(pointer(start), end - start, allow ? PROT_READ | PROT_WRITE : PROT_READ) == 0;
}

/* `opened` is an address in RELRO once that is writable, which it stays for the slots to come. */
static void store(const struct object *object, void **slot, void *value, const void **opened)
{
    const Elf64_Phdr *loaded = segment(object, PT_LOAD, slot);
    if (!loaded || !(loaded->p_flags & PF_W))
        return;
    if (!*opened && segment(object, PT_GNU_RELRO, slot)) {
        if (!object_allow_writes(object, slot, true))
            return;
        *opened = slot;
    }
    *slot = value;
}

/* The type of a relocation differs between processors, and is not needed: a visitor knows a slot
 * by its symbol and by the address that it holds. */
void object_rewrite(const struct object *object, reference_visitor *visit, void *context)
{
    const Elf64_Sym *symbols = dynamic_table(object, DT_SYMTAB);
    const char *names = dynamic_table(object, DT_STRTAB);
    const void *opened = NULL;
    for (int calls = 0; calls < 2; calls++) {
        const Elf64_Rela *rows = dynamic_table(object, calls ? DT_JMPREL : DT_RELA);
        size_t count = dynamic_value(object, calls ? DT_PLTRELSZ : DT_RELASZ) / sizeof *rows;
        /* Those without a symbol come first, and can be millions. */
        for (size_t i = calls ? 0 : dynamic_value(object, DT_RELACOUNT); rows && i < count; i++) {
            const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(rows[i].r_info)];
            const char *name = names + symbol->st_name;
            if (symbol == symbols || (name[0] == '_' && name[1] == 'Z') ||
                rows[i].r_offset % sizeof(void *))
                continue;
            struct reference reference = {
                .name = name,
                .slot = pointer(object->base + rows[i].r_offset),
                .addend = rows[i].r_addend,
                .weak = ELF64_ST_BIND(symbol->st_info) == STB_WEAK,
                .undefined = symbol->st_shndx == SHN_UNDEF,
                .is_call = calls,
            };
            void *value = visit(object, &reference, context);
            if (value != KEEP_SLOT && value != *reference.slot)
                store(object, reference.slot, value, &opened);
        }
    }
    if (opened)
        object_allow_writes(object, opened, false);
}
