/* libfabric's variables, as `fi_info -e` gets them. It has no parser that could be asked about a
 * value, so the checks follow fi_param_get() in its src/var.c. */
#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>
#include <strings.h>

#include "util/base.h"
#include "util/text.h"
#include "vars/source-ask.h"

/* struct fi_param, which is part of the ABI. */
struct parameter {
    const char *name;
    int type;
    const char *help, *value;
};

static const char *const types[] = {"string", "int", "bool", "unsigned long"};
static int (*get_parameters)(struct parameter **, int *count);
static void (*free_parameters)(struct parameter *);

static int open_libfabric(const char *path, char version[24], struct mpit_error *err)
{
    void *handle = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
    if (!handle)
        return FAIL(err, "cannot load %s", dlerror());
    uint32_t (*get_version)(void) = dlsym(handle, "fi_version");
    get_parameters = dlsym(handle, "fi_getparams");
    free_parameters = dlsym(handle, "fi_freeparams");
    if (!get_version || !get_parameters || !free_parameters)
        return FAIL(err, "%s is not libfabric", path);
    snprintf(version, 24, "%u.%u", get_version() >> 16, get_version() & 0xffff);
    return 0;
}

static bool is_one_of(const char *words, const char *value)
{
    char lower[8] = "";
    for (size_t i = 0; strlen(value) < sizeof lower && value[i]; i++)
        lower[i] = (char)tolower((unsigned char)value[i]);
    return text_in_list(words, lower);
}

static const char *as_switch(const char *value)
{
    return is_one_of("1,true,yes,on", value)    ? "1"
           : is_one_of("0,false,no,off", value) ? "0"
                                                : NULL;
}

static bool is_number(const char *value, int base)
{
    char *end;
    (void)strtoull(value, &end, base);
    return end > value && !*end;
}

static const char *typed_value(struct report *listing, const char *type, const char *value)
{
    return report_text(listing, same(type, "bool") ? text_or(as_switch(value), value) : value);
}

/* Only the help tells a default. It counts if it is one word: "(default: 256)", "Default: no." */
static const char *default_in(struct report *listing, const char *help, const char *type)
{
    char word[32];
    for (const char *at = help; (at = strcasestr(at, "default"));) {
        bool in_brackets = at > help && at[-1] == '(';
        at += strlen("default");
        if (*at != ':' && !in_brackets)
            continue;
        at += strspn(at, ": ");
        size_t length = strcspn(at, " )\t\n");
        const char *rest = at + length + strspn(at + length, " \t\n");
        text_part_or_empty(word, sizeof word, at, length - (length && at[length - 1] == '.'));
        if (*word && (!*rest || *rest == ')') &&
            (same(type, "bool") ? !!as_switch(word) : same(type, "string") || is_number(word, 10)))
            return typed_value(listing, type, word);
    }
    return NULL;
}

static const char *one_line(struct report *listing, const char *help)
{
    struct buffer text = {0};
    for (size_t length; *(help += strspn(help, " \t\n")); help += length) {
        length = strcspn(help, " \t\n");
        buffer_printf(&text, "%s%.*s", text.size ? " " : "", (int)length, help);
    }
    const char *kept = report_text(listing, buffer_text(&text));
    buffer_free(&text);
    return text_or(kept, "");
}

static void list_libfabric(struct report *listing)
{
    struct parameter *all;
    int count = 0;
    if (get_parameters(&all, &count) != 0 || count <= 0)
        return;
    for (const struct parameter *each = all; each < all + count; each++) {
        const char *type = types[(size_t)each->type < COUNT_OF(types) ? each->type : 0];
        struct variable *row = source_row(listing, each->name, type);
        const char *given = getenv(each->name);
        row->description = one_line(listing, text_or(each->help, ""));
        row->category = "libfabric";
        row->default_value = default_in(listing, row->description, type);
        row->value = given ? typed_value(listing, type, given) : row->default_value;
        row->source = given ? "environment" : "default";
    }
    free_parameters(all);
}

static int check_libfabric(const struct variable *variable, const char *value,
                           struct mpit_error *err)
{
    if (same(variable->type, "bool"))
        return as_switch(value)
                   ? 0
                   : FAIL(err, "libfabric takes 0, 1, yes, no, true, false, on or off");
    if (same(variable->type, "string") || is_number(value, 0))
        return 0;
    return FAIL(err, "libfabric takes a number with no unit, and would read this as %lld",
                strtoll(value, NULL, 0));
}

const struct variable_source libfabric_source = {
    .name = "libfabric",
    .role = "libfabric",
    .prefix = "FI_",
    .soname = "libfabric.so.1",
    .locations = "FI_PROVIDER_PATH",
    .optional_parts = ("FI_BGQ_*,FI_CXI_*,FI_EFA_*,FI_GNI_*,FI_HMEM*,FI_LNX_*,FI_LPP_*,FI_MLX_*,"
                       "FI_NET_*,FI_OFI_*,FI_OPX_*,FI_PSM_*,FI_PSM2_*,FI_PSM3_*,FI_SHM_*,FI_SM2_*,"
                       "FI_SOCKETS_*,FI_TCP_*,FI_UCX_*,FI_UDP_*,FI_USNIC_*,FI_VERBS_*"),
    .selector = "FI_PROVIDER",
    .transports =
        ("bgq,cxi,efa,gni,lnx,lpp,mlx,net,netdir,opx,psm,psm2,psm3,shm,sm2,sockets,tcp,ucx,"
         "udp,usnic,verbs,rxd,rxm,mrail,ofi_rxd,ofi_rxm,ofi_mrail"),
    .open = open_libfabric,
    .list = list_libfabric,
    .check = check_libfabric,
};
