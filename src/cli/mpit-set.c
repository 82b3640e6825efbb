/* mpit-set: change settings in a running job. The job's daemon does the checking. */
#include <inttypes.h>

#include "client/ask.h"
#include "client/describe.h"
#include "client/job.h"
#include "model/comms.h"
#include "model/json.h"
#include "model/sizes.h"
#include "net/control.h"
#include "util/base.h"
#include "util/command.h"

static const enum verb pvar_verbs[] = {VERB_START, VERB_STOP, VERB_RESET};

static void add_settings(struct report *typed, char **words, int count, const char *sizes)
{
    size_t size = 0;
    for (int i = 0; i < count; i++) {
        const char *equals = strchr(words[i], '=');
        if (!equals || equals == words[i])
            command_misused("'%s' is not NAME=VALUE (mpit-get reads a variable)", words[i]);
        struct setting *setting = REPORT_ADD(typed, settings);
        setting->name = report_printf(typed, "%.*s", (int)(equals - words[i]), words[i]);
        setting->value = equals + 1;
        setting->sizes = sizes;
        size += strlen(words[i]) + 32;
    }
    if (size > REQUEST_LIMIT / 2)
        command_misused("the settings are too long: the limit is %d bytes in all",
                        REQUEST_LIMIT / 2);
}

static void tell_settings(struct text_table *table, const struct report *reply)
{
    FOR_EACH (setting, reply->settings) {
        struct buffer line = {0};
        describe_setting(&line, reply, setting);
        text_table_line(table, STYLE_PLAIN, "%s", buffer_text(&line));
        buffer_free(&line);
    }
}

static void tell_landings(struct text_table *table, const struct report *reply,
                          const struct change *change)
{
    if (change->outcome == OUTCOME_APPLIED ||
        (!reply->landings.count && change->ranks_changed > 0)) {
        struct buffer line = {0};
        describe_applied(&line, reply);
        text_table_line(table, STYLE_PLAIN, "%s", buffer_text(&line));
        buffer_free(&line);
        return;
    }
    FOR_EACH (landing, reply->landings)
        text_table_line(table, STYLE_PLAIN, "in force on %s from collective %" PRId64,
                        comm_label(reply, landing->comm), landing->call);
}

static void tell_restart(const struct report *reply)
{
    struct buffer line = {0};
    struct text_table table = {0};
    describe_restart(&line, reply);
    text_table_line(&table, STYLE_PLAIN, "%s", buffer_text(&line));
    text_table_print(&table, stderr);
    buffer_free(&line);
}

static void tell(const struct report *reply, int status, bool dry_run)
{
    const struct change *change = reply->changes.rows;
    struct text_table table = {0};
    if (status == EXIT_FAILED) {
        if (change->outcome == OUTCOME_TIMED_OUT)
            command_fail("timed out%s%s: %s; nothing was changed", change->comm ? " on " : "",
                         change->comm ? comm_label(reply, change->comm) : "",
                         text_or(change->reason, ""));
        else
            command_fail("%s; nothing was changed", change_reason(change));
        if (change->outcome == OUTCOME_NEEDS_RESTART)
            tell_restart(reply);
        return;
    }
    tell_settings(&table, reply);
    if (dry_run)
        text_table_line(&table, STYLE_PLAIN,
                        "dry run: this would be tried %s%s; nothing was changed",
                        change->comm ? "on " : "", comm_label(reply, change->comm));
    else
        tell_landings(&table, reply, change);
    if (status == EXIT_DONE && change->reason)
        text_table_line(&table, STYLE_WARNING, "note: %s", change->reason);
    text_table_print(&table, stdout);
    if (status == EXIT_UNSETTLED && change->outcome == OUTCOME_PARTIAL)
        command_fail("partial: %s", text_or(change->reason, ""));
    else if (status == EXIT_UNSETTLED)
        command_fail("the outcome is not known yet: %s; mpit-log show will have it once it is",
                     text_or(change->reason, "some ranks have not confirmed the change"));
}

