/* mpit-doctor: why mpit does not work here, and whether a program will load there. */
#include <unistd.h>

#include "doctor/doctor.h"
#include "model/json.h"
#include "util/base.h"
#include "util/command.h"
#include "util/text-table.h"

static const char *const grades[] = {"ok", "note", "warning", "problem"};

static struct {
    const char *mpi, *root, *launcher;
    bool libraries, no_self_test, json;
} asked;

static char host[256];

static const char *first_set(const char *const *names)
{
    while (*names && !getenv(*names))
        names++;
    return *names ? getenv(*names) : NULL;
}

/* A batch script has a task number but no step, and a shell from `srun --pty` has both. */
static bool is_in_rank(void)
{
    if (getenv("SLURM_PTY_PORT") && !getenv("OMPI_COMM_WORLD_RANK") && !getenv("MPI_LOCALRANKID"))
        return false;
    return first_set((const char *[]){"PMIX_RANK", "PMI_RANK", "PMI_ID", "PALS_RANKID", NULL}) ||
           (getenv("SLURM_PROCID") && getenv("SLURM_STEP_NUM_TASKS"));
}

static bool is_first_on_node(void)
{
    const char *place = first_set((const char *[]){"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                                   "PALS_LOCAL_RANKID", "SLURM_LOCALID", NULL});
    return !place || same(place, "0");
}

static void examine(struct doctor *doctor, const char *program)
{
    check_mpi(doctor, program, asked.mpi);
    check_links(doctor);
    check_own_files(doctor);
    if (asked.root)
        return;
    if (!doctor->in_rank)
        check_launcher(doctor, asked.launcher);
    check_shim(doctor);
    check_logs(doctor);
    check_network(doctor);
    check_watchpoints(doctor);
    check_verbs(doctor);
    if (!doctor->in_rank && !asked.no_self_test)
        self_test(doctor);
}

static const char *link_kind(const struct object *object)
{
    return !object->plugin ? "hard" : object->plugin == object ? "plugin" : "optional";
}

static json_t *json_libraries(struct doctor *doctor)
{
    json_t *array = json_array();
    for (const struct object *each = doctor->links; each && (each = each->next);) {
        json_t *path = json_text(each->missing ? NULL : each->place.path);
        json_array_append_new(array, json_pack("{so ss so so}", "name", json_text(each->name),
                                               "link", link_kind(each), "path", path, "chain",
                                               json_text(doctor_chain(doctor, each))));
    }
    return array;
}

static void print_json(struct doctor *doctor)
{
    json_t *array = json_array();
    FOR_EACH (finding, doctor->findings)
        json_array_append_new(
            array, json_pack("{ss ss so so so}", "grade", grades[finding->grade], "topic",
                             finding->topic, "text", json_text(finding->text), "cause",
                             json_text(finding->cause), "fix", json_text(finding->fix)));
    json_t *object = json_pack("{so so}", "host", json_text(host), "findings", array);
    if (asked.libraries)
        json_object_set_new(object, "libraries", json_libraries(doctor));
    json_print(object, doctor->in_rank);
}

static void add_libraries(struct text_table *table, struct doctor *doctor)
{
    text_table_columns(table, "LINK|CHAIN|FILE");
    for (const struct object *each = doctor->links; each && (each = each->next);) {
        text_table_cell(table, link_kind(each));
        text_table_cell(table, doctor_chain(doctor, each));
        text_table_cell(table, each->missing ? "missing" : each->place.path);
    }
    text_table_end_columns(table);
    text_table_gap(table);
}

/* Under a launcher each line names its node, since the nodes' lines may be mixed. */
static void print_findings(struct doctor *doctor)
{
    struct text_table table = {0};
    size_t counts[COUNT_OF(grades)] = {0};
    const char *node = doctor->in_rank ? SAY(doctor, "%s: ", host) : "";
    if (asked.libraries)
        add_libraries(&table, doctor);
    FOR_EACH (finding, doctor->findings) {
        counts[finding->grade]++;
        text_table_line(&table, finding->grade >= GRADE_WARNING ? STYLE_WARNING : STYLE_PLAIN,
                        "%s%-8s %-11s %s", node, grades[finding->grade], finding->topic,
                        finding->text);
        if (finding->cause)
            text_table_line(&table, STYLE_PLAIN, "%s%20s %s", node, "cause:", finding->cause);
        if (finding->fix)
            text_table_line(&table, STYLE_PLAIN, "%s%20s %s", node, "fix:", finding->fix);
    }
    if (!doctor->in_rank)
        text_table_gap(&table);
    text_table_line(&table, STYLE_HEADING, "%s%zu problem%s, %zu warning%s", node,
                    counts[GRADE_PROBLEM], counts[GRADE_PROBLEM] == 1 ? "" : "s",
                    counts[GRADE_WARNING], counts[GRADE_WARNING] == 1 ? "" : "s");
    text_table_print(&table, stdout);
}

int main(int argc, char **argv)
{
    static struct doctor doctor;
    const struct command command = {
        .name = "mpit-doctor",
        .usage = "[PROGRAM] [OPTION]...",
        .summary = "Find out why mpit does not work here, and whether a program will load on other "
                   "nodes.\nRun under a launcher, it checks each node.",
        .flags =
            (const struct flag[]){
                {"mpi", 'm', "PATH", "check this prefix or library", .value = &asked.mpi},
                {"root", 0, "DIR", "check only that it loads in this image of a node",
                 .value = &asked.root},
                {"launcher", 0, "PROGRAM", "check this launcher, not the mpirun on PATH",
                 .value = &asked.launcher},
                {"libraries", 'l', .help = "list every library, with the chain that pulls it in",
                 .given = &asked.libraries},
                {"no-self-test", .help = "start no job", .given = &asked.no_self_test},
                {"json", .help = "report as JSON", .given = &asked.json},
                {0},
            },
        .examples = "mpit-doctor ./app\nmpit-doctor ./app --root /srv/images/compute\n"
                    "mpit-run -- srun -N 4 mpit-doctor ./app",
    };
    int first = command_parse(&command, argc, argv);
    if (argc - first > 1)
        command_misused("give one program, without its arguments");
    if (asked.root && asked.launcher)
        command_misused("--root checks only files, so it takes no --launcher");

    struct mpit_error err;
    doctor.in_rank = is_in_rank();
    if (doctor.in_rank && !is_first_on_node())
        return EXIT_DONE;
    gethostname(host, sizeof host - 1);
    if (path_in_tree(doctor.tree, NULL, &err) < 0 ||
        image_open(&doctor.image, asked.root, &err) < 0)
        return command_fail("%s", err.text);
    examine(&doctor, argv[first]);
    if (doctor.text.failed)
        return command_fail("out of memory");
    (asked.json ? print_json : print_findings)(&doctor);
    int status = doctor_has_problem(&doctor, NULL) ? EXIT_FAILED : EXIT_DONE;
    if (doctor.in_rank && status == EXIT_FAILED && fflush(stdout) == 0)
        sleep_ns(2 * NS_PER_S); /* Open MPI ends the other nodes' checks at the first failure */
    doctor_free(&doctor);
    return status;
}
