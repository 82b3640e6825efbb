/* The words that can stand for each kind of argument. Each function prints those that start with
 * what has been typed, and stays silent about whatever it cannot find out. */
#ifndef MPIT_COMPLETE_OFFERS_H
#define MPIT_COMPLETE_OFFERS_H

#include <stdbool.h>

struct cursor {
    const char *word;      /* all of the word that is being completed */
    const char *typed;     /* its end: what follows "--job=", say */
    const char *job, *mpi; /* as other words name them, or NULL */
    bool launches;         /* the command starts a job, so one that is running says nothing */
    bool changes;          /* it changes a running job, so no other job or variable will do */
};

/* `about` may be NULL. */
void offer(const struct cursor *cursor, const char *word, const char *about);

void offer_jobs(const struct cursor *cursor);
void offer_comms(const struct cursor *cursor);
void offer_collectives(const struct cursor *cursor);
void offer_variables(const struct cursor *cursor);
void offer_pvars(const struct cursor *cursor);
/* "NAME=", and after that the variable's legal values. */
void offer_settings(const struct cursor *cursor);
/* The words of a sentence's "a, b or c". */
void offer_listed(const struct cursor *cursor, const char *sentence);

#endif
