/* mpit-doctor: why mpit does not work here, and whether a program will load there. */
#include <stdio.h>
#include <unistd.h>

#include "doctor/doctor.h"
#include "launch/rank-environment.h"
#include "util/base.h"
#include "util/command.h"

static struct {
    const char *mpi, *root, *launcher;
    bool libraries, no_self_test, json;
} asked;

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
    check_site(doctor);
    check_network(doctor);
    check_watchpoints(doctor);
    check_verbs(doctor);
    if (!doctor->in_rank && !asked.no_self_test)
        self_test(doctor);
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
    doctor.in_rank = launcher_started_us();
    if (doctor.in_rank && launcher_rank_here() > 0)
        return EXIT_DONE;
    gethostname(doctor.host, sizeof doctor.host - 1);
    if (path_in_tree(doctor.tree, NULL, &err) < 0 ||
        image_open(&doctor.image, asked.root, &err) < 0)
        return command_fail("%s", err.text);
    examine(&doctor, argv[first]);
    if (doctor.text.failed)
        return command_fail("out of memory");
    (asked.json ? doctor_print_json : doctor_print)(&doctor, asked.libraries);
    int status = doctor_has_problem(&doctor, NULL) ? EXIT_FAILED : EXIT_DONE;
    if (doctor.in_rank && status == EXIT_FAILED && fflush(stdout) == 0)
        sleep_ns(2 * NS_PER_S); /* Open MPI ends the other nodes' checks at the first failure */
    doctor_free(&doctor);
    return status;
}
