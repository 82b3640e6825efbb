#include "settings/file.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

#include "launch/recorded.h"
#include "settings/as-script.h"
#include "settings/assignments.h"
#include "settings/form.h"
#include "settings/job-script.h"
#include "settings/library-names.h"
#include "settings/mentions.h"
#include "util/base.h"
#include "util/encoding.h"
#include "util/text.h"
#include "vars/source.h"

#define BLANKS " \t"

enum { LONGEST_COMMENT = 256 }; /* that is kept with a setting */

bool settings_name_counts(const char *name)
{
    return assignments_name_is_mpi(name) ||
           (assignments_name_is_exported(name) &&
            (!recorded_is_for_tools(name) || source_is_location(name)));
}

void settings_file_remark(struct settings_file *file, size_t line, enum remark_kind kind,
                          const char *format, ...)
{
    bool complains = kind != REMARK_SKIPPED;
    bool is_full = !complains && file->remarks.count - file->complaints == MOST_COMPLAINTS;
    file->unshown += is_full;
    if (file->given_up || is_full)
        return;
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    file->remarks.rows[file->remarks.count++] =
        (struct file_remark){line, kind, text_or(report_text(&file->text, text), "")};
    file->given_up = complains && ++file->complaints == MOST_COMPLAINTS;
}

void settings_file_limit(struct settings_file *file, bool is_passed, const char *limit)
{
    if (is_passed && !file->given_up) {
        file->given_up = true;
        file->limit = limit;
    }
}

void settings_file_add(struct settings_file *file, struct file_setting setting)
{
    if (!file->settings.rows)
        file->settings.rows = calloc(MOST_ROWS, sizeof setting);
    setting.name = report_text(&file->text, setting.name);
    setting.value = report_text(&file->text, setting.value);
    setting.text = report_text(&file->text, setting.text);
    file->text.failed |= !file->settings.rows;
    file->given_up |= file->text.failed;
    if (file->form < FORM_SCRIPT)
        settings_file_limit(file, file->settings.count == MOST_SETTINGS, "more than 4096 settings");
    settings_file_limit(file, file->settings.count == MOST_ROWS,
                        "more than 32768 settings in all its different jobs");
    if (!file->given_up && file->settings.rows)
        file->settings.rows[file->settings.count++] = setting;
}

void settings_file_add_other(struct settings_file *file, const char *name)
{
    enum { LONGEST = 200 };
    if (file->others.size < LONGEST && strlen(name) < LONGEST &&
        !text_in_list(file->others.data, name))
        buffer_item(&file->others, ",", name);
}

/* `line` is the start of the line, and *at that of its first word. */
static void take_pair(struct settings_file *file, const char *line, const char **at, size_t number,
                      size_t branch)
{
    struct file_setting setting = {.line = number, .branch = branch, .conditional = branch > 0};
    struct buffer name = {0}, value = {0}, text = {0};
    const char *start = *at;
    if (starts_with(*at, "export ") || starts_with(*at, "export\t"))
        *at += strlen("export") + strspn(*at + strlen("export"), BLANKS);
    buffer_add(&name, *at, strspn(*at, SETTING_NAME_LETTERS));
    *at += name.size;
    setting.forced = starts_with(*at, ":force");
    *at += setting.forced ? strlen(":force") : 0;
    *at += strspn(*at, BLANKS);
    const char *fault = "is not NAME=VALUE";
    if (name.size && **at == '=') {
        ++*at;
        fault = assignments_take_value(at, "\n", &value);
    }
    /* After a block comment, one line may have any number of settings. */
    size_t rest = strnlen(*at, LONGEST_COMMENT);
    const char *end = memchr(*at, '\n', rest);
    buffer_add(&text, line, (size_t)((end ? end : *at + rest) - line));
    setting.name = buffer_text(&name);
    setting.value = buffer_text(&value);
    setting.text = buffer_text(&text);

    if (fault)
        settings_file_remark(file, number, REMARK_WRONG, "'%.*s' %s",
                             (int)LESSER(strcspn(start, "\n"), 80), start, fault);
    else if (file->form == FORM_CONF && isupper((unsigned char)*setting.name) &&
             !assignments_name_is_mpi(setting.name) && !starts_with(setting.name, "MPI"))
        settings_file_add_other(file, setting.name);
    else
        settings_file_add(file, setting);
    if (fault || !starts_with(*at, "/*"))
        *at += strcspn(*at, "\n");
    file->text.failed |= name.failed || value.failed || text.failed;
    buffer_free(&name);
    buffer_free(&value);
    buffer_free(&text);
}

