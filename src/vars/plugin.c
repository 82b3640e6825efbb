#include "vars/plugin.h"

#include <ctype.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "util/base.h"
#include "util/paths.h"
#include "util/text.h"

static const struct mpit_plugin *load(const char *path, plugin_test *wanted, void *context)
{
    void *object = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!object)
        return NULL;
    const struct mpit_plugin *found = dlsym(object, "mpit_plugin");
    struct mpit_plugin widened = {0}, *kept;
    if (found && found->abi == MPIT_PLUGIN_ABI)
        memcpy(&widened, found, LESSER(found->size, sizeof widened));
    if (!widened.library || !widened.version_prefix || !wanted(&widened, context)) {
        dlclose(object);
        return NULL;
    }
    if (widened.size >= sizeof widened)
        return found;
    return (kept = malloc(sizeof widened)) ? memcpy(kept, &widened, sizeof widened) : NULL;
}

static const struct mpit_plugin *search(const char *folder, plugin_test *wanted, void *context)
{
    const struct mpit_plugin *ops = NULL;
    glob_t files = {0};
    if (*folder)
        path_glob(&files, folder, "*.so");
    for (size_t i = 0; !ops && i < files.gl_pathc; i++)
        ops = load(files.gl_pathv[i], wanted, context);
    globfree(&files);
    return ops;
}

const struct mpit_plugin *plugin_first(plugin_test *wanted, void *context)
{
    char folder[PATH_MAX];
    const struct mpit_plugin *ops = NULL;
    for (const char *at = secure_getenv("MPIT_PLUGIN_PATH"); !ops && at && *at;) {
        size_t length = strcspn(at, ":");
        text_part_or_empty(folder, sizeof folder, at, length);
        ops = search(folder, wanted, context);
        at += length + (at[length] == ':');
    }
    if (!ops && path_in_tree(folder, "lib/mpit/plugins", NULL) == 0)
        ops = search(folder, wanted, context);
    return ops;
}

static bool serves(const struct mpit_plugin *ops, void *library_text)
{
    const char *mark = strstr(library_text, MPIT_ABI_MARK);
    return starts_with(library_text, ops->version_prefix) || same(mark, ops->version_prefix);
}

static bool note_if_serving(const struct mpit_plugin *ops, void *text)
{
    if (*(const char **)text && serves(ops, *(void **)text))
        *(const char **)text = NULL;
    return false;
}

bool plugin_serves(const char *library_text)
{
    plugin_first(note_if_serving, (void *)&library_text);
    return !library_text;
}

static void take_version(char *version, size_t room, const char *text)
{
    text += strcspn(text, "0123456789");
    text_part_or_empty(version, room, text, strspn(text, "0123456789."));
}

struct plugin plugin_find(const char *library_text)
{
    static const struct mpit_plugin none = {.version_prefix = ""};
    const char *text = text_or(library_text, "this MPI library");
    const struct mpit_plugin *ops = plugin_first(serves, (void *)text);
    struct plugin plugin = {.ops = ops ? ops : &none};
    bool by_name = ops && starts_with(text, ops->version_prefix);
    size_t length = by_name ? strlen(ops->library) : strcspn(text, "\n,:0123456789");
    while (!by_name && length && (text[length - 1] == ' ' || text[length - 1] == '\t'))
        length--;
    text_shorten(plugin.library, LESSER(length + 1, sizeof plugin.library),
                 by_name ? ops->library : text);
    take_version(plugin.version, sizeof plugin.version,
                 text + (by_name ? strlen(ops->version_prefix) : 0));
    const char *base =
        ops && ops->base_version_after ? strstr(text, ops->base_version_after) : NULL;
    /* A stranger's number says nothing of what it was built from, so it counts as the oldest. */
    if (base || (ops && !by_name))
        take_version(plugin.base, sizeof plugin.base, text_or(base, "0"));
    return plugin;
}

