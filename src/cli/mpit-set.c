/* mpit-set: change settings in a running job. The job's daemon does the checking. */
#include "client/set.h"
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

int main(int argc, char **argv)
{
    const char *job = NULL, *timeout = "10", *sizes = NULL, *pvars[COUNT_OF(pvar_verbs)] = {NULL};
    bool undo = false, json = false;
    struct report typed = {0};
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
                {"job", 'j', "JOB", "the job, if several are running", .value = &job},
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
    if (typed.failed)
        return command_fail("out of memory");
    request.settings = settings_in(&typed);
    int status = set_and_tell(job, &request, json);
    report_free(&typed);
    return status;
}
