/* What an ELF file asks of the loader, and offers. It is only read: nothing in it runs. */
#ifndef MPIT_DOCTOR_ELF_FILE_H
#define MPIT_DOCTOR_ELF_FILE_H

#include "util/buffer.h"

/* Steps through a buffer of strings that each end with a NUL. */
#define FOR_EACH_STRING(string, list)                                                              \
    for (const char *(string) = (list).data; (string) && (string) < (list).data + (list).size;     \
         (string) += strlen(string) + 1)

struct elf_file {
    int machine;
    char *interpreter, *soname, *rpath; /* each may be NULL */
    struct buffer needed;               /* sonames */
    bool has_runpath, defines_mpi;
    bool speaks_mpi; /* a file with no symbols has an MPI library's messages in it */
};

/* The error is a clause, such as "is not an ELF file". The caller frees the file in any case. */
int elf_file_read(struct elf_file *file, const char *path, struct mpit_error *err);
void elf_file_free(struct elf_file *file);

#endif
