#include "mpit/mpi_t/pvar.h"

#include <stdlib.h>

#include "util/base.h"
#include "util/text.h"

enum { MOST_LISTED = 256 }; /* elements as text; some variables have one for every rank */

const char *pvar_class_name(int class)
{
    const struct {
        int class;
        const char *name;
    } names[] = {
        {MPI_T_PVAR_CLASS_STATE, "state"},
        {MPI_T_PVAR_CLASS_LEVEL, "level"},
        {MPI_T_PVAR_CLASS_SIZE, "size"},
        {MPI_T_PVAR_CLASS_PERCENTAGE, "percentage"},
        {MPI_T_PVAR_CLASS_HIGHWATERMARK, "highwatermark"},
        {MPI_T_PVAR_CLASS_LOWWATERMARK, "lowwatermark"},
        {MPI_T_PVAR_CLASS_COUNTER, "counter"},
        {MPI_T_PVAR_CLASS_AGGREGATE, "aggregate"},
        {MPI_T_PVAR_CLASS_TIMER, "timer"},
        {MPI_T_PVAR_CLASS_GENERIC, "generic"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i].class == class)
            return names[i].name;
    }
    return NULL;
}

bool pvar_describe(int index, struct pvar_info *info)
{
    int length = sizeof info->name, no_description = 0, verbosity, class, read_only, continuous,
        atomic;
    MPI_Datatype datatype;
    MPI_T_enum choices;
    *info = (struct pvar_info){.index = index, .type.kind = CVAR_STRING};
    if (PMPI_T_pvar_get_info(index, info->name, &length, &verbosity, &class, &datatype, &choices,
                             NULL, &no_description, &info->binding, &read_only, &continuous,
                             &atomic) != MPI_SUCCESS)
        return false;
    cvar_type_of(datatype, &info->type);
    info->continuous = continuous != 0;
    info->read_only = read_only != 0;
    info->class = pvar_class_name(class);
    info->accumulates = text_in_list("counter,aggregate,timer", info->class);
    return true;
}

int pvar_bind(struct bound_pvar *pvar, MPI_T_pvar_session session, const struct pvar_info *info,
              void *object)
{
    *pvar = (struct bound_pvar){.info = *info, .session = session, .running = info->continuous};
    if (info->type.kind == CVAR_STRING ||
        PMPI_T_pvar_handle_alloc(session, info->index, object, &pvar->handle, &pvar->count) !=
            MPI_SUCCESS)
        return -1;
    if (pvar->count > 0)
        return 0;
    pvar_unbind(pvar);
    return -1;
}

void pvar_unbind(struct bound_pvar *pvar)
{
    PMPI_T_pvar_handle_free(pvar->session, &pvar->handle);
}

static double element(const struct cvar_type *type, const void *all, int i)
{
    if (type->kind == CVAR_DOUBLE)
        return ((const double *)all)[i];
    if (type->size == 1)
        return ((const uint8_t *)all)[i];
    if (type->kind == CVAR_SIGNED)
        return type->size == 8 ? (double)((const int64_t *)all)[i] : ((const int32_t *)all)[i];
    return type->size == 8 ? (double)((const uint64_t *)all)[i] : ((const uint32_t *)all)[i];
}

int pvar_read(const struct bound_pvar *pvar, double *sum, struct buffer *elements)
{
    void *all = calloc((size_t)pvar->count, sizeof(uint64_t));
    bool good = all && PMPI_T_pvar_read(pvar->session, pvar->handle, all) == MPI_SUCCESS;
    *sum = 0;
    for (int i = 0; good && i < pvar->count; i++) {
        double value = element(&pvar->info.type, all, i);
        *sum += value;
        if (pvar->count > 1 && i <= MOST_LISTED)
            buffer_printf(elements, i == MOST_LISTED ? ":..." : i ? ":%.15g" : "%.15g", value);
    }
    free(all);
    return good ? 0 : -1;
}

int pvar_write(const struct bound_pvar *pvar, double value)
{
    const struct cvar_type *type = &pvar->info.type;
    void *all = pvar->info.read_only ? NULL : calloc((size_t)pvar->count, sizeof(uint64_t));
    for (int i = 0; all && i < pvar->count; i++) {
        if (type->kind == CVAR_DOUBLE)
            ((double *)all)[i] = value;
        else if (type->size == 8)
            ((int64_t *)all)[i] = (int64_t)value;
        else if (type->size == 4)
            ((uint32_t *)all)[i] = (uint32_t)(int64_t)value;
        else
            ((uint8_t *)all)[i] = value != 0;
    }
    bool good = all && PMPI_T_pvar_write(pvar->session, pvar->handle, all) == MPI_SUCCESS;
    free(all);
    return good ? 0 : -1;
}

int pvar_set_running(struct bound_pvar *pvar, bool running)
{
    if (pvar->running != running &&
        (pvar->info.continuous ||
         (running ? PMPI_T_pvar_start(pvar->session, pvar->handle)
                  : PMPI_T_pvar_stop(pvar->session, pvar->handle)) != MPI_SUCCESS))
        return -1;
    pvar->running = running;
    return 0;
}

/* Open MPI resets some that it calls read-only, so the library is simply asked. */
int pvar_reset(const struct bound_pvar *pvar)
{
    return PMPI_T_pvar_reset(pvar->session, pvar->handle) == MPI_SUCCESS ? 0 : -1;
}