bool plugin_version_in(const struct plugin *plugin, const char *versions)
{
    const char *version = *plugin->base ? plugin->base : plugin->version;
    if (!versions)
        return true;
    char from[24];
    size_t length = strcspn(versions, ":");
    const char *before = versions + length + (versions[length] == ':');
    text_part_or_empty(from, sizeof from, versions, length);
    return strverscmp(version, from) >= 0 && (!*before || strverscmp(version, before) < 0);
}

/* The length of "4.1" in "4.1.4". */
static size_t series_length(const char *version)
{
    size_t major = strspn(version, "0123456789");
    return version[major] == '.' ? major + 1 + strspn(version + major + 1, "0123456789") : major;
}

bool plugin_unswept(const struct plugin *plugin, const char *name, struct mpit_error *notice)
{
    const char *swept = plugin->ops->swept_versions;
    if (!swept || (!plugin_algorithm(plugin, name, NULL) && !plugin_parameter(plugin, name, NULL)))
        return false;
    size_t length = series_length(plugin->version);
    for (; *swept; swept += strcspn(swept, ","), swept += *swept == ',') {
        if (series_length(swept) == length && strncmp(swept, plugin->version, length) == 0)
            return false;
    }
    error_set(notice, "the algorithms of %s %s were not checked for harm", plugin->library,
              plugin->version);
    return true;
}

void plugin_expand(char name[NAME_ROOM], const char *pattern, enum collective collective)
{
    size_t before = strcspn(pattern, "%");
    const char *word = pattern[before] ? collective_name(collective) : "";
    snprintf(name, NAME_ROOM, "%.*s%s%s", (int)before, pattern, word,
             pattern + before + (pattern[before] == '%'));
    for (char *at = name; isupper((unsigned char)*pattern) && *at; at++)
        *at = (char)toupper((unsigned char)*at);
}

/* The longest wins, so that reduce_scatter_x is not taken for a variable of reduce. */
static enum collective collective_in(const char *name)
{
    enum collective best = COLLECTIVE_NONE;
    for (enum collective each = 0; each < COLLECTIVE_COUNT; each++) {
        char word[40];
        snprintf(word, sizeof word, "_%s_", collective_name(each));
        if (strcasestr(name, word) && strlen(collective_name(each)) > strlen(collective_name(best)))
            best = each;
    }
    return best;
}

