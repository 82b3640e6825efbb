/* UCX's variables, as `ucx_info -f` gets them: libucs prints the tables that its parts register
 * (src/ucs/config/parser.c). The text is used because the tables' fields differ between versions.
 */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

#include "util/base.h"
#include "util/text.h"
#include "vars/source-ask.h"
#include "vars/variable.h"

#define PREFIX "UCX_"
#define SYNTAX "Syntax: " /* starts the last line of a description */

enum { PRINT_CONFIG = 1, PRINT_HEADER = 2, PRINT_DOC = 4, PRINT_HIDDEN = 8 };

struct link {
    struct link *previous, *next;
};

/* The start of ucs_config_global_list_entry_t, from 1.10 on. */
struct table_entry {
    const char *name, *prefix;
    void *fields;
    size_t size;
    struct link link;
};

/* Older versions lack the last argument of the two that print, and so ignore it. */
static struct link *tables;
static void (*print_all)(FILE *, const char *prefix, int flags, struct link *, const char *filter);
static void (*print_table)(FILE *, const char *title, const void *values, void *fields,
                           const char *table_prefix, const char *prefix, int flags,
                           const char *filter);
static int (*set_defaults)(void *values, void *fields);

/* The first three come from the folder of the last, even if nothing else would lead there. */
static void *load(const char *path)
{
    static const char *const parts[] = {"libucm", "libucs", "libuct", "libucp"};
    char file[PATH_MAX];
    void *handle = NULL;
    const char *name = strrchr(path, '/');
    for (size_t i = 0; name && i < COUNT_OF(parts); i++) {
        snprintf(file, sizeof file, "%.*s/%s.so.0", (int)(name - path), path, parts[i]);
        handle = dlopen(file, RTLD_LAZY | RTLD_GLOBAL);
    }
    return handle ? handle : dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
}

static int open_ucx(const char *path, char version[24], struct mpit_error *err)
{
    void *handle = load(path), *components;
    unsigned count;
    if (!handle)
        return FAIL(err, "cannot load %s", dlerror());
    const char *(*get_version)(void) = dlsym(handle, "ucp_get_version_string");
    int (*load_transports)(void **, unsigned *) = dlsym(handle, "uct_query_components");
    tables = dlsym(handle, "ucs_config_global_list");
    print_all = dlsym(handle, "ucs_config_parser_print_all_opts");
    print_table = dlsym(handle, "ucs_config_parser_print_opts");
    set_defaults = dlsym(handle, "ucs_config_parser_set_default_values");
    text_shorten(version, 24, get_version ? get_version() : "");
    if (strverscmp(version, "1.10") < 0 || !load_transports || !tables || !print_all ||
        !print_table || !set_defaults)
        return FAIL(err, "%s is not UCX 1.10 or later, which can list its variables", path);
    load_transports(&components, &count);
    return 0;
}

/* With what the environment and UCX's files say. A table that has a wrong value is left out. */
static void print_values(FILE *out, int flags)
{
    print_all(out, PREFIX, flags, tables, NULL);
}

static void print_defaults(FILE *out, int flags)
{
    for (struct link *at = tables->next; at != tables; at = at->next) {
        const struct table_entry *entry = (void *)((char *)at - offsetof(struct table_entry, link));
        void *values = entry->fields ? calloc(1, entry->size + 1) : NULL;
        if (values && set_defaults(values, entry->fields) == 0)
            print_table(out, entry->name, values, entry->fields, entry->prefix, PREFIX, flags,
                        NULL);
        free(values);
    }
}

/* The caller frees it. */
static char *printed(void (*print)(FILE *, int), int flags)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (out) {
        print(out, PRINT_CONFIG | PRINT_HIDDEN | flags);
        fclose(out);
    }
    return text;
}

/* The comment above one variable. */
struct entry {
    struct buffer help;
    const char *category, *syntax, *inherits, *alias_of;
};

static const char *after(const char *line, const char *label)
{
    return starts_with(line, label) ? line + strlen(label) + strspn(line + strlen(label), " ")
                                    : NULL;
}

static void take_comment(struct entry *entry, const char *line)
{
    const char *rest;
    if ((rest = after(line, "# syntax:")))
        entry->syntax = rest;
    else if ((rest = after(line, "# inherits:")))
        entry->inherits = rest;
    else if ((rest = after(line, "# alias of:")))
        entry->alias_of = rest;
    else if (strlen(line) > 2)
        buffer_item(&entry->help, "\n", line + 2);
}

static const char *description_of(struct report *listing, const struct entry *entry,
                                  const char *more)
{
    return report_printf(listing, "%s%s\n" SYNTAX "%s", buffer_text(&entry->help), more,
                         text_or(entry->syntax, "unknown"));
}

/* UCX_IB_X sets UCX_RC_VERBS_X, UCX_UD_VERBS_X and so on, and has no entry of its own. Its value is
 * known if theirs are all the same. */
static void add_parents(struct report *listing, const struct entry *entry, const char *child)
{
    char name[NAME_ROOM];
    for (const char *at = text_or(entry->inherits, ""); *(at += strspn(at, ", "));) {
        size_t length = strcspn(at, ", ");
        text_part_or_empty(name, sizeof name, at, length);
        at += length;
        struct variable *parent = source_row(listing, name, "string");
        struct variable *row = (struct variable *)variable_find(listing, child);
        if (!row || row == parent)
            continue;
        if (getenv(name))
            row->source = "environment";
        if (!parent->description) {
            parent->description = description_of(
                listing, entry,
                report_printf(listing, "\nIt sets %s and the like, unless they are set.", child));
            parent->value = row->value;
            parent->default_value = row->default_value;
        }
        if (parent->category)
            continue;
        parent->value = same(parent->value, row->value) ? row->value : NULL;
        if (!same(parent->default_value, row->default_value))
            parent->default_value = NULL;
    }
}