static void skip_block_comment(struct settings_file *file, const char **at, size_t *number)
{
    const char *end = strstr(*at + 2, "*/");
    if (!end)
        settings_file_remark(file, *number, REMARK_WRONG, "this comment is never closed");
    for (end = end ? end + 2 : *at + strlen(*at); *at < end; ++*at)
        *number += **at == '\n';
}

/* In ucx.conf, a line such as "CPU model=Milan" limits its section to some hosts. */
static bool is_filter(const char *line)
{
    return starts_with(line, "CPU model") || starts_with(line, "CPU vendor") ||
           starts_with(line, "Product name");
}

static void read_lines(struct settings_file *file, const char *at)
{
    size_t section = 0, branch = 0;
    for (size_t number = 1; *at && !file->given_up;) {
        const char *line = at;
        at += strspn(at, BLANKS);
        if (*at == '\n') {
            at++;
            number++;
        } else if (starts_with(at, "/*")) {
            skip_block_comment(file, &at, &number);
        } else if (!*at || *at == '#' || starts_with(at, "//") ||
                   (*at == ';' && file->form == FORM_MPIT)) {
            at += strcspn(at, "\n");
        } else if (file->form == FORM_MPIT && (*at == '[' || (section && is_filter(at)))) {
            branch = *at == '[' ? 0 : section;
            section = *at == '[' ? number : section;
            at += strcspn(at, "\n");
        } else if (*at == '-') {
            job_script_read_options(file, &at, &number);
        } else {
            take_pair(file, line, &at, number, branch);
        }
    }
}

const char *settings_file_key(const struct file_setting *setting)
{
    const struct library_prefix *prefix = assignments_prefix_of(setting->name);
    return setting->name + (prefix && prefix->rank ? strlen(prefix->text) : 0);
}

static int strength(const struct settings_file *file, const struct file_setting *setting)
{
    const struct library_prefix *prefix = assignments_prefix_of(setting->name);
    if (file->form < FORM_SCRIPT && file->form != FORM_CONF)
        return 0;
    if (setting->written == WRITTEN_AS_MCA_OPTION)
        return INT32_MAX;
    return 2 * (prefix ? prefix->rank : 0) + (setting->written == WRITTEN_AS_ENV_OPTION);
}

static bool later_wins(struct settings_file *file, const struct file_setting *earlier,
                       const struct file_setting *later)
{
    int lead = strength(file, later) - strength(file, earlier);
    if (file->form >= FORM_SCRIPT && !earlier->conditional && earlier->launch &&
        earlier->written == WRITTEN_AS_MCA_OPTION && !lead && !same(earlier->value, later->value))
        settings_file_remark(
            file, later->line, REMARK_WRONG,
            "%.100s is given twice with different values, which the launcher refuses", later->name);
    return lead ? lead > 0 : file->form != FORM_CONF || later->forced;
}

