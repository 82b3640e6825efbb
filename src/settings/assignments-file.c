/* Apart from assignments.c, so that ranks link that without the readers of files. */
#include "settings/assignments.h"
#include "settings/file.h"
#include "util/base.h"

static void take_file(struct report *report, const struct settings_file *file)
{
    bool varies = false;
    FOR_EACH (remark, file->remarks) {
        const char *kind = remark->kind == REMARK_SKIPPED ? "skipped" : "refused";
        varies |= remark->kind == REMARK_VARIES;
        if (remark->line)
            report_note(report, kind, "%s:%zu: %s", file->path, remark->line, remark->text);
        else
            report_note(report, kind, "%s %s", file->path, remark->text);
    }
    FOR_EACH (setting, file->settings) {
        if (file->exports_vary && assignments_name_is_exported(setting->name))
            continue;
        if (setting->idle)
            report_note(report, "skipped", "%s:%zu: %s %s, so it is left out", file->path,
                        setting->line, setting->name, setting->idle);
        else if (!setting->shadowed_by && !setting->expands && !setting->conditional && !varies)
            assignments_set(report, setting->name, strlen(setting->name), setting->value)
                ->previous = report_printf(report, "%s:%zu", file->path, setting->line);
    }
    if (file->others.size)
        report_note(report, "skipped", "%s: not settings that mpit knows, so left out: %s",
                    file->path, file->others.data);
    report->failed |= file->text.failed;
}

void assignments_from_file(struct report *report, const char *path)
{
    struct settings_file file = {.path = path};
    struct buffer bytes = {0};
    struct mpit_error err;
    if (settings_file_load(&bytes, path, &err) < 0) {
        report_note(report, "refused", "%s", err.text);
    } else {
        settings_file_parse(&file, buffer_text(&bytes), bytes.size);
        take_file(report, &file);
    }
    settings_file_free(&file);
    buffer_free(&bytes);
}