static void take_variable(struct report *listing, const struct entry *entry, char *line,
                          const struct report *defaults)
{
    char *end = line + strcspn(line, "= ");
    const char *value = *end == '=' ? end + 1 : NULL;
    *end = '\0';
    struct variable *row = source_row(listing, line, "string");
    const struct variable *plain = defaults ? variable_find(defaults, line) : NULL;
    if (row->category)
        return;
    row->category = report_text(listing, text_or(entry->category, "UCX"));
    row->value = report_text(listing, value);
    row->default_value = plain ? report_text(listing, plain->value) : NULL;
    row->synonym_of = report_text(listing, entry->alias_of);
    row->description = value ? description_of(listing, entry, "") : "Deprecated: UCX ignores it.";
    if (defaults)
        add_parents(listing, entry, line);
}

/* A comment that no variable follows is the title of a table. */
static void take_text(struct report *listing, char *text, const struct report *defaults)
{
    struct entry entry = {0};
    const char *last_comment = NULL;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        if (*line == '#') {
            take_comment(&entry, line);
            last_comment = strlen(line) > 2 ? line + 2 : last_comment;
            continue;
        }
        if (starts_with(line, PREFIX))
            take_variable(listing, &entry, line, defaults);
        buffer_free(&entry.help);
        entry = (struct entry){.category = !*line && last_comment ? last_comment : entry.category};
        last_comment = NULL;
    }
    buffer_free(&entry.help);
    free(text);
}

static void list_ucx(struct report *listing)
{
    struct report defaults = {0};
    take_text(&defaults, printed(print_defaults, 0), NULL);
    take_text(listing, printed(print_values, PRINT_HEADER | PRINT_DOC), &defaults);
    FOR_EACH (plain, defaults.variables) {
        if (variable_find(listing, plain->name))
            continue;
        source_row(listing, plain->name, "string")->default_value =
            report_text(listing, plain->value);
        report_note_once(listing, "dead", "UCX rejects a value in a ucx.conf, so some are unknown");
    }
    report_free(&defaults);
    struct variable *folder = source_row(listing, "UCX_CONFIG_DIR", "string");
    folder->description = "A folder with a ucx.conf to read, besides the usual ones.";
    folder->value = folder->default_value = "";
    FOR_EACH (row, listing->variables) {
        struct variable *original =
            row->synonym_of ? (struct variable *)variable_find(listing, row->synonym_of) : NULL;
        const char *given = getenv(row->name);
        if (given && original)
            original->source = "environment";
        /* UCX prints 16k as 16K, and cuts a long value short. */
        if (given)
            row->value = report_text(listing, given);
        if (given || !row->source)
            row->source = given                                                 ? "environment"
                          : !row->value || same(row->value, row->default_value) ? "default"
                          : row->category                                       ? "file"
                                                                                : NULL;
    }
}

static size_t count_listed(void)
{
    size_t lines = 0;
    char *text = printed(print_values, 0);
    for (const char *at = text; at && (at = strstr(at, "\n" PREFIX)); at++)
        lines++;
    free(text);
    return lines;
}

static int check_ucx(const struct variable *variable, const char *value, struct mpit_error *err)
{
    static size_t all;
    if (!all)
        all = count_listed();
    if (getenv(variable->name)) /* a location, which the library was loaded with */
        return 0;
    setenv(variable->name, value, 1);
    size_t listed = count_listed();
    unsetenv(variable->name);
    const char *syntax = strstr(text_or(variable->description, ""), "\n" SYNTAX);
    return listed >= all ? 0
                         : FAIL(err, "UCX rejects it, and expects %s",
                                syntax ? syntax + strlen("\n" SYNTAX) : "another");
}

const struct variable_source ucx_source = {
    .name = "UCX",
    .role = "ucx",
    .prefix = PREFIX,
    .soname = "libucp.so.0",
    .locations = "UCX_MODULE_DIR,UCX_CONFIG_DIR",
    .optional_parts = ("UCX_CUDA_*,UCX_GDR_*,UCX_ROCM_*,UCX_ZE_*,UCX_GAUDI_*,UCX_KNEM_*,"
                       "UCX_XPMEM_*,UCX_CMA_*,UCX_UGNI_*,UCX_RDMA_CM_*,UCX_SRD_*,UCX_EFA_*,"
                       "UCX_GGA_*,UCX_DC_*,UCX_RC_MLX5_*,UCX_UD_MLX5_*,UCX_RC_*,UCX_UD_*,UCX_IB_*,"
                       "UCX_MLX5_*,UCX_STATS_*,UCX_VFS_*"),
    .selector = "UCX_TLS",
    .transports =
        ("all,self,shm,sm,mm,posix,sysv,cma,knem,xpmem,tcp,sockcm,rdmacm,cm,ib,rc,rc_v,"
         "rc_x,rc_verbs,rc_mlx5,rc_gda,ud,ud_v,ud_x,ud_verbs,ud_mlx5,dc,dc_x,dc_mlx5,gga,"
         "gga_mlx5,srd,ugni,ugni_rdma,ugni_smsg,ugni_udt,cuda,cuda_copy,cuda_ipc,gdr_copy,"
         "rocm,rocm_copy,rocm_ipc,rocm_gdr,ze,ze_copy,ze_ipc,gaudi,gaudi_gdr"),
    .open = open_ucx,
    .list = list_ucx,
    .check = check_ucx,
};
