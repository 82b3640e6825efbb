#include "util/elf-notes.h"

#include "util/base.h"

/* A tool that edits a file may leave a segment of notes outside all that is loaded. */
static bool is_loaded(const Elf64_Phdr *notes, const Elf64_Phdr *segments, size_t count)
{
    for (const Elf64_Phdr *each = segments; each < segments + count; each++) {
        if (each->p_type == PT_LOAD && each->p_flags & PF_R && notes->p_vaddr >= each->p_vaddr &&
            notes->p_vaddr + notes->p_memsz <= each->p_vaddr + each->p_filesz)
            return true;
    }
    return false;
}

static bool find_id(char id[BUILD_ID_ROOM], const unsigned char *notes, size_t size, size_t align)
{
    for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= size;) {
        Elf64_Nhdr note;
        memcpy(&note, notes + at, sizeof note);
        size_t name = at + sizeof note, bytes = (name + note.n_namesz + align - 1) & -align;
        if (bytes + note.n_descsz > size)
            return false;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 && note.n_descsz &&
            memcmp(notes + name, "GNU", 4) == 0) {
            /* Not by snprintf, which is slow once libquadmath has added its formats. */
            for (size_t i = 0; i < LESSER(note.n_descsz, BUILD_ID_ROOM / 2); i++) {
                *id++ = "0123456789abcdef"[notes[bytes + i] >> 4];
                *id++ = "0123456789abcdef"[notes[bytes + i] & 15];
            }
            *id = '\0';
            return true;
        }
        at = (bytes + note.n_descsz + align - 1) & -align;
    }
    return false;
}

bool elf_build_id(char id[BUILD_ID_ROOM], uintptr_t base, const Elf64_Phdr *segments, size_t count)
{
    for (const Elf64_Phdr *each = segments; each < segments + count; each++) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): ELF keeps addresses as integers */
        const unsigned char *notes = (const unsigned char *)(base + each->p_vaddr);
        if (each->p_type == PT_NOTE && is_loaded(each, segments, count) &&
            find_id(id, notes, each->p_memsz, each->p_align == 8 ? 8 : 4))
            return true;
    }
    return false;
}
