/* The job of mpit-doctor's self-test. */
#ifndef MPIT_DOCTOR_RANK_SUMS_H
#define MPIT_DOCTOR_RANK_SUMS_H

/* Starts each line of rank 0. Then come the number of ranks, the number of a collective call on
 * world, and how the ranks shared the additions in that MPI_Allreduce. */
#define SUMS_REPORT "mpit-sums "

enum { SUMS_SECONDS = 120 };

/* In lib/mpit/selftest-ABI.so. Is one rank until the file exists, and gives an exit status. */
__attribute__((visibility("default"))) int mpit_sums(const char *stop_file);

#endif