static bool glob_fits(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

static bool name_fits(const char *pattern, const char *name)
{
    if (strncasecmp(pattern, name, strcspn(pattern, "%*?[@+!\\")) !=
        0) /* far cheaper than fnmatch */
        return false;
    const char *mark = strchr(pattern, '%');
    if (!mark)
        return glob_fits(pattern, name);
    char expanded[512];
    int before = (int)(mark - pattern);
    snprintf(expanded, sizeof expanded, "%.*s*%s", before, pattern, mark + 1);
    if (!glob_fits(expanded, name)) /* spares most names the search below */
        return false;
    snprintf(expanded, sizeof expanded, "%.*s%s%s", before, pattern,
             collective_name(collective_in(name)), mark + 1);
    return glob_fits(expanded, name);
}

bool plugin_row_fits(const struct plugin *plugin, const char *pattern, const char *versions,
                     const char *name, enum collective *collective)
{
    if (!name || !name_fits(pattern, name) || !plugin_version_in(plugin, versions))
        return false;
    if (collective)
        *collective = collective_in(name);
    return true;
}

const struct mpit_algorithm *plugin_algorithm(const struct plugin *plugin, const char *name,
                                              enum collective *collective)
{
    for (const struct mpit_algorithm *row = plugin->ops->algorithms; row && row->name; row++) {
        if (plugin_row_fits(plugin, row->name, row->versions, name, collective))
            return row;
    }
    return NULL;
}

const struct mpit_parameter *plugin_parameter(const struct plugin *plugin, const char *name,
                                              enum collective *collective)
{
    for (const struct mpit_parameter *row = plugin->ops->parameters; row && row->name; row++) {
        if (plugin_row_fits(plugin, row->name, row->versions, name, collective))
            return row;
    }
    return NULL;
}

const struct mpit_restriction *plugin_restriction(const struct plugin *plugin, const char *name,
                                                  const char *algorithm)
{
    for (const struct mpit_restriction *row = plugin->ops->restrictions; row && row->name; row++) {
        if (text_in_list(row->algorithms, algorithm) &&
            plugin_row_fits(plugin, row->name, row->versions, name, NULL))
            return row;
    }
    return NULL;
}

const void *plugin_row(const struct plugin *plugin, const void *table, size_t row_size,
                       const char *name)
{
    for (const char *at = table; at; at += row_size) {
        struct mpit_variable_set row; /* every kind of row starts like this one */
        memcpy(&row, at, sizeof row);
        if (!row.name)
            break;
        if (plugin_row_fits(plugin, row.name, row.versions, name, NULL))
            return at;
    }
    return NULL;
}

bool plugin_set_has(const struct plugin *plugin, const struct mpit_variable_set *set,
                    const char *name)
{
    return plugin_row(plugin, set, sizeof *set, name) != NULL;
}

const char *plugin_without_prefix(const struct plugin *plugin, const char *name)
{
    for (const char *const *prefix = plugin->ops->env_prefixes; prefix && *prefix; prefix++) {
        if (strncasecmp(name, *prefix, strlen(*prefix)) == 0)
            return name + strlen(*prefix);
    }
    return name;
}

bool plugin_env_name(const struct plugin *plugin, const struct variable *variable, int nth,
                     char env[ENV_NAME_ROOM])
{
    if (!variable->name)
        return false;
    if (plugin->ops->env_name)
        return plugin->ops->env_name(variable->name, text_or(variable->description, ""), nth, env,
                                     ENV_NAME_ROOM);
    const char *const *prefix = plugin->ops->env_prefixes;
    for (; prefix && *prefix && nth; nth--)
        prefix++;
    if (!prefix || !*prefix)
        return false;
    snprintf(env, ENV_NAME_ROOM, "%s%s", *prefix, plugin_without_prefix(plugin, variable->name));
    return true;
}

bool plugin_read_outside_ranks(const struct plugin *plugin, const char *env)
{
    return plugin_set_has(plugin, plugin->ops->read_outside_ranks,
                          plugin_without_prefix(plugin, env));
}

unsigned condition_unmet_by_size(unsigned conditions, int64_t size)
{
    unsigned unmet = MPIT_NEVER;
    unmet |= size != 2 ? MPIT_TWO_RANKS : 0U;
    unmet |= size & (size - 1) ? MPIT_POWER_OF_TWO_RANKS : 0U;
    unmet |= size % 2 ? MPIT_EVEN_RANKS : 0U;
    unmet &= conditions;
    return unmet & (0 - unmet);
}

unsigned condition_unmet_by_layout(unsigned conditions, int64_t ranks, int64_t hosts)
{
    return conditions & (hosts > 1 && hosts == ranks ? MPIT_SHARED_HOST : 0U);
}

const char *condition_describe(enum mpit_condition condition)
{
    switch (condition) {
    case MPIT_NEVER:
        break;
    case MPIT_TWO_RANKS:
        return "exactly 2 ranks";
    case MPIT_POWER_OF_TWO_RANKS:
        return "a number of ranks that is a power of two";
    case MPIT_EVEN_RANKS:
        return "an even number of ranks";
    case MPIT_COMMUTATIVE:
        return "a commutative operation";
    case MPIT_BUILTIN_OP:
        return "a built-in operation";
    case MPIT_IN_PLACE:
        return "MPI_IN_PLACE";
    case MPIT_NOT_IN_PLACE:
        return "separate send and receive buffers";
    case MPIT_ELEMENT_PER_RANK:
        return "at least one element for each rank";
    case MPIT_AS_BYTES:
        return "less than 2 GiB of data";
    case MPIT_SHARED_HOST:
        return "several ranks on some host";
    }
    return "what no call has";
}
