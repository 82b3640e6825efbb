/* Made-up readings of a job of any size, for the dashboard's unit tests and its benchmark. */
#ifndef MPIT_T_SIMULATED_H
#define MPIT_T_SIMULATED_H

#include "model/report.h"
#include "util/base.h"

#define SIMULATED_ID "51a1a7ed0000"

/* The job after `seconds`. Rank ranks * 2 / 3 computes nearly all the time; the rest wait. */
static inline void simulate_reading(struct report *report, int64_t ranks, double started,
                                    double seconds)
{
    static const char *const functions[] = {"MPI_Allreduce", "MPI_Recv", "MPI_Waitall", NULL};
    struct job *job = REPORT_ADD(report, jobs);
    job->id = SIMULATED_ID;
    job->state = JOB_RUNNING;
    job->command = "simulated";
    job->ranks = job->ranks_seen = ranks;
    job->started = started;
    job->updated = started + seconds;
    for (int64_t i = 0; i < ranks; i++) {
        struct rank *rank = REPORT_ADD(report, ranks);
        uint64_t dice = hash_mix((uint64_t)i, (uint64_t)(seconds * 1000));
        rank->rank = i;
        rank->host = report_printf(report, "node%04d", (int)(i / 64));
        rank->pid = 100000 + i;
        rank->state = RANK_RUNNING;
        rank->call = functions[dice % COUNT_OF(functions)];
        rank->comm = rank->call ? "world" : NULL;
        if (same(rank->call, "MPI_Recv"))
            rank->peer = rank->tag = (i + 1) % ranks;
        if (rank->call)
            rank->call_seconds = 0.003;
        rank->calls = (int64_t)(seconds * (double)(5000 + hash_mix(1, (uint64_t)i) % 1000));
        rank->bytes = rank->calls * 4096;
        rank->seconds = rank->cpu_seconds = seconds;
        rank->mpi_share = i == ranks * 2 / 3 ? 0.02 : 0.5 + (double)(dice % 1000) / 1e6;
        rank->mpi_seconds = seconds * rank->mpi_share;
        rank->memory = 300 << 20;
    }
    for (int64_t i = 0; functions[i]; i++) {
        int64_t count = (int64_t)(seconds * 1800) * ranks;
        *REPORT_ADD(report, calls) = (struct call){
            UNKNOWN, functions[i], count, count * 4096, seconds * (double)ranks / 6, "0=1,4096=9",
            0};
    }
    struct comm *comm = REPORT_ADD(report, comms);
    comm->id = "world";
    comm->members = report_printf(report, "0-%d", (int)ranks - 1);
    comm->size = ranks;
    comm->switchable = true;
    comm->calls = comm->collectives = (int64_t)(seconds * 1800);
}

#endif
