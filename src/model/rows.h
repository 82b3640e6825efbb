/* Everything that mpit knows about a job, as rows. The same rows travel from rank to daemon to
 * command, and are the tables of the log and the objects of --json.
 *
 * A field is text, int64_t, double, an enum of states.h, or bool. Unknown is NULL, UNKNOWN, NAN or
 * 0; a new row starts that way. Times are seconds since 1970. A new field also goes at the end of
 * its row's list in report.c. */
#ifndef MPIT_MODEL_ROWS_H
#define MPIT_MODEL_ROWS_H

#include <stdbool.h>
#include <stdint.h>

#include "model/rows-context.h"
#include "model/rows-findings.h"
#include "model/rows-time.h"
#include "model/rows-waits.h"
#include "model/states.h"

#define UNKNOWN INT64_MIN

struct job {
    const char *id;
    enum job_state state;
    const char *command;     /* the program's command line, quoted for a shell */
    const char *launcher;    /* the launcher's, where it could be seen */
    const char *launch_cpus; /* that the launcher itself could run on */
    const char *input;       /* the file that was its standard input */
    const char *directory;
    const char *host;         /* where the head runs */
    const char *library;      /* "Open MPI" */
    const char *version;      /* "4.1.4" */
    const char *library_text; /* MPI_Get_library_version; plugin_find() takes this */
    const char *library_path;
    const char *thread_level; /* single, funneled, serialized or multiple */
    const char *mpit_version;
    const char *slurm_job, *slurm_step;
    int64_t ranks;
    int64_t ranks_seen; /* fewer than ranks in a partial job */
    double started, ended;
    double updated; /* when these rows were made */
    int64_t format; /* of its log; unknown in format 1 */

    /* These four sum up the `deaths`, and are unknown for a job that ended well. */
    enum ending ending;
    const char *signal; /* "SIGSEGV" */
    int64_t exit_status, first_rank;
    double sigterm;       /* when an mpitd was sent that signal */
    double stuck_seconds; /* for which it has been stuck, or had been when it ended */
    const char *run;      /* MPIT_RUN, by which mpit-run knows its own jobs */

    /* These three are known only under a wrong launcher, which makes each process a job. */
    int64_t processes;        /* that it started */
    const char *started_by;   /* its family: "Hydra" */
    const char *own_launcher; /* the path of the one that came with the library */
};

struct rank {
    int64_t rank;
    const char *host;
    int64_t pid;
    enum rank_state state;
    const char *call; /* the MPI function it is in; the next four describe that call */
    const char *comm;
    int64_t peer, tag; /* -1 is "any" */
    double call_seconds;
    int64_t calls, bytes;
    double seconds, mpi_seconds; /* since MPI_Init returned, and the part of it in MPI */
    double mpi_share;            /* their ratio */
    double cpu_seconds;
    int64_t memory; /* resident bytes */

    const char *cpus, *numa_nodes; /* that it may run on, as "0-3,8" */
    int64_t threads;               /* the most that it was seen to have */
    int64_t busy_threads;          /* those of them that wanted a CPU for much of the time */
    double cpu_wait_seconds;       /* for which its busiest thread was ready, but had no CPU */
    double cpu_measured_seconds;   /* the time that the last two and the next three are about */
    const char *busy_cpus;         /* that its busy threads may run on */
    double busy_cpu_seconds, busy_wait_seconds; /* summed over those threads */
    int64_t busy_switches;                      /* times that they were put on a CPU */
    bool rebound;             /* they were confined to fewer CPUs after MPI_Init */
    double mpi_seconds_error; /* by which `mpi_seconds` may be off */
    double io_seconds;        /* the part of mpi_seconds in calls that read or write a file */
};

/* One MPI function: on one rank, or summed over ranks with `rank` unknown. */
struct call {
    int64_t rank;
    const char *name;
    int64_t count, bytes;
    double seconds;
    const char *sizes; /* calls by size, as "0=7,1024=3": each class runs up to 4 times its start */
    double seconds_error; /* by which `seconds` may be off */
};

/* One MPI function's totals over all ranks, from the job's start until `time`. */
struct call_sample {
    double time;
    const char *name;
    int64_t count, bytes;
    double seconds;
};

/* The same, as a change was asked for, or as it was `done`. Change 0 is the job's start. */
struct change_sample {
    double time;
    int64_t change;
    bool done;
    const char *name;
    int64_t count, bytes;
    double seconds;
    double sampled; /* the sum of the ranks' `seconds` */
};

struct comm {
    const char *id;   /* "world", or hex digits that are the same in every run of a program */
    const char *name; /* from MPI_Comm_set_name */
    const char *made_by;
    const char *members; /* world ranks, as "0-2,5" */
    int64_t size;
    bool switchable, freed;
    int64_t calls, bytes; /* summed over members */
    int64_t collectives;  /* blocking ones entered by the member furthest ahead */
    const char *behind;   /* the world ranks that have yet to enter that one */
    int64_t unsuited;     /* calls that ran as before because a setting did not suit them */
    int64_t job_change;   /* the last job-wide change that reached it */
    double seconds;       /* in its calls, summed over members */
    double seconds_error;
    const char *owners; /* as in model/owners.h */
};

