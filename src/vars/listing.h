/* What mpit-vars prints. Each function gives the command's exit status. */
#ifndef MPIT_VARS_LISTING_H
#define MPIT_VARS_LISTING_H

#include "vars/why.h"

struct listing {
    const char *pattern, *effect, *why;
    bool changed, json;
};

int listing_variables(struct subject *subject, const struct listing *listing);
int listing_why(struct subject *subject, const struct listing *listing);
int listing_pvars(const struct subject *subject, const struct listing *listing,
                  const struct report *readings);

#endif
