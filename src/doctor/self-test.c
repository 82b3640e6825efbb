/* A real job of two ranks, in which the algorithm of MPI_Allreduce is changed. The ranks say how
 * the library shared out the additions, so a change is known by what it did; see rank/sums.c. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "client/ask.h"
#include "doctor/doctor.h"
#include "doctor/rank/sums.h"
#include "launch/line.h"
#include "model/value.h"
#include "store/logs.h"
#include "util/base.h"
#include "util/spawn.h"

enum { SAID_SHOWN = 600, STOP_SECONDS = 20 };

struct test {
    struct doctor *doctor;
    struct child job;
    struct log_entry log;
    struct buffer said; /* the job's other output */
    long ranks, call;   /* from its last report */
    char additions[64];
    const char *result, *failure;
};

static volatile sig_atomic_t interrupted;

static void interrupt(int signal)
{
    interrupted = signal;
}

/* Reads until the job reports this collective call, or a later one. */
static bool await_call(struct test *test, int64_t call)
{
    for (const char *line; !interrupted && (line = spawn_line(&test->job));) {
        char *rest;
        if (!starts_with(line, SUMS_REPORT)) {
            line += strspn(line, "- ");
            if (*line && test->said.size < SAID_SHOWN)
                buffer_item(&test->said, " ", line);
            continue;
        }
        test->ranks = strtol(line + strlen(SUMS_REPORT), &rest, 10);
        test->call = strtol(rest, &rest, 10);
        text_shorten(test->additions, sizeof test->additions, rest + (*rest == ' '));
        if (test->call >= call)
            return true;
    }
    return false;
}

static bool find_job(struct test *test)
{
    struct log_entry *logs = NULL;
    size_t count = 0;
    if (logs_list(&logs, &count, NULL) == 0 && count)
        test->log = *logs;
    free(logs);
    return count && daemon_is_there(test->log.id);
}

static const struct variable *allreduce_variable(const struct doctor *doctor)
{
    enum collective collective;
    FOR_EACH (variable, doctor->library.variables) {
        if (!variable->synonym_of && variable->choices &&
            plugin_algorithm(&doctor->plugin, variable->name, &collective) &&
            collective == COLLECTIVE_allreduce)
            return variable;
    }
    return NULL;
}

/* False if it was refused, as some algorithms are for two ranks, or with `failure` set. */
static bool change(struct test *test, const char *name, const char *value)
{
    struct report reply = {0};
    struct setting setting = {.name = name, .value = value};
    struct request request = {
        .verb = VERB_SET, .comm = "world", .timeout = 20, .settings = {&setting, 1}};
    const struct change *made = daemon_change(test->log.id, &request, &reply);
    bool applied = reply.landings.count && made->outcome == OUTCOME_APPLIED;
    if (applied && !await_call(test, reply.landings.rows->call))
        test->failure = SAY(test->doctor, "the job stopped after %s=%s", name, value);
    else if (!applied && made->outcome != OUTCOME_REFUSED)
        test->failure =
            SAY(test->doctor, "the outcome of %s=%s was %s: %s", name, value,
                outcome_word(made->outcome), text_or(made->reason, "no reason was given"));
    report_free(&reply);
    return applied && !test->failure;
}

/* Two forced algorithms are compared, since a library's own choice may change by itself. */
static void try_algorithms(struct test *test, const struct variable *variable)
{
    struct choice choice, first = {0};
    char before[sizeof test->additions] = "";
    for (const char *at = variable->choices; !test->failure && choice_next(&at, &choice);) {
        if (!choice.number || !change(test, variable->name, choice.name))
            continue;
        if (!first.number) {
            first = choice;
            text_shorten(before, sizeof before, test->additions);
        } else if (!same(before, test->additions)) {
            test->result =
                SAY(test->doctor, "two ranks were seen to switch MPI_Allreduce from %s to %s",
                    first.name, choice.name);
            return;
        }
    }
    test->failure = text_or(
        test->failure,
        first.number ? "no change of algorithm altered the order in which the library added numbers"
                     : "every algorithm was refused");
}