/* A control variable, with the value it had when MPI_Init returned. */
struct variable {
    const char *name;
    const char *type;    /* int, unsigned, long, unsigned long, bool, double or string */
    int64_t count;       /* elements; for a string, the room that the library advertises */
    const char *value;   /* numbers, named ones too, in decimal; elements joined by ':' */
    const char *choices; /* "0=ignore,1=basic_linear" */
    const char *scope, *binding;
    int64_t verbosity; /* 1 (user, basic) to 9 (MPI developer, all) */
    const char *category, *description;
    const char *default_value;
    const char *source;     /* of the value: default, environment, file PATH, mpit, library... */
    const char *synonym_of; /* the present name, if this is another name for one variable */
    const char *effect;     /* constant, before-init, new-comm, live or unknown */
    const char *evidence;   /* for the effect: mpi_t, rule or measured */
};

/* A performance variable. Two may share a name if their classes differ. */
struct pvar {
    const char *name;
    const char *class; /* counter, timer, level... */
    const char *type, *binding;
    int64_t verbosity;
    bool continuous, read_only;
    const char *category, *description;
    const char *unusable; /* why it is never read, as for one that would crash the job */
};

/* A performance variable on one rank. An array's value is the sum of its elements. */
struct reading {
    double time;
    const char *name, *class;
    const char *object; /* a communicator's id, "window 1", or NULL */
    int64_t rank;
    bool running;
    double value;
    double rate;          /* each second since the reading before, for classes that add up */
    const char *elements; /* of an array, joined by ':' */
};

/* The readings of one variable and object, over the ranks that have it. */
struct spread {
    double time; /* of the oldest reading */
    const char *name, *class, *object;
    int64_t ranks;
    bool running;
    double minimum, mean, maximum;
    double rate; /* summed */
};

/* A write that the program itself made through MPI_T, and the library accepted. */
struct write {
    double time;
    int64_t rank;
    const char *name, *value;
};

/* A rank whose starting value is not the one in the variable's row. */
struct rank_value {
    int64_t rank;
    const char *name, *value;
};

struct change {
    int64_t id; /* from 1, in order */
    double time;
    const char *comm; /* an id, or NULL for job-wide */
    enum outcome outcome;
    const char *reason;
    int64_t ranks, ranks_changed;
    double seconds; /* from request to outcome */
    bool forced;
    int64_t undoes;       /* the change that this one takes back */
    const char *tuned_in; /* the job in which mpit-tune found its settings */
};

/* In a change's reason, if the ranks have made it but nothing shows that the library obeys it. */
#define UNCONFIRMED "it is not confirmed that the library uses this"
#define UNKNOWN_OWNER UNCONFIRMED ": %s does not show which component runs %s"

static inline const char *change_reason(const struct change *change)
{
    return change->reason ? change->reason : outcome_word(change->outcome);
}

/* One NAME=VALUE of a change or a request. */
struct setting {
    int64_t change;
    const char *name, *value;
    const char *previous;
    const char *sizes; /* of the calls that it is for, as in model/sizes.h; NULL for all */
};

/* The collective call from which a change is in force. A job-wide change that communicators
 * had to agree on one by one has several. */
struct landing {
    int64_t change;
    const char *comm;
    int64_t call;
};

/* Something that the job's owner should know, such as a setting that is silently dead. */
#define NOTE_NO_CHANGES "fault-tolerance" /* the kinds by which mpitd refuses a change */
#define NOTE_NO_TWINS "unswitchable"
struct note {
    const char *kind; /* one word */
    const char *text;
};

/* One host's RDMA fabric. This row and the next two are about the node: other jobs count too. */
struct fabric {
    const char *host;
    double time;         /* of the reading */
    const char *problem; /* why there are no ports, or why some of their facts are missing */
};

/* Its totals are those of the last `seconds`, and its rates are since the reading before. */
struct port {
    const char *host, *device;
    int64_t port;
    const char *link;  /* InfiniBand, RoCE, iWARP or other */
    const char *state; /* active, down, init, armed, or gone with its device */
    double bits_per_second;
    int64_t mtu;
    double seconds;
    int64_t sent_bytes, received_bytes, sent_packets, received_packets;
    double sent_rate, received_rate; /* bytes each second */
    double packet_rate;              /* both ways */
    bool at_least;                   /* a counter filled up or was reset, so traffic was missed */
    int64_t downs;                   /* times that it stopped being active */
    int64_t errors;
    const char *errors_in, *congestion_in; /* the counters that rose, joined by commas */
};

struct port_counter {
    const char *host, *device;
    int64_t port;
    const char *name;
    const char *kind; /* traffic, error or congestion */
    const char *unit; /* bytes, packets, events or ticks */
    int64_t value, increase;
    double rate;
    bool saturated;
    int64_t resets;
};

/* Candidates for one collective, which take turns on one communicator; see backend/trial.h. */
struct trial {
    int64_t id;
    const char *comm;
    const char *collective; /* NULL to time all collectives, and change nothing */
    const char *sizes;
    int64_t candidates; /* with number 0, which is the settings in force */
    int64_t batch_calls, batches, seed;
    double seconds; /* after which it ends in any case */
    bool over;
};

/* One candidate's turn in a trial. Both times are the slowest rank's. */
struct batch {
    int64_t trial;
    int64_t number; /* its first call's, over the trial's batch_calls */
    int64_t candidate;
    int64_t calls, unsuited; /* those that the trial is about, and of them those that it skipped */
    double seconds, elapsed; /* in those calls, and in all */
};

/* The blocking calls of one size class that a trial has timed, on one host's slowest rank. */
struct cost {
    int64_t trial;
    const char *collective;
    int64_t size_class; /* 0 for a collective whose ranks share no size */
    int64_t calls;
    double seconds;
};

#endif
