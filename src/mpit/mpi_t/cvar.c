#include "mpit/mpi_t/cvar.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "abis.h"
#include "model/value.h"
#include "util/base.h"
#include "util/memory.h"
#include "util/text.h"

enum {
    MOST_ELEMENTS = 32,
    /* For a string of unknown length: eight times the longest that an environment can bring. */
    STRING_ROOM = 1 << 20,
};

/* Start it zeroed: Open MPI stores one byte of a bool, but loads four. */
union elements {
    unsigned char bytes[MOST_ELEMENTS * sizeof(uint64_t)];
    uint8_t u8[MOST_ELEMENTS];
    int32_t i32[MOST_ELEMENTS];
    uint32_t u32[MOST_ELEMENTS];
    int64_t i64[MOST_ELEMENTS];
    uint64_t u64[MOST_ELEMENTS];
    double f64[MOST_ELEMENTS];
};

static struct named {
    struct named *next;
    struct cvar cvar;
    char name[NAME_ROOM];
} * all_named;

bool cvar_type_of(MPI_Datatype datatype, struct cvar_type *type)
{
    const struct cvar_type types[] = {
        {MPI_INT, "int", 4, CVAR_SIGNED},
        {MPI_INT32_T, "int", 4, CVAR_SIGNED},
        {MPI_UNSIGNED, "unsigned", 4, CVAR_UNSIGNED},
        {MPI_UINT32_T, "unsigned", 4, CVAR_UNSIGNED},
        {MPI_LONG, "long", sizeof(long), CVAR_SIGNED},
        {MPI_LONG_LONG, "long", 8, CVAR_SIGNED},
        {MPI_INT64_T, "long", 8, CVAR_SIGNED},
        {MPI_COUNT, "long", sizeof(MPI_Count), CVAR_SIGNED},
        {MPI_UNSIGNED_LONG, "unsigned long", sizeof(long), CVAR_UNSIGNED},
        {MPI_UNSIGNED_LONG_LONG, "unsigned long", 8, CVAR_UNSIGNED},
        {MPI_UINT64_T, "unsigned long", 8, CVAR_UNSIGNED},
        {MPI_C_BOOL, "bool", 1, CVAR_UNSIGNED},
        {MPI_DOUBLE, "double", 8, CVAR_DOUBLE},
        {MPI_CHAR, "string", 1, CVAR_STRING},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (types[i].datatype == datatype) {
            *type = types[i];
            return true;
        }
    }
    return false;
}

bool cvar_identify(int index, char name[NAME_ROOM], struct cvar_type *type)
{
    int length = NAME_ROOM, no_description = 0, verbosity, binding, scope;
    MPI_Datatype datatype;
    MPI_T_enum choices;
    return PMPI_T_cvar_get_info(index, name, &length, &verbosity, &datatype, &choices, NULL,
                                &no_description, &binding, &scope) == MPI_SUCCESS &&
           binding == MPI_T_BIND_NO_OBJECT && cvar_type_of(datatype, type);
}

int cvar_open(struct cvar *cvar, const struct plugin *plugin, int index)
{
    char name[NAME_ROOM];
    *cvar = (struct cvar){.index = index};
    if (!cvar_identify(index, name, &cvar->type) ||
        plugin_set_has(plugin, plugin->ops->untouchable, name) ||
        PMPI_T_cvar_handle_alloc(index, NULL, &cvar->handle, &cvar->count) != MPI_SUCCESS)
        return -1;
    if (cvar->type.kind == CVAR_STRING || (cvar->count > 0 && cvar->count <= MOST_ELEMENTS))
        return 0;
    cvar_close(cvar);
    return -1;
}

void cvar_close(struct cvar *cvar)
{
    PMPI_T_cvar_handle_free(&cvar->handle);
}

static bool is_small_integer(const struct cvar *cvar)
{
    return cvar->count == 1 && cvar->type.size <= sizeof(int) && cvar->type.kind != CVAR_STRING;
}

/* Believes the plugin only if the address is inside a loaded library, and MPI_T sees a store. */
static void *checked_storage(const struct cvar *cvar, const struct plugin *plugin)
{
    if (!plugin->ops->storage || !is_small_integer(cvar))
        return NULL;
    volatile unsigned char *address = plugin->ops->storage(cvar->index, (const void *)cvar->handle);
    union elements before = {0}, after = {0};
    Dl_info object;
    if (!address || !dladdr((void *)address, &object) ||
        PMPI_T_cvar_read(cvar->handle, &before) != MPI_SUCCESS ||
        memcmp(before.bytes, (void *)address, cvar->type.size) != 0)
        return NULL;
    *address ^= 1;
    PMPI_T_cvar_read(cvar->handle, &after);
    *address ^= 1;
    return after.bytes[0] == (before.bytes[0] ^ 1) ? (void *)address : NULL;
}

/* MPI_T_cvar_get_index would do, but it came only with MPI 3.1. */
static int index_of(const char *wanted)
{
    int count = 0;
    PMPI_T_cvar_get_num(&count);
    for (int index = 0; index < count; index++) {
        char name[NAME_ROOM];
        struct cvar_type type;
        if (cvar_identify(index, name, &type) && same(name, wanted))
            return index;
    }
    return -1;
}