static void observe_and_change(struct test *test)
{
    const struct variable *variable = allreduce_variable(test->doctor);
    bool runs = await_call(test, 1), watched = false;
    if (!runs || test->ranks != 2) {
        test->failure =
            runs ? "the launcher started two jobs of one rank" : "the job did not start";
        return;
    }
    while (runs && !(watched = find_job(test)) && !strstr(buffer_text(&test->said), "mpit: "))
        runs = await_call(test, test->call + 1);
    if (!watched)
        test->failure = "the job ran, but no mpitd on this node watched it";
    else if (variable)
        try_algorithms(test, variable);
}

static void stop(struct test *test, const char *stop_file)
{
    const char *mpit_log = SAY(test->doctor, "%s/bin/mpit-log", test->doctor->tree);
    struct child shown = {.argv = (const char *[]){mpit_log, "show", test->log.id, NULL},
                          .captured = true,
                          .seconds = STOP_SECONDS};
    close(open(stop_file, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    test->job.deadline = clock_ns() + STOP_SECONDS * NS_PER_S;
    await_call(test, INT64_MAX);
    if (!spawn_finish(&test->job))
        test->failure = text_or(test->failure, "the job failed or did not end in time");
    if (!test->failure &&
        (!spawn_run(&shown) ||
         !strstr(buffer_text(&shown.output), test->result ? "applied" : "MPI_Allreduce")))
        test->failure =
            SAY(test->doctor, "the job's log is incomplete: %.300s", buffer_text(&shown.output));
    buffer_free(&shown.output);
    buffer_free(&test->job.output);
}

static void run(struct test *test, const char *folder)
{
    struct doctor *doctor = test->doctor;
    struct mpit_error err;
    const char *stop_file = SAY(doctor, "%s/stop", folder);
    const char *words[10] = {SAY(doctor, "%s/bin/mpit-run", doctor->tree), "--", doctor->launcher};
    const char *rest[] = {"-n", "2", SAY(doctor, "%s/lib/mpit/selftest", doctor->tree),
                          doctor->library.jobs.rows->library_path, stop_file};
    const struct launcher *launcher = launcher_base(launcher_at(doctor->launcher));
    if ((!launcher || launcher->protocol) && !doctor_has_problem(doctor, "launcher"))
        words[3] = doctor->plugin.ops->oversubscribe;
    memcpy(words + 3 + !!words[3], rest, sizeof rest);
    test->job = (struct child){
        .argv = words, .captured = true, .seconds = SUMS_SECONDS, .interrupted = &interrupted};
    if (spawn_start(&test->job, &err) < 0) {
        test->failure = SAY(doctor, "%s", err.text);
        return;
    }
    observe_and_change(test);
    stop(test, stop_file);
}

/* Its log goes to a folder of its own, on the file system that the real ones use. */
void self_test(struct doctor *doctor)
{
    char folder[PATH_MAX];
    struct test test = {.doctor = doctor};
    if (!doctor->library.jobs.count || !*doctor->launcher ||
        doctor_has_problem(doctor, "mpit,shim,logs")) {
        doctor_find(doctor, GRADE_NOTE, "self-test",
                    "it was not run, because of the findings above");
        return;
    }
    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
    if (path_in_home(folder, "doctor.XXXXXX", NULL) == 0 && mkdtemp(folder)) {
        setenv("MPIT_HOME", folder, 1);
        setenv("MPIT_SITE_DIR", "", 1);
        run(&test, folder);
        path_remove_tree(folder);
    } else {
        test.failure = SAY(doctor, "cannot create %s: %s", folder, strerror(errno));
    }
    if (interrupted) {
        signal(interrupted, SIG_DFL);
        raise(interrupted);
    }
    if (test.failure)
        explain(doctor_find(doctor, GRADE_PROBLEM, "self-test", "%s", test.failure),
                SAY(doctor, "%s said: %s", doctor->launcher, text_or(test.said.data, "nothing")),
                "check that a plain job of two ranks runs; --launcher names another launcher");
    else if (test.result)
        doctor_find(doctor, GRADE_OK, "self-test", "%s", test.result);
    else
        doctor_find(doctor, GRADE_NOTE, "self-test",
                    "two ranks were watched and logged; on %s, mpit cannot switch an algorithm",
                    doctor->plugin.library);
    buffer_free(&test.said);
}
