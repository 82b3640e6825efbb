/* Whether a twin would have all that its original has, and how many communicators there can be.
 *
 * Open MPI stacks its coll components by priority, for each collective. Some run it; others do
 * something and hand it to the one below (ompi/mca/coll/base/coll_base_comm_select.c). A twin puts
 * tuned in place of the first kind, and keeps the second. */
#include <dlfcn.h>
#include <fnmatch.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "openmpi/openmpi.h"

/* Those that a twin needs no word about: they serve other communicators or other calls, or only
 * what tuned leaves. */
#define BYSTANDERS "base,basic,ftagree,inter,libnbc,self"

static const char *value_of(const struct mpit_setting *variables, const char *pattern)
{
    for (; variables->name; variables++) {
        if (fnmatch(pattern, variables->name, FNM_EXTMATCH) == 0)
            return variables->value ? variables->value : "";
    }
    return NULL;
}

static bool is_on(const struct mpit_setting *variables, const char *name)
{
    const char *value = value_of(variables, name);
    return value && strtol(value, NULL, 10) != 0;
}

/* Only a component that is open has variables. */
static bool finds_unknown_component(const struct mpit_setting *variables, char name[64])
{
    static const char known[] =
        "," OPENMPI_WRAPPING_COMPONENTS ",tuned," OPENMPI_RUNNING_COMPONENTS "," BYSTANDERS ",";
    const char *tuned = value_of(variables, "coll_tuned_priority");
    for (const struct mpit_setting *each = variables; tuned && each->name; each++) {
        char word[96];
        if (fnmatch("coll_*_major_version", each->name, 0) != 0 ||
            sscanf(each->name, "coll_%63[^_]", name) != 1)
            continue;
        snprintf(word, sizeof word, ",%s,", name);
        if (strstr(known, word))
            continue;
        snprintf(word, sizeof word, "coll_%s_priority", name);
        const char *priority = value_of(variables, word);
        if (!priority || strtol(priority, NULL, 10) >= strtol(tuned, NULL, 10))
            return true;
    }
    return false;
}

static int is_gpu_transport(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    return fnmatch("*/libuct_@(cuda|rocm|ze).so*", object->dlpi_name, FNM_EXTMATCH) == 0;
}

bool openmpi_twins_differ(const struct mpit_setting *variables, char *why, size_t room)
{
    bool knows_gpus = is_on(variables, "opal_cuda_support") ||
                      value_of(variables, "accelerator_@(cuda|rocm|ze)_major_version");
    bool ucx_moves_gpu_data = dl_iterate_phdr(is_gpu_transport, NULL);
    const char *offload = is_on(variables, "coll_ucc_enable")     ? "UCC"
                          : is_on(variables, "coll_hcoll_enable") ? "HCOLL"
                                                                  : NULL;
    char name[64];
    if (finds_unknown_component(variables, name))
        snprintf(why, room,
                 "mpit does not know what Open MPI's component coll/%s does, and a switched call "
                 "would bypass it",
                 name);
    else if (offload && (knows_gpus || ucx_moves_gpu_data))
        snprintf(why, room,
                 "%s may be handling buffers in GPU memory, and a switched call would bypass it",
                 offload);
    else if (ucx_moves_gpu_data && !knows_gpus && value_of(variables, "pml_ucx_major_version"))
        snprintf(why, room,
                 "UCX can move buffers in GPU memory, but this Open MPI cannot copy them, as "
                 "another algorithm might have to");
    else
        return false;
    return true;
}

/* The table of the pml in use is a list of functions, whose length differs between versions, and
 * then this limit (ompi/mca/pml/pml.h). */
size_t openmpi_most_communicators(void)
{
    enum { MOST_FUNCTIONS = 32 };
    void *const *words = dlsym(RTLD_DEFAULT, "mca_pml");
    for (size_t i = 0; words && i < MOST_FUNCTIONS; i++) {
        uint32_t limit;
        memcpy(&limit, &words[i], sizeof limit);
        if (words[i] && !dladdr(words[i], &(Dl_info){0}))
            return limit;
    }
    return 0;
}
