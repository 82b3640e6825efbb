#include "model/states.h"

#include "util/base.h"

const struct word_list job_states = {
    JOB_NO_STATE, {NULL, "running", "finished", "aborted", "lost", "unreadable"}};
const struct word_list rank_states = {RANK_NO_STATE,
                                      {NULL, "running", "finished", "died", "stale"}};
const struct word_list job_endings = {ENDING_UNKNOWN,
                                      {NULL, "crash", "abort", "exit", "exit-after-finalize",
                                       "out-of-memory", "terminated", "killed", "ended-stuck",
                                       "unknown"}};
/* A change with an outcome that a later version added may or may not be in force. */
const struct word_list outcomes = {
    OUTCOME_UNKNOWN,
    {NULL, "applied", "needs-restart", "refused", "timed-out", "partial", "unknown"}};
const struct word_list verbs = {
    VERB_NONE, {NULL, "report", "set", "undo", "try", "stacks", "read", "start", "stop", "reset"}};
const struct word_list uses = {USE_UNKNOWN,
                               {NULL, "used", "read", "unused", "unread", "launcher", "unknown"}};
const struct word_list remedy_actions = {REMEDY_NONE, {NULL, "set", "unset", "bind", "launcher"}};
const struct word_list wait_kinds = {WAIT_OTHER,
                                     {NULL, "receive", "send", "collective", "init", "finalize",
                                      "other", "open-receive", "open-send", "outside", "working",
                                      "finished", "died"}};

unsigned word_value(const struct word_list *list, const char *word)
{
    for (unsigned value = 0; value < COUNT_OF(list->words); value++) {
        if (same(list->words[value], word))
            return value;
    }
    return list->otherwise;
}

const char *job_state_word(enum job_state state)
{
    return job_states.words[state];
}

const char *rank_state_word(enum rank_state state)
{
    return rank_states.words[state];
}

const char *outcome_word(enum outcome outcome)
{
    return outcomes.words[outcome];
}

const char *verb_word(enum verb verb)
{
    return verbs.words[verb];
}

const char *use_word(enum use use)
{
    return uses.words[use];
}
