/* The GNU build id of an object that is loaded in this process. */
#ifndef MPIT_UTIL_ELF_NOTES_H
#define MPIT_UTIL_ELF_NOTES_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BUILD_ID_ROOM = 65 };

/* Writes it in lower-case hex, given what dl_iterate_phdr() says. False if there is none. */
bool elf_build_id(char id[BUILD_ID_ROOM], uintptr_t base, const Elf64_Phdr *segments, size_t count);

#endif
