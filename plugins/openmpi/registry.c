/* What Open MPI's own registry of variables adds to MPI_T (opal/mca/base/mca_base_var.h). An MPI_T
 * index is an index into it. */
#include <dlfcn.h>

#include "openmpi/openmpi.h"

/* The shape of a record in versions 4 and 5, unless they were built for debugging. */
struct record {
    struct header {
        void *class;
        int references;
    } header;
    int index, group, level, type;
    char *names[3];
    struct {
        struct header header;
        void *items;
        size_t sizes[3];
    } synonyms;
    unsigned flags, scope, source;
    int synonym_for;
    void *description, *source_file, *enumerator;
    int binding;
    void *storage;
};

enum { DEFAULT_ONLY = 0x2, SETTABLE = 0x4, OVERRIDDEN = 0x10, SYNONYM = 0x20000 };

static int get_value(int index, void **address, unsigned *source, const char **file)
{
    static int (*function)(int, void **, unsigned *, const char **);
    if (!function)
        function = dlsym(RTLD_DEFAULT, "mca_base_var_get_value");
    return function ? function(index, address, source, file) : -1;
}

/* NULL unless the record has the shape above, as far as its own index can show. */
static const struct record *record_at(int index)
{
    static int (*function)(int, const struct record **);
    if (!function)
        function = dlsym(RTLD_DEFAULT, "mca_base_var_get");
    const struct record *record = NULL;
    return function && function(index, &record) == 0 && record->index == index ? record : NULL;
}

/* This is how the gate, which MPI_T will not write on version 4, is held open for just as long as
 * a twin takes to make. */
void *openmpi_storage(int index, const void *handle)
{
    (void)handle;
    void *address = NULL;
    return get_value(index, &address, NULL, NULL) == 0 ? address : NULL;
}

bool openmpi_origin(int index, struct mpit_origin *origin)
{
    static const char *const sources[] = {"default", "environment", "environment",
                                          "file",    "library",     "file"};
    void *address = NULL;
    unsigned source = 0;
    const char *file = NULL;
    if (get_value(index, &address, &source, &file) != 0 ||
        source >= sizeof sources / sizeof *sources)
        return false;
    origin->source = sources[source];
    origin->file = *origin->source == 'f' ? file : NULL;

    const struct record *record = record_at(index);
    int original = record && record->flags & SYNONYM ? record->synonym_for : -1;
    if (original >= 0)
        record = record_at(original);
    if (record && record->storage == address) {
        origin->synonym_of = original;
        origin->fixed = record->flags & (DEFAULT_ONLY | OVERRIDDEN);
        origin->locked = !(record->flags & SETTABLE);
    }
    return true;
}
