/* What mpit knows about one MPI library. A plugin is a shared object that needs only libc and
 * exports one constant, `mpit_plugin`. It is loaded into ranks, the daemon and the commands.
 *
 * The knowledge is tables. Each ends with a zeroed row, and the first row that fits is used.
 *   name      is a glob, matched without regard to case, with ksh's @(a|b). One % stands for a
 *             collective (bcast, ibcast), and for the same one in the row's other names.
 *   versions  is NULL for all, or "FROM:BEFORE", where either may be empty: "4.1:5", ":4.2". */
#ifndef MPIT_PLUGIN_H
#define MPIT_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MPIT_PLUGIN_ABI 1

/* If no plugin serves a library's version text, mpit adds this to it, and the name of its ABI:
 * openmpi, mpich or standard. A plugin whose `version_prefix` is those two then serves it. */
#define MPIT_ABI_MARK "\nABI found by mpit: "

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

/* A parameter that mpit-tune varies, with each algorithm that reads it. */
struct mpit_tunable {
    const char *name, *versions;
    const char *values; /* joined by commas */
    bool is_bytes; /* a value is tried on calls of more bytes than it; otherwise, of more ranks */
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
    /* A blocking broadcast with one datatype on all ranks. mpit meets it by passing bytes. */
    MPIT_AS_BYTES = 1 << 9,
    MPIT_SHARED_HOST = 1 << 10, /* some host has several of the ranks; only for `layouts` */
};

/* As a restriction's `algorithms`, for a parameter: every value but 0. Give its exact name. */
#define MPIT_UNLESS_ZERO "not 0"

struct mpit_restriction {
    const char *name, *versions;
    const char *algorithms; /* joined by commas */
    unsigned conditions;
    /* Finishes "ALGORITHM ...". It is needed with MPIT_NEVER. With other conditions, it makes
     * mpit-check report the value in a file that the library reads without mpit. */
    const char *why;
};

struct mpit_variable_set {
    const char *name, *versions;
};

/* Performance variables that only some windows have, though the library binds them to any. */
struct mpit_window_pvars {
    const char *name, *versions;
    const char *window; /* how the name that the library gives such a window starts */
};

/* When a change to a variable counts. */
enum mpit_effect { MPIT_UNKNOWN, MPIT_CONSTANT, MPIT_BEFORE_INIT, MPIT_NEW_COMM, MPIT_LIVE };

/* MPIT_NEW_COMM and MPIT_LIVE let mpit write the variable in a running job, so they promise that
 * this is safe. Algorithms and parameters need no rule: their route says it. */
struct mpit_rule {
    const char *name, *versions;
    enum mpit_effect effect;
    const char *why;    /* a clause: "sizes a buffer that is made once" */
    const char *source; /* where that can be seen, in the library's sources */
    const char *type;   /* if not NULL, the rule is only for variables of this type */
};

/* A variable that counts only while another has some value. */
struct mpit_gate {
    const char *name, *versions;
    const char *gate, *open;
    /* The value at which the variable does nothing even then. NULL if the gate matters only in
     * some jobs: it is opened for a launch setting, but never reported as shut. */
    const char *resting;
};

/* What a value must be like, beyond its type, for a job to survive it. */
struct mpit_limit {
    const char *name, *versions;
    enum {
        MPIT_BETWEEN = 1, /* a number from `least` to `most` */
        MPIT_ONE_OF,      /* one of `words`, which are joined by commas */
        MPIT_FILE,        /* empty, or the path of a file that can be read */
        /* A list of at least `least` components, `words` among them; or ^ and a list without
         * `words`. X is a component if some variable's name starts with NAME_X_. */
        MPIT_COMPONENTS,
    } kind;
    int64_t least, most;
    const char *words;
};

/* A name that users may know, and that is not a variable of this version. */
struct mpit_rename {
    const char *name, *versions; /* has no %; with a * at its end, no other wildcard */
    const char *present;         /* its * stands for the same text; NULL if nothing replaces it */
    const char *why;             /* a clause; NULL if the library itself accepts the name */
};

/* A value that starts with a comma is added to a list of components, if the user has given one. */
struct mpit_setting {
    const char *name, *versions;
    const char *value;
};

/* What a library records about a variable, and MPI_T does not show. */
struct mpit_origin {
    const char *source; /* "default", "environment", "file" or "library" */
    const char *file;
    int synonym_of; /* an MPI_T index, or -1 */
    bool fixed;     /* no setting changes it, at any time */
    bool locked;    /* a write through MPI_T would now be refused */
};

/* A library that opens components at run time, if they load. */
struct mpit_component_folder {
    const char *library; /* how its soname starts */
    const char *folder;  /* relative to the library's own */
};

/* What shows whether the part that read an environment variable did any work. An activity is the
 * name of an MPI function that the program called, that of a transport that carried its bytes
 * (shared-memory, tcp, rdma), or "hosts" if one did so between hosts. Only `name` ignores case. */
