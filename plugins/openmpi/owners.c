/* Which component runs each collective of a communicator.
 *
 * A communicator points to a table with a function and a module for each collective
 * (mca_coll_base_comm_coll_t in ompi/mca/coll/coll.h). A module is an object whose class has a name
 * such as mca_coll_han_module_t. Where the pointer lies differs between builds, so it is searched
 * for once, in memory that is read through a pipe in case it is not there. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "openmpi/openmpi.h"

#define BOTH(X) X("") X("i")
#define IN_ORDER(i)                                                                                \
    i "allgather", i "allgatherv", i "allreduce", i "alltoall", i "alltoallv", i "alltoallw",      \
        i "barrier", i "bcast", i "exscan", i "gather", i "gatherv", i "reduce",                   \
        i "reduce_scatter", i "reduce_scatter_block", i "scan", i "scatter", i "scatterv",

static const char *const collectives[] = {BOTH(IN_ORDER)};

enum {
    COLLECTIVES = sizeof collectives / sizeof *collectives,
    COMM_WORDS = 96,
    MOST_KINDS = 32,
    MOST_WRAPPERS = 8,
};

struct entry {
    void *function;
    void *const *module;
};

/* opal_class_t */
struct class
{
    const char *name;
    const struct class *parent;
    void *constructor, *destructor;
    int initialized, depth;
    void *constructors, *destructors;
    size_t size;
};

static struct kind {
    const struct class *class;
    char component[32];
    bool wraps; /* it hands calls on, by a table that follows the part that all modules have */
} kinds[MOST_KINDS];

static const struct class *base_class;
static size_t table_word, class_word; /* the second is 1 in a build for debugging */

/* It makes the system call itself, since a program's sanitizer would check what write() reads. */
static bool read_safely(void *to, const void *from, size_t size)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
        return false;
    bool whole = syscall(SYS_write, ends[1], from, size) == (ssize_t)size &&
                 read(ends[0], to, size) == (ssize_t)size;
    close(ends[0]);
    close(ends[1]);
    return whole;
}

static bool is_module(void *const *object)
{
    const struct class *at;
    struct class class;
    if (!object || !read_safely((void *)&at, (const void *)(object + class_word), sizeof(void *)))
        return false;
    for (int depth = 0; at != base_class && depth < 4 && read_safely(&class, at, sizeof class);
         depth++)
        at = class.parent;
    return at == base_class;
}

static bool find_table(void *const *comm)
{
    base_class = dlsym(RTLD_DEFAULT, "mca_coll_base_module_t_class");
    for (class_word = 0; base_class && class_word < 2; class_word++) {
        for (table_word = 1; table_word < COMM_WORDS; table_word++) {
            void *word;
            struct entry table[COLLECTIVES];
            if (!read_safely((void *)&word, (const void *)(comm + table_word), sizeof word))
                return false;
            bool fits = (uintptr_t)word > 4096 && read_safely(table, word, sizeof table);
            for (size_t i = 0; fits && i < COLLECTIVES; i++)
                fits = (i && table[i].module == table[i - 1].module) || is_module(table[i].module);
            if (fits && dladdr(table->function, &(Dl_info){0}))
                return true;
        }
    }
    return false;
}

/* NULL if there are too many. */
static const struct kind *kind_of(void *const *module)
{
    const struct class *class = module[class_word];
    struct kind *kind = kinds;
    while (kind < kinds + MOST_KINDS && kind->class && kind->class != class)
        kind++;
    if (kind == kinds + MOST_KINDS || kind->class)
        return kind < kinds + MOST_KINDS ? kind : NULL;
    const char *name = strstr(class->name, "coll_");
    name = name ? name + strlen("coll_") : class->name;
    const char *end = strstr(name, "_module");
    char word[sizeof kind->component + 2];
    snprintf(kind->component, sizeof kind->component, "%.*s",
             (int)(end ? (size_t)(end - name) : strlen(name)), name);
    snprintf(word, sizeof word, ",%s,", kind->component);
    kind->wraps = strstr("," OPENMPI_WRAPPING_COMPONENTS ",", word) &&
                  class->size >= base_class->size + COLLECTIVES * sizeof(struct entry);
    kind->class = class;
    return kind;
}

/* What a wrapper hands a call to is checked the first time, since only its source says so. */
static const char *owner_of(const struct entry *table, size_t collective)
{
    static signed char hands_on[MOST_KINDS][COLLECTIVES];
    void *const *module = table[collective].module;
    for (int depth = 0; module && depth < MOST_WRAPPERS; depth++) {
        const struct kind *kind = kind_of(module);
        if (!kind || !kind->wraps)
            return kind ? kind->component : NULL;
        signed char *checked = &hands_on[kind - kinds][collective];
        module =
            ((const struct entry *)((const char *)module + base_class->size))[collective].module;
        if (!*checked)
            *checked = is_module(module) ? 1 : -1;
        if (*checked < 0)
            return NULL;
    }
    return NULL;
}

size_t openmpi_owners(const void *comm, struct mpit_setting *owners, size_t room)
{
    static enum { UNTRIED, FOUND, NOT_FOUND } layout;
    if (layout == UNTRIED)
        layout = find_table(comm) ? FOUND : NOT_FOUND;
    const struct entry *table = layout == FOUND ? ((void *const *)comm)[table_word] : NULL;
    size_t count = 0;
    for (; table && count < COLLECTIVES && count < room; count++)
        owners[count] = (struct mpit_setting){collectives[count], NULL, owner_of(table, count)};
    return count;
}