struct cvar *cvar_named(const struct plugin *plugin, const char *name)
{
    for (struct named *named = all_named; named; named = named->next) {
        if (same(named->name, name))
            return &named->cvar;
    }
    int index = index_of(name);
    struct named *named = index < 0 ? NULL : calloc(1, sizeof *named);
    if (!named || cvar_open(&named->cvar, plugin, index) < 0) {
        free(named);
        return NULL;
    }
    named->cvar.storage = checked_storage(&named->cvar, plugin);
    text_copy_or_empty(named->name, sizeof named->name, name);
    named->next = all_named;
    all_named = named;
    return &named->cvar;
}

void cvar_close_named(void)
{
    while (all_named) {
        struct named *named = all_named;
        all_named = named->next;
        cvar_close(&named->cvar);
        free(named);
    }
}

/* The application may have chosen a locale with a decimal comma. */
static locale_t use_c_locale(void)
{
    static locale_t c_locale;
    if (!c_locale)
        c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return uselocale(c_locale);
}

static int read_string(const struct cvar *cvar, struct buffer *value)
{
    size_t room = abi_string_length(cvar->index, STRING_ROOM) + (size_t)GREATER(cvar->count, 0) + 1;
    char *text = memory_map(-1, room);
    if (!text)
        return -1;
    int status = PMPI_T_cvar_read(cvar->handle, text);
    buffer_add(value, text, strlen(text));
    munmap(text, room);
    return status == MPI_SUCCESS && !value->failed ? 0 : -1;
}

void cvar_format(const struct cvar *cvar, const void *buffer, struct buffer *value)
{
    union elements got = {0};
    if (cvar->type.kind == CVAR_STRING)
        buffer_add(value, buffer, strlen(buffer));
    if (cvar->type.kind == CVAR_STRING || cvar->count < 1 || cvar->count > MOST_ELEMENTS)
        return;
    memcpy(got.bytes, buffer, (size_t)cvar->count * cvar->type.size);
    locale_t theirs = use_c_locale();
    for (int i = 0; i < cvar->count; i++) {
        bool wide = cvar->type.size == 8;
        buffer_add(value, ":", i > 0);
        if (cvar->type.kind == CVAR_DOUBLE)
            buffer_printf(value, "%.15g", got.f64[i]);
        else if (cvar->type.kind == CVAR_SIGNED)
            buffer_printf(value, "%" PRId64, wide ? got.i64[i] : got.i32[i]);
        else if (cvar->type.size == 1)
            buffer_printf(value, "%d", got.u8[i] != 0);
        else
            buffer_printf(value, "%" PRIu64, wide ? got.u64[i] : got.u32[i]);
    }
    uselocale(theirs);
}

int cvar_read(const struct cvar *cvar, struct buffer *value)
{
    if (cvar->type.kind == CVAR_STRING)
        return read_string(cvar, value);
    union elements got = {0};
    if (PMPI_T_cvar_read(cvar->handle, &got) != MPI_SUCCESS)
        return -1;
    cvar_format(cvar, &got, value);
    return value->failed ? -1 : 0;
}

static void set_integer(const struct cvar *cvar, union elements *elements, int i, uint64_t bits)
{
    if (cvar->type.size == 1)
        elements->u8[i] = bits != 0;
    else if (cvar->type.size == 4)
        elements->u32[i] = (uint32_t)bits;
    else
        elements->u64[i] = bits;
}

int cvar_write(const struct cvar *cvar, const char *value)
{
    if (cvar->type.kind == CVAR_STRING)
        return strlen(value) < VALUE_ROOM && PMPI_T_cvar_write(cvar->handle, value) == MPI_SUCCESS
                   ? 0
                   : -1;
    union elements given = {0};
    locale_t theirs = use_c_locale();
    for (int i = 0; i < cvar->count; i++) {
        char *end;
        if (cvar->type.kind == CVAR_DOUBLE)
            given.f64[i] = strtod(value, &end);
        else
            set_integer(cvar, &given, i, strtoull(value, &end, 10));
        value = end + (*end == ':');
    }
    uselocale(theirs);
    return PMPI_T_cvar_write(cvar->handle, &given) == MPI_SUCCESS ? 0 : -1;
}

bool cvar_can_exchange(const struct cvar *cvar)
{
    union elements now = {0};
    return cvar->storage ||
           (is_small_integer(cvar) && PMPI_T_cvar_read(cvar->handle, &now) == MPI_SUCCESS &&
            PMPI_T_cvar_write(cvar->handle, &now) == MPI_SUCCESS);
}

__attribute__((noinline)) static int exchange_by_mpi_t(const struct cvar *cvar, int value)
{
    union elements old = {0}, given = {0};
    set_integer(cvar, &given, 0, (uint64_t)value);
    PMPI_T_cvar_read(cvar->handle, &old);
    PMPI_T_cvar_write(cvar->handle, &given);
    return cvar->type.size == 1 ? old.u8[0] : old.i32[0];
}

int cvar_exchange(const struct cvar *cvar, int value)
{
    if (!cvar->storage)
        return exchange_by_mpi_t(cvar, value);
    int old;
    if (cvar->type.size == 1) {
        old = *(unsigned char *)cvar->storage;
        *(unsigned char *)cvar->storage = value != 0;
    } else {
        old = *(int *)cvar->storage;
        *(int *)cvar->storage = value;
    }
    return old;
}
