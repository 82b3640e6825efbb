/* A table has a line "build HEX", then a line "NAME MARKS" for each variable. */
#include "vars/measured.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/report.h"
#include "util/base.h"
#include "util/text.h"
#include "vars/library-files.h"

enum { LARGEST_TABLE = 4 << 20 };

/* In the order of enum seen. */
static const char *const marks[] = {"init",     "comm",    "objects", "setup", "calls",
                                    "finalize", "refused", "safe",    "harm",  "crash"};

void seen_describe(struct buffer *out, unsigned seen)
{
    if (!seen)
        buffer_printf(out, "never");
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (seen >> i & 1)
            buffer_printf(out, "%s%s", marks[i], seen >> i > 1 ? "," : "");
    }
}

/* False for a mark that this mpit does not know, which may be one that forbids a write. */
static bool seen_parse(char *list, unsigned *seen)
{
    *seen = 0;
    for (const char *word; (word = strsep(&list, ","));) {
        size_t i = 0;
        while (i < COUNT_OF(marks) && !same(marks[i], word))
            i++;
        if (i == COUNT_OF(marks))
            return same(word, "never");
        *seen |= 1U << i;
    }
    return true;
}

/* Where the name is, or where it would go. */
static size_t place_of(const struct measured *measured, const char *name)
{
    size_t low = 0, high = measured->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(measured->rows[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct measurement *measured_find(const struct measured *measured, const char *name)
{
    size_t place = name ? place_of(measured, name) : measured->count;
    return place < measured->count && same(measured->rows[place].name, name)
               ? &measured->rows[place]
               : NULL;
}

int measured_set(struct measured *measured, const char *name, unsigned seen)
{
    if (strlen(name) >= NAME_ROOM) /* no such variable can be set */
        return 0;
    size_t place = place_of(measured, name);
    if (!measured_find(measured, name)) {
        struct measurement *rows = reallocarray(measured->rows, measured->count + 1, sizeof *rows);
        if (!rows)
            return -1;
        memmove(rows + place + 1, rows + place, (measured->count++ - place) * sizeof *rows);
        text_copy_or_empty(rows[place].name, sizeof rows[place].name, name);
        measured->rows = rows;
    }
    measured->rows[place].seen = seen;
    return 0;
}

void measured_free(struct measured *measured)
{
    free(measured->rows);
    *measured = (struct measured){0};
}

/* Tells builds apart by the library's account of itself. Words with a slash are left out, since
 * they may name the place where it was installed. */
static struct phrase build_of(const struct job *job)
{
    uint64_t hash = 0;
    for (const char *at = text_or(job->library_text, ""); *at; at += strspn(at, " \t\n")) {
        size_t length = strcspn(at, " \t\n");
        for (size_t i = memchr(at, '/', length) ? length : 0; i < length; i++)
            hash = hash_mix(hash, (unsigned char)at[i]);
        at += length;
    }
    struct phrase build;
    snprintf(build.s, sizeof build.s, "%016" PRIx64, hash);
    return build;
}

void measured_read(struct measured *measured, const char *path, const struct job *job)
{
    struct buffer text = {0};
    /* That a write was safe holds only for the build that it was tried on. */
    unsigned trusted = ~(unsigned)SEEN_SAFE, seen;
    char *rest = buffer_read_file(&text, path, LARGEST_TABLE) == 0 ? text.data : NULL;
    for (char *line; (line = strsep(&rest, "\n")) && rest;) {
        const char *name = strsep(&line, " ");
        if (!line || *name == '#')
            continue;
        if (same(name, "build"))
            trusted |= same(line, build_of(job).s) ? SEEN_SAFE : 0U;
        else if (seen_parse(line, &seen))
            measured_set(measured, name, seen & trusted);
    }
    buffer_free(&text);
}

int measured_own_path(char path[PATH_MAX], const struct plugin *plugin, const struct job *job,
                      struct mpit_error *err)
{
    return library_file_path(path, plugin, job, "measured", err);
}

void measured_load(struct measured *measured, const struct plugin *plugin, const struct job *job)
{
    char relative[160], path[PATH_MAX];
    snprintf(relative, sizeof relative, "lib/mpit/measured/%s.measured", library_label(plugin).s);
    if (path_in_tree(path, relative, NULL) == 0)
        measured_read(measured, path, job);
    if (measured_own_path(path, plugin, job, NULL) == 0)
        measured_read(measured, path, job);
}

int measured_write(const struct measured *measured, const char *path, const struct plugin *plugin,
                   const struct job *job, struct mpit_error *err)
{
    struct buffer text = {0};
    buffer_printf(&text, "# %s, as mpit-probe saw it. mpit-probe(1) explains the marks.\n",
                  library_label(plugin).s);
    buffer_printf(&text, "build %s\n", build_of(job).s);
    FOR_EACH (row, *measured) {
        buffer_printf(&text, "%s ", row->name);
        seen_describe(&text, row->seen);
        buffer_add(&text, "\n", 1);
    }
    int status = library_file_write(path, &text, err);
    buffer_free(&text);
    return status;
}
