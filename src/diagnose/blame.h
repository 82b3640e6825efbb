/* The settings of a job that its library's plugin blames for a fault of transport. */
#ifndef MPIT_DIAGNOSE_BLAME_H
#define MPIT_DIAGNOSE_BLAME_H

#include "diagnose/check.h"
#include "vars/plugin.h"

struct blamed {
    const struct mpit_cause *rule;
    const char *name, *value;
    const char *source;              /* of an MPI_T variable */
    const struct variable *variable; /* NULL for one that only the environment has */
    int64_t bytes;                   /* the value, if the rule is about a size */
};

struct blame {
    struct plugin plugin;
    bool can_tell; /* the plugin has rows for this fault */
    size_t count;
    struct blamed rows[8];
};

struct blame blame_find(const struct report *job, enum mpit_fault fault);
/* Adds a sentence for each, after a space: " btl is tcp,self (from the environment), which ...". */
void blame_describe(struct buffer *out, const struct blame *blame);
/* Adds the remedies that undo them. */
void blame_remedy(struct report *job, enum kind kind, const struct blame *blame);

#endif
