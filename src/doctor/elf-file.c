#include "doctor/elf-file.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base.h"

#define DAMAGED(err) FAIL(err, "is a damaged ELF file")

struct reader {
    Elf *elf;
    const char *bytes;
    size_t size, segments;
    struct elf_file *file;
};

/* NULL unless all of it is in the file. */
static const char *string_at(const struct reader *reader, uint64_t offset)
{
    return offset < reader->size && memchr(reader->bytes + offset, 0, reader->size - offset)
               ? reader->bytes + offset
               : NULL;
}

static bool find_segment(const struct reader *reader, uint32_t type, GElf_Phdr *segment)
{
    for (size_t i = 0; i < reader->segments; i++) {
        if (gelf_getphdr(reader->elf, (int)i, segment) && segment->p_type == type)
            return true;
    }
    return false;
}

static uint64_t offset_of(const struct reader *reader, uint64_t address)
{
    GElf_Phdr part;
    for (size_t i = 0; i < reader->segments; i++) {
        if (gelf_getphdr(reader->elf, (int)i, &part) && part.p_type == PT_LOAD &&
            address - part.p_vaddr < part.p_filesz)
            return address - part.p_vaddr + part.p_offset;
    }
    return reader->size;
}

static int check_length(const struct reader *reader, const GElf_Ehdr *header,
                        struct mpit_error *err)
{
    GElf_Phdr part;
    uint64_t end = GREATER(header->e_phoff + (uint64_t)header->e_phnum * header->e_phentsize,
                           header->e_shoff + (uint64_t)header->e_shnum * header->e_shentsize);
    for (size_t i = 0; i < reader->segments && gelf_getphdr(reader->elf, (int)i, &part); i++)
        end = GREATER(end, part.p_offset + part.p_filesz);
    if (end > reader->size)
        return FAIL(err, "is cut short: it has %zu bytes, and its headers describe %llu",
                    reader->size, (unsigned long long)end);
    return 0;
}

/* By segments, as the loader does: a file need not have sections. */
static int read_dynamic(const struct reader *reader, struct mpit_error *err)
{
    struct elf_file *file = reader->file;
    GElf_Phdr part;
    GElf_Dyn entry;
    if (find_segment(reader, PT_INTERP, &part) && string_at(reader, part.p_offset))
        file->interpreter = strdup(string_at(reader, part.p_offset));
    if (!find_segment(reader, PT_DYNAMIC, &part))
        return 0;
    Elf_Data *table =
        elf_getdata_rawchunk(reader->elf, (int64_t)part.p_offset, part.p_filesz, ELF_T_DYN);
    uint64_t strings = reader->size;
    for (int i = 0; table && gelf_getdyn(table, i, &entry) && entry.d_tag != DT_NULL; i++) {
        if (entry.d_tag == DT_STRTAB)
            strings = offset_of(reader, entry.d_un.d_ptr);
    }
    if (strings == reader->size)
        return DAMAGED(err);
    for (int i = 0; gelf_getdyn(table, i, &entry) && entry.d_tag != DT_NULL; i++) {
        char **field = entry.d_tag == DT_SONAME  ? &file->soname
                       : entry.d_tag == DT_RPATH ? &file->rpath
                                                 : NULL;
        file->has_runpath |= entry.d_tag == DT_RUNPATH;
        if (!field && entry.d_tag != DT_NEEDED)
            continue;
        const char *string = string_at(reader, strings + entry.d_un.d_val);
        if (!string)
            return DAMAGED(err);
        if (!field)
            buffer_add(&file->needed, string, strlen(string) + 1);
        else if (!*field)
            *field = strdup(string);
    }
    return 0;
}

/* A profiling tool defines MPI_Init too, but only a library has the second name. */
static void read_symbols(const struct reader *reader, const GElf_Shdr *section, Elf_Data *data)
{
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++)
        reader->file->defines_mpi |=
            symbol.st_shndx != SHN_UNDEF &&
            same(elf_strptr(reader->elf, section->sh_link, symbol.st_name), "PMPI_Init");
}

static bool has_text(const struct reader *reader, const char *text)
{
    return memmem(reader->bytes, reader->size, text, strlen(text));
}

static void read_sections(const struct reader *reader)
{
    GElf_Shdr header;
    bool stripped = true;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));) {
        Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
        if (!data)
            continue;
        stripped &= header.sh_type != SHT_SYMTAB;
        if (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB)
            read_symbols(reader, &header, data);
    }
    reader->file->speaks_mpi = stripped && !reader->file->soname && has_text(reader, "MPI_Init") &&
                               has_text(reader, "nvalid communicator");
}

static int read_file(struct reader *reader, struct mpit_error *err)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(reader->elf, &header))
        return DAMAGED(err);
    reader->bytes = elf_rawfile(reader->elf, &reader->size);
    reader->segments = header.e_phnum;
    reader->file->machine = header.e_machine;
    if (!reader->bytes)
        return DAMAGED(err);
    if (check_length(reader, &header, err) < 0)
        return -1;
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
        return FAIL(err, "is an ELF file, but neither a program nor a shared library");
    if (read_dynamic(reader, err) < 0)
        return -1;
    read_sections(reader);
    return 0;
}

static int check_start(int fd, struct mpit_error *err)
{
    struct stat status;
    char start[sizeof(Elf64_Ehdr)] = "";
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
        return FAIL(err, "is not a regular file");
    ssize_t got = read(fd, start, sizeof start);
    if (got <= 0)
        return got ? FAIL(err, "cannot be read: %s", strerror(errno)) : FAIL(err, "is empty");
    if (starts_with(start, "#!"))
        return FAIL(err, "is a script, not an ELF file");
    if (memcmp(start, ELFMAG, LESSER(SELFMAG, (size_t)got)) != 0)
        return FAIL(err, "is not an ELF file");
    return (size_t)got < sizeof start ? FAIL(err, "is cut short: it has only %zd bytes", got) : 0;
}

int elf_file_read(struct elf_file *file, const char *path, struct mpit_error *err)
{
    *file = (struct elf_file){0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return FAIL(err, "cannot be read: %s", strerror(errno));
    elf_version(EV_CURRENT);
    int status = check_start(fd, err);
    if (status == 0) {
        struct reader reader = {.elf = elf_begin(fd, ELF_C_READ_MMAP, NULL), .file = file};
        status = read_file(&reader, err);
        elf_end(reader.elf);
    }
    close(fd);
    return status;
}

void elf_file_free(struct elf_file *file)
{
    free(file->interpreter);
    free(file->soname);
    free(file->rpath);
    buffer_free(&file->needed);
    *file = (struct elf_file){0};
}
