#include "util/file-build-id.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "util/base.h"

static bool read_at(int fd, void *to, size_t size, uint64_t offset)
{
    return pread(fd, to, size, (off_t)offset) == (ssize_t)size;
}

static void search_notes(int fd, const Elf64_Phdr *segment, struct phrase *id)
{
    enum { LONGEST_NOTES = 4096 };
    uint64_t pad = segment->p_align == 8 ? 7 : 3, end = LESSER(segment->p_filesz, LONGEST_NOTES);
    struct {
        Elf64_Nhdr head;
        char owner[sizeof ELF_NOTE_GNU];
    } note;
    unsigned char bytes[(sizeof id->s - 1) / 2];
    for (uint64_t at = 0; at < end && read_at(fd, &note, sizeof note, segment->p_offset + at);) {
        size_t size = note.head.n_descsz;
        at = (at + sizeof note.head + note.head.n_namesz + pad) & ~pad;
        if (note.head.n_type == NT_GNU_BUILD_ID && size <= sizeof bytes &&
            !memcmp(note.owner, ELF_NOTE_GNU, sizeof note.owner) &&
            read_at(fd, bytes, size, segment->p_offset + at)) {
            for (size_t i = 0; i < size; i++)
                snprintf(id->s + 2 * i, 3, "%02x", bytes[i]);
            return;
        }
        at = (at + size + pad) & ~pad;
    }
}

struct phrase file_build_id(const char *path)
{
    struct phrase id = {""};
    Elf64_Ehdr head;
    Elf64_Phdr segment;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return id;
    bool is_elf = read_at(fd, &head, sizeof head, 0) && !memcmp(head.e_ident, ELFMAG, SELFMAG) &&
                  head.e_ident[EI_CLASS] == ELFCLASS64;
    for (size_t i = 0; is_elf && !*id.s && i < head.e_phnum; i++) {
        if (read_at(fd, &segment, sizeof segment, head.e_phoff + i * head.e_phentsize) &&
            segment.p_type == PT_NOTE)
            search_notes(fd, &segment, &id);
    }
    close(fd);
    return id;
}
