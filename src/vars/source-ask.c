#include "vars/source-ask.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

#include "util/base.h"
#include "util/text.h"
#include "vars/effect.h"
#include "vars/variable.h"

static bool is_loaded(char path[PATH_MAX], const char *soname, int flags)
{
    struct link_map *map;
    void *handle = dlopen(soname, RTLD_LAZY | flags);
    return handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 && realpath(map->l_name, path);
}

/* Where a dlopen() by that library would find it. The loader's list lacks only its cache. */
static bool would_be_opened(char path[PATH_MAX], const char *library_path, const char *soname)
{
    char tried[PATH_MAX];
    Dl_serinfo size, *folders = NULL;
    bool found = false;
    void *library = dlopen(library_path, RTLD_LAZY | RTLD_NOLOAD);
    if (library && dlinfo(library, RTLD_DI_SERINFOSIZE, &size) == 0)
        folders = malloc(size.dls_size);
    if (folders) {
        *folders = size;
        folders->dls_cnt *= dlinfo(library, RTLD_DI_SERINFO, folders) == 0;
    }
    for (unsigned i = 0; folders && !found && i < folders->dls_cnt; i++) {
        snprintf(tried, sizeof tried, "%s/%s", folders->dls_serpath[i].dls_name, soname);
        found = realpath(tried, path);
    }
    free(folders);
    return found || is_loaded(path, soname, 0);
}

static bool is_installed_with(char path[PATH_MAX], const char *library_path, const char *program)
{
    char tried[PATH_MAX];
    const char *name = strrchr(library_path, '/');
    snprintf(tried, sizeof tried, "%.*s/../bin/%s", name ? (int)(name - library_path) : 0,
             library_path, program);
    return access(tried, X_OK) == 0 && realpath(tried, path);
}

void source_find_copies(struct report *report, const char *library_path,
                        const struct plugin *plugin)
{
    char path[PATH_MAX];
    for (const struct variable_source *const *each = variable_sources; *each; each++) {
        const char *soname = (*each)->soname;
        if (!soname ? !is_installed_with(path, library_path, (*each)->program)
                    : !is_loaded(path, soname, RTLD_NOLOAD) &&
                          !(text_in_list(plugin->ops->opens_later, soname) &&
                            would_be_opened(path, library_path, soname)))
            continue;
        struct software *row = REPORT_ADD(report, software);
        row->role = (*each)->role;
        row->name = (*each)->name;
        row->path = report_text(report, path);
    }
}

struct variable *source_row(struct report *listing, const char *name, const char *type)
{
    struct variable *row = (struct variable *)variable_find(listing, name);
    if (row)
        return row;
    row = REPORT_ADD(listing, variables);
    row->name = report_text(listing, name);
    row->type = type;
    row->effect = effect_name(MPIT_BEFORE_INIT);
    row->evidence = "rule";
    return row;
}

/* Moves the source's variables from the environment into `settings` rows. */
static void put_aside(struct report *aside, const struct variable_source *source)
{
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (!equals || !starts_with(*entry, source->prefix))
            continue;
        struct setting *setting = REPORT_ADD(aside, settings);
        setting->name = report_printf(aside, "%.*s", (int)(equals - *entry), *entry);
        setting->value = report_text(aside, equals + 1);
    }
    FOR_EACH (setting, aside->settings) {
        if (!text_in_list(source->locations, setting->name))
            unsetenv(setting->name);
    }
}

void source_unset_variables(void)
{
    for (const struct variable_source *const *each = variable_sources; *each; each++) {
        struct report aside = {0};
        put_aside(&aside, *each);
        report_free(&aside);
    }
}

static int check_transports(const struct variable_source *source, const char *list,
                            struct mpit_error *err)
{
    char item[32], known[32];
    for (size_t length; *(list += strspn(list, "^\\,;+")); list += length) {
        length = strcspn(list, ",;+");
        text_part_or_empty(item, sizeof item, list, strcspn(list, ",;+:"));
        size_t least = SIZE_MAX;
        const char *nearest = "";
        for (const char *at = source->transports; *at; at += *at == ',') {
            text_part_or_empty(known, sizeof known, at, strcspn(at, ","));
            size_t distance = text_distance(item, known);
            nearest = distance < least ? at : nearest;
            least = LESSER(least, distance);
            at += strlen(known);
        }
        if (least == 1 && strlen(item) > 2)
            return FAIL(err, "%s has no %s; did you mean %.*s?", source->name, item,
                        (int)strcspn(nearest, ","), nearest);
    }
    return 0;
}

static bool is_wrong(const struct variable_source *source, const struct report *listing,
                     const char *name, const char *value, struct mpit_error *why)
{
    const struct variable *variable = variable_find(listing, name);
    if (same(name, source->selector) && check_transports(source, value, why) < 0)
        return true;
    return variable && source->check && source->check(variable, value, why) < 0;
}

static void check_words(struct report *listing, const struct variable_source *source,
                        const struct report *plain, char **words)
{
    struct mpit_error why;
    for (char *equals; *words && (equals = strchr(*words, '=')); words++) {
        *equals = '\0';
        if (is_wrong(source, plain, *words, equals + 1, &why))
            report_add_copy(listing, TABLE_settings,
                            &(struct setting){0, *words, equals + 1, why.text, NULL});
    }
}

int source_ask(struct report *listing, const struct variable_source *source, const char *path,
               char **to_check, struct mpit_error *err)
{
    char version[24] = "";
    struct report aside = {0}, plain = {0};
    struct mpit_error why;
    put_aside(&aside, source);
    source_unset_variables(); /* one source may load another */
    /* The library may find the very file that is being checked, here or at home, and fail on it. */
    if (*to_check && chdir("/") == 0)
        setenv("HOME", "/", 1);
    if (source->open(path, version, err) < 0) {
        report_free(&aside);
        return -1;
    }
    REPORT_ADD(&plain, jobs)->version = version;
    source->list(&plain);
    check_words(listing, source, &plain, to_check);
    /* One wrong value would hide all the variables that are read along with it. */
    FOR_EACH (setting, aside.settings) {
        if (!variable_find(&plain, setting->name) &&
            source_judge_unlisted(source, &plain, setting->name, &why) == SOURCE_MISSPELT)
            report_note(listing, "misspelt", "%s", why.text);
        if (is_wrong(source, &plain, setting->name, setting->value, &why)) {
            report_note(listing, "dead", "'%.200s' is not a value for %s: %s", setting->value,
                        setting->name, why.text);
            setting->previous = setting->value;
        }
    }
    FOR_EACH (setting, aside.settings) {
        if (!setting->previous)
            setenv(setting->name, setting->value, 1);
    }
    source->list(listing);
    FOR_EACH (setting, aside.settings) {
        struct variable *row = (struct variable *)variable_find(listing, setting->name);
        if (row && setting->previous) {
            row->value = report_text(listing, setting->value);
            row->source = "environment";
        }
    }
    struct job *job = REPORT_ADD(listing, jobs);
    job->library = source->name;
    job->version = report_text(listing, version);
    job->library_path = path;
    report_free(&aside);
    report_free(&plain);
    return listing->variables.count ? 0 : FAIL(err, "%s lists no variables", path);
}