struct mpit_part {
    const char *name, *versions; /* of the variable, as the environment has it */
    /* The row fits only if MPI_T lists variables like these, and MPI_Get_library_version's text is
     * like `build`. A variable *_enable that is 0 does not count. */
    const char *listed[2], *build;
    const char *unless_set; /* if a variable like this was set, nothing can be told */
    /* An activity like `works_if` shows work, and `in_use` is a clause that says why. A row that
     * has the clause alone says that nothing can show it. */
    const char *in_use, *works_if;
    /* With no activity like `idle_unless`, there was none, and `idle` is a clause that says why. */
    const char *idle, *idle_unless;
    bool starts_late; /* the library reads the variable only at the first such activity */
};

#define MPIT_ANY_TRANSPORT "@(shared-memory|tcp|rdma)"
#define MPIT_NETWORK_TRANSPORT "@(tcp|rdma)"
/* The variables of these layers that bear on any message, and those that act as UCX is loaded. */
#define MPIT_UCX_FOR_MESSAGES "UCX_@(TLS|NET_DEVICES|@(RNDV|ZCOPY|BCOPY)_THRESH|PROTO_ENABLE)"
#define MPIT_LIBFABRIC_FOR_MESSAGES "FI_PROVIDER"
#define MPIT_UCX_ON_LOADING "UCX_@(LOG_*|MEM_*|MODULE*|WARN_*|*ERROR*|DEBUG_*|VFS_*|STATS_*)"

enum mpit_fault {
    MPIT_TCP_ON_HOST = 1,
    MPIT_NO_RDMA,
    MPIT_NO_SINGLE_COPY,
    MPIT_LOW_EAGER_LIMIT,
};

/* A setting that is to blame for a fault of transport, and how to mend it. Every row that fits is
 * used. */
struct mpit_cause {
    const char *name, *versions; /* exactly; an MPI_T variable's, or else one in the environment */
    enum mpit_fault fault;
    enum {
        /* A list with no item like `pattern` or `others`, or ^ and a list with one like `pattern`.
         * The first is mended by adding `fix`, and the second by taking those items out. */
        MPIT_LACKS = 1,
        MPIT_IS,    /* a value like `pattern` */
        MPIT_BELOW, /* a size of fewer than `usual` bytes */
    } test;
    const char *pattern, *others; /* globs */
    int64_t usual;
    const char *fix;    /* NULL to clear the variable */
    const char *effect; /* finishes "NAME is VALUE, which ..." */
    /* The row fits only if MPI_T lists the first of these variables, and not the second. */
    const char *if_listed, *unless_listed;
    const char *transport; /* that an eager limit is for, as in the log; NULL for any */
};

/* A launch setting that mpit-tune --relaunch tries. Every row that fits is used. */
struct mpit_candidate {
    const char *name, *versions; /* exactly; an MPI_T variable's, unless the row has a `layer` */
    /* Joined by spaces. NULL for a limit on the size of messages, which is tried near the sizes
     * that take the job's time, from `least` to `most`. It is `usual` unless it is a number. */
    const char *values;
    int64_t least, most, usual;
    const char *with; /* more NAME=VALUE for the environment, joined by spaces */

    /* The row fits only if each of these holds that is given. */
    const char *layer;                     /* ucx or libfabric: the job has loaded it */
    const char *if_listed, *unless_listed; /* as in struct mpit_cause */
    const char *if_built;                  /* MPI_T lists this variable before MPI_Init */
    const char *transport;                 /* it may have carried the job's bytes */
    int64_t if_bytes;                      /* the job sends messages of at least this size */
    bool if_one_host;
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

    const struct mpit_rule *rules;
    const struct mpit_rule *inherited_rules; /* those of the library that it is built from */
    const struct mpit_gate *gates;
    const struct mpit_limit *limits;
    const struct mpit_rename *renames;
    /* While this variable has this value, no algorithm needs its `needs`. */
    struct {
        const char *name, *value;
    } needs_waived_by;
    /* Variables that take any number, though they have names for some. */
    const struct mpit_variable_set *open_ended;
    /* Names in the environment, less their prefix, that a launcher sets for its own use. */
    const struct mpit_variable_set *launcher_names;
    /* The same for those that only a launcher or a compiler wrapper reads. */
    const struct mpit_variable_set *read_outside_ranks;
    /* "NAME=VALUE" for the environment, to make the library read none of its settings files. */
    const char *no_files;
    /* Whether the environment sets even a variable whose scope is constant. */
    bool constant_scope_is_settable;
    /* Whether MPI_T shows a string's default, whatever the environment made it. */
    bool strings_are_copies;
    /* Whether a value in the environment that the library cannot parse ends the job. */
    bool strict_environment;

    /* Performance variables that crash a process that uses them. */
    const struct mpit_variable_set *untouchable_pvars;
    const struct mpit_setting *for_pvars; /* launch settings that make it offer more of them */
    const struct mpit_variable_set *unwritable_pvars; /* a write crashes; all else is safe */
    const struct mpit_window_pvars *window_pvars;
    const char *why_no_pvars; /* a clause, for a build that has none */

