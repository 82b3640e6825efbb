/* The fields of rows that hold one of a few words. In memory each is an enum, whose 0 stands for
 * no word; in messages, logs and JSON it is the word. */
#ifndef MPIT_MODEL_STATES_H
#define MPIT_MODEL_STATES_H

#include <stdbool.h>

enum job_state { JOB_NO_STATE, JOB_RUNNING, JOB_FINISHED, JOB_ABORTED, JOB_LOST, JOB_UNREADABLE };

/* A rank is stale while its host does not answer. */
enum rank_state { RANK_NO_STATE, RANK_RUNNING, RANK_FINISHED, RANK_DIED, RANK_STALE };

/* What ended a job that did not end well. */
enum ending {
    ENDING_NONE,
    ENDING_CRASH,
    ENDING_ABORT,
    ENDING_EXIT, /* before MPI_Finalize */
    ENDING_EXIT_AFTER_FINALIZE,
    ENDING_OUT_OF_MEMORY,
    ENDING_TERMINATED, /* by SIGTERM, or another signal that is sent and can be caught */
    ENDING_KILLED,
    ENDING_STUCK, /* by mpitd, as it was asked to */
    ENDING_UNKNOWN,
};

enum outcome {
    OUTCOME_NONE,
    OUTCOME_APPLIED,
    OUTCOME_NEEDS_RESTART,
    OUTCOME_REFUSED,
    OUTCOME_TIMED_OUT,
    OUTCOME_PARTIAL,
    OUTCOME_UNKNOWN,
};

enum verb {
    VERB_NONE,
    VERB_REPORT,
    VERB_SET,
    VERB_UNDO,
    VERB_TRY,
    VERB_STACKS,
    VERB_READ, /* this and the rest are for performance variables */
    VERB_START,
    VERB_STOP,
    VERB_RESET,
};

/* What became of an environment variable. */
enum use {
    USE_NONE,
    USE_USED,
    USE_READ,
    USE_UNUSED, /* read by a part that did no work */
    USE_UNREAD,
    USE_LAUNCHER,
    USE_UNKNOWN,
};

enum remedy_action {
    REMEDY_NONE,
    REMEDY_SET,      /* the environment variable `name` to `value` */
    REMEDY_UNSET,    /* that variable, wherever the launch sets it */
    REMEDY_BIND,     /* each rank to `value` cores of its own, or "none", or "spread" */
    REMEDY_LAUNCHER, /* use the program `value` to start the ranks */
};

enum wait_kind {
    WAIT_NO_KIND,
    /* What a rank waits for. */
    WAIT_RECEIVE,
    WAIT_SEND,
    WAIT_COLLECTIVE,
    WAIT_INIT,
    WAIT_FINALIZE,
    WAIT_OTHER,
    /* A large transfer that it has posted, and does not wait for. */
    WAIT_OPEN_RECEIVE,
    WAIT_OPEN_SEND,
    /* It does not wait. */
    WAIT_OUTSIDE, /* it has made no MPI call for a while */
    WAIT_WORKING,
    WAIT_FINISHED,
    WAIT_DIED,
};

struct word_list {
    unsigned otherwise;    /* what a word that is not in the list is read as */
    const char *words[13]; /* by value */
};

extern const struct word_list job_states, rank_states, job_endings, outcomes, verbs, uses,
    remedy_actions, wait_kinds;

unsigned word_value(const struct word_list *list, const char *word);

/* Each gives NULL for 0. */
const char *job_state_word(enum job_state state);
const char *rank_state_word(enum rank_state state);
const char *outcome_word(enum outcome outcome);
const char *verb_word(enum verb verb);
const char *use_word(enum use use);

static inline bool wait_is_waiting(enum wait_kind kind)
{
    return kind >= WAIT_RECEIVE && kind <= WAIT_OTHER;
}

static inline bool wait_sends(enum wait_kind kind)
{
    return kind == WAIT_SEND || kind == WAIT_OPEN_SEND;
}

static inline bool wait_receives(enum wait_kind kind)
{
    return kind == WAIT_RECEIVE || kind == WAIT_OPEN_RECEIVE;
}

static inline bool job_has_ended(enum job_state state)
{
    return state == JOB_FINISHED || state == JOB_ABORTED;
}

static inline bool outcome_took_effect(enum outcome outcome)
{
    return outcome == OUTCOME_APPLIED || outcome == OUTCOME_PARTIAL;
}

static inline bool outcome_may_have_effect(enum outcome outcome)
{
    return outcome_took_effect(outcome) || outcome == OUTCOME_UNKNOWN;
}

#endif
