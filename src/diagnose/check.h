/* For the checks. A check is a function of a job's rows that adds a finding, or says that it could
 * not look, or adds nothing if all is well. Any field of any row may be unknown, and a job may have
 * 100,000 ranks. To add one, declare it here and name it in the table in findings.c. */
#ifndef MPIT_DIAGNOSE_CHECK_H
#define MPIT_DIAGNOSE_CHECK_H

#include "diagnose/findings.h"
#include "util/buffer.h"
#include "util/ranges.h"
#include "util/text.h"

/* Those up to KIND_WRONG_LAUNCHER are ranked in this order, before all others. */
enum kind {
    KIND_CRASH,
    KIND_COLLECTIVE_MISMATCH,
    KIND_DEADLOCK,
    KIND_RANK_BEHIND,
    KIND_STUCK,
    KIND_KILLED,
    KIND_WRONG_LAUNCHER,
    KIND_SHARED_CORES,
    KIND_TOO_MANY_THREADS,
    KIND_CPU_STARVED,
    KIND_TCP_ON_ONE_HOST,
    KIND_RDMA_UNUSED,
    KIND_NO_SINGLE_COPY,
    KIND_EAGER_LIMIT,
    KIND_DEAD_SETTING,
    KIND_SETTINGS_DIFFER,
    KIND_SLOW_HOST,
    KIND_IMBALANCE,
    KIND_SMALL_IO,
    KIND_COUNT,
};

/* Seconds of a run below which shares of its time say nothing. */
#define SHORT_JOB 1.0

/* "shared-cores" */
const char *kind_name(enum kind kind);

/* Copies its text. The title starts with a capital and has no full
 * stop. The evidence is full sentences, and a line break in it starts a new line. `fix` is a
 * sentence; where there are remedies, it is replaced by the job's launch line with them applied.
 * Give NAN for a loss that is not known. A kind may be found more than once. */
void finding_add(struct report *job, enum kind kind, struct finding finding);
/* Copies its text. model/states.h says what each action takes. */
void remedy_add(struct report *job, enum kind kind, enum remedy_action action, const char *name,
                const char *value);
/* The reason is a clause: "the hosts have no RDMA port". Kinds with the same one share a line. */
PRINTF_LIKE(3, 4) void unchecked_add(struct report *job, enum kind kind, const char *format, ...);
/* Whether no rank was timed for SHORT_JOB seconds. If so, it lists the kind as unchecked. */
bool unchecked_if_short(struct report *job, enum kind kind);
/* The same for a job of which some ranks were not watched. */
bool unchecked_if_partial(struct report *job, enum kind kind);
/* Among the kinds checked so far, in the order of enum kind. NULL if there is none. */
const struct finding *finding_of_kind(const struct report *job, enum kind kind);

/* Collects ranks, in any order and with repeats. Start it zeroed. */
struct rank_list {
    struct buffer numbers;
};

void rank_list_add(struct rank_list *list, int64_t rank);
size_t rank_list_count(const struct rank_list *list);
/* Gives "0-3,8" as the job's own text, and empties the list. */
const char *rank_list_take(struct report *job, struct rank_list *list);
/* All of the job's ranks in that form. */
const char *ranks_all(struct report *job);
/* "rank 3", "ranks 0-3,8", or for a long list "512 ranks (0,2,4,6,...)". */
struct phrase ranks_phrase(const char *ranks);
/* The same to start a sentence. */
struct phrase ranks_subject(const char *ranks);

extern const char fix_if_killed_stuck[];

/* The checks. */
void check_placement(struct report *job); /* shared-cores, too-many-threads and cpu-starved */
void check_tcp_on_one_host(struct report *job);
void check_rdma_unused(struct report *job);
void check_single_copy(struct report *job);
void check_eager_limit(struct report *job);
void check_wrong_launcher(struct report *job);
void check_dead_setting(struct report *job);
void check_settings_differ(struct report *job);
void check_slow_host(struct report *job);
void check_imbalance(struct report *job);
void check_small_io(struct report *job);
void check_hangs(struct report *job);  /* collective-mismatch, deadlock, rank-behind and stuck */
void check_deaths(struct report *job); /* crash and killed */

#endif
