/* lib/mpit/selftest LIBRARY STOP_FILE: one rank of mpit-doctor's job, on any MPI library. */
#include <dlfcn.h>
#include <stdio.h>

#include "doctor/rank/sums.h"
#include "vars/library.h"

int main(int argc, char **argv)
{
    static struct library library;
    struct mpit_error err = {"the MPI library does not load here"};
    if (argc != 3) {
        fputs("this program is a part of mpit-doctor; run that\n", stderr);
        return 2;
    }
    void *handle = dlopen(argv[1], RTLD_LAZY | RTLD_GLOBAL), *module = NULL;
    if (handle && library_identify(&library, dlsym(handle, "PMPI_Get_library_version")) == 0)
        module = library_open_module(&library, "selftest", &err);
    __typeof__(&mpit_sums) sums = module ? dlsym(module, "mpit_sums") : NULL;
    if (!sums)
        fprintf(stderr, "%s\n", err.text);
    return sums ? sums(argv[2]) : 1;
}