    /* The names that its launcher may have, best first, and an option that lets it start more
     * ranks than there are cores. */
    const char *const *launchers; /* ends with NULL */
    const char *oversubscribe;

    /* Fills in `origin`, given an MPI_T index. Without it, mpit looks in the environment. */
    bool (*origin)(int index, struct mpit_origin *origin);
    /* Writes the nth name, from 0, that sets a variable in the environment; the first wins over
     * the rest. Without it, they are each of `env_prefixes` and the variable's name. */
    bool (*env_name)(const char *name, const char *description, int nth, char *env, size_t room);
    /* For what `limits` cannot say: false, with a clause in `why`, if the value is not legal. */
    bool (*is_legal)(const char *description, const char *value, char *why, size_t room);

    const struct mpit_tunable *tunables;

    /* The versions whose MPI_Finalize can hang, over a network, after messages that went one way
     * or came late. mpit then sends its own both ways, and pauses after the last. */
    const char *needs_quiet_finalize;

    /* Calls `open_mpi_t` in a running job, having kept the library from loading parts that the job
     * cannot use. If it did, `load_unused` is called before the program itself opens MPI_T. */
    bool (*open_without_unused)(void (*open_mpi_t)(void));
    void (*load_unused)(void);

    /* The releases whose algorithms were all run to find the `restrictions`, joined by commas.
     * Each stands for its series: 4.1.4 for any 4.1. Users of another series are told so. */
    const char *swept_versions;
    /* The versions that run a forced algorithm on any call, even one that the library makes for
     * itself, where mpit cannot check it. An algorithm with a restriction is refused at launch. */
    const char *lacks_fallback;

    /* A variable that is 1 in a job that goes on after a rank has failed. mpit then sends no
     * message after MPI_Init, and changes nothing. */
    const char *fault_tolerance;
    /* These two are called in a rank, after MPI_Init. The first gets the names and values of its
     * variables: true, with a clause in `why`, if a twin may lack something that its original has.
     * The second gives the library's limit on communicators, or 0. */
    bool (*twins_differ)(const struct mpit_setting *variables, char *why, size_t room);
    size_t (*most_communicators)(void);

    /* These two help to find the library's files, before it is known which MPI they belong to.
     * The first is the library's name without ".so", if that may be other than "libmpi"; it may be
     * several globs, joined by commas. */
    const char *file_name;
    const struct mpit_component_folder *component_folders;

    const struct mpit_part *parts;
    /* Whether MPI_T stops listing the variables FRAMEWORK_COMPONENT_* of a component that the
     * library has not selected. */
    bool unlists_closed_parts;
    /* The sonames, joined by commas, of UCX or libfabric if it opens them only in MPI_Init. */
    const char *opens_later;
    /* A glob for the paths of its settings files that are the site's, and not a user's. */
    const char *site_files;

    const struct mpit_cause *causes;
    const struct mpit_candidate *candidates;

    /* Called in a rank, by one thread at a time, first with MPI_COMM_WORLD. For each collective
     * ("ibcast") of that communicator it gives as `value` the component that runs it, or NULL, in
     * text that lasts. The result is how many there are. */
    size_t (*owners)(const void *comm, struct mpit_setting *owners, size_t room);
    /* As `value`, the component that must run a collective for this variable to count. */
    const struct mpit_setting *components;
    /* The variable that ranks the component %s. It is held at 0 while a twin is made, for each
     * component that would otherwise take its calls. */
    const char *priority_of;
    /* The components, joined by commas, that run a collective by calling others. */
    const char *hands_calls_on;
    /* Algorithms that the library silently replaces unless a communicator's ranks lie so. A
     * `why` is told to whoever sets one. */
    const struct mpit_restriction *layouts;

    /* Whole names in the environment that the library may read, though MPI_T does not list them
     * before MPI_Init. They are passed on as they are. The second has those that are known, joined
     * by commas, for "did you mean". */
    const struct mpit_variable_set *unlisted;
    const char *unlisted_names;
    /* If the version text has this, the number after it is the one that `versions` are about. */
    const char *base_version_after;

    /* The components that some builds have, joined by commas. A name of one is never a slip. */
    const char *optional_components;
    /* As `value`, a component that takes this variable's calls on every communicator if its
     * priority is the higher. Every row that fits is used. */
    const struct mpit_setting *rivals;
    /* As `value`, a variable that must not be set together with this one. */
    const struct mpit_setting *clashes;
    /* Items of a value that a version no longer has. The name is as in the environment, and
     * `present` is a glob for the item. Every row that fits is used. */
    const struct mpit_rename *removed_values;
    /* The variable's row of `limits` does not apply if `gate` is set to a value like `open`.
     * Its `least` and `words` do not apply if the gate, a list of components, allows `resting`. */
    const struct mpit_gate *waivers;
    const char *rules_file; /* the variable that names a file of rules for algorithms */
};

extern __attribute__((visibility("default"))) const struct mpit_plugin mpit_plugin;

#endif
