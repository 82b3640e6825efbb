/* A file's settings for the libraries below MPI, its launcher, OpenMP and the like. */
#include "settings/assignments.h"
#include "settings/check.h"
#include "util/base.h"
#include "vars/source.h"
#include "vars/variable.h"

bool check_is_export(const struct check *check, const struct settings_file *file,
                     const struct file_setting *setting)
{
    bool in_environment = setting->written == WRITTEN_AS_PAIR
                              ? file->form == FORM_MPIT || file->form == FORM_UNTOLD
                              : setting->written != WRITTEN_AS_MCA_OPTION;
    return in_environment && assignments_name_is_exported(setting->name) &&
           (setting->written != WRITTEN_AS_PAIR ||
            !variable_spelt(check->library, check->plugin, setting->name));
}

static void check_export(struct check *check, struct source_checker *checker,
                         const struct file_setting *setting)
{
    static const char *const kinds[] = {[SOURCE_UNCHECKED] = CHECK_UNCHECKED,
                                        [SOURCE_UNKNOWN] = "name",
                                        [SOURCE_MISSPELT] = "name",
                                        [SOURCE_BAD_VALUE] = "value"};
    struct mpit_error why;
    enum source_verdict verdict = SOURCE_UNCHECKED;
    if (source_of_name(setting->name))
        verdict = source_judge(checker, setting->name, setting->value, &why);
    else
        error_set(&why,
                  "%.200s is not checked: mpit has no list of such names; after a run, mpit-log "
                  "show says whether it was read",
                  setting->name);
    check_turn_to(check, setting->line, setting->name);
    if (verdict == SOURCE_GOOD && !setting->value)
        check_add(check, setting->line, CHECK_UNCHECKED, UNKNOWN_VALUE, setting->name);
    if (verdict != SOURCE_GOOD)
        check_add(check, setting->line, kinds[verdict], "%s", why.text);
    if (setting->idle && source_of_name(setting->name))
        check_add(check, setting->line, "dead", "%.200s %s", setting->name, setting->idle);
    else if (setting->shadowed_by && source_of_name(setting->name))
        check_add(check, setting->line, "shadowed",
                  "%.200s is also set on line %zu, and that one wins", setting->name,
                  setting->shadowed_by);
}

static bool is_repeated(const struct settings_file *file, const struct file_setting *setting)
{
    FOR_EACH (other, file->settings) {
        if (other != setting && other->line == setting->shadowed_by &&
            same(other->name, setting->name) && same(other->value, setting->value))
            return true;
    }
    return false;
}

void check_exports(struct check *check, const struct settings_file *file)
{
    struct source_checker checker = {.library = check->library,
                                     .library_name = check->plugin->library};
    FOR_EACH (setting, file->settings) {
        if (check_is_export(check, file, setting) && !setting->expands)
            report_add_copy(&checker.asked, TABLE_settings,
                            &(struct setting){.name = setting->name, .value = setting->value});
    }
    FOR_EACH (setting, file->settings) {
        if (!check_is_export(check, file, setting))
            continue;
        struct file_setting plain = *setting;
        plain.value = setting->expands ? NULL : setting->value;
        plain.shadowed_by *= setting->shadowed_by && !is_repeated(file, setting);
        check_export(check, &checker, &plain);
    }
    check_turn_to(check, 0, NULL);
    source_checker_free(&checker);
}
