#include "util/file-symbols.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include "util/base.h"

enum { LARGEST_TABLE = 64 << 20 };

/* With a NUL after it. The caller frees it; NULL if it cannot be read. */
static void *read_part(int fd, uint64_t offset, uint64_t size)
{
    char *part = size <= LARGEST_TABLE ? calloc(1, size + 1) : NULL;
    if (part && pread(fd, part, size, (off_t)offset) == (ssize_t)size)
        return part;
    free(part);
    return NULL;
}

static bool table_has(int fd, const Elf64_Shdr *table, const Elf64_Shdr *names, const char *symbol)
{
    Elf64_Sym *symbols = read_part(fd, table->sh_offset, table->sh_size);
    char *text = read_part(fd, names->sh_offset, names->sh_size);
    bool has = false;
    for (size_t i = 0; symbols && text && !has && i < table->sh_size / sizeof *symbols; i++)
        has = symbols[i].st_shndx != SHN_UNDEF && symbols[i].st_name < names->sh_size &&
              same(text + symbols[i].st_name, symbol);
    free(symbols);
    free(text);
    return has;
}

bool file_defines(const char *path, const char *symbol)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    Elf64_Ehdr *head = read_part(fd, 0, sizeof *head);
    Elf64_Shdr *sections =
        head && !memcmp(head->e_ident, ELFMAG, SELFMAG) && head->e_ident[EI_CLASS] == ELFCLASS64
            ? read_part(fd, head->e_shoff, head->e_shnum * sizeof *sections)
            : NULL;
    bool defines = false;
    for (size_t i = 0; sections && i < head->e_shnum; i++) {
        if (sections[i].sh_type == SHT_DYNSYM && sections[i].sh_link < head->e_shnum)
            defines = table_has(fd, &sections[i], &sections[sections[i].sh_link], symbol);
    }
    free(sections);
    free(head);
    close(fd);
    return defines;
}