static void find_shadowed(struct settings_file *file)
{
    uint64_t *keys = calloc(file->settings.count + 1, sizeof *keys);
    file->text.failed |= !keys;
    for (size_t i = 0, first = 0; keys && i < file->settings.count; i++) {
        struct file_setting *later = &file->settings.rows[i];
        first = later->launch == file->settings.rows[first].launch ? first : i;
        keys[i] = hash_text(later->launch, settings_file_key(later));
        for (size_t j = first; j < i && !later->idle && !later->shadowed_by; j++) {
            struct file_setting *earlier = &file->settings.rows[j];
            if (keys[j] != keys[i] || earlier->idle || earlier->shadowed_by ||
                (later->conditional && (earlier->conditional || file->form < FORM_SCRIPT)))
                continue;
            if (later_wins(file, earlier, later))
                earlier->shadowed_by = later->line;
            else
                later->shadowed_by = earlier->line;
        }
    }
    free(keys);
}

int settings_file_load(struct buffer *bytes, const char *path, struct mpit_error *err)
{
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > LARGEST_SETTINGS_FILE)
        errno = EFBIG;
    else if (buffer_read_file(bytes, path, LARGEST_SETTINGS_FILE) == 0)
        return 0;
    return FAIL(err, "cannot read %s: %s", path,
                errno == EFBIG ? "a settings file may have 16 MB at most" : strerror(errno));
}

static void read_text(struct settings_file *file, const char *text)
{
    static void (*const rewriters[])(struct buffer *,
                                     const char *) = {[FORM_OPTIONS] = script_from_options,
                                                      [FORM_LUA] = script_from_lua,
                                                      [FORM_TCL] = script_from_tcl,
                                                      [FORM_DOCKER] = script_from_dockerfile};
    struct buffer script = {0};
    const char *other = file->form ? NULL : settings_form_other(file->path, text);
    file->form = other ? FORM_OTHER : file->form ? file->form : settings_form_of(file->path, text);
    if (other)
        settings_file_remark(file, 0, REMARK_WRONG, "is %s, which mpit does not read", other);
    if (file->form > FORM_SCRIPT)
        rewriters[file->form](&script, text);
    if (file->form >= FORM_SCRIPT)
        job_script_read(file, file->form > FORM_SCRIPT ? buffer_text(&script) : text);
    else if (file->form < FORM_HINTS)
        read_lines(file, text);
    find_shadowed(file);
    if (file->form >= FORM_SCRIPT)
        mentions_remark(file, text);
    file->text.failed |= script.failed;
    buffer_free(&script);
}

static void add_last_remark(struct settings_file *file, enum remark_kind kind, const char *text)
{
    file->remarks.rows[file->remarks.count++] = (struct file_remark){0, kind, text_or(text, "")};
}

void settings_file_parse(struct settings_file *file, const char *bytes, size_t size)
{
    struct buffer lines = {0};
    if (encoding_to_lines(&lines, bytes, size))
        read_text(file, buffer_text(&lines));
    else
        settings_file_remark(file, 0, REMARK_WRONG,
                             "is not a text file in UTF-8, or in UTF-16 with a byte-order mark");
    if (file->unshown)
        add_last_remark(
            file, REMARK_SKIPPED,
            report_printf(&file->text, "has %zu more lines that were not followed", file->unshown));
    if (file->given_up)
        add_last_remark(
            file, REMARK_WRONG,
            file->limit ? report_printf(&file->text, "has %s; the rest was not read", file->limit)
                        : "does not look like settings; the rest was not read");
    file->text.failed |= lines.failed || file->others.failed;
    buffer_free(&lines);
}

const char *settings_file_value(struct report *text, const char *path, const char *name)
{
    struct settings_file file = {.path = path};
    struct buffer bytes = {0};
    const char *value = NULL;
    if (settings_file_load(&bytes, path, NULL) == 0 && strstr(buffer_text(&bytes), name))
        settings_file_parse(&file, bytes.data, bytes.size);
    FOR_EACH (setting, file.settings) {
        if (same(setting->name, name))
            value = report_text(text, setting->value);
    }
    settings_file_free(&file);
    buffer_free(&bytes);
    return value;
}

void settings_file_free(struct settings_file *file)
{
    free(file->settings.rows);
    buffer_free(&file->others);
    report_free(&file->text);
}