static int status_of(const struct report *reply, bool dry_run)
{
    enum outcome outcome = reply->changes.rows[0].outcome;
    if (outcome == OUTCOME_APPLIED || (dry_run && reply->jobs.count && outcome == OUTCOME_UNKNOWN))
        return EXIT_DONE;
    return outcome == OUTCOME_PARTIAL || outcome == OUTCOME_UNKNOWN ? EXIT_UNSETTLED : EXIT_FAILED;
}

int main(int argc, char **argv)
{
    const char *job_typed = NULL, *timeout = "10", *sizes = NULL,
               *pvars[COUNT_OF(pvar_verbs)] = {NULL};
    bool undo = false, json = false;
    struct report typed = {0}, reply = {0};
    struct request request = {0};
    const struct command command = {
        .name = "mpit-set",
        .usage = "NAME=VALUE... [--comm C] [--size RANGE] [OPTION]...\n--undo "
                 "[OPTION]...\n--start|--stop|--reset "
                 "PVAR [--comm C] [OPTION]...",
        .summary = "Change settings in a running MPI job: on all ranks at one collective call, or "
                   "on none.",
        .flags =
            (const struct flag[]){
                {"comm", 'c', "C", "only on this communicator: world, a name or an id",
                 .value = &request.comm},
                {"size", 0, "RANGE", "only for calls of FROM:BEFORE bytes, such as 64k: or :4k",
                 .value = &sizes},
                {"job", 'j', "JOB", "the job, if several are running", .value = &job_typed},
                {"timeout", 't', "S", "give up after S seconds (10)", .value = &timeout},
                {"dry-run", 'n', .help = "check the change, but do not make it",
                 .given = &request.dry_run},
                {"force", .help = "override a refusal, at the job's risk; this is logged",
                 .given = &request.force},
                {"undo", .help = "take the last change back", .given = &undo},
                {"start", 0, "PVAR", "start a performance variable", .value = &pvars[0]},
                {"stop", 0, "PVAR", "stop one", .value = &pvars[1]},
                {"reset", 0, "PVAR", "put one back to its starting value", .value = &pvars[2]},
                {"json", .help = "report as JSON", .given = &json},
                {0},
            },
        .examples = "mpit-set coll_tuned_bcast_algorithm=pipeline --comm world\n"
                    "mpit-set coll_tuned_bcast_algorithm=scatter_allgather --size 64k:\n"
                    "mpit-set MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=recursive_doubling",
    };
    int first = command_parse(&command, argc, argv);
    int actions = undo + (first < argc);
    request.verb = undo ? VERB_UNDO : VERB_SET;
    for (size_t i = 0; i < COUNT_OF(pvar_verbs); i++) {
        if (pvars[i]) {
            actions++;
            request.verb = pvar_verbs[i];
            REPORT_ADD(&typed, settings)->name = pvars[i];
        }
    }
    if (actions != 1)
        command_misused(
            "give NAME=VALUE settings, or else one of --undo, --start, --stop and --reset");
    if (undo && request.comm)
        command_misused("--undo takes no --comm: it takes back the last change, wherever that was");
    request.timeout = command_number("timeout", timeout, 0.001, 86400);
    struct mpit_error err;
    if (sizes && first == argc)
        command_misused("--size goes only with NAME=VALUE settings");
    if (sizes_parse(&(struct sizes){0}, sizes, &err) < 0)
        command_misused("%s", err.text);
    add_settings(&typed, argv + first, argc - first, sizes);

    struct job_ref job = {0};
    if (typed.failed)
        return command_fail("out of memory");
    if (job_await(&job, job_typed, &err) == 0) {
        request.settings = settings_in(&typed);
        daemon_change(job.id, &request, &reply);
    } else {
        struct change *change = REPORT_ADD(&reply, changes);
        change->outcome = OUTCOME_REFUSED;
        change->reason = err.text;
    }
    if (reply.failed)
        return command_fail("out of memory");

    int status = status_of(&reply, request.dry_run);
    if (json) {
        json_t *result = json_change(&reply, reply.changes.rows);
        json_object_set_new(result, "job", json_text(*job.id ? job.id : NULL));
        json_object_set_new(result, "dry_run", json_boolean(request.dry_run));
        json_print(result, false);
    } else {
        tell(&reply, status, request.dry_run);
    }
    report_free(&typed);
    report_free(&reply);
    return status;
}
