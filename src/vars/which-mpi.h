/* Finding the MPI library that a user means, when there is no job to ask. */
#ifndef MPIT_VARS_WHICH_MPI_H
#define MPIT_VARS_WHICH_MPI_H

#include <stdbool.h>

#include "util/paths.h"
#include "vars/plugin.h"

/* As a launcher would find it: on PATH, or else in the working directory. */
bool which_program(char path[PATH_MAX], const char *name);
/* `typed` is a prefix, a library, or a program that links one. NULL means the installation whose
 * mpicc or mpiexec comes first on PATH. */
int which_mpi(char library[PATH_MAX], const char *typed, struct mpit_error *err);
/* The library that the first MPI program among a command's words links. False if none does, as
 * with a script. */
bool which_mpi_of_command(char library[PATH_MAX], char **command);
/* The launcher that was installed with a library. */
int which_launcher(char launcher[PATH_MAX], const char *library, const struct plugin *plugin,
                   struct mpit_error *err);

#endif
