/* names: after MPI_Init, prints the Open MPI components that are loaded, and then opens MPI_T and
 * prints the name of each control variable. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    char line[4096];
    int provided, count = 0;
    MPI_Init(&argc, &argv);
    FILE *maps = fopen("/proc/self/maps", "r");
    while (maps && fgets(line, sizeof line, maps)) {
        if (strstr(line, "/mca_"))
            printf("loaded %s", strrchr(line, '/') + 1);
    }
    if (maps)
        fclose(maps);

    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_T_cvar_get_num(&count);
    for (int index = 0; index < count; index++) {
        int length = sizeof line, no_description = 0, verbosity, binding, scope;
        MPI_Datatype datatype;
        MPI_T_enum choices;
        if (MPI_T_cvar_get_info(index, line, &length, &verbosity, &datatype, &choices, NULL,
                                &no_description, &binding, &scope) == MPI_SUCCESS)
            printf("variable %s\n", line);
    }
    MPI_T_finalize();
    MPI_Finalize();
    return 0;
}
