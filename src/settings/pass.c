#include "settings/pass.h"

#include "launch/line.h"
#include "launch/override.h"
#include "launch/recorded.h"
#include "settings/assignments.h"
#include "util/base.h"
#include "util/command.h"
#include "util/text.h"
#include "vars/launch-plan.h"
#include "vars/library.h"
#include "vars/source.h"
#include "vars/which-mpi.h"

enum { LONGEST_LIST = 100000 }; /* Linux allows 128 KiB for one entry of the environment */

static size_t print_refusals(const struct report *report)
{
    size_t count = 0;
    FOR_EACH (note, report->notes) {
        if (text_in_list("skipped,unchecked,dead", note->kind))
            command_fail("%s", note->text);
    }
    FOR_EACH (note, report->notes) { /* last, next to the line that says what follows from them */
        count += same(note->kind, "refused");
        if (same(note->kind, "refused"))
            command_fail("%s", note->text);
    }
    return count;
}

/* A file may also serve other versions, so only a likely slip in it stops the job. */
static void check_sources(struct launch_plan *plan)
{
    struct source_checker checker = {.library = &plan->report, .library_name = plan->library};
    struct mpit_error why;
    report_merge(&checker.asked, &plan->exports, PART_CHANGES);
    FOR_EACH (setting, plan->exports.settings) {
        enum source_verdict verdict =
            source_of_name(setting->name)
                ? source_judge(&checker, setting->name, setting->value, &why)
                : SOURCE_GOOD;
        bool passes =
            verdict == SOURCE_UNCHECKED || (verdict == SOURCE_UNKNOWN && setting->previous);
        if (verdict != SOURCE_GOOD)
            report_note(&plan->report, passes ? "unchecked" : "refused", "%s%s%s",
                        text_or(setting->previous, ""), setting->previous ? ": " : "", why.text);
    }
    source_checker_free(&checker);
}

/* Where the library cannot be told from here, or does not load here, the ranks are the judges of
 * its settings, and the others go unchecked. */
static void make_plan(struct launch_plan *plan, const struct report *asked, char **command)
{
    char library[PATH_MAX];
    struct launch_line line = launch_line_of(command);
    struct mpit_error err = {""};
    if (asked->settings.count && which_mpi_of_command(library, command) &&
        launch_plan_make(plan, asked, library, launch_line_ranks(&line), &err) == 0) {
        check_sources(plan);
        return;
    }
    launch_plan_free(plan);
    report_merge(&plan->report, asked, PART_NOTES);
    FOR_EACH (setting, asked->settings) {
        if (!assignments_name_is_exported(setting->name) &&
            !(recorded_name(setting->name) && recorded_is_for_a_launcher(setting->name))) {
            if (starts_with(err.text, NO_BACK_END))
                report_note_once(&plan->report, "refused", "no setting can be made: %s", err.text);
            continue;
        }
        struct setting *copy = report_add_copy(&plan->exports, TABLE_settings, setting);
        copy->change = setting - asked->settings.rows;
    }
}

/* The library's settings travel in MPIT_SET, so that a rank on another host needs no file. */
static int pass_on(struct report *asked, const struct report *exports, char **command)
{
    struct report for_ranks = {0};
    struct buffer list = {0};
    bool too_long = false;
    FOR_EACH (setting, exports->settings) {
        too_long |= strlen(setting->name) + strlen(setting->value) > LONGEST_LIST;
        asked->settings.rows[setting->change].value = NULL;
        launch_override(asked, command, setting->name, setting->value);
    }
    FOR_EACH (setting, asked->settings) {
        if (setting->value)
            report_add_copy(&for_ranks, TABLE_settings, setting);
    }
    assignments_to_list(&list, &for_ranks);
    too_long |= list.size > LONGEST_LIST || list.failed || asked->failed || exports->failed;
    if (list.size)
        setenv("MPIT_SET", list.data, 1);
    else if (exports->settings.count)
        unsetenv("MPIT_SET");
    unsetenv("MPIT_SETTINGS");
    buffer_free(&list);
    report_free(&for_ranks);
    return too_long ? command_fail("the settings are too long to pass to the job") : EXIT_DONE;
}

int settings_pass(struct report *asked, char **command)
{
    struct launch_plan plan = {.starts_launcher = true,
                               .is_exported = assignments_name_is_exported};
    make_plan(&plan, asked, command);
    int status = print_refusals(&plan.report) ? command_fail("the job was not started")
                                              : pass_on(asked, &plan.exports, command);
    launch_plan_free(&plan);
    return status;
}
