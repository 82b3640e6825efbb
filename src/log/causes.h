/* All that differs between two jobs, in words, with the likeliest causes of a change in speed
 * first; and what could not be compared. */
#ifndef MPIT_LOG_CAUSES_H
#define MPIT_LOG_CAUSES_H

#include "log/compare.h"

/* In the order in which they are shown. */
enum cause_kind {
    CAUSE_PLACEMENT,
    CAUSE_THREADS,
    CAUSE_TRANSPORT,
    CAUSE_ENVIRONMENT,
    CAUSE_SETTING,
    CAUSE_CHANGE,
    CAUSE_SOFTWARE,
    CAUSE_LAUNCH_LINE,
    CAUSE_CPU_NUMBERS, /* ranks had as many CPUs, but other ones */
    CAUSE_DEAD,
    CAUSE_DEFAULT,
    CAUSE_KINDS,
};

struct cause {
    enum cause_kind kind;
    const char *name;
    const char *value[2];
    const char *remark[2]; /* a value's source or verdict, or NULL */
    const char *on;        /* the communicator and sizes of a change */
    int weight;            /* within a kind, the lowest comes first */
    bool is_measured;      /* it happened to the job, and was not set */
    size_t index;
};

/* Start it zeroed but for the sides. */
struct causes {
    const struct side *sides;
    struct cause *rows;
    size_t count, room;
    struct report report; /* has the text, and an `unchecked` row for each thing not compared */
};

void causes_find(struct causes *causes, const struct differences *found);
void causes_free(struct causes *causes);
const char *cause_kind_name(enum cause_kind kind);
/* Whether the variable had other values, or had them on other ranks. */
bool causes_environment_differs(const struct side sides[2], const char *name);

/* For the parts that find them. */
void causes_placement(struct causes *causes);
void causes_environment(struct causes *causes);
void causes_software(struct causes *causes);
/* Adds it, unless its values are the same. */
void causes_add(struct causes *causes, struct cause cause);
/* Says that `what` was not compared if a side lacks it, and gives whether both have it. */
bool causes_both_have(struct causes *causes, const char *what, bool a, bool b, unsigned part);
void causes_not_compared(struct causes *causes, const char *what, const char *why);
/* Whether the variable was set, and did nothing, in each job that had it. */
bool causes_is_dead(const struct causes *causes, const struct variant side[2]);

#endif
