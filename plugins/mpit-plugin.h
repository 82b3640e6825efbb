/* What mpit knows about one MPI library. A plugin is a shared object that needs only libc and
 * exports one constant, `mpit_plugin`. It is loaded into ranks, the daemon and the commands.
 *
 * The knowledge is tables. Each ends with a zeroed row, and the first row that fits is used.
 *   name      is a glob, matched without regard to case. One % stands for a collective (bcast,
 *             ibcast, reduce_scatter), and for the same one in the row's other names.
 *   versions  is NULL for all, or "FROM:BEFORE", where either may be empty: "4.1:5", ":4.2". */
#ifndef MPIT_PLUGIN_H
#define MPIT_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MPIT_PLUGIN_ABI 1

/* How a running job is made to use a collective's variable. */
enum mpit_route {
    MPIT_ROUTE_TWIN = 1, /* hold the value while making a twin of the communicator, and use that */
    MPIT_ROUTE_CALL,     /* hold the value for the length of each call */
};

/* A variable that picks a collective's algorithm. The value 0 leaves the choice to the library. */
struct mpit_algorithm {
    const char *name, *versions;
    enum mpit_route route;
    /* What must also hold for any other value to count; mpit brings these along. */
    struct {
        const char *name, *value;
    } needs[2];
    /* A string variable that, when it is set and `needs` held at launch, wins over this one. */
    const char *overridden_by;
};

/* A variable that tunes some of a collective's algorithms. */
struct mpit_parameter {
    const char *name, *versions;
    enum mpit_route route;
    /* The algorithms that read it, joined by commas. NULL if any may, "" if none does. */
    const char *read_by;
    int64_t least, most;
};

/* What a call must be like for an algorithm to run it, and get it right. */
enum mpit_condition {
    MPIT_NEVER = 1 << 0,
    MPIT_TWO_RANKS = 1 << 1,
    MPIT_POWER_OF_TWO_RANKS = 1 << 2,
    MPIT_EVEN_RANKS = 1 << 3,
    MPIT_COMMUTATIVE = 1 << 4,
    MPIT_BUILTIN_OP = 1 << 5,
    MPIT_IN_PLACE = 1 << 6,
    MPIT_NOT_IN_PLACE = 1 << 7,
    MPIT_ELEMENT_PER_RANK = 1 << 8, /* a reduction of at least as many elements as ranks */
};

struct mpit_restriction {
    const char *name, *versions;
    const char *algorithms; /* joined by commas */
    unsigned conditions;
    const char *why; /* finishes "ALGORITHM ..."; needed with MPIT_NEVER */
};

struct mpit_variable_set {
    const char *name, *versions;
};

struct mpit_plugin {
    uint32_t abi;  /* MPIT_PLUGIN_ABI; checked before any other field is read */
    uint32_t size; /* sizeof(struct mpit_plugin); fields added after it count as absent */
    const char *library;
    /* The plugin serves a library whose MPI_Get_library_version text starts with this. The
     * first number after it is the version. */
    const char *version_prefix;

    /* All that follows is optional. */
    const char *const *env_prefixes; /* ends with NULL */
    const struct mpit_algorithm *algorithms;
    const struct mpit_parameter *parameters;
    const struct mpit_restriction *restrictions;
    /* Variables that crash the process when they are read or written. */
    const struct mpit_variable_set *untouchable;
    /* An info key and value that make a twin obey its algorithm variables. */
    const char *twin_info_key, *twin_info_value;
    /* Whether MPI_T must be closed before MPI_Finalize; otherwise it is never closed. */
    bool close_mpi_t;

    /* Writes "0=auto,1=binomial" for a variable that MPI_T gives no enumeration for. */
    bool (*choices)(const char *name, const char *description, char *choices, size_t room);
    /* Where the library keeps an integer or bool variable, given its MPI_T index and handle.
     * mpit checks the answer against MPI_T before it stores there. */
    void *(*storage)(int index, const void *handle);
};

extern __attribute__((visibility("default"))) const struct mpit_plugin mpit_plugin;

#endif
